"""Why a workspace's file cannot be used, in words."""

import shlex
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from painscope.core.errors import PainscopeError
from painscope.core.language import tr
from painscope.records.backups import Backups, time_of

_NO_ACCESS = tr(
    "cannot be opened ({error}). Check that its drive is there, and that you may write in its folder."
)
_CAUSES = {
    sqlite3.SQLITE_BUSY: tr(
        "is locked by another program, such as a second Painscope or a sync or backup program. Nothing in it is "
        "harmed. Close that program or let it finish, then try again."
    ),
    sqlite3.SQLITE_FULL: tr("cannot grow: its disk is full. Free some space there."),
    sqlite3.SQLITE_READONLY: tr("is read-only. Copy it to a folder where you may write, and open the copy."),
    sqlite3.SQLITE_READONLY_DBMOVED: tr(
        "is no longer there: its folder was moved, or its drive is gone. Put it back, or open it where it is now."
    ),
    sqlite3.SQLITE_IOERR: tr(
        "cannot be read or written ({error}): its drive is full, failing or disconnected. If it is on a network, "
        "check the connection."
    ),
    sqlite3.SQLITE_IOERR_LOCK: tr(
        "is in a folder that cannot lock files. Move it to this computer's own disk."
    ),
    sqlite3.SQLITE_CANTOPEN: _NO_ACCESS,
    sqlite3.SQLITE_PERM: _NO_ACCESS,
    sqlite3.SQLITE_CONSTRAINT: tr("no longer has this: it was deleted in another window. Open it again."),
    sqlite3.SQLITE_TOOBIG: tr("cannot hold a result of over 1 GB. Cut the video into parts."),
}


class ReadOnly(PainscopeError):
    pass


class Damaged(PainscopeError):
    def __init__(self, path: Path, detail: str) -> None:
        backups = Backups(path).all()
        self.cause = tr(
            "{path} is damaged, or is not a workspace ({detail}). That happens when a workspace is copied or synced "
            "in the middle of a save, or after a crash without its -journal file. If the original is still "
            "there, open that: it mends itself."
        ).format(path=path, detail=detail)
        self.offer = (
            tr(
                "Its backup of {time:%Y-%m-%d %H:%M} can be restored, with all later work that can still be read."
            ).format(time=time_of(backups[0]))
            if backups
            else tr("It has no backup, but what can still be read of it can be saved.")
        )
        command = shlex.join(["painscope", "restore", str(path)])
        super().__init__(
            f"{self.cause} {self.offer} " + tr("To do so, run: {command}").format(command=command)
        )


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    # SQLite's own message quotes a damaged schema, which need not be text any more.
    except (sqlite3.DatabaseError, UnicodeDecodeError, OSError) as error:
        code = (
            sqlite3.SQLITE_CANTOPEN if isinstance(error, OSError) else getattr(error, "sqlite_errorcode", 0)
        )
        # The low byte is the kind of error, and the rest refines it.
        if not (cause := _CAUSES.get(code) or _CAUSES.get(code & 0xFF)):
            raise Damaged(path, str(error)) from error
        kind = ReadOnly if code & 0xFF == sqlite3.SQLITE_READONLY else PainscopeError
        raise kind(f"{path} {cause.format(error=error)}") from error
