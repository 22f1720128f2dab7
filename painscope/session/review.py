"""The review queue of the video on screen, or of all the photos that are open."""

from collections.abc import Callable

from painscope.core.corrections import Anchor
from painscope.editing.review import Item, review_queue
from painscope.editing.subject import Subject
from painscope.media.files import is_video
from painscope.session.events import Event
from painscope.session.jobs import JobQueue, Latest, Priority
from painscope.session.library import Library
from painscope.session.selection import Selection


class Review:
    def __init__(self, library: Library, selection: Selection, jobs: JobQueue) -> None:
        self._library, self._selection = library, selection
        self._latest = Latest(jobs, Priority.VIEW, self._plan, self._planned)
        self.changed = Event()
        self.items: list[Item] = []
        self.current: Item | None = None
        self._passed: set[tuple[int, Anchor]] = set()
        self._active = self._coming_round = False
        library.changed.connect(self._refresh)
        selection.file_changed.connect(self._refresh)

    def set_active(self, active: bool) -> None:
        self._active, self._passed, self._coming_round = active, set(), False
        self._refresh()

    def _refresh(self, *_: object) -> None:
        if self._active:
            self._latest.request()

    def _plan(self) -> Callable[[], list[Item]]:
        entry = self._selection.entry
        of_video = entry and is_video(entry.path)
        entries = [entry] if entry and of_video else self._library.entries
        documents = [one.latest for one in entries if one.latest]
        return lambda: review_queue(one for one in documents if of_video or not is_video(one.recording.path))

    def _planned(self, items: list[Item]) -> None:
        self.items = items
        if self._coming_round and not self._latest.asked_again:
            self._coming_round, self._passed = False, set()
            self._go_on()
        self.changed.emit()

    def advance(self, leaving: Subject | None) -> None:
        """To the worst item that has not been passed. After the last, those that were skipped come round."""
        if leaving:
            self._passed.add((leaving.document.recording.id, leaving.label.anchor))
            self._passed |= {(self.current.recording, self.current.where)} if self.current else set()
        if not self._go_on():
            # The queue at hand still holds what has just been accepted.
            self._coming_round = True
            self._refresh()
        self.changed.emit()

    def _go_on(self) -> bool:
        waiting = (item for item in self.items if (item.recording, item.where) not in self._passed)
        self.current = next(waiting, None)
        if self.current:
            self._selection.go_to(self.current.recording, self.current.where)
        return self.current is not None
