"""The workspace's file: its format, and transactions that hold through a crash."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from painscope.core.errors import PainscopeError

FORMAT = 1
_WAIT_SECONDS = 5
_APPLICATION_ID = int.from_bytes(b"Pain")
_SCHEMA = """
CREATE TABLE animals (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, species TEXT NOT NULL, notes TEXT NOT NULL DEFAULT ''
);
CREATE TABLE visits (
    id INTEGER PRIMARY KEY AUTOINCREMENT, animal INTEGER NOT NULL REFERENCES animals ON DELETE CASCADE,
    date TEXT NOT NULL, medication TEXT NOT NULL DEFAULT '', grade TEXT NOT NULL DEFAULT '',
    note TEXT NOT NULL DEFAULT ''
);
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT, hash TEXT NOT NULL UNIQUE, relative_path BLOB NOT NULL,
    absolute_path BLOB NOT NULL, size INTEGER NOT NULL, modified INTEGER NOT NULL, date TEXT NOT NULL,
    species TEXT, visit INTEGER REFERENCES visits ON DELETE SET NULL
);
CREATE INDEX recordings_by_file ON recordings (size, modified);
CREATE TABLE predictions (
    recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE, models TEXT NOT NULL, result BLOB NOT NULL
);
CREATE TABLE rescored (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE, key TEXT NOT NULL, value BLOB NOT NULL,
    PRIMARY KEY (recording, key)
);
CREATE TABLE findings (
    recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE, summary TEXT NOT NULL,
    worst TEXT, sheep INTEGER NOT NULL, whole INTEGER NOT NULL
);
CREATE TABLE corrections (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE, key TEXT NOT NULL, value TEXT NOT NULL,
    saved TEXT NOT NULL, PRIMARY KEY (recording, key)
);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)
"""


class Database:
    """May be used from any thread, and by several programs at once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        with self._explained():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
        try:
            self._check_format()
        except BaseException:
            self.close()
            raise

    def _check_format(self) -> None:
        # The default rollback journal keeps every saved edit in the one file, so the file can be copied or
        # moved even after a crash. With a write-ahead log it could not.
        self.rows("PRAGMA foreign_keys = ON")
        self.rows("PRAGMA secure_delete = ON")
        self.rows("PRAGMA trusted_schema = OFF")
        if not self.rows("SELECT 1 FROM sqlite_schema"):
            with self.transaction():
                if not self.rows("SELECT 1 FROM sqlite_schema"):
                    marks = [f"PRAGMA application_id = {_APPLICATION_ID}", f"PRAGMA user_version = {FORMAT}"]
                    for statement in _SCHEMA.split(";") + marks:
                        self.rows(statement)
        if self.rows("PRAGMA application_id") != [(_APPLICATION_ID,)]:
            raise PainscopeError(f"{self.path} is not a Painscope workspace. Choose another file.")
        if (found := self.rows("PRAGMA user_version")[0][0]) > FORMAT:
            raise PainscopeError(
                f"{self.path} was saved by a newer Painscope (format {found}; this one reads {FORMAT}). "
                "Update Painscope to open it."
            )

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def rows(self, statement: str, *values: object) -> list[tuple[Any, ...]]:
        with self._lock, self._explained():
            return self._connection.execute(statement, values).fetchall()

    def is_writable(self) -> bool:
        """Without waiting for another program's write to end."""
        with self._lock:
            self.rows("PRAGMA busy_timeout = 0")
            try:
                with self.transaction():
                    return True
            except PainscopeError:
                return False
            finally:
                self.rows(f"PRAGMA busy_timeout = {1000 * _WAIT_SECONDS}")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's writes, or none. One inside another joins it."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            self.rows("BEGIN IMMEDIATE")
            with self._explained(), self._connection:
                yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            raise PainscopeError(
                f"The workspace {self.path} cannot be used: {error}. Check that its disk has space and that "
                "you may write there."
            ) from error
        except sqlite3.IntegrityError as error:
            raise PainscopeError(
                f"This was deleted from {self.path} in another window. Open it again."
            ) from error
        # SQLite's own message quotes a damaged schema, which need not be text any more.
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise PainscopeError(
                f"{self.path} is not a workspace, or is damaged ({error}). Choose another file, or a backup."
            ) from error
