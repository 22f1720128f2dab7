"""Trains a species from its file and a set of labels: a detector, its points and, with a scale, its units."""

from dataclasses import replace
from typing import Any

import numpy as np
import safetensors.numpy
from sklearn.linear_model import LogisticRegression

from painscope.analysis.added_species import HIDDEN, POINT_PIXELS, feature_vectors, point_task, shape_of
from painscope.core.geometry import Array, iou, side
from painscope.core.scale import Scale
from painscope.core.skeleton import Skeleton, skeleton_of
from painscope.core.species import load_species
from painscope.inference.stored_model import StoredModel
from painscope.training.augment import degrade
from painscope.training.datasets import LabelledAnimal, Photo, pixels
from painscope.training.detector import fit_detector
from painscope.training.detector_targets import MarkedPhoto, Marks
from painscope.training.job import Job
from painscope.training.point_examples import LabelledBox, Recipe, random_boxes
from painscope.training.points import fit_points
from painscope.training.species_labels import species_labels

STEPS = 600
_DETECTOR_SHARE = 0.4
_VERSIONS = 4


def _detector(name: str, kind: str, photos: list[Photo], steps: int, job: Job) -> bytes:
    """Beside a marked animal there may be an unmarked one, so the rest of such a photo counts for less."""
    scenes = [
        MarkedPhoto(
            photo, {name: Marks([one.box for one in photo.all(kind)], absence=0.3 if photo.all(kind) else 1)}
        )
        for photo in photos
    ]
    pools = [
        (share, pool)
        for share, has in ((0.6, True), (0.4, False))
        if (pool := [s for s in scenes if bool(s.marks[name].boxes) == has])
    ]
    return fit_detector(pools, (name,), steps, job)


def _points(name: str, kind: str, photos: list[Photo], steps: int, job: Job) -> bytes:
    task = point_task(name, load_species(name))

    def subject(photo: Photo, animal: LabelledAnimal) -> LabelledBox:
        points = animal.in_order(task.skeleton)
        return LabelledBox(
            photo, animal.box, points, np.where(np.isnan(points[:, 0]), 0.1, 1), float(animal.kind == kind)
        )

    # Other animals with the same points teach those too.
    animals = [subject(photo, animal) for photo in photos for animal in photo.animals]
    boxes = random_boxes(photos, np.random.default_rng(job.seed), each=2)
    empty = [(photo, box) for photo, box in boxes if all(iou(box, one.box) < 0.15 for one in photo.animals)]
    pools = [
        (0.6, [one for one in animals if one.presence]),
        (0.3, [one for one in animals if not one.presence and not np.isnan(one.points).all()]),
        (0.1, [LabelledBox.without_points(photo, box, task, presence=0) for photo, box in empty]),
    ]
    recipe = Recipe(
        task,
        [pool for pool in pools if pool[1]],
        blocks=3,
        batch=16,
        sizes=(POINT_PIXELS,),
        max_degrees=25,
        smallest_detail=0.35,
    )
    return fit_points(recipe, steps, job)


def _units(kind: str, photos: list[Photo], skeleton: Skeleton, scale: Scale, job: Job) -> bytes:
    """For each feature a logistic regression on the frozen network, at points that are a little off."""
    rng, vectors, animals = np.random.default_rng(job.seed), [], []
    for photo in photos:
        for animal in [one for one in photo.all(kind) if one.units] * _VERSIONS:
            points = np.nan_to_num(animal.in_order(skeleton)) + rng.normal(
                0, 0.015 * side(animal.box), (len(skeleton), 2)
            )
            vectors.append(
                feature_vectors(job.models, degrade(pixels(photo.path), rng, 0.6), points, skeleton, scale)
            )
            animals.append(animal)
    arrays: dict[str, Array] = {}
    for (name, feature), values in zip(scale.features.items(), np.swapaxes(vectors, 0, 1), strict=True):
        rows = [
            n
            for n, one in enumerate(animals)
            if name in one.units and {*feature.at, *feature.along} <= set(one.points)
        ]
        classes = [int(animals[row].units[name][0].replace("x", str(HIDDEN))) for row in rows]
        mean, spread = values[rows].mean(axis=0), values[rows].std(axis=0) + 1e-4
        fitted = LogisticRegression(C=0.05, class_weight="balanced", max_iter=500).fit(
            (values[rows] - mean) / spread, classes
        )
        weights = np.column_stack(
            [fitted.coef_ / spread, fitted.intercept_ - fitted.coef_ @ (mean / spread)]
        ).astype(np.float32)
        arrays |= {
            f"{name}.classes": fitted.classes_,
            f"{name}.lines": np.vstack([0 * weights, weights]) if len(weights) == 1 else weights,
        }
    return safetensors.numpy.save(arrays)


def train(job: Job, name: str) -> list[StoredModel]:
    species, steps = load_species(name), job.steps or STEPS
    kind, photos = species_labels(job.data, name, species)
    job = replace(job, name=name)
    command = (
        f"painscope train species --species {name} --data LABELS --seed {job.seed} --steps {steps}"
        + " --distil" * job.distil
    )

    def publish(part: str, weights: bytes, description: str, **fields: Any) -> StoredModel:
        return job.publish(
            weights, description, ["dinov2-small", "own"], name=f"{name}-{part}", command=command, **fields
        )

    detector = _detector(
        name, kind, photos, max(1, round(_DETECTOR_SHARE * steps)), replace(job, name=f"{job.name}-detector")
    )
    models = [
        publish("detector", detector, f"Boxes of the species {name}."),
        publish(
            "points",
            _points(name, kind, photos, steps, job),
            f"The points of the species {name}.",
            settings={"points": list(species.names)},
        ),
    ]
    if scale := species.scale:
        units, needs = _units(kind, photos, skeleton_of(species), scale, job), ("backbone", "sheep-features")
        models.append(
            publish(
                "units",
                units,
                f"The action units of the species {name}.",
                file=".safetensors",
                needs=needs,
                settings={"scale": shape_of(scale)},
            )
        )
    return models
