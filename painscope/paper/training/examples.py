"""The faces of `sheep-faces`, as the sheep paper's steps are trained on them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

from painscope.core.geometry import Array, Crop, box_around, centre
from painscope.core.skeleton import CENTRAL, SHEEP_FACE
from painscope.media.crops import cut
from painscope.paper.methods.cascade import COLUMNS, ROWS
from painscope.paper.methods.landmarks import face_height
from painscope.training.datasets import LabelledAnimal, Photo, pixels, read_labels


@dataclass(frozen=True)
class MarkedFace:
    photo: Photo
    animal: LabelledAnimal

    @property
    def landmarks(self) -> Array:
        return self.animal.in_order(SHEEP_FACE)

    @property
    def box(self) -> Array:
        return earless_box(self.landmarks)

    def view(
        self, room: float, height: int, radians: float = 0, mirrored: bool = False
    ) -> tuple[Array, Array]:
        """A square picture, `room` times the box's height, with the box this high in it; and the landmarks."""
        size = round(room * height)
        crop = Crop(box_around(centre(self.box), room * self.box[3]), size, size, radians, mirrored)
        order = SHEEP_FACE.mirror if mirrored else slice(None)
        return cut(pixels(self.photo.path), crop), crop.from_picture(self.landmarks)[order]


def earless_box(landmarks: Array) -> Array:
    """The data marks no such box. This one has the window's shape, and refines to about the marked one."""
    central = landmarks[CENTRAL]
    height = 1.6 * max(face_height(central), 0.9 * float(np.linalg.norm(central[0] - central[1])))
    return box_around(central.mean(axis=0), [height * COLUMNS / ROWS, height])


def jittered(box: Array, error: float, rng: Generator) -> Array:
    return box_around(
        centre(box) + box[2:] * rng.normal(0, error, 2), box[2:] * np.exp(rng.normal(0, 1.5 * error))
    )


def marked_faces(data: Path, *splits: str) -> list[MarkedFace]:
    photos = [photo for split in splits for photo in read_labels(data / f"sheep-faces/{split}.json")]
    return [MarkedFace(photo, animal) for photo in photos for animal in photo.animals]


def faceless_pictures(data: Path, rng: Generator) -> list[Array]:
    """Photos of sheep have unmarked faces, so they serve only upside down: wool and straw, but no upright face."""
    scenes, flocks, farms, dogs = (
        read_labels(data / name / "train.json")
        for name in ("scenes", "flocks", "sheep-faces", "dog-stanford")
    )
    sheepless = [photo for photo in scenes if "sheep" in photo.details["labelled"] and not photo.all("sheep")]
    pictures = [pixels(photo.path) for photo in sheepless + dogs[::20]]
    pictures += [np.ascontiguousarray(pixels(photo.path)[::-1]) for photo in flocks + farms]
    return [pictures[index] for index in rng.permutation(len(pictures))]
