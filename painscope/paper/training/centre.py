"""Trains dlib's ensemble of regression trees for the 4 central landmarks."""

import cv2
import dlib
import numpy as np

from painscope.core.skeleton import CENTRAL
from painscope.inference.stored_model import StoredModel
from painscope.paper.methods.faces import to_rectangle
from painscope.paper.training.examples import earless_box, jittered, marked_faces
from painscope.paper.training.faces import saved
from painscope.training.job import Job

STEPS = 10
_VIEWS = 8


def train(job: Job) -> StoredModel:
    """A step is a level of the cascade."""
    rng, pictures, marks = np.random.default_rng(job.seed), [], []
    for face in marked_faces(job.data, "train") * _VIEWS:
        picture, landmarks = face.view(1.8, 120, rng.normal(0, 0.12), rng.random() < 0.5)
        points = dlib.points([dlib.point(int(x), int(y)) for x, y in landmarks[CENTRAL]])
        pictures.append(picture)
        marks.append(
            [dlib.full_object_detection(to_rectangle(jittered(earless_box(landmarks), 0.06, rng)), points)]
        )
    options = dlib.shape_predictor_training_options()
    options.cascade_depth, options.num_trees_per_cascade_level = job.steps or STEPS, 200
    options.oversampling_amount, options.feature_pool_region_padding = 5, 0.1
    options.num_threads, options.random_seed = cv2.getNumThreads(), str(job.seed)
    return job.publish(
        saved(dlib.train_shape_predictor(pictures, marks, options)),
        "The sheep paper's 4 central landmarks, by dlib's ensemble of regression trees.",
        ["sheep-faces"],
        job.steps,
        file=".dat",
        needs=(),
    )
