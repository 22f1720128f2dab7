"""Makes edits take effect: shows them, saves them, and has the models follow them."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from painscope.core.corrections import Anchor, Label
from painscope.core.errors import PainscopeError
from painscope.core.geometry import overlap
from painscope.core.language import tr
from painscope.editing.history import Edit
from painscope.editing.stored import rescore_in
from painscope.editing.subject import Subject
from painscope.records.workspace import Rescored
from painscope.ui.background import Background
from painscope.ui.library import Entry, Library
from painscope.ui.selection import Selection

_POLL_MILLISECONDS = 1500


class Corrector(QObject):
    edited = Signal()
    frame_wanted = Signal(int)
    save_failed = Signal(str)
    """Empty once everything is saved again."""

    def __init__(self, library: Library, selection: Selection) -> None:
        super().__init__(library)
        self._library, self._selection, self.history = library, selection, library.history
        self.background = Background(self)
        self._rescoring: set[Entry] = set()
        self._outside_version = library.workspace.outside_version()
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self.catch_up)
        self._poll.start()
        library.changed.connect(self._rescore)

    def stop(self) -> None:
        self._poll.stop()
        self.background.stop()

    def do(self, edit: Edit) -> None:
        if edit.changes:
            self._apply(self.history.do(edit))

    def undo(self) -> None:
        if self.history.done:
            self._apply(self.history.undo(), and_show=True)

    def redo(self) -> None:
        if self.history.undone:
            self._apply(self.history.redo(), and_show=True)

    def go_to(self, recording: int, where: Anchor) -> None:
        if entry := self._library.by_recording.get(recording):
            animals, document = entry.result.animals if entry.result else [], entry.document
            subjects = [document and Subject.of(document, animal, where.frame) for animal in animals]
            fits = [
                max(overlap(np.array([s.box, s.label.anchor.box]), np.array(where.box))) if s else 0
                for s in subjects
            ]
            self._selection.select(
                entry, int(np.argmax(fits)) if any(fits) else max(0, self._selection.number)
            )
            self.frame_wanted.emit(where.frame)

    def save(self) -> bool:
        try:
            self.history.save()
        except PainscopeError as error:
            self.save_failed.emit(
                tr(
                    "Your latest edits are not saved yet. They are kept, and will be tried again. {error}"
                ).format(error=error)
            )
            return False
        self.save_failed.emit("")
        return True

    def catch_up(self) -> None:
        """Saves what could not be saved, and takes in what another window has."""
        if self.history.unsaved and self._library.workspace.database.is_writable():
            self.save()
        with suppress(PainscopeError):
            if (version := self._library.workspace.outside_version()) != self._outside_version:
                self._outside_version = version
                self._library.read_again()
                if gone := {change.recording for change in self.history.unsaved} - set(
                    self._library.by_recording
                ):
                    self.history.forget(gone)

    def _apply(self, edit: Edit, and_show: bool = False) -> None:
        saved = self.save()
        for recording in {change.recording for change in edit.changes}:
            entry = self._library.by_recording.get(recording)
            if entry and entry.document:
                if saved:
                    self._library.show(entry, entry.document)
                else:
                    self._library.put(entry, entry.document.after(edit.changes))
                self._save_finding(entry)
        labels = [
            one for change in edit.changes for one in (change.before, change.after) if isinstance(one, Label)
        ]
        if saved and any(label.animal for label in labels):
            self._library.read_names()
        if and_show and edit.where:
            self.go_to(edit.changes[0].recording, edit.where)
        self.edited.emit()

    def _save_finding(self, entry: Entry) -> None:
        finding, recording = entry.finding, entry.recording
        if finding and recording and finding != recording.finding and not self.history.unsaved:
            with suppress(PainscopeError):
                self._library.workspace.recordings.set_finding(recording.id, finding)
                entry.recording = replace(recording, finding=finding)

    def _rescore(self, entry: Entry) -> None:
        def done(answers: dict[str, Rescored]) -> None:
            self._rescoring.remove(entry)
            if entry.document and answers and self._library.by_path.get(entry.path) is entry:
                self._library.put(entry, entry.document.with_answers(answers))
                self._save_finding(entry)

        document = entry.document
        if (
            document
            and entry.finished
            and not entry.problem
            and entry not in self._rescoring
            and document.stale
        ):
            self._rescoring.add(entry)
            work = partial(rescore_in, self._library.workspace, document, self.background.watch)
            self.background.run(work, done, otherwise=lambda: self._rescoring.remove(entry))
