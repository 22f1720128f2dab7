"""Random crops of labelled animals, as phones and detectors would give them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from painscope.core.geometry import Array, Crop, bounding_box, box_around, centre, contains, grown
from painscope.inference.points import PointTask
from painscope.media.crops import PADDING, cut
from painscope.training.augment import degrade, occlude
from painscope.training.datasets import Photo, pixels


@dataclass(frozen=True)
class LabelledBox:
    """Something to crop. NaN marks what is not known, and has no loss."""

    photo: Photo
    box: Array
    points: Array
    visible: Array
    presence: float
    box_weight: float = 1.0

    @classmethod
    def without_points(
        cls, photo: Photo, box: Array, task: PointTask, presence: float, box_weight: float = 0.0
    ) -> "LabelledBox":
        count = len(task.skeleton)
        return cls(photo, box, np.full((count, 2), np.nan), np.full(count, np.nan), presence, box_weight)


@dataclass(frozen=True)
class Recipe:
    task: PointTask
    pools: list[tuple[float, list[LabelledBox]]]
    """Each pool's share of a batch."""
    blocks: int
    batch: int
    sizes: tuple[int, ...]
    max_degrees: float
    smallest_detail: float


def random_boxes(photos: list[Photo], rng: Generator, each: int) -> list[tuple[Photo, Array]]:
    return [
        (photo, box_around(rng.uniform(0.1, 0.9, 2) * photo.box[2:], size * rng.uniform(0.75, 1.3, 2)))
        for photo in photos
        for size in photo.box[2:].min() * rng.uniform(0.1, 0.8, each)
    ]


def _draw(recipe: Recipe, rng: Generator) -> LabelledBox:
    shares = np.array([share for share, _ in recipe.pools])
    _, pool = recipe.pools[rng.choice(len(shares), p=shares / shares.sum())]
    return pool[rng.integers(len(pool))]


def batch(recipe: Recipe, count: int, rng: Generator, clean_size: int = 0) -> dict[str, Array]:
    """With `clean_size`, also each crop at that size as it was before it was spoiled."""
    size = int(rng.choice(recipe.sizes))
    pictures, subjects, crops = zip(*(example(recipe, size, rng) for _ in range(count)), strict=True)
    arrays = {
        name: np.array([getattr(subject, name) for subject in subjects], np.float32)
        for name in ("box", "points", "visible", "presence", "box_weight")
    }
    if clean_size:
        larger = (replace(crop, width=clean_size, height=clean_size) for crop in crops)
        arrays["clean"] = np.stack(list(map(cut, (pixels(one.photo.path) for one in subjects), larger)))
    return arrays | {"pictures": np.stack(pictures)}


def example(recipe: Recipe, size: int, rng: Generator) -> tuple[Array, LabelledBox, Crop]:
    """A random crop's pixels, its subject in shares of the crop's side, and where it was cut."""
    subject = _draw(recipe, rng)
    # Most boxes are nearly right, as when they come from the last frame; some are a detector's rough guess.
    error = 0.16 if rng.random() < 0.25 else 0.06
    middle = centre(subject.box) + subject.box[2:] * rng.normal(0, 0.6 * error, 2)
    rough = box_around(middle, subject.box[2:] * np.exp(rng.normal(0, error) + rng.normal(0, error, 2)))
    turn = np.radians(rng.uniform(-1, 1) * recipe.max_degrees) * (rng.random() < 0.6)
    crop = replace(recipe.task.crop(rough, size), radians=turn, mirrored=rng.random() < 0.5)
    picture = cut(pixels(subject.photo.path), crop)
    order = recipe.task.skeleton.mirror if crop.mirrored else slice(None)
    points, visible = crop.from_picture(subject.points)[order], subject.visible[order].copy()
    labelled = np.flatnonzero(~np.isnan(points[:, 0]))
    box = crop.box_from_picture(subject.box)
    box = bounding_box(np.vstack([box[:2], box[:2] + box[2:], points[labelled]]))
    if len(labelled) and rng.random() < 0.25:
        cover = box_around(points[rng.choice(labelled)], size * rng.uniform(0.1, 0.3, 2))
        cover[:2] += cover[2:] * rng.uniform(-0.3, 0.3, 2)
        occlude(picture, cover, pixels(_draw(recipe, rng).photo.path), rng)
        visible[contains(cover, points)] = 0
    picture = degrade(picture, rng, recipe.smallest_detail)
    if rng.random() < 0.2:
        frame = grown(box, rng.uniform(0.9, 1.3))
        frame[:2] += frame[2:] * rng.uniform(-0.12, 0.12, 2)
        picture = _framed(picture, frame)
        visible[labelled[~contains(frame, points[labelled])]] = 0
    outside = labelled[~contains(np.array([0, 0, size, size]), points[labelled])]
    points[outside], visible[outside] = np.nan, 0
    return picture, replace(subject, box=box / size, points=points / size, visible=visible), crop


def _framed(picture: Array, frame: Array) -> Array:
    """As if the photo ended at this frame."""
    left, top, right, bottom = np.maximum([*frame[:2], *(frame[:2] + frame[2:])], 0).astype(int)
    framed = np.full_like(picture, PADDING)
    framed[top:bottom, left:right] = picture[top:bottom, left:right]
    return framed
