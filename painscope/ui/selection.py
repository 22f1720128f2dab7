"""Which file and which animal the window is about."""

from PySide6.QtCore import QObject, Signal

from painscope.core.results import Result
from painscope.core.sheep import Face
from painscope.reports.shapes import Animal
from painscope.ui.library import Entry, Library


def face_number(result: Result, face: Face) -> int:
    return next(number for number, other in enumerate(result.faces, start=1) if other is face)


class Selection(QObject):
    about_to_change = Signal()
    file_changed = Signal()
    animal_changed = Signal()
    """The user chose an animal."""
    updated = Signal()
    """After any change, including a new result for the same file."""

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._library = library
        self.entry: Entry | None = None
        self._path: str | None = None
        self._number = 0
        library.changed.connect(self._entry_changed)
        library.opened.connect(self.select)
        library.removed.connect(self._entry_removed)
        library.replaced.connect(self._entry_replaced)

    @property
    def result(self) -> Result | None:
        return self.entry.result if self.entry else None

    @property
    def animals(self) -> list[Animal]:
        return self.result.animals if self.result else []

    @property
    def number(self) -> int:
        """Of the animal among `animals`."""
        return min(self._number, len(self.animals) - 1) if self._number >= 0 else len(self.animals) - 1

    @property
    def animal(self) -> Animal | None:
        return self.animals[self.number] if self.animals else None

    def select(self, entry: Entry | None, number: int = 0) -> None:
        """-1 is the last animal."""
        self.about_to_change.emit()
        changed, self._number = entry is not self.entry or (entry and entry.path) != self._path, number
        self.entry, self._path = entry, entry.path if entry else None
        if entry:
            self._library.load(entry)
        if changed:
            self.file_changed.emit()
        self.choose(number)

    def choose(self, number: int) -> None:
        self.about_to_change.emit()
        self._number = number
        self.animal_changed.emit()
        self.updated.emit()

    def move(self, step: int) -> None:
        """To the next or the previous animal, and on into the nearest file that has one."""
        if self.entry is None:
            return
        if self.animals and 0 <= self.number + step < len(self.animals):
            self.choose(self.number + step)
            return
        entries = self._library.entries
        for row in range(
            self._library.index_of(self.entry).row() + step, len(entries) if step > 0 else -1, step
        ):
            entry = entries[row]
            if entry.result.animals if entry.result else entry.finding:
                self.select(entry, 0 if step > 0 else -1)
                return

    def _entry_changed(self, entry: Entry) -> None:
        if entry is self.entry:
            self._library.load(entry)
            if entry.path != self._path:
                self.select(entry, self._number)
            self.updated.emit()

    def _entry_replaced(self, entry: Entry) -> None:
        if entry is self.entry:
            self.file_changed.emit()

    def _entry_removed(self, removal: tuple[Entry, Entry | None]) -> None:
        if removal[0] is self.entry:
            self.select(removal[1])
