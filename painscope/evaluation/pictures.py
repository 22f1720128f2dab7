"""Gives labelled pictures to the analysis in the forms that it is measured on."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from painscope.analysis.engine import Engine
from painscope.analysis.run import analyse
from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array, overlap
from painscope.core.results import Result
from painscope.media.output import write_video
from painscope.training.datasets import Photo, read_labels

FOUND_OVERLAP = 0.5


def analysed(path: Path, engine: Engine) -> Result:
    """A file that fails would pass for one with no animals, so it stops the evaluation."""
    result = analyse(path, engine=engine)
    if result.status != "ok":
        raise PainscopeError(result.message)
    return result


def as_photo(picture: Array, engine: Engine) -> Result:
    with TemporaryDirectory() as scratch:
        Image.fromarray(picture).save(path := Path(scratch, "photo.bmp"))
        return analysed(path, engine)


def as_video(picture: Array, engine: Engine, frames: int = 3) -> Result:
    with TemporaryDirectory() as scratch:
        still = ((number / 30, picture) for number in range(frames))
        write_video(path := Path(scratch, "still.mp4"), still, picture.shape[1], picture.shape[0], 30)
        return analysed(path, engine)


def best_match(true_box: Array, boxes: list[Array]) -> int | None:
    overlaps = overlap(np.reshape(boxes, (-1, 4)), true_box)
    return int(overlaps.argmax()) if overlaps.max(initial=0) >= FOUND_OVERLAP else None


def photos_without(kind: str, data: Path) -> list[Photo]:
    """The `val` photos of `scenes` and `animal-pose` in which no animal of this kind is marked."""
    scenes, mixed = (read_labels(data / name / "val.json") for name in ("scenes", "animal-pose"))
    with_one = {photo.path.name for photo in scenes + mixed if photo.all(kind)}
    candidates = [photo for photo in scenes + mixed if kind in photo.details.get("labelled", [kind])]
    return list({photo.path.name: photo for photo in candidates if photo.path.name not in with_one}.values())
