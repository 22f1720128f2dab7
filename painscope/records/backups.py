"""A workspace's rolling backups, in a folder beside it. Each is named for the last change that it holds."""

import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from painscope.core.output import unused_path, whole_file

_LATEST = 3
_EARLIER_DAYS = 2
_NAME = "%Y-%m-%d %H.%M.%S.%f.backup"
_PATTERN = "????-??-?? ??.??.??.??????.backup".replace("?", "[0-9]")
_LARGE_BYTES = 50 << 20
EVERY = timedelta(minutes=10)
"""How often a window backs up its workspace, and how often at most a large one is copied."""


def time_of(backup: Path) -> datetime:
    return datetime.strptime(backup.name, _NAME)


def create_like(path: Path, original: Path) -> None:
    """Empty, and readable by nobody who may not read the original."""
    path.touch(original.stat().st_mode & 0o666 | 0o600)


@dataclass(frozen=True)
class Backups:
    workspace: Path

    @property
    def folder(self) -> Path:
        return self.workspace.with_name(f"{self.workspace.name}-backups")

    def all(self) -> list[Path]:
        """Newest first."""
        return sorted(self.folder.glob(_PATTERN), reverse=True)

    def _next(self) -> Path:
        return self.folder / datetime.fromtimestamp(self.workspace.stat().st_mtime).strftime(_NAME)

    def is_due(self, changed: bool) -> bool:
        """`changed` is for a change that the file's clock may be too coarse to show."""
        if self.workspace.stat().st_size > _LARGE_BYTES and any(
            abs(datetime.now() - time_of(one)) < EVERY for one in self.all()
        ):
            return False
        return changed or not self._next().exists()

    def add(self, source: sqlite3.Connection) -> None:
        """Keeps the latest few, and the last of each of a few earlier days."""
        with whole_file(self._next()) as scratch:
            create_like(scratch, self.workspace)
            with closing(sqlite3.connect(scratch)) as copy:
                source.backup(copy)
        backups = self.all()
        last_of_day = {time_of(one).date(): one for one in reversed(backups)}
        earlier_days = sorted(last_of_day.values(), reverse=True)[1 : 1 + _EARLIER_DAYS]
        for old in set(backups[_LATEST:]) - set(earlier_days):
            old.unlink(missing_ok=True)

    def set_aside(self, path: Path) -> Path:
        """Moves a workspace in here, where it never rolls out. Its journal, if a crash left one, goes along."""
        self.folder.mkdir(exist_ok=True)
        aside = unused_path(
            self.folder, f"set aside {datetime.now():%Y-%m-%d %H.%M.%S}", self.workspace.suffix
        )
        path.rename(aside)
        if os.path.lexists(journal := f"{path}-journal"):
            Path(journal).rename(f"{aside}-journal")
        return aside
