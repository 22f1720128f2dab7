"""The rest of DINOv2-small, frozen, which describes a sheep's face for the unit and pain classifiers."""

import numpy as np

from painscope.inference.stored_model import StoredModel
from painscope.training.backbone import Neck, export_head
from painscope.training.job import Job
from painscope.training.point_examples import example
from painscope.training.sheep.landmarks import recipe


def train(job: Job) -> StoredModel:
    """Nothing is learned: the pretrained blocks are exported and calibrated for int8."""
    rng, faces = np.random.default_rng(job.seed), recipe(job)
    return job.publish(
        export_head(Neck(blocks=4, frozen=4), job, [example(faces, 196, rng)[0] for _ in range(96)]),
        "The last 4 blocks of DINOv2-small, frozen, in int8. They describe a face for `sheep-pain`.",
        ["dinov2-small", "sheep-faces", "sheep-pain", "animal-pose", "scenes", "flocks", "dog-stanford"],
    )
