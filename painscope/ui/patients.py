"""A known animal's page: its notes, and for a dog its visits in order and each measure over time."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from painscope.core.gait import MEASURES
from painscope.core.language import counted, tr
from painscope.dog.gait.change import compare
from painscope.editing.forget import forget_animal
from painscope.editing.visits import VisitRecord, visit_records
from painscope.records.animals import KnownAnimal
from painscope.reports.charts import trend
from painscope.reports.visit_report import write_measures, write_report
from painscope.ui import dialogs
from painscope.ui.background import Latest
from painscope.ui.exports import Exports
from painscope.ui.library import Library
from painscope.ui.side_by_side import SideBySide
from painscope.ui.timeline import ChartView
from painscope.ui.widgets import STRETCH, LineEdit, choice, column, label, push_button, row

_COLUMNS = {
    tr("Date"): "",
    tr("Gait"): "",
    tr("Medication"): "medication",
    tr("Vet's grade"): "grade",
    tr("Vet's note"): "note",
}


class Patients(QWidget):
    def __init__(self, library: Library, exports: Exports) -> None:
        super().__init__()
        self._library, self._workspace, self._exports = library, library.workspace, exports
        self.records: list[VisitRecord] = []
        self._latest = Latest(library.background, self._plan, self._show)
        self.animal, self.name, self.notes, self.summary = (
            choice({}),
            LineEdit(tr("Name or tag")),
            LineEdit(tr("Notes")),
            label(),
        )
        self.animal.setAccessibleName(tr("Animal"))
        self.animal.setMaximumWidth(220)
        self.animal.activated.connect(self._latest.request)
        self.name.committed.connect(self._rename)
        self.notes.committed.connect(self._rename)
        self.visits = QTableWidget(0, len(_COLUMNS))
        self.visits.setAccessibleName(tr("Visits"))
        self.visits.setTabKeyNavigation(False)
        self.visits.setHorizontalHeaderLabels(list(_COLUMNS))
        self.visits.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.visits.verticalHeader().hide()
        self.visits.itemChanged.connect(self._visit_edited)
        self.visits.currentCellChanged.connect(self._compare)
        self.measure, self.chart = (
            choice({title: name for name, title in MEASURES.items()}, tr("Measure to plot")),
            ChartView(tr("The measure at each visit")),
        )
        self.measure.setCurrentIndex(self.measure.findData("head_min_diff"))
        self.measure.activated.connect(self._plot)
        self.against = choice({}, tr("The visit to compare with"))
        self.against.activated.connect(self._describe)
        self.side_by_side = push_button(tr("Play side by side"), self._play)
        self.report = push_button(tr("Save as PDF…"), lambda: self._save("pdf", write_report))
        self.table = push_button(tr("Save measures…"), lambda: self._save("csv", write_measures))
        self.delete = push_button(tr("Delete…"), self._delete)
        self._dog_part = QWidget()
        actions = row(
            label(tr("Against"), wrap=False),
            self.against,
            self.side_by_side,
            STRETCH,
            self.report,
            self.table,
        )
        self._dog_part.setLayout(column(self.visits, actions, self.measure, self.chart))
        layout = column(
            row(self.animal, self.name, self.notes, self.delete),
            self.summary,
            self._dog_part,
            STRETCH,
            margin=6,
        )
        layout.setStretchFactor(self._dog_part, 100)
        self.setLayout(layout)
        library.names_changed.connect(self._list_animals)
        library.changed.connect(self._refresh)
        self._list_animals()

    def showEvent(self, event: QShowEvent) -> None:
        self._latest.request()

    @property
    def _current(self) -> KnownAnimal | None:
        return self._library.animals.get(self.animal.currentData())

    def _list_animals(self) -> None:
        chosen = self.animal.currentData()
        self.animal.clear()
        for animal in self._library.animals.values():
            self.animal.addItem(f"{animal.title} ({animal.species})", animal.id)
        self.animal.setCurrentIndex(max(0, self.animal.findData(chosen)))
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self._latest.request()

    def _plan(self) -> Callable[[], list[VisitRecord]]:
        animal = self._current

        def read() -> list[VisitRecord]:
            records = visit_records(self._workspace, animal) if animal else []
            _ = [record.gait for record in records]
            return records

        return read

    def _show(self, records: list[VisitRecord]) -> None:
        animal, chosen = self._current, self.visits.currentRow() if len(records) == len(self.records) else -1
        self.records = records
        self.name.show_text(animal.name if animal else "")
        self.notes.show_text(animal.notes if animal else "")
        self._dog_part.setVisible(bool(records))
        self.visits.blockSignals(True)
        self.visits.setRowCount(len(records))
        for line, record in enumerate(records):
            for place, (field, fixed) in enumerate(
                zip(_COLUMNS.values(), (record.visit.date, record.gait.headline, "", "", ""), strict=True)
            ):
                item = QTableWidgetItem(getattr(record.visit, field) if field else fixed)
                if not field:
                    item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                self.visits.setItem(line, place, item)
        if chosen < 0:
            self.visits.setCurrentCell(len(records) - 1, 0)
        self.visits.blockSignals(False)
        self._plot()
        self._compare()

    def _plot(self) -> None:
        if self.records:
            self.chart.show_chart(
                trend(self.measure.currentData(), [(one.visit.date, one.gait) for one in self.records])
            )

    def _compare(self) -> None:
        self.against.clear()
        for line, record in enumerate(self.records):
            if line != self.visits.currentRow():
                self.against.addItem(record.visit.date, line)
        self.against.setCurrentIndex(max(0, self.against.findData(self.visits.currentRow() - 1)))
        self._describe()

    def _pair(self) -> list[VisitRecord]:
        return [
            self.records[line]
            for line in sorted({self.visits.currentRow(), self.against.currentData()} - {None, -1})
        ]

    def _describe(self) -> None:
        animal, pair = self._current, self._pair()
        self.side_by_side.setEnabled(len(pair) == 2 and all(record.assessed for record in pair))
        if pair:
            change = f" {compare(pair[0].gait, pair[1].gait).in_words()}" if len(pair) == 2 else ""
            self.summary.setText(self.records[self.visits.currentRow()].gait.in_words() + change)
        elif animal:
            seen = sum(sheep == animal.id for sheep, _ in self._workspace.sightings())
            self.summary.setText(
                tr("In {files}. Search for its name on the left to see them.").format(
                    files=counted(seen, "file", "files")
                )
            )
        else:
            self.summary.setText(
                tr("Type a patient's name beside a video, or a tag beside a sheep, to start its page.")
            )

    def _visit_edited(self, item: QTableWidgetItem) -> None:
        record, field = self.records[item.row()], list(_COLUMNS.values())[item.column()]
        visit = replace(record.visit, **{field: item.text()})  # type: ignore[arg-type]
        self._workspace.animals.update_visit(visit)
        self.records[item.row()] = replace(record, visit=visit)

    def _rename(self) -> None:
        if animal := self._current:
            self._workspace.animals.update(
                replace(animal, name=self.name.text().strip() or animal.name, notes=self.notes.text())
            )
            self._library.read_names()

    def _play(self) -> None:
        SideBySide(self, *self._pair()).open()

    def _save(self, suffix: str, write: Callable[..., None]) -> None:
        record = self.records[self.visits.currentRow()]
        self._exports.save_as(f"visit-{record.visit.date}.{suffix}", lambda path: write(path, record))

    def _delete(self) -> None:
        animal = self._current
        question = tr("with all that is stored about it, for good? Photos and videos stay where they are.")
        if animal and dialogs.confirm(
            self, tr("Delete {title} {question}").format(title=animal.title, question=question)
        ):
            touched = forget_animal(self._workspace, animal.id)
            self._library.history.forget(touched)
            self._library.read_again(touched)
