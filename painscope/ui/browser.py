"""The files and their animals, on the left of the window."""

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QComboBox, QListView, QListWidget, QListWidgetItem, QWidget

from painscope.core.sheep import Face
from painscope.ui.library import Library
from painscope.ui.selection import Selection, animals, face_number
from painscope.ui.widgets import column, label, row, standing_icon

_SPECIES = {"Recognise": None, "Dog": "dog", "Sheep": "sheep"}


class Browser(QWidget):
    species_chosen = Signal(object)

    def __init__(self, library: Library, selection: Selection) -> None:
        super().__init__()
        self._library, self._selection = library, selection
        self.files, self.animals, self.species = QListView(), QListWidget(), QComboBox()
        self.files.setAccessibleName("Files")
        self.files.setModel(library)
        self.files.setUniformItemSizes(True)
        self.files.setAlternatingRowColors(True)
        self.files.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.files.selectionModel().currentChanged.connect(self._file_chosen)
        self.animals.setAccessibleName("Animals in this file")
        self.animals.currentRowChanged.connect(selection.choose)
        self.species.setAccessibleName("Species")
        self.species.setToolTip("Analyse this file again as a dog or as sheep")
        self.species.addItems(list(_SPECIES))
        self.species.textActivated.connect(lambda text: self.species_chosen.emit(_SPECIES[text]))
        species = row(label("Species", wrap=False), self.species)
        layout = column(
            label("Files", bold=True),
            self.files,
            species,
            label("Animals", bold=True),
            self.animals,
            margin=6,
        )
        layout.setStretchFactor(self.files, 3)
        layout.setStretchFactor(self.animals, 2)
        self.setLayout(layout)
        selection.updated.connect(self._refresh)

    def _file_chosen(self, index: QModelIndex) -> None:
        if index.isValid() and self._library.entries[index.row()] is not self._selection.entry:
            self._selection.select(index.row())

    def _refresh(self) -> None:
        entry, result = self._selection.entry, self._selection.result
        if entry is None:
            return
        self.files.setCurrentIndex(self._library.index(self._library.row_of(entry.path)))
        self.species.setCurrentIndex(list(_SPECIES.values()).index(entry.task.species))
        found = animals(result)
        self.animals.blockSignals(True)
        while self.animals.count() > len(found):
            self.animals.takeItem(len(found))
        for number, animal in enumerate(found):
            item = self.animals.item(number) or QListWidgetItem(self.animals)
            if result and isinstance(animal, Face):
                item.setText(
                    f"Sheep {face_number(result, animal)}: {animal.judgement.standing.value.lower()}"
                )
                item.setIcon(standing_icon(animal.judgement.standing))
            elif not isinstance(animal, Face):
                times = animal.track.times
                item.setText(
                    f"Dog {animal.id}" + (f", {times[0]:.1f} to {times[-1]:.1f} s" if len(times) > 1 else "")
                )
                item.setData(Qt.ItemDataRole.DecorationRole, None)
        self.animals.setCurrentRow(min(self._selection.number, len(found) - 1))
        self.animals.blockSignals(False)
