"""Which file and which animal the window is about."""

from painscope.core.animals import Animal
from painscope.core.corrections import Anchor
from painscope.core.results import Result
from painscope.editing.document import Document
from painscope.editing.subject import Subject
from painscope.session import views
from painscope.session.events import Event
from painscope.session.library import Entry, Library


class Selection:
    def __init__(self, library: Library) -> None:
        self._library = library
        self.about_to_change, self.file_changed, self.animal_changed = Event(), Event(), Event()
        self.updated = Event()
        """After any change, including a new result for the same file."""
        self.frame_wanted = Event()
        self.entry: Entry | None = None
        self._path: str | None = None
        self._shown: Document | None = None
        self._number = 0
        library.changed.connect(self._entry_changed)
        library.removed.connect(
            lambda entry, successor: self.select(successor) if entry is self.entry else None
        )
        library.replaced.connect(lambda entry: self.file_changed.emit() if entry is self.entry else None)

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

    def subject(self, index: int) -> Subject | None:
        """The selected animal in this frame, with even those edits whose result is still being derived."""
        entry, animal = self.entry, self.animal
        subject = Subject.of(entry.document, animal, index) if entry and entry.document and animal else None
        return views.as_edited(subject, entry.edited) if subject and entry and entry.edited else subject

    def select(self, entry: Entry | None, number: int = 0) -> None:
        """-1 is the last animal."""
        self.about_to_change.emit()
        changed, self._number = entry is not self.entry or (entry and entry.path) != self._path, number
        self.entry, self._path = entry, entry.path if entry else None
        self._shown = entry.document if entry else None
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

    def go_to(self, recording: int, where: Anchor) -> None:
        if entry := self._library.by_recording.get(recording):
            number = views.number_at(entry.document, where) if entry.document else None
            self.select(entry, max(0, self.number) if number is None else number)
            self.frame_wanted.emit(where.frame)

    def move(self, step: int) -> None:
        """To the next or the previous animal, and on into the nearest file that has one."""
        if self.animals and 0 <= self.number + step < len(self.animals):
            self.choose(self.number + step)
        elif self.entry:
            entries = self._library.entries[::step]
            for entry in entries[entries.index(self.entry) + 1 :]:
                if entry.result.animals if entry.result else entry.listing:
                    self.select(entry, 0 if step > 0 else -1)
                    return

    def _entry_changed(self, entry: Entry) -> None:
        if entry is self.entry:
            self._stay_on_the_animal(entry.document)
            self._library.load(entry)
            if entry.path != self._path:
                self.select(entry, self._number)
            self.updated.emit()

    def _stay_on_the_animal(self, now: Document | None) -> None:
        """An edit may put the animals in another order."""
        before, self._shown = self._shown, now
        if (
            before
            and now
            and before.prediction is now.prediction
            and self._number < len(before.result.animals)
        ):
            for animal in before.result.animals[self._number :][:1]:
                found = views.number_at(now, views.anchor_of(before, animal))
                self._number = self._number if found is None else found
