"""Finds the pictures of a label file, and writes those that go with an export."""

import hashlib
import os
import re
import shutil
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, count, groupby
from pathlib import Path
from typing import Literal

from PIL import Image

from painscope.core.errors import PainscopeError
from painscope.core.language import tr
from painscope.core.output import unused_path, whole_file
from painscope.core.system.home import home
from painscope.exchange.labels import LabelledPicture, picture_path
from painscope.exchange.tally import Tally
from painscope.exchange.upright import orientation
from painscope.media.files import check_readable
from painscope.media.photos import open_photo, photo_size
from painscope.media.pictures import read_pictures
from painscope.media.untagged import is_untagged

Check = Callable[[], None]
_ACCENTS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")


def locate(written: Sequence[str], folders: Sequence[Path]) -> dict[str, Path]:
    """Where each path of a label file leads from the first folder that has it, or else from the first of all.

    Paths often start with folders of the machine that wrote them. Those are dropped, for as long as what remains
    could not be another of the paths.
    """
    parts = {name: picture_path(Path(), name).parts for name in written}
    endings = Counter(own[start:] for own in set(parts.values()) for start in range(len(own)))
    present = [folder for folder in folders if os.path.isdir(folder)]  # noqa: PTH112
    found = {}
    for name, own in parts.items():
        tails = [own, *(own[start:] for start in range(1, len(own)) if endings[own[start:]] == 1)]
        # A Mac stores an accent apart from its letter, and other systems keep whichever they are given.
        spellings = (
            spelling
            for tail in (str(Path(*tail)) for tail in tails)
            for spelling in dict.fromkeys([tail, *(unicodedata.normalize(form, tail) for form in _ACCENTS)])
        )
        places = (folder / spelling for spelling in spellings for folder in present)
        found[name] = next(filter(os.path.exists, places), folders[0].joinpath(*own))
    return found


def relative(path: Path, folder: Path) -> str:
    same_drive = path.absolute().drive == folder.absolute().drive
    return Path(
        os.path.relpath(path.resolve(), folder.resolve()) if same_drive else path.absolute()
    ).as_posix()


def size_of(picture: LabelledPicture) -> tuple[int, int]:
    if picture.size:
        return picture.size
    if not picture.path.is_file():
        raise PainscopeError(
            f"The picture {picture.path} is not there, and this format needs its size. Keep the pictures where "
            "the label file says they are."
        )
    check_readable(picture.path)
    return photo_size(picture.path)


def _can_be_copied(photo: Path, leaves: bool) -> bool:
    """dlib and DeepLabCut ignore the tag that turns a photo, and cannot read a phone's HEIC.

    A photo that leaves with an export must not say where it was taken.
    """
    with open_photo(photo) as opened:
        if leaves and not is_untagged(opened, photo):
            return False
        return opened.format not in ("HEIF", "AVIF") and orientation(opened) == 1


def _stays(photo: Path, root: Path | None) -> bool:
    try:
        check_readable(photo)
        is_inside = root is None or photo.resolve().is_relative_to(root.resolve())
        return _can_be_copied(photo, leaves=False) and is_inside
    except PainscopeError:
        # There is nothing to copy, and the label file can still name it.
        return True


def _copied(source: Path, target: Path) -> Path:
    with whole_file(target) as scratch:
        shutil.copyfile(source, scratch)
    return target


def extracted(
    pictures: list[LabelledPicture],
    folder: Path,
    check: Check,
    every_photo: bool = False,
    root: Path | None = None,
    frame_name: str = "{stem}-{frame:06d}.jpg",
) -> list[LabelledPicture]:
    """With each video frame, and each photo that needs it or lies outside `root`, put upright into the folder."""
    done = []
    stems: set[str] = set()

    def target(name: Path) -> Path:
        # YOLO would give a.jpg and a.png one label file.
        numbered = (f"{name.stem}-{number}" for number in count(2))
        stem = next(stem for stem in chain([name.stem], numbered) if stem.casefold() not in stems)
        stems.add(stem.casefold())
        return unused_path(folder, stem, name.suffix)

    for path, group in groupby(pictures, key=lambda picture: picture.path):
        check()
        own = list(group)
        is_photo = own[0].frame is None
        if is_photo and not every_photo and _stays(path, root):
            done += own
            continue
        check_readable(path)
        if (
            is_photo
            and path.suffix.lower() in (".jpg", ".jpeg", ".png")
            and _can_be_copied(path, leaves=True)
        ):
            done += [replace(picture, path=_copied(path, target(path))) for picture in own]
            continue
        for picture, pixels in zip(own, read_pictures(path, [one.frame or 0 for one in own]), strict=True):
            check()
            name = f"{path.stem}.jpg" if is_photo else frame_name.format(stem=path.stem, frame=picture.frame)
            with whole_file(place := target(Path(name))) as scratch:
                Image.fromarray(pixels).save(scratch, quality=95, subsampling=0, compress_level=1)
            done.append(replace(picture, path=place, frame=None, size=(pixels.shape[1], pixels.shape[0])))
    return done


def unpacked(content: bytes, stem: str, tally: Tally) -> Path:
    """A picture from inside a label file, as a file among the user's data, where a workspace can refer to it."""
    folder = home() / "unpacked"
    suffix = ".png" if content.startswith(b"\x89PNG") else ".jpg"
    name = re.sub(r"[^\w .()-]", "_", stem)[-60:].lstrip(".") or "picture"
    path = folder / hashlib.sha256(content).hexdigest()[:16] / f"{name}{suffix}"
    if not path.exists():
        with whole_file(path) as scratch:
            scratch.write_bytes(content)
    tally.add(tr("Unpacked {pictures} from inside the file into {example}."), example=folder)
    return path
