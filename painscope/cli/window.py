"""`painscope [PATH...]`."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit

from painscope.core.errors import PainscopeError


def window(paths: Annotated[list[str] | None, Argument(metavar="[PATH]...")] = None) -> None:
    """Open the window, on any files or folders given. The default command."""
    if paths and not any(Path(path).exists() for path in paths):
        raise BadParameter(f"{paths[0]} is not a command, a file or a folder. See painscope --help.")
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        raise PainscopeError(
            "There is no display to open the window on. Use `painscope analyse PATH` instead."
        )
    try:
        from painscope.ui.app import run
    except ImportError as error:
        raise PainscopeError(
            f"The window cannot start: {error}. Install the system libraries that the README lists for Qt."
        ) from error
    raise Exit(run(paths or []))
