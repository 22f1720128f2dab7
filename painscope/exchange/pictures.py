"""Finds the pictures of a label file, and writes those that go with an export."""

import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Literal

from PIL import Image

from painscope.core.errors import PainscopeError
from painscope.core.output import unused_path, whole_file
from painscope.exchange.labels import LabelledPicture, picture_path
from painscope.exchange.upright import orientation
from painscope.media.files import check_readable
from painscope.media.photos import open_photo, photo_size
from painscope.media.pictures import read_pictures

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


def _reads_alike_everywhere(photo: Path) -> bool:
    """dlib and DeepLabCut ignore the tag that turns a photo, and cannot read a phone's HEIC."""
    try:
        check_readable(photo)
        with open_photo(photo) as opened:
            return opened.format not in ("HEIF", "AVIF") and orientation(opened) == 1
    except PainscopeError:
        # There is nothing to copy, and the label file can still name it.
        return True


def extracted(
    pictures: list[LabelledPicture], folder: Path, every_photo: bool, check: Check
) -> list[LabelledPicture]:
    """With each video frame, and each photo that needs it, written upright into the folder, without its tags."""
    done = []
    for path, group in groupby(pictures, key=lambda picture: picture.path):
        own = list(group)
        if own[0].frame is None and not every_photo and _reads_alike_everywhere(path):
            done += own
            continue
        for picture, pixels in zip(own, read_pictures(path, [one.frame or 0 for one in own]), strict=True):
            check()
            stem = path.stem if picture.frame is None else f"{path.stem}-{picture.frame:06d}"
            with whole_file(target := unused_path(folder, stem, ".jpg")) as scratch:
                Image.fromarray(pixels).save(scratch, quality=95, subsampling=0)
            done.append(replace(picture, path=target, frame=None, size=(pixels.shape[1], pixels.shape[0])))
    return done
