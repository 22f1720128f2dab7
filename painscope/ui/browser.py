"""The files and their animals, on the left of the window."""

from PySide6.QtCore import QModelIndex, QSortFilterProxyModel, Qt, Signal
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem, QWidget

from painscope.core.language import tr
from painscope.core.sheep import Face
from painscope.core.species import BUILT_IN, species_files
from painscope.inference.library import chosen
from painscope.ui.library import SEARCH_ROLE, Library
from painscope.ui.selection import Selection, face_number
from painscope.ui.widgets import LineEdit, choice, column, label, row, standing_icon


class Browser(QWidget):
    species_chosen = Signal(object)

    def __init__(self, library: Library, selection: Selection) -> None:
        super().__init__()
        self._library, self._selection = library, selection
        trained = [name for name in species_files() if name in BUILT_IN or f"{name}-points" in chosen()]
        self.species = choice(
            {tr("Recognise"): None} | {name.capitalize(): name for name in trained}, tr("Species")
        )
        self.files, self.animals = QListView(), QListWidget()
        self.files.setAccessibleName(tr("Files"))
        self.search, self._found = LineEdit(tr("Search by name, tag or date")), QSortFilterProxyModel(self)
        self._found.setSourceModel(library)
        self._found.setFilterRole(SEARCH_ROLE)
        self._found.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.search.setClearButtonEnabled(True)
        self.search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.search.textChanged.connect(self._search)
        library.opened.connect(self.search.clear)
        self.files.setModel(self._found)
        self.files.setUniformItemSizes(True)
        self.files.setLayoutMode(QListView.LayoutMode.Batched)
        self.files.setAlternatingRowColors(True)
        self.files.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.files.selectionModel().selectionChanged.connect(self._file_chosen)
        self.animals.setAccessibleName(tr("Animals in this file"))
        self.animals.currentRowChanged.connect(selection.choose)
        self.species.setToolTip(tr("Analyse this file again as this species"))
        self.species.activated.connect(lambda: self.species_chosen.emit(self.species.currentData()))
        species = row(label(tr("Species"), wrap=False), self.species)
        layout = column(
            self.search,
            self.files,
            species,
            label(tr("Animals"), bold=True),
            self.animals,
            margin=6,
        )
        layout.setStretchFactor(self.files, 3)
        layout.setStretchFactor(self.animals, 2)
        self.setLayout(layout)
        selection.updated.connect(self._refresh)

    def _search(self, text: str) -> None:
        # Filtering moves the list's current row, which is no choice of the user's.
        self.files.selectionModel().blockSignals(True)
        self._found.setFilterFixedString(text.strip())
        self.files.selectionModel().blockSignals(False)
        self._refresh()

    def _file_chosen(self) -> None:
        for index in self.files.selectionModel().selectedIndexes():
            if (
                entry := self._library.entries[self._found.mapToSource(index).row()]
            ) is not self._selection.entry:
                self._selection.select(entry)

    def _refresh(self) -> None:
        entry, result, found = self._selection.entry, self._selection.result, self._selection.animals
        self.files.setCurrentIndex(
            self._found.mapFromSource(self._library.index_of(entry)) if entry else QModelIndex()
        )
        self.species.setCurrentIndex(
            max(0, self.species.findData(entry and entry.recording and entry.recording.species))
        )
        self.animals.blockSignals(True)
        while self.animals.count() > len(found):
            self.animals.takeItem(len(found))
        for number, animal in enumerate(found):
            item = self.animals.item(number) or QListWidgetItem(self.animals)
            if result and isinstance(animal, Face):
                item.setText(
                    tr("Sheep {number}: {state}").format(
                        number=face_number(result, animal), state=animal.judgement.standing.words.lower()
                    )
                )
                item.setIcon(standing_icon(animal.judgement.standing))
            elif not isinstance(animal, Face):
                times = animal.track.times
                item.setText(
                    tr("Dog {id}").format(id=animal.id)
                    + (
                        tr(", {start:.1f} to {end:.1f} s").format(start=times[0], end=times[-1])
                        if len(times) > 1
                        else ""
                    )
                )
                item.setData(Qt.ItemDataRole.DecorationRole, None)
        self.animals.setCurrentRow(self._selection.number)
        self.animals.blockSignals(False)
