"""`painscope restore`, and how other commands open a workspace."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

if TYPE_CHECKING:
    from painscope.records.workspace import Workspace


@contextmanager
def open_workspace(path: Path) -> Iterator["Workspace"]:
    from painscope.records.workspace import Workspace

    workspace = Workspace(path)
    try:
        with workspace:
            yield workspace
    finally:
        for notice in workspace.database.notices:
            print(notice, file=sys.stderr)


def restore(
    workspace: Annotated[Path, Argument(dir_okay=False, help="Close it in every window first.")],
    backup: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help="Go back to exactly this backup.")
    ] = None,
) -> None:
    """Rebuild a damaged workspace, or list the backups of a sound one."""
    from painscope.records import restore as restoring
    from painscope.records.backups import Backups
    from painscope.records.workspace import SUFFIX

    backups = Backups(workspace).all()
    if not (backups or (workspace.suffix.lower() == SUFFIX and (backup or workspace.exists()))):
        raise BadParameter(f"{workspace} is no workspace, and has no backups. Check its name.")
    if backup:
        print(restoring.restore(workspace, backup))
    elif workspace.exists() and restoring.is_sound(workspace):
        advice = "To go back to a backup, give it with --backup:" if backups else "It has no backup yet."
        print(f"{workspace} is sound, and was left as it is. {advice}", *backups, sep="\n")
    else:
        print(restoring.repair(workspace))
