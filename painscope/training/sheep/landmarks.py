"""Trains the 8 landmarks, with the face's box and whether it is a sheep's face at all."""

import numpy as np

from painscope.core.geometry import Array, iou
from painscope.core.skeleton import SHEEP_FACE
from painscope.inference.points import SHEEP_LANDMARKS
from painscope.inference.stored_model import StoredModel
from painscope.training.datasets import Photo, read_labels, read_pain_crops, rough_face_box
from painscope.training.job import Job
from painscope.training.point_examples import LabelledBox, Recipe, random_boxes
from painscope.training.points import fit_points

STEPS = 900


def _unmarked(
    boxes: list[tuple[Photo, Array]], presence: float, box_weight: float = 0.0
) -> list[LabelledBox]:
    return [
        LabelledBox.without_points(photo, box, SHEEP_LANDMARKS, presence, box_weight) for photo, box in boxes
    ]


def recipe(job: Job) -> Recipe:
    faces, mixed, scenes, flocks, dogs = (
        read_labels(job.data / name / "train.json")
        for name in ("sheep-faces", "animal-pose", "scenes", "flocks", "dog-stanford")
    )
    rng = np.random.default_rng(job.seed)
    marked = [
        LabelledBox(photo, face.box, face.in_order(SHEEP_FACE), np.ones(8), 1.0)
        for photo in faces
        for face in photo.animals
    ]
    tight = [(photo, photo.animals[0].box) for photo in read_pain_crops(job.data / "sheep-pain/train.csv")]
    heads = [
        (animal.kind, photo, box)
        for photo in mixed
        for animal in photo.animals
        if (box := rough_face_box(animal)) is not None
    ]
    sheep_heads = [(photo, box) for kind, photo, box in heads if kind == "sheep"]
    other_heads = [(photo, box) for kind, photo, box in heads if kind != "sheep"]
    sheepless = [photo for photo in scenes if "sheep" in photo.details["labelled"] and not photo.all("sheep")]
    others = [(photo, animal.box) for photo in sheepless + dogs[::10] for animal in photo.animals]
    # A random box in a flock is wool, legs and grass; it frames an unmarked face too rarely to matter.
    wool = random_boxes(flocks, rng, each=6) + [
        (photo, box)
        for photo, box in random_boxes(faces, rng, each=4)
        if all(iou(box, face.box) < 0.1 for face in photo.animals)
    ]
    pools = [
        (0.56, marked),
        # These teach profiles, which `sheep-faces` lacks.
        (0.10, _unmarked(tight, presence=1, box_weight=0.15)),
        (0.07, _unmarked(sheep_heads, presence=1, box_weight=0.15)),
        (0.15, _unmarked(other_heads, presence=0)),
        (0.05, _unmarked(others + random_boxes(sheepless, rng, each=1), presence=0)),
        (0.07, _unmarked(wool, presence=0)),
    ]
    return Recipe(
        SHEEP_LANDMARKS,
        pools,
        blocks=3,
        batch=20,
        sizes=(84, 98, 126, 140, 154, 196),
        max_degrees=35,
        smallest_detail=0.14,
    )


def train(job: Job) -> StoredModel:
    steps = job.steps or STEPS
    return job.publish(
        fit_points(recipe(job), steps, job),
        "A sheep face's 8 landmarks with their confidences, its box, and whether the crop holds one.",
        [
            "dinov2-small",
            *["dinov2-base"] * job.distil,
            "sheep-faces",
            "sheep-pain",
            "animal-pose",
            "scenes",
            "flocks",
            "dog-stanford",
        ],
        steps,
    )
