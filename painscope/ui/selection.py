"""Which file and which animal the window is about."""

from PySide6.QtCore import QObject, Signal

from painscope.core.results import Result
from painscope.core.sheep import Face
from painscope.reports.shapes import Animal
from painscope.ui.library import Entry, Library


def animals(result: Result | None) -> list[Animal]:
    """Those of the file's own species first."""
    if result is None:
        return []
    return [*result.faces, *result.dogs] if result.species == "sheep" else [*result.dogs, *result.faces]


def face_number(result: Result, face: Face) -> int:
    return next(number for number, other in enumerate(result.faces, start=1) if other is face)


class Selection(QObject):
    file_changed = Signal()
    animal_changed = Signal()
    """The user chose an animal."""
    updated = Signal()
    """After any change, including a new result for the same file."""

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._library = library
        self.entry: Entry | None = None
        self.number = 0
        library.changed.connect(self._entry_changed)
        library.opened.connect(self.select)

    @property
    def result(self) -> Result | None:
        return self.entry.result if self.entry else None

    @property
    def animal(self) -> Animal | None:
        found = animals(self.result)
        return found[min(self.number, len(found) - 1)] if found else None

    def select(self, row: int, number: int = 0) -> None:
        entry, self.number = self._library.entries[row], number
        if entry is not self.entry:
            self.entry = entry
            self.file_changed.emit()
        self.choose(number)

    def choose(self, number: int) -> None:
        self.number = number
        self.animal_changed.emit()
        self.updated.emit()

    def move(self, step: int) -> None:
        """To the next or the previous animal, and on into the nearest file that has one."""
        if self.entry is None:
            return
        if 0 <= self.number + step < len(animals(self.result)):
            self.choose(self.number + step)
            return
        entries = self._library.entries
        for row in range(
            self._library.row_of(self.entry.path) + step, len(entries) if step > 0 else -1, step
        ):
            if found := animals(entries[row].result):
                self.select(row, 0 if step > 0 else len(found) - 1)
                return

    def _entry_changed(self, entry: Entry) -> None:
        if entry is self.entry:
            self.updated.emit()
