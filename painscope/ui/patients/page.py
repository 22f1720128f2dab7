"""A patient: its visits in order, each measure over time, and one visit against another."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from painscope.core.language import tr
from painscope.editing.visits import VisitRecord, visit_records
from painscope.findings.gait.change import compare
from painscope.findings.gait.gait import MEASURES
from painscope.reports.charts import gait_answer, trend
from painscope.reports.ink import Ink
from painscope.reports.visit_report import write_measures, write_report
from painscope.session.jobs import Latest, Priority
from painscope.session.library import Entry
from painscope.session.views import day_words
from painscope.ui.kit.buttons import Button, action, push
from painscope.ui.kit.cards import Cards
from painscope.ui.kit.charts import ChartView
from painscope.ui.kit.widgets import STRETCH, Choice, Text, column, pane, row, scrolling
from painscope.ui.patients.side_by_side import SideBySide
from painscope.ui.shell.animal_header import AnimalHeader
from painscope.ui.shell.page import Page, Shell, crumb

_COLUMNS = {
    tr("Date"): "",
    tr("Gait"): "",
    tr("Medication"): "medication",
    tr("Vet's grade"): "grade",
    tr("Vet's note"): "note",
}


class _Videos(Cards):
    """Its items are a visit's record, and one of its videos."""

    least_width, card_height, gap, radius = 168, 128, 12, 6

    def __init__(self, shell: Shell) -> None:
        super().__init__(tr("The videos of each visit"), columns=0)
        self._thumbnails = shell.session.thumbnails
        self._thumbnails.arrived.connect(self.viewport().update)
        self.opened.connect(lambda item: shell.open_entry(item[1]))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setFixedHeight(self.card_height + 24)

    def describe(self, item: tuple[VisitRecord, Entry]) -> str:
        return f"{item[0].visit.date}: {item[0].gait.headline}\n{item[1].path}"

    def paint_card(self, ink: Ink, card: QRectF, number: int) -> None:
        (record, entry), line = self.items[number], card.adjusted(2, 92, 0, -18)
        standing, words = gait_answer(record.gait)
        ink.image(card.adjusted(0, 0, 0, -40), self._thumbnails.get(entry.recording))
        ink.text(line, day_words(record.visit.date), "strong")
        ink.icon(QPointF(line.left() + 6, line.center().y() + 18), standing)
        ink.text(line.adjusted(16, 18, 0, 18), words, "caption", "muted")


class PatientsPage(Page):
    section = "patients"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.records: list[VisitRecord] = []
        self._latest = Latest(self.session.jobs, Priority.VIEW, self._plan, self._show)
        self.header, self.videos = AnimalHeader(self.session.library, "dog", tr("Patient")), _Videos(shell)
        self.header.chosen.connect(self.refresh)
        self.headline, self.summary = Text(style="display"), Text(style="lead", tone="muted")
        self.visits = QTableWidget(0, len(_COLUMNS))
        self.visits.setTabKeyNavigation(False)
        self.visits.setShowGrid(False)
        self.visits.setAccessibleName(tr("Visits"))
        self.visits.setHorizontalHeaderLabels(list(_COLUMNS))
        self.visits.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.visits.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.visits.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.visits.verticalHeader().hide()
        self.visits.itemChanged.connect(self._visit_edited)
        self.visits.currentCellChanged.connect(self._compare)
        self.measure, self.chart = (
            Choice({title: name for name, title in MEASURES.items()}, tr("Measure to plot")),
            ChartView(tr("The measure at each visit"), 150),
        )
        self.measure.setCurrentIndex(self.measure.findData("head_min_diff"))
        self.measure.activated.connect(self._plot)
        self.against, self.change = Choice({}, tr("The visit to compare with")), Text()
        self.against.activated.connect(self._describe)
        self.side_by_side = action(self, tr("Compare side by side"), "", self._play, "columns-2")
        self.report = action(
            self,
            tr("Make report…"),
            "Ctrl+Shift+P Ctrl+P",
            lambda: self._save("pdf", write_report),
            "file-text",
        )
        self.table = action(
            self, tr("Save measures…"), "", lambda: self._save("csv", write_measures), "download"
        )
        over_time = column(
            row(Text(tr("Over time"), "heading", wrap=False), self.measure, STRETCH), self.chart, margin=16
        )
        comparison = column(
            row(Text(tr("Against"), "heading", wrap=False), self.against, STRETCH),
            self.change,
            STRETCH,
            margin=16,
        )
        lower = row(pane("card", over_time), pane("card", comparison), gap=16)
        lower.setStretch(0, 2)
        lower.setStretch(1, 1)
        self._record = pane(
            "clear",
            column(
                self.header, pane("card", column(self.videos, self.visits, margin=16, gap=0)), lower, gap=16
            ),
        )
        self._unfiled = push(tr("Find a video that was opened before"), partial(shell.go, "files"), "link")
        bar = [
            *(12, Text(tr("Patients"), tone="muted", wrap=False), crumb(), self.header.chooser, STRETCH),
            push(tr("Add visit…"), shell.files.ask_files, icon="plus"),
            *(Button(self.table), Button(self.report), Button(self.side_by_side, "primary")),
        ]
        body = column(
            column(self.headline, self.summary, gap=2),
            self._record,
            row(self._unfiled, STRETCH),
            STRETCH,
            margin=(24, 16),
            gap=16,
        )
        self.lay_out(bar, scrolling(body))
        self.follow(self.session.library.names_changed, self.session.library.changed)

    def arrive(self) -> None:
        entry = self.session.selection.entry
        if (
            entry
            and entry.recording
            and (visit := self.session.library.visits.get(entry.recording.visit or 0))
        ):
            self.header.choose(visit.animal)
        self.refresh()

    def leave(self) -> None:
        self.header.commit()

    def refresh(self) -> None:
        self._latest.request()

    def _plan(self) -> Callable[[], list[VisitRecord]]:
        animal = self.header.animal

        def read() -> list[VisitRecord]:
            records = visit_records(self.session.workspace, animal) if animal else []
            _ = [record.gait for record in records]
            return records

        return read

    def _show(self, records: list[VisitRecord]) -> None:
        same = [one.visit.id for one in records] == [one.visit.id for one in self.records]
        self.records = records
        self._record.setVisible(self.header.animal is not None)
        filed = [entry for entry in self.session.library.entries if entry.recording and entry.recording.visit]
        self.videos.show_items(
            [
                (one, entry)
                for one in records
                for entry in filed
                if entry.recording and entry.recording.visit == one.visit.id
            ]
        )
        self.visits.blockSignals(True)
        self.visits.setRowCount(len(records))
        self.visits.setFixedHeight(48 + 30 * min(len(records), 6))
        for line, record in enumerate(records):
            for place, (field, fixed) in enumerate(
                zip(_COLUMNS.values(), (record.visit.date, record.gait.headline, "", "", ""), strict=True)
            ):
                item = QTableWidgetItem(getattr(record.visit, field) if field else fixed)
                if not field:
                    item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                self.visits.setItem(line, place, item)
        if not same:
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
        pair, animal = self._pair(), self.header.animal
        self.side_by_side.setEnabled(len(pair) == 2 and all(record.assessed for record in pair))
        for saver in (self.report, self.table):
            saver.setEnabled(bool(pair))
        self.change.setText(
            compare(pair[0].gait, pair[1].gait).in_words()
            if len(pair) == 2
            else tr("There is no other visit yet.")
        )
        gait = self.records[self.visits.currentRow()].gait if pair else None
        self.headline.setText(
            gait_answer(gait)[1] if gait else animal.title if animal else tr("No patients yet")
        )
        self.summary.setText(
            gait.in_words() if gait else tr("Drop a dog's video here, and type its name beside the result.")
        )

    def _visit_edited(self, item: QTableWidgetItem) -> None:
        record, field = self.records[item.row()], list(_COLUMNS.values())[item.column()]
        visit = replace(record.visit, **{field: item.text()})  # type: ignore[arg-type]
        self.session.workspace.animals.update_visit(visit)
        self.records[item.row()] = replace(record, visit=visit)

    def _play(self) -> None:
        SideBySide(self, self.session, *self._pair()).open()

    def _save(self, suffix: str, write: Callable[..., None]) -> None:
        record = self.records[self.visits.currentRow()]
        self.shell.exports.save_as(
            f"{record.patient} {record.visit.date}.{suffix}", lambda path: write(path, record)
        )
