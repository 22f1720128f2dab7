"""How ordinary dogs carry their heads and backs, which is what "low head" and "arched back" are held against."""

import numpy as np

from painscope.analysis.engine import default_engine
from painscope.core.geometry import Array
from painscope.core.skeleton import DOG, PAW_POINTS, SPINE
from painscope.dog.topline import back_arch
from painscope.evaluation.figures import share
from painscope.findings.gait.moment_signs import LOW_HEAD, SNIFFING
from painscope.findings.gait.stride_signs import ARCHED
from painscope.inference.cards import Figure
from painscope.training.datasets import pixels, read_labels
from painscope.training.job import Job


def _stands_side_on(points: Array) -> bool:
    """By the labels: the hind paws are well behind the fore paws, level with them, and under a raised tail base."""
    (fore, hind), tail_base = points[PAW_POINTS].reshape(2, 2, 2).mean(axis=1), points[DOG["tail_base"]]
    across, height = abs(fore[0] - hind[0]), hind[1] - tail_base[1]
    return bool(abs(fore[1] - hind[1]) < 0.25 * across and 0.5 * across < height < 1.4 * across)


def postures(job: Job, most: int | None = None) -> Array:
    """Dogs x (the nose over the withers in spine lengths, the nose's height over the withers', the back's arch)."""
    pose, rows = default_engine(job.models).quick_pose, []
    photos = read_labels(job.data / "dog-stanford/train.json")
    dogs = [(photo, dog) for photo in photos for dog in photo.animals if _stands_side_on(dog.in_order(DOG))]
    for photo, dog in dogs[:most]:
        picture = pixels(photo.path)
        points = pose(picture, dog.box[None])[0].points
        nose, withers, ground = (
            points[DOG["nose"], 1],
            points[DOG["withers"], 1],
            points[PAW_POINTS[:2], 1].max(),
        )
        spine = np.linalg.norm(np.subtract(*points[SPINE, :2]))
        rows.append(
            ((withers - nose) / spine, (ground - nose) / (ground - withers), back_arch(picture, points))
        )
    return np.array(rows)


def measure_postures(job: Job, most: int | None = None) -> list[Figure]:
    nose, clearance, arch = postures(job, most).T
    source = "dog-stanford train, standing side-on"
    return [
        share(f"Ordinary dogs whose photo shows {name}", source, found, range(len(found)))
        for name, found in (
            ("a low head", (nose < LOW_HEAD) & (clearance > SNIFFING)),
            ("an arched back", arch > ARCHED),
        )
    ]
