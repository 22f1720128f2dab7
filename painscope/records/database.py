"""The workspace's file: checked when it opens, backed up, and with transactions that hold through a crash."""

import os
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from painscope.core.errors import PainscopeError
from painscope.core.language import tr
from painscope.core.output import unused_path
from painscope.core.system.log import log
from painscope.records.backups import Backups
from painscope.records.codec import UNREADABLE, from_json
from painscope.records.faults import Damaged, ReadOnly, explained
from painscope.records.schema import APPLICATION_ID, FORMAT, STEPS

_WAIT_SECONDS = 5.0
_SPILL_PAGES = 16_384


def connect(path: Path | str) -> sqlite3.Connection:
    # The default rollback journal keeps every saved edit in the one file, and works on a network drive. A
    # write-ahead log does neither. Changes stay in memory, and the file whole, until they are committed.
    connection = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        for setting in (
            "foreign_keys = ON",
            "secure_delete = ON",
            "trusted_schema = OFF",
            f"cache_spill = {_SPILL_PAGES}",
        ):
            connection.execute(f"PRAGMA {setting}")
    except BaseException:
        connection.close()
        raise
    return connection


def _columns(connection: sqlite3.Connection) -> set[tuple[str, str]]:
    query = (
        "SELECT t.name, c.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table'"
    )
    return set(connection.execute(query))


def _columns_of_format(number: int) -> set[tuple[str, str]]:
    with closing(sqlite3.connect(":memory:")) as blank:
        blank.executescript(";".join(STEPS[:number]))
        return _columns(blank)


def check(connection: sqlite3.Connection, path: Path) -> int:
    """Reads every page of a workspace, and returns its format."""

    def first(query: str) -> Any:
        return connection.execute(query).fetchall()[0][0]

    with explained(path):
        if first("PRAGMA application_id") != APPLICATION_ID:
            raise PainscopeError(f"{path} is not a Painscope workspace. Choose another file.")
        if (found := int(first("PRAGMA user_version"))) > FORMAT:
            raise PainscopeError(
                f"{path} was saved by a newer Painscope (format {found}; this one reads {FORMAT}). "
                "Update Painscope to open it."
            )
        if found < 1 or first("PRAGMA integrity_check(1)") != "ok":
            raise Damaged(path, tr("its pages do not fit together"))
        if not _columns(connection) >= _columns_of_format(found):
            raise Damaged(path, tr("a table is not as it should be"))
        try:
            for (value,) in connection.execute("SELECT value FROM corrections"):
                from_json(value)
        except UNREADABLE as error:
            raise Damaged(path, tr("a correction cannot be read")) from error
    return found


class Database:
    """May be used from any thread, and by several programs at once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.backups = Backups(path)
        self.notices: list[str] = []
        """What the user should hear of, though the work goes on. Whoever shows one takes it out."""
        self._lock = threading.RLock()
        self._closed = False
        self._changes_backed_up = 0
        with explained(path):
            self._prepare_place()
            self._connection = connect(path)
        try:
            with explained(path):
                self._file = path.stat()
                self._bring_up_to_date()
        except BaseException:
            self._connection.close()
            raise

    def _prepare_place(self) -> None:
        """A workspace that is missing or empty may be a new one, or one that a sync program has taken."""
        path, backups = self.path, self.backups.all()
        if not path.exists() and path.with_name(f".{path.name}.icloud").exists():
            raise PainscopeError(
                f"{path} is in iCloud only. Choose Download Now in the Finder, and open it again."
            )
        if backups and not path.exists():
            self.notify(
                tr("{path} was not there, so it starts empty. Its last backup is kept as {aside}.").format(
                    path=path, aside=self.backups.set_aside(backups[0])
                )
            )
        elif backups and not path.stat().st_size:
            raise Damaged(path, tr("it is empty"))
        path.parent.mkdir(parents=True, exist_ok=True)

    def _bring_up_to_date(self) -> None:
        if not self.rows("SELECT 1 FROM sqlite_schema"):
            self._migrate()
        found = check(self._connection, self.path)
        self._back_up(checked=True, force=found < FORMAT)
        try:
            if found < FORMAT:
                self._migrate()
        except ReadOnly:
            self._go_on_in("")
            self._migrate()
            self.rows("PRAGMA query_only = ON")

    def _migrate(self) -> None:
        with self.transaction():
            found = self.rows("PRAGMA user_version")[0][0] if self.rows("SELECT 1 FROM sqlite_schema") else 0
            for step in STEPS[found:]:
                for statement in step.split(";"):
                    self.rows(statement)
            self.rows(f"PRAGMA user_version = {FORMAT}")

    def _go_on_in(self, path: Path | str) -> None:
        """In a copy. An empty name makes a temporary one."""
        copy = connect(path)
        with self._reading():
            self._connection.backup(copy)
        self._connection.close()
        self._connection = copy

    def notify(self, text: str) -> None:
        log.warning("%s", text)
        self.notices.append(text)

    def _is_in_place(self) -> bool:
        return self.path.exists() and os.path.samestat(self._file, self.path.stat())

    def _branch_off(self) -> None:
        """A sync program puts a new file in place of the open one, and what is saved to that would vanish."""
        original = self.backups.workspace
        stem = f"{original.stem} (conflicted copy {datetime.now():%Y-%m-%d %H.%M.%S})"
        copy = unused_path(original.parent, stem, original.suffix)
        copy.touch(self._file.st_mode & 0o666)
        self._go_on_in(copy)
        self.path, self._file = copy, copy.stat()
        self.notify(
            tr(
                "Another program, such as a sync program, replaced or removed {original} while it was open. Your "
                "work is kept in {copy}. Close this workspace and open {original} again, and the two are merged."
            ).format(original=original.name, copy=copy.name)
        )

    def back_up(self) -> None:
        """If it has changed. A file that has become damaged never takes the place of a sound backup."""
        self._back_up(checked=False, force=False)

    def _back_up(self, checked: bool, force: bool) -> None:
        with self._lock:
            changes = self._connection.total_changes
            changed = changes != self._changes_backed_up
            try:
                with explained(self.path):
                    if self.path != self.backups.workspace or not self._is_in_place():
                        return
                    if force or self.backups.is_due(changed):
                        self._add_backup(checked)
                        self._changes_backed_up = changes
            except PainscopeError as error:
                if changed:
                    self.notify(tr("No backup could be made. {error}").format(error=error))

    def _add_backup(self, checked: bool) -> None:
        with self._reading() as in_use:
            if in_use:
                if not checked:
                    check(self._connection, self.path)
                self.backups.add(self._connection)

    @contextmanager
    def _reading(self) -> Iterator[bool]:
        """Holds other programs' saves off, or Python's `backup` would wait for ever. Yields whether it holds work."""
        self._connection.execute("BEGIN")
        with self._connection:
            yield bool(self.rows("SELECT 1 FROM recordings UNION ALL SELECT 1 FROM animals LIMIT 1"))

    def renew_backups(self) -> None:
        """So that what was deleted for good is in none of them."""
        with self._lock, explained(self.backups.folder):
            if self.backups.folder.exists():
                shutil.rmtree(self.backups.folder)
            self._back_up(checked=False, force=True)

    def close(self) -> None:
        with self._lock:
            if self._closed:
                return
            try:
                if self._connection.total_changes:
                    with explained(self.path):
                        if self.path.exists() and not self._is_in_place():
                            self._branch_off()
                    self.back_up()
            finally:
                self._closed = True
                self._connection.close()

    def _check_open(self) -> None:
        if self._closed:
            raise PainscopeError(f"{self.path} was closed. Open it again.")

    def rows(self, statement: str, *values: object) -> list[tuple[Any, ...]]:
        with self._lock, explained(self.path):
            self._check_open()
            starts_write = not (self._connection.in_transaction or statement.startswith(("SELECT", "PRAGMA")))
            if starts_write and not self._is_in_place() and self.path.parent.is_dir():
                self._branch_off()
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
                self.rows(f"PRAGMA busy_timeout = {1000 * _WAIT_SECONDS:.0f}")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's writes, or none. One inside another joins it."""
        with self._lock:
            self._check_open()
            if self._connection.in_transaction:
                yield
                return
            self.rows("BEGIN IMMEDIATE")
            with explained(self.path), self._connection:
                yield
