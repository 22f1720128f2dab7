"""The opened files and their results."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QStyle

from painscope.core.results import Result
from painscope.core.summary import summary
from painscope.ui.analyser import Analyser, Task
from painscope.ui.widgets import ModelIndex, plain_tooltip, standing_icon


@dataclass(eq=False)
class Entry:
    task: Task
    """The latest; what an earlier task for the same file still sends is ignored."""
    result: Result | None = None
    finished: bool = False

    @property
    def path(self) -> str:
        return self.task.path

    @property
    def state(self) -> str:
        if self.finished:
            return summary(self.result) if self.result else "Not analysed: stopped. Open it again to finish."
        return f"Analysing, {self.task.share_done:.0%}" if self.result else "Waiting"


class Library(QAbstractListModel):
    opened = Signal(int)
    """The row of the first file of a request."""
    changed = Signal(object)

    def __init__(self, analyser: Analyser, parent: QObject) -> None:
        super().__init__(parent)
        self.entries: list[Entry] = []
        self._rows: dict[str, int] = {}
        analyser.listed.connect(self._add)
        analyser.found.connect(self._store)

    def row_of(self, path: str) -> int:
        return self._rows[path]

    def results(self) -> list[Result]:
        """One for every file, so that totals can say how many have not been analysed."""
        waiting = "It has not been analysed."
        return [entry.result or Result(entry.path, "error", waiting) for entry in self.entries]

    def rowCount(self, parent: ModelIndex = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.entries)

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        entry = self.entries[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{Path(entry.path).name}\n{entry.state}"
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tooltip(f"{entry.path}\n{entry.state}")
        if role == Qt.ItemDataRole.DecorationRole and entry.finished and entry.result:
            if entry.result.status != "ok":
                return QApplication.style().standardIcon(QStyle.StandardPixmap.SP_MessageBoxWarning)
            # Only flags are shown: a green mark on a photo would speak for its unjudged sheep too.
            worst = min(
                (face.judgement for face in entry.result.faces), key=lambda j: j.urgency, default=None
            )
            if worst and worst.standing.flagged:
                return standing_icon(worst.standing)
        return None

    def _add(self, tasks: list[Task]) -> None:
        new = [task for task in tasks if task.path not in self._rows]
        for task in tasks:
            if (row := self._rows.get(task.path)) is not None:
                self.entries[row].task = task
                self._store(task, None, False)
        if new:
            self.beginInsertRows(QModelIndex(), len(self.entries), len(self.entries) + len(new) - 1)
            for task in new:
                self._rows[task.path] = len(self.entries)
                self.entries.append(Entry(task))
            self.endInsertRows()
        if tasks:
            self.opened.emit(self._rows[tasks[0].path])

    def _store(self, task: Task, result: Result | None, finished: bool) -> None:
        row = self._rows[task.path]
        entry = self.entries[row]
        if entry.task is task:
            entry.result, entry.finished = result, finished
            self.dataChanged.emit(self.index(row), self.index(row))
            self.changed.emit(entry)
