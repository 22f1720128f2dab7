"""Turns the paths that a user gives into the files to analyse."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from painscope.core.errors import PainscopeError

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp"}
PHOTO_SUFFIXES |= {".heic", ".heif", ".hif", ".avif"}
VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".3gp", ".avi", ".mkv", ".webm", ".mts", ".m2ts", ".ts"}
VIDEO_SUFFIXES |= {".mpg", ".mpeg", ".wmv"}
MAX_FILES = 100_000
_SUFFIXES = PHOTO_SUFFIXES | VIDEO_SUFFIXES


def is_video(path: str | Path) -> bool:
    return Path(path).suffix.lower() in VIDEO_SUFFIXES


def expand(paths: Iterable[str | os.PathLike[str]]) -> list[str]:
    """Each file as given, and each folder's photos and videos, at any depth, in sorted order.

    A folder that gives nothing, or cannot be listed, stands for itself, so that it is reported like any
    other path that cannot be analysed.
    """
    found: list[str] = []
    for path in (os.fspath(path) for path in paths):
        found += (_walk(path) if os.path.isdir(path) else []) or [path]  # noqa: PTH112
        _check_count(found, path)
    return found


def _check_count(files: list[str], path: str) -> None:
    if len(files) > MAX_FILES:
        raise PainscopeError(
            f"With {path} there are over {MAX_FILES:,} files. Take a part of them at a time."
        )


def _walk(top: str) -> list[str]:
    found: list[str] = []
    visited = set()
    walk = os.walk(top, onerror=lambda error: found.append(error.filename), followlinks=True)
    for folder, subfolders, names in walk:
        place = Path(folder).resolve()
        if place in visited:
            subfolders.clear()
            continue
        visited.add(place)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        wanted = [name for name in names if name[0] != "." and Path(name).suffix.lower() in _SUFFIXES]
        # pathlib would tidy the folder's spelling, and results keep each path as it was given.
        found += [os.path.join(folder, name) for name in wanted]  # noqa: PTH118
        _check_count(found, top)
    return sorted(found)


def check_readable(path: Path) -> None:
    try:
        details = path.stat()
        if stat.S_ISDIR(details.st_mode):
            list(path.iterdir())
            if _walk(str(path)):
                raise PainscopeError(f"{path} is a folder. Use painscope.analyse_all for folders.")
            raise PainscopeError(
                f"The folder {path} holds no photos or videos. Choose the one that has them."
            )
        if not stat.S_ISREG(details.st_mode):
            raise PainscopeError(f"{path.name} is not an ordinary file. Save the recording as a file first.")
        if not details.st_size:
            raise PainscopeError(f"{path.name} is empty. Copy it from the camera again.")
        path.open("rb").close()
    except FileNotFoundError:
        raise PainscopeError(f"{path} does not exist. Check its name, and that its drive is there.") from None
    except OSError as error:
        raise PainscopeError(
            f"{path} cannot be opened: {error.strerror}. Copy it to a folder of your own."
        ) from error
