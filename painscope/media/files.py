"""Turns the paths that a user gives into the files to analyse."""

import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from painscope.core.errors import PainscopeError

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp"}
PHOTO_SUFFIXES |= {".heic", ".heif", ".hif", ".avif", ".mpo"}
VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".3gp", ".avi", ".mkv", ".webm", ".mts", ".m2ts", ".ts"}
VIDEO_SUFFIXES |= {".mpg", ".mpeg", ".wmv", ".asf", ".3g2", ".m2t", ".mod", ".tod", ".vob", ".qt"}
MAX_FILES = 100_000
_RAW_SUFFIXES = {".dng", ".arw", ".cr2", ".cr3", ".crw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2"}
_RAW_SUFFIXES |= {".3fr", ".erf", ".gpr", ".iiq", ".mrw", ".raw", ".rwl", ".sr2", ".srw", ".x3f"}
_OTHER_PHOTO_SUFFIXES = {".gif", ".jxl", ".jp2", ".jxr", ".psd", ".exr", ".insp"}
_OTHER_VIDEO_SUFFIXES = {".flv", ".f4v", ".mxf", ".ogv", ".dv", ".dav", ".h264", ".264", ".h265", ".hevc"}
_OTHER_VIDEO_SUFFIXES |= {".mjpg", ".mjpeg", ".rm", ".rmvb", ".insv", ".braw", ".r3d"}
_SUFFIXES = PHOTO_SUFFIXES | VIDEO_SUFFIXES | _RAW_SUFFIXES | _OTHER_PHOTO_SUFFIXES | _OTHER_VIDEO_SUFFIXES
_UNFINISHED_SUFFIXES = {".crdownload", ".part", ".partial"}


def is_video(path: str | Path) -> bool:
    return Path(path).suffix.lower() in VIDEO_SUFFIXES


def expand(paths: Iterable[str | os.PathLike[str]]) -> list[str]:
    """Each file as given, and each folder's photos and videos, at any depth, in sorted order.

    Photos and videos that we cannot read are among them. A folder that gives nothing, or cannot be listed,
    stands for itself. So each is reported like any other path that cannot be analysed.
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
        # pathlib would tidy the folder's spelling, and results keep each path as it was given.
        found += [os.path.join(folder, name) for name in _media_among(names)]  # noqa: PTH118
        _check_count(found, top)
    return sorted(found)


def _meant_name(name: str) -> str:
    """Of the file that an iCloud stub or an unfinished download stands for."""
    if name.startswith(".") and name.endswith(".icloud"):
        return name[1:].removesuffix(".icloud")
    return Path(name).stem if Path(name).suffix.lower() in _UNFINISHED_SUFFIXES else name


def _media_among(names: list[str]) -> Iterator[str]:
    """Without second forms of a file that is there: a stub, or the raw twin of a JPEG."""
    present = set(names)
    photos = {Path(name).stem for name in names if Path(name).suffix.lower() in PHOTO_SUFFIXES}
    for name in names:
        meant = Path(_meant_name(name))
        is_stub_of_present = meant.name != name and meant.name in present
        is_twin = meant.suffix.lower() in _RAW_SUFFIXES and meant.stem in photos
        if meant.suffix.lower() in _SUFFIXES and not (meant.name[0] == "." or is_stub_of_present or is_twin):
            yield name


def raw_photo_error(path: Path) -> PainscopeError:
    return PainscopeError(
        f"{path.name} is a raw photo, which Painscope cannot read. Export it as JPEG or HEIC."
    )


def _in_icloud_error(name: str) -> PainscopeError:
    return PainscopeError(f"{name} is in iCloud, and not on this computer. In Finder, choose Download Now.")


def _check_kind(path: Path) -> None:
    suffix, meant = path.suffix.lower(), _meant_name(path.name)
    if suffix in _UNFINISHED_SUFFIXES:
        raise PainscopeError(f"{meant} has not finished downloading. Download it again.")
    if meant != path.name:
        raise _in_icloud_error(meant)
    if suffix in _RAW_SUFFIXES:
        raise raw_photo_error(path)
    if suffix in _OTHER_PHOTO_SUFFIXES:
        raise PainscopeError(f"{path.name} is a kind of picture that Painscope cannot read. Save it as JPEG.")
    if suffix in _OTHER_VIDEO_SUFFIXES:
        raise PainscopeError(f"{path.name} is a kind of video that Painscope cannot read. Save it as MP4.")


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
        _check_kind(path)
        if not details.st_size:
            raise PainscopeError(f"{path.name} is empty. Copy it from the camera again.")
        path.open("rb").close()
    except FileNotFoundError:
        if os.path.lexists(path.parent / f".{path.name}.icloud"):
            raise _in_icloud_error(path.name) from None
        raise PainscopeError(f"{path} does not exist. Check its name, and that its drive is there.") from None
    except OSError as error:
        raise PainscopeError(
            f"{path} cannot be opened: {error.strerror}. Copy it to a folder of your own."
        ) from error
