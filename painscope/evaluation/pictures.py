"""Gives labelled pictures to the analysis in the forms that it is measured on."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

from painscope.analysis.engine import Engine
from painscope.analysis.run import analyse
from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array, iou
from painscope.core.results import Result
from painscope.media.output import write_video
from painscope.training.datasets import Photo, read_labels

FOUND_IOU = 0.5
CLIP_FRAMES = 10
_RATE = 30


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


def _filmed(picture: Array) -> Iterator[tuple[float, Array]]:
    """As by a shaking camera that swings round and backs away. The last frame lies as the picture does."""
    rng, size = np.random.default_rng(0), np.array(picture.shape[1::-1])

    def view(early: float) -> Array:
        matrix = cv2.getRotationMatrix2D((size / 2).tolist(), 3 * early, 1 + 0.08 * early)
        matrix[:, 2] += early * size * ([0.06, 0.01] + rng.normal(0, 0.003, 2))
        return cv2.warpAffine(picture, matrix, size.tolist(), borderMode=cv2.BORDER_REPLICATE)

    for number in range(CLIP_FRAMES):
        # The shutter is open for a third of each frame's time.
        exposure = [view((CLIP_FRAMES - 1 - number + late) / CLIP_FRAMES) for late in (-1 / 6, 0, 1 / 6)]
        grainy = np.mean(exposure, axis=0) + rng.normal(0, 3, (*picture.shape[:2], 1))
        yield number / _RATE, grainy.clip(0, 255).astype(np.uint8)


def as_video(picture: Array, engine: Engine) -> Result:
    """A constructed clip: the camera moves, and the animal does not."""
    with TemporaryDirectory() as scratch:
        write_video(
            path := Path(scratch, "clip.mp4"), _filmed(picture), picture.shape[1], picture.shape[0], _RATE
        )
        return analysed(path, engine)


def best_match(true_box: Array, boxes: list[Array]) -> int | None:
    ious = iou(np.reshape(boxes, (-1, 4)), true_box)
    return int(ious.argmax()) if ious.max(initial=0) >= FOUND_IOU else None


def photos_without(kind: str, data: Path) -> list[Photo]:
    """The `val` photos of `scenes` and `animal-pose` in which no animal of this kind is marked."""
    scenes, mixed = (read_labels(data / name / "val.json") for name in ("scenes", "animal-pose"))
    with_one = {photo.path.name for photo in scenes + mixed if photo.all(kind)}
    candidates = [photo for photo in scenes + mixed if kind in photo.details.get("labelled", [kind])]
    return list({photo.path.name: photo for photo in candidates if photo.path.name not in with_one}.values())
