"""Puts a backup in a workspace's place. What was there is set aside, never deleted."""

import shutil
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from painscope.core.errors import PainscopeError
from painscope.core.language import counted, tr
from painscope.core.output import whole_file
from painscope.records.backups import Backups, time_of
from painscope.records.copies import merge_what_is_readable
from painscope.records.database import Database, check, connect
from painscope.records.faults import Damaged, explained


def _check_file(path: Path) -> None:
    with explained(path):
        if not path.stat().st_size:
            raise Damaged(path, tr("it is empty"))
        with closing(connect(path)) as connection:
            check(connection, path)


def is_sound(path: Path) -> bool:
    """Raises if it cannot be told, as of a locked or a foreign file."""
    with suppress(Damaged):
        _check_file(path)
        return True
    return False


def restore(path: Path, backup: Path) -> str:
    """Returns what was done, in words."""
    if not is_sound(backup):
        raise PainscopeError(tr("{backup} is damaged. Choose another backup.").format(backup=backup))
    return tr("Restored {name} from {backup}.").format(name=path.name, backup=backup.name) + _put(
        backup, path
    )


def repair(path: Path) -> str:
    """From the newest sound backup, with all that can still be read of the file. Returns what was done."""
    backup = next(filter(is_sound, Backups(path).all()), None)
    with explained(path), TemporaryDirectory() as scratch:
        mended = Path(scratch, path.name)
        if backup:
            shutil.copyfile(backup, mended)
        with closing(Database(mended)) as database:
            if path.exists():
                merge_what_is_readable(database, path)
            files, corrections, animals = (
                database.rows(f"SELECT count(*) FROM {table}")[0][0]
                for table in ("recordings", "corrections", "animals")
            )
        if not (files or animals):
            raise PainscopeError(
                tr(
                    "Nothing can be read of {path}, and it has no sound backup. Look for another copy of it."
                ).format(path=path)
            )
        aside = _put(mended, path)
    origin = (
        tr("its backup of {time:%Y-%m-%d %H:%M} and what could still be read").format(time=time_of(backup))
        if backup
        else tr("what could still be read")
    )
    done = tr("Rebuilt {name} from {origin}: {files}, {corrections}, {animals}. Check your latest work.")
    return (
        done.format(
            name=path.name,
            origin=origin,
            files=counted(files, "file", "files"),
            corrections=counted(corrections, "correction", "corrections"),
            animals=counted(animals, "animal", "animals"),
        )
        + aside
    )


def _put(source: Path, path: Path) -> str:
    with whole_file(path) as scratch:
        shutil.copyfile(source, scratch)
        shutil.copymode(path if path.exists() else source, scratch)
        if not path.exists():
            return ""
        return tr(" The file as it was is now {aside}.").format(aside=Backups(path).set_aside(path))
