"""Trains the 17 keypoints, with the dog's box and whether it is a dog at all."""

import numpy as np

from painscope.core.skeleton import DOG, LEGS, SPINE
from painscope.inference.points import DOG_POSE
from painscope.inference.stored_model import StoredModel
from painscope.training.datasets import LabelledAnimal, Photo, read_labels
from painscope.training.job import Job
from painscope.training.point_examples import LabelledBox, Recipe, random_boxes
from painscope.training.points import fit_points

STEPS = 2800


def _subject(photo: Photo, animal: LabelledAnimal, never_marked: list[int]) -> LabelledBox:
    points = animal.in_order(DOG)
    labelled = ~np.isnan(points[:, 0])
    # A point with no label is usually hidden, but the spine is often in plain sight and just not marked.
    visible = np.where(labelled, 1, 0.1)
    visible[[index for index in SPINE + never_marked if not labelled[index]]] = np.nan
    return LabelledBox(photo, animal.box, points, visible, presence=float(animal.kind == "dog"))


def _side_on(dog: LabelledBox) -> bool:
    """Gait is measured from the side, which is also where left and right are hardest to tell apart."""
    front, back = (dog.points[LEGS[f"left_{end}"] + LEGS[f"right_{end}"], 0] for end in ("front", "back"))
    seen = min(np.isfinite(front).sum(), np.isfinite(back).sum()) >= 4
    return bool(seen and abs(np.nanmean(front) - np.nanmean(back)) > 0.35 * dog.box[2])


def recipe(job: Job) -> Recipe:
    stanford, mixed, scenes = (
        read_labels(job.data / name / "train.json") for name in ("dog-stanford", "animal-pose", "scenes")
    )
    eyes = DOG.indices("left_eye", "right_eye")
    animals = [_subject(photo, animal, []) for photo in mixed for animal in photo.animals]
    dogs = [_subject(photo, dog, eyes) for photo in stanford for dog in photo.animals]
    dogless = [photo for photo in scenes if not photo.all("dog")]
    others = [(photo, animal.box) for photo in dogless for animal in photo.animals]
    others += random_boxes(dogless, np.random.default_rng(job.seed), each=2)
    pools = [
        (0.48, dogs),
        (0.24, [subject for subject in dogs if _side_on(subject)]),
        (0.06, [subject for subject in animals if subject.presence]),
        (0.17, [subject for subject in animals if not subject.presence]),
        (0.05, [LabelledBox.without_points(photo, box, DOG_POSE, presence=0) for photo, box in others]),
    ]
    return Recipe(
        DOG_POSE,
        pools,
        blocks=3,
        batch=24,
        sizes=(154, 168, 182, 182, 224),
        max_degrees=25,
        smallest_detail=0.35,
    )


def train(job: Job) -> StoredModel:
    steps = job.steps or STEPS
    return job.publish(
        # Distilled alone, it has a steadier spine but loses more of the swinging paws. The mean has neither fault.
        fit_points(recipe(job), steps, job, undistilled_steps=min(steps, STEPS)),
        "A dog's 17 keypoints with their confidences, its box, and whether the crop holds a dog.",
        ["dinov2-small", *["dinov2-base"] * job.distil, "dog-stanford", "animal-pose", "scenes"],
        steps,
    )
