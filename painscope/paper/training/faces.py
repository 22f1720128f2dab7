"""Trains the max-margin face detector (King 2015). dlib's Python trains it on HOG, where the paper used a CNN."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import dlib
import numpy as np

from painscope.inference.stored_model import StoredModel
from painscope.paper.methods.faces import to_rectangle
from painscope.paper.training.examples import earless_box, faceless_pictures, marked_faces
from painscope.training.job import Job

_HEIGHT = 72
_BACKGROUNDS = 250


def saved(model: Any) -> bytes:
    with TemporaryDirectory() as scratch:
        model.save(str(path := Path(scratch, "model")))
        return path.read_bytes()


def train(job: Job) -> StoredModel:
    """With `steps`, on that many faces only."""
    rng = np.random.default_rng(job.seed)
    faces = [face for face in marked_faces(job.data, "train") if face.box[3] >= _HEIGHT / 2][: job.steps]
    # Close views, so that the unmarked faces further off do not count as background.
    views = [face.view(2.2, round(_HEIGHT * rng.uniform(1.05, 1.3)), rng.normal(0, 0.05)) for face in faces]
    backgrounds = [
        cv2.resize(
            picture, None, fx=(scale := 400 / max(picture.shape)), fy=scale, interpolation=cv2.INTER_AREA
        )
        for picture in faceless_pictures(job.data, rng)[: job.steps or _BACKGROUNDS]
    ]
    options = dlib.simple_object_detector_training_options()
    options.add_left_right_image_flips, options.C, options.epsilon = True, 10, 0.02
    options.detection_window_size, options.upsample_limit = _HEIGHT**2 * 3 // 4, 0
    options.num_threads = cv2.getNumThreads()
    boxes = [[to_rectangle(earless_box(landmarks))] for _, landmarks in views] + [[] for _ in backgrounds]
    detector = dlib.train_simple_object_detector(
        [picture for picture, _ in views] + backgrounds, boxes, options
    )
    return job.publish(
        saved(detector),
        "The sheep paper's second face detector: dlib's MMOD, of the HOG kind.",
        ["sheep-faces", "scenes", "flocks", "dog-stanford"],
        job.steps,
        file=".svm",
        needs=(),
    )
