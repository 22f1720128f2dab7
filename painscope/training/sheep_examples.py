"""Describes each labelled face, as it is and as worse photos would show it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from painscope.analysis.engine import default_engine
from painscope.core.geometry import Array, Crop, box_around, centre, frame_box, grown, intersection
from painscope.core.sheep import Face, Judgement
from painscope.core.species import FEATURES
from painscope.inference.folder import ModelFolder
from painscope.media.crops import cut
from painscope.sheep.describe import describe
from painscope.sheep.judge import vectors
from painscope.sheep.quality import obstacle, out_of_sight
from painscope.training.augment import degrade, shrunk, with_other_background
from painscope.training.datasets import Animal, Photo, pixels, read_labels, read_pain_crops
from painscope.training.job import Job

_FACE_PIXELS = 200


@dataclass(frozen=True)
class Example:
    photo: Photo
    labels: dict[str, list[str]]
    """Model-labelled: each pass's view, and its score of each feature."""
    face: Array
    features: dict[str, Array]
    """Like `face`, one row for each version: as it is; small; blurred and in other light; on another background."""
    out_of_sight: dict[str, bool]
    good_picture: bool

    @property
    def pain(self) -> float:
        return float(self.photo.details.get("pain", "nan"))

    def share(self, key: str, among: str, values: str) -> float:
        """Of the passes that gave `key` one of the labels `among`, the share that gave one of `values`."""
        said = [label in values for label in self.labels.get(key, []) if label in among]
        return float(np.mean(said)) if said else np.nan


def examples(job: Job, split: str) -> list[Example]:
    data = job.data
    photos = read_pain_crops(data / f"sheep-pain/{split}.csv") + read_labels(
        data / f"sheep-faces/{split}.json"
    )
    faces = [(photo, face) for photo in photos for face in photo.animals]

    def describe_all() -> dict[str, Array]:
        rng, scenes, rows = np.random.default_rng(job.seed), read_labels(data / "scenes/train.json"), []
        for number, face in enumerate(faces):
            job.report(f"Describing the faces of {split}", number, len(faces))
            rows.append(_described(*face, pixels(scenes[rng.integers(len(scenes))].path), job.models, rng))
        return {name: np.array([row[name] for row in rows], np.float32) for name in rows[0]}

    makers = job.models.version("backbone", "sheep-landmarks", "sheep-features")
    stored = job.cached(
        "sheep-examples",
        [makers, job.seed, [(photo.path.name, face.box) for photo, face in faces]],
        describe_all,
    )
    return [
        Example(
            photo,
            face.units,
            stored["face"][row],
            {feature: stored[feature][row] for feature in FEATURES},
            {
                name: bool(edge)
                for name, edge in zip(FEATURES, stored["unseen"][row], strict=True)
                if edge >= 0
            },
            bool(stored["good_picture"][row]),
        )
        for row, (photo, face) in enumerate(faces)
    ]


def _described(
    photo: Photo, animal: Animal, scene: Array, models: ModelFolder, rng: Generator
) -> dict[str, Array]:
    engine, whole = default_engine(models), pixels(photo.path)
    box = engine.quick_landmarks(whole, animal.box[None])[0].box
    region = intersection(box_around(centre(box), 1.8 * box[2:].max()), frame_box(whole))
    crop = Crop(region, *np.ceil(region[2:] * min(1, _FACE_PIXELS / box[2:].max())).astype(int))
    picture, box = cut(whole, crop), crop.box_from_picture(box)
    size = box[2:].max()
    versions = [
        picture,
        shrunk(picture, min(1, rng.uniform(48, 70) / size)),
        degrade(cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.003, 0.01) * size), rng, smallest=0.6),
        with_other_background(picture, grown(box, 1.05), scene),
    ]
    faces, described = [], []
    for version in versions:
        rough = box + np.tile(box[2:], 2) * rng.normal(0, 0.02, 4)
        (seen,) = engine.exact_landmarks(version, rough[None])
        faces.append(
            Face(intersection(seen.box, frame_box(version)), seen.presence, seen.points, box, Judgement())
        )
        described.append(vectors(describe(models, version, faces[-1].box, seen.points)))
    unseen = out_of_sight(picture, faces[0])
    return {
        "face": np.array([face for face, _ in described]),
        **{name: np.array([features[name] for _, features in described]) for name in FEATURES},
        "unseen": np.array([unseen.get(name, -1) for name in FEATURES]),
        "good_picture": np.array(obstacle(picture, faces[0]) is None),
    }
