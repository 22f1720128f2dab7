"""The workspace's files, and those that are being added to it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication, QStyle

from painscope.core.errors import PainscopeError
from painscope.core.language import tr
from painscope.core.results import Result
from painscope.editing.document import Document
from painscope.editing.history import History
from painscope.editing.stored import derived_findings, finding_of, renew_findings
from painscope.records.recordings import Finding, Recording
from painscope.records.workspace import Workspace
from painscope.ui.analyser import Analyser, Task
from painscope.ui.background import Background, Latest
from painscope.ui.widgets import ModelIndex, plain_tooltip, standing_icon

SEARCH_ROLE = Qt.ItemDataRole.UserRole
_FINDINGS_AT_ONCE = 10
"""Between such batches, a file that the user picks is read."""


@dataclass(eq=False)
class Entry:
    path: str
    recording: Recording | None = None
    document: Document | None = None
    """Read from the workspace when it is first needed."""
    task: Task | None = None
    """The latest analysis; what an earlier one for the same file still sends is ignored."""
    finished: bool = True
    problem: str | None = None
    checked: bool = False
    """Its file has been compared with the content that the results are of."""

    @property
    def result(self) -> Result | None:
        return (
            self.document.result
            if self.document
            else Result(self.path, "error", self.problem)
            if self.problem
            else None
        )

    @property
    def finding(self) -> Finding | None:
        return finding_of(self.result) if self.result else self.recording.finding if self.recording else None

    @property
    def has_sheep(self) -> bool:
        stored = self.recording.finding if self.recording else None
        return bool(self.document.result.sheep_seen if self.document else stored and stored.sheep)

    @property
    def state(self) -> str:
        if self.task and not self.finished:
            return (
                tr("Analysing, {share_done:.0%}").format(share_done=self.task.share_done)
                if self.task.share_done
                else tr("Waiting")
            )
        return self.problem or (
            self.finding.summary if self.finding else tr("Not analysed. Open it again to finish.")
        )


class Library(QAbstractListModel):
    opened = Signal(object)
    """The entry of the first file of a request."""
    removed = Signal(object)
    replaced = Signal(object)
    """An entry whose file has other content now."""
    changed = Signal(object)
    names_changed = Signal()

    def __init__(self, workspace: Workspace, analyser: Analyser, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace, self.history, self.background = workspace, History(workspace), Background(self)
        self._analyser = analyser
        self.entries = [Entry(recording.path, recording) for recording in workspace.recordings.all()]
        self.names: dict[int, list[str]] = {}
        """By recording: its patient, or its sheep's tags."""
        self._index()
        self.read_names()
        self._renewed: set[int] = set()
        self._findings = Latest(self.background, self._plan_findings, self._show_findings)
        self._findings.request()
        analyser.listed.connect(self._add)
        analyser.found.connect(self._store)
        analyser.finished_task.connect(self._finish)
        analyser.dropped.connect(self._drop)

    def _index(self) -> None:
        self._rows = {entry: row for row, entry in enumerate(self.entries)}
        self.by_path = {entry.path: entry for entry in self.entries}
        self.by_recording = {entry.recording.id: entry for entry in self.entries if entry.recording}

    def index_of(self, entry: Entry) -> QModelIndex:
        return self.index(self._rows[entry])

    def rowCount(self, parent: ModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.entries)

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        entry = self.entries[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{Path(entry.path).name}\n{entry.state}"
        if role == Qt.ItemDataRole.SizeHintRole:
            return QSize(0, 2 * QFontMetrics(QApplication.font()).height() + 8)
        if role in (Qt.ItemDataRole.ToolTipRole, SEARCH_ROLE):
            about = [entry.recording.date, *self.names.get(entry.recording.id, [])] if entry.recording else []
            text = "\n".join([entry.path, *about])
            return text if role == SEARCH_ROLE else plain_tooltip(f"{text}\n{entry.state}")
        if role == Qt.ItemDataRole.DecorationRole and entry.finished and (finding := entry.finding):
            if entry.problem or not finding.whole:
                return QApplication.style().standardIcon(QStyle.StandardPixmap.SP_MessageBoxWarning)
            # Only flags are shown: a green mark on a photo would speak for its unjudged sheep too.
            return standing_icon(finding.standing) if finding.standing else None
        return None

    def read_names(self) -> None:
        self.animals = self.workspace.animals.all()
        self.visits = {visit.id: visit for visit in self.workspace.animals.visits()}
        filed = [
            (self.visits[visit].animal, number) for number, visit in self.workspace.recordings.filed().items()
        ]
        self.names = {}
        for animal, recording in filed + self.workspace.sightings():
            if animal in self.animals:
                self.names.setdefault(recording, []).append(self.animals[animal].title)
        self.names_changed.emit()

    def read_again(self, recordings: set[int] | None = None) -> None:
        """After the workspace has changed under these recordings or, with None, under any."""
        stored = {recording.id: recording for recording in self.workspace.recordings.all()}
        for entry in list(self.entries):
            if entry.recording and (recordings is None or entry.recording.id in recordings):
                recording = stored.get(entry.recording.id)
                if recording is None:
                    self._remove(entry)
                elif entry.finished:
                    as_before = (recording.path, recording.finding) == (entry.path, entry.finding)
                    same = as_before and recordings is None and not entry.problem
                    entry.path, entry.recording = recording.path, recording
                    if same and entry.document:
                        self.show(entry, replace(entry.document, recording=recording), quietly=True)
                    elif not same:
                        entry.document, entry.problem, entry.checked = None, None, False
                        self._touch(entry)
        self._index()
        known = self.by_recording
        self._append(
            [
                Entry(one.path, one)
                for one in stored.values()
                if one.id not in known and one.path not in self.by_path
            ]
        )
        self.read_names()
        self._findings.request()

    def _plan_findings(self) -> Callable[[], dict[int, Finding]]:
        outdated = (entry.recording for entry in self.entries if entry.recording and entry.recording.outdated)
        batch = list(islice(outdated, _FINDINGS_AT_ONCE))
        # Each is stored once, or two versions with one workspace open would rewrite each other's for ever.
        unstored = {recording.id for recording in batch} - self._renewed
        self._renewed |= unstored

        def work() -> dict[int, Finding]:
            findings = derived_findings(self.workspace, batch)
            if unstored:
                renew_findings(self.workspace, {number: findings[number] for number in unstored})
            return findings

        return work

    def _show_findings(self, findings: dict[int, Finding]) -> None:
        for entry in self.entries if findings else ():
            if (recording := entry.recording) and recording.outdated and recording.id in findings:
                entry.recording = replace(recording, finding=findings[recording.id])
                self.dataChanged.emit(self.index_of(entry), self.index_of(entry))
        if findings:
            self._findings.request()

    def load(self, entry: Entry) -> None:
        """Reads a stored result, and goes on with an analysis that was interrupted."""

        def read(recording: Recording) -> tuple[Document | None, str | None]:
            document = None
            try:
                document = Document.load(self.workspace, recording)
                _ = document.result
                self.workspace.recordings.check_content(recording)
            except PainscopeError as error:
                return document, str(error)
            return document, None

        def loaded(outcome: tuple[Document | None, str | None]) -> None:
            document, problem = outcome
            if entry not in self._rows or not entry.finished or (entry.document and entry.checked):
                return
            entry.problem, entry.checked = problem, True
            if document and not entry.document:
                self.show(entry, document)
            else:
                self._touch(entry)
            if (
                document
                and not problem
                and not entry.task
                and document.prediction
                and document.prediction.stopped
            ):
                self._analyser.request([entry.path])

        if (
            (recording := entry.recording)
            and not (entry.document and entry.checked)
            and not entry.problem
            and entry.finished
        ):
            self.background.run(lambda: read(recording), loaded)

    def show(self, entry: Entry, document: Document, quietly: bool = False) -> None:
        """With the corrections as they are now: some may have been made while the document was on its way."""
        stored = replace(document, corrections=self.workspace.corrections(document.recording.id))
        current = stored.after(self.history.unsaved)
        if quietly and entry.document and current.corrections == entry.document.corrections:
            return
        self.put(entry, document if current.corrections == document.corrections else current)

    def put(self, entry: Entry, document: Document) -> None:
        entry.document = document
        self._touch(entry)

    def _touch(self, entry: Entry) -> None:
        self.dataChanged.emit(self.index_of(entry), self.index_of(entry))
        self.changed.emit(entry)

    def _append(self, new: list[Entry]) -> None:
        if new:
            self.beginInsertRows(QModelIndex(), len(self.entries), len(self.entries) + len(new) - 1)
            self.entries += new
            self._index()
            self.endInsertRows()

    def _remove(self, entry: Entry, successor: Entry | None = None) -> None:
        self.removed.emit((entry, successor))
        self.beginRemoveRows(QModelIndex(), self._rows[entry], self._rows[entry])
        self.entries.remove(entry)
        self._index()
        self.endRemoveRows()

    def _add(self, tasks: list[Task]) -> None:
        self._append([Entry(task.path) for task in tasks if task.path not in self.by_path])
        for task in tasks:
            entry = self.by_path[task.path]
            entry.task, entry.finished, entry.problem = task, False, None
        if tasks:
            self.dataChanged.emit(self.index(0), self.index(len(self.entries) - 1))
            self.opened.emit(self.by_path[tasks[0].path])

    def _entry_of(self, task: Task) -> Entry | None:
        entry = self.by_path.get(task.path)
        return entry if entry and entry.task is task else None

    def _store(self, task: Task, document: Document) -> None:
        if not (entry := self._entry_of(task)):
            return
        recording, twin = document.recording, self.by_recording.get(document.recording.id)
        if twin and twin is not entry:
            # The same content under another name: a copy, or a file that has moved. It is listed once.
            twin.path, twin.task, twin.problem, task.path = recording.path, task, None, recording.path
            self._remove(entry, twin)
            entry = twin
        if entry.recording and entry.recording.id != recording.id:
            # Other content under the same name. The earlier recording stays in the workspace.
            del self.by_recording[entry.recording.id]
            self.replaced.emit(entry)
        entry.recording, entry.checked, self.by_recording[recording.id] = recording, True, entry
        self.show(entry, document)

    def _finish(self, task: Task, problem: str | None) -> None:
        if entry := self._entry_of(task):
            entry.finished, entry.problem = True, problem
            self._touch(entry)

    def _drop(self, tasks: list[Task]) -> None:
        waiting = [entry for task in tasks if (entry := self._entry_of(task)) and not entry.finished]
        for entry in waiting:
            entry.finished = True
        if waiting:
            self.dataChanged.emit(self.index(0), self.index(len(self.entries) - 1))
            self.changed.emit(waiting[0])
