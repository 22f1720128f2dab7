"""Keeps the flock view and the catch list up to date, and does what a farmer asks of them."""

from collections.abc import Callable
from pathlib import Path
from typing import get_args

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from painscope.core.corrections import Check, Ears
from painscope.core.language import tr
from painscope.core.results import Result
from painscope.core.sheep import EAR_WORDS
from painscope.editing import edits
from painscope.editing.document import Document
from painscope.editing.subject import Subject
from painscope.editing.track_edits import set_ear_kind
from painscope.reports.catch_list import write_catch_list
from painscope.reports.flock import CATCH_COLUMNS, Flock, FlockSighting, gather
from painscope.reports.tables import write_csv
from painscope.ui.background import Latest
from painscope.ui.catch_view import CatchView
from painscope.ui.corrector import Corrector
from painscope.ui.exports import Exports
from painscope.ui.flock_view import FlockView
from painscope.ui.library import Entry, Library
from painscope.ui.selection import Selection
from painscope.ui.widgets import action, choice

_GATHER_EVERY_MILLISECONDS = 400
_JUST_OPENED, _EVERY_DAY = tr("Just opened"), tr("Every day")
Gathered = tuple[Flock, dict[Entry, Document]]


class FlockTabs(QObject):
    gathered = Signal()
    opened = Signal()
    """The user wants to see the selected sheep in its photo."""

    def __init__(
        self, window: QWidget, library: Library, selection: Selection, corrector: Corrector, exports: Exports
    ) -> None:
        super().__init__(window)
        self._library, self._selection, self._corrector, self._exports = (
            library,
            selection,
            corrector,
            exports,
        )
        self.flock = Flock([])
        self.actions = [
            action(
                window, tr("Save catch list as PDF…"), "Ctrl+P", lambda: self._save("pdf", write_catch_list)
            ),
            action(window, tr("Save catch list as CSV…"), "", lambda: self._save("csv", _write_rows)),
        ]
        self.marks = [action(window, tr("Merge as one sheep"), "", self._merge)]
        self.marks += [self._marker(window, check) for check in get_args(Check)]
        self.ears = choice({})
        self.ears.setAccessibleName(tr("The kind of ears in the selected sheep's folder"))
        self.ears.setPlaceholderText(tr("Ears in this folder…"))
        for kind, words in ({None: tr("recognised for each sheep")} | EAR_WORDS).items():
            self.ears.addItem(words, kind)
        self.ears.activated.connect(lambda: self._set_ears(self.ears.currentData()))
        self.overview = FlockView(self.marks, self.ears)
        self.catch = CatchView(self.actions + self.marks[1:])
        for view in (self.overview.grid, self.catch.list):
            view.addActions(self.marks)
            view.chosen.connect(self._select)
            view.opened.connect(self.opened)
        self._latest = Latest(library.background, self._plan, self._show)
        self.scope = choice({})
        self.scope.setAccessibleName(tr("The flock of which day"))
        self.scope.activated.connect(self._latest.request)
        self._timer = QTimer(self, singleShot=True, interval=_GATHER_EVERY_MILLISECONDS)
        self._timer.timeout.connect(self._latest.request)
        for signal in (library.changed, library.removed, library.names_changed):
            signal.connect(lambda: self._timer.isActive() or self._timer.start())
        library.opened.connect(lambda: self.scope.setCurrentIndex(-1))
        self._latest.request()

    def _marker(self, window: QWidget, check: Check) -> QAction:
        return action(
            window,
            tr("Mark {check}").format(check=check),
            "",
            lambda: self._corrector.do(edits.set_check(self._subjects(), check)),
        )

    def _set_ears(self, kind: Ears | None) -> None:
        self.ears.setCurrentIndex(-1)
        folders = {
            Path(one.result.path).parent for one in self.overview.grid.selected or self.flock.sightings
        }
        if len(folders) != 1:
            self._exports.status.emit(tr("Select a sheep from the folder whose ears you want to set."))
            return
        documents = [
            entry.document or Document.load(self._library.workspace, entry.recording)
            for entry in self._library.entries
            if entry.recording and entry.has_sheep and Path(entry.path).parent in folders
        ]
        self._corrector.do(set_ear_kind(documents, kind))

    def stop(self) -> None:
        self._timer.stop()

    def _in_scope(self) -> list[Entry]:
        """Unless the user chooses a day: the files that were just opened or, if none has sheep, the latest day's."""
        entries = self._library.entries
        with_sheep = [entry for entry in entries if entry.recording and entry.has_sheep]
        days = sorted({entry.recording.date for entry in with_sheep if entry.recording}, reverse=True)
        scopes = (
            [_JUST_OPENED] * any(entry.task for entry in with_sheep) + days + [_EVERY_DAY] * (len(days) > 1)
        )
        if scopes != [self.scope.itemText(number) for number in range(self.scope.count())]:
            chosen = self.scope.currentText() if self.scope.currentIndex() > 0 else ""
            self.scope.clear()
            self.scope.addItems(scopes)
            self.scope.setCurrentText(chosen)
        self.scope.setCurrentIndex(max(0, self.scope.currentIndex()))
        scope = self.scope.currentText()
        if scope == _JUST_OPENED:
            return [entry for entry in entries if entry.task]
        return [entry for entry in entries if entry.recording and scope in (_EVERY_DAY, entry.recording.date)]

    def _plan(self) -> Callable[[], Gathered]:
        entries, workspace = self._in_scope(), self._library.workspace
        tags = {number: animal.title for number, animal in self._library.animals.items()}
        known = {entry: entry.result for entry in entries}
        unread = {
            entry: entry.recording
            for entry in entries
            if not entry.document and entry.recording and entry.has_sheep
        }
        whole = {entry for entry in entries if not entry.result and entry.finding and entry.finding.whole}

        def work() -> Gathered:
            read = {entry: Document.load(workspace, recording) for entry, recording in unread.items()}
            results = (
                read[entry].result
                if entry in read
                else known[entry] or Result(entry.path, "ok" if entry in whole else "error")
                for entry in entries
            )
            return gather(results, tags), read

        return work

    def _show(self, gathered: Gathered) -> None:
        self.flock, read = gathered
        for entry, document in read.items():
            entry.document = entry.document or document
        self.overview.show_flock(self.flock)
        self.catch.show_flock(self.flock)
        for saver in self.actions:
            saver.setEnabled(bool(self.flock.files))
        self.gathered.emit()

    def _select(self, sighting: FlockSighting) -> None:
        before = 0 if sighting.result.species == "sheep" else len(sighting.result.dogs)
        self._selection.select(self._library.by_path.get(sighting.result.path), before + sighting.number - 1)

    def _subjects(self) -> list[Subject]:
        subjects = []
        for sighting in (self.catch.list if self.catch.isVisible() else self.overview.grid).selected:
            entry = self._library.by_path.get(sighting.result.path)
            if entry and entry.document and sighting.number <= len(faces := entry.document.result.faces):
                subjects.append(Subject.of(entry.document, faces[sighting.number - 1], sighting.face.index))
        return [subject for subject in subjects if subject]

    def _merge(self) -> None:
        subjects, animals = self._subjects(), self._library.animals
        known = sorted(
            {s.label.animal or 0 for s in subjects} & set(animals), key=lambda n: not animals[n].name
        )
        if len(subjects) < 2:
            self._exports.status.emit(tr("Select two or more faces, with Ctrl or Shift, to merge them."))
        elif sum(bool(animals[number].name) for number in known) > 1:
            self._exports.status.emit(tr("These sheep have different tags. Correct a tag first."))
        else:
            # A selected face may stand for other sightings of its sheep, which go with it.
            documents = [
                entry.document
                for entry in self._library.entries
                if entry.document and entry.document.corrections
            ]
            faces = [
                (d, face)
                for d in documents
                for face in d.result.faces
                if face.work and face.work.label.animal in known[1:]
            ]
            others = [
                one
                for d, face in faces
                if (one := Subject.of(d, face, face.index)) and one.key not in {s.key for s in subjects}
            ]
            animal = known[0] if known else self._library.workspace.animals.add("", "sheep").id
            self._corrector.do(edits.identify(subjects + others, animal))

    def _save(self, suffix: str, write: Callable[[Path, Flock], None]) -> None:
        work = self._plan()
        self._exports.save_as(f"catch-list.{suffix}", lambda path: write(path, work()[0]))


def _write_rows(path: Path, flock: Flock) -> None:
    write_csv(path, CATCH_COLUMNS, flock.catch_rows())
