"""The pictures that go with an exported label file."""

import os
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from PIL import Image

from painscope.core.errors import PainscopeError
from painscope.core.output import unused_path, whole_file
from painscope.exchange.labels import LabelledPicture
from painscope.media.files import check_readable
from painscope.media.photos import photo_size
from painscope.media.pictures import read_pictures

Check = Callable[[], None]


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


def extracted(
    pictures: list[LabelledPicture], folder: Path, photos_too: bool, check: Check
) -> list[LabelledPicture]:
    """With each video frame, and each photo if asked, written upright into the folder, without its tags."""
    done = []
    for path, group in groupby(pictures, key=lambda picture: picture.path):
        own = list(group)
        if own[0].frame is None and not photos_too:
            done += own
            continue
        for picture, pixels in zip(own, read_pictures(path, [one.frame or 0 for one in own]), strict=True):
            check()
            stem = path.stem if picture.frame is None else f"{path.stem}-{picture.frame:06d}"
            with whole_file(target := unused_path(folder, stem, ".jpg")) as scratch:
                Image.fromarray(pixels).save(scratch, quality=95, subsampling=0)
            done.append(replace(picture, path=target, frame=None, size=(pixels.shape[1], pixels.shape[0])))
    return done
