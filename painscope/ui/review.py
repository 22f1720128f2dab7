"""The review queue of the video on screen, or of all the photos that are open."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from painscope.editing.review import Item, review_queue
from painscope.editing.subject import Subject
from painscope.media.files import is_video
from painscope.ui.background import Latest
from painscope.ui.corrector import Corrector
from painscope.ui.library import Library
from painscope.ui.selection import Selection


class Review(QObject):
    changed = Signal()

    def __init__(self, library: Library, selection: Selection, corrector: Corrector) -> None:
        super().__init__(library)
        self._library, self._selection, self._corrector = library, selection, corrector
        self._latest = Latest(library.background, self._plan, self._planned)
        self.items: list[Item] = []
        self.current: Item | None = None
        self._passed: set[tuple[int, object]] = set()
        self._active = False
        library.changed.connect(self._refresh)
        selection.file_changed.connect(self._refresh)

    def set_active(self, active: bool) -> None:
        self._active, self._passed = active, set()
        self._refresh()

    def _refresh(self) -> None:
        if self._active:
            self._latest.request()

    def _plan(self) -> Callable[[], list[Item]]:
        entry = self._selection.entry
        entries = (
            [entry]
            if entry and is_video(entry.path)
            else [e for e in self._library.entries if not is_video(e.path)]
        )
        documents = [one.document for one in entries if one.document]
        return lambda: review_queue(documents)

    def _planned(self, items: list[Item]) -> None:
        self.items = items
        self.changed.emit()

    def advance(self, leaving: Subject | None) -> None:
        """To the worst item that has not been passed. When all have been, they come round again."""
        if leaving:
            here = (leaving.document.recording.id, leaving.label.anchor)
            self._passed |= {here, *([(self.current.recording, self.current.where)] if self.current else [])}
        waiting = (item for item in self.items if (item.recording, item.where) not in self._passed)
        self.current = next(waiting, None)
        if self.current:
            self._corrector.go_to(self.current.recording, self.current.where)
        else:
            self._passed.clear()
        self.changed.emit()
