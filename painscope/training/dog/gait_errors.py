"""The pose model's own errors through a stride, measured on renderings, to be laid over projected motion.

A stride repeats, so one rendered stride gives the errors of a whole clip: the swaps, the lost far legs and the
points that follow the wrong thing, each where in the stride it happens.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from painscope.core.geometry import Array
from painscope.core.skeleton import DOG
from painscope.inference.points import DOG_POSE, VIDEO_PIXELS, HeatmapModel
from painscope.media.crops import cut
from painscope.simulation import walker as walker_module
from painscope.simulation.body import keypoints
from painscope.simulation.camera import Viewpoint
from painscope.simulation.capture import read_capture
from painscope.simulation.render import Look, render
from painscope.simulation.walker import Fault, Lameness, Walker, random_lameness, random_walker
from painscope.training.augment import degrade
from painscope.training.job import Job

FRAMES = 16
SIZE = (400, 320)
_CHUNK = 25
_FAULTS = {
    Fault.NONE: 0.2,
    Fault.LIMP: 0.3,
    Fault.TOE_TOUCHING: 0.1,
    Fault.CARRIED: 0.34,
    Fault.BUNNY_HOP: 0.06,
}


@dataclass(frozen=True)
class Loop:
    walker: Walker
    viewpoint: Viewpoint
    phases: Array
    """Of the fore legs in each frame."""
    errors: Array
    """Twice frames x points x (x, y, confidence), in millimetres at the dog: as built, and with no paw lifted."""


def _setting(job: Job, number: int) -> tuple[Walker, Viewpoint]:
    rng = np.random.default_rng([job.seed, number, 0])
    fault = list(_FAULTS)[rng.choice(len(_FAULTS), p=list(_FAULTS.values()))]
    walker = random_walker(read_capture(job.data), rng, random_lameness(rng, fault))
    return walker, replace(Viewpoint.random(rng), fill=0.55)


def _measured(job: Job, number: int, walker: Walker, viewpoint: Viewpoint) -> tuple[Array, Array]:
    # The legs' model was taught on these very meshes. Without it the errors are more like those on a hard real dog.
    pose = HeatmapModel(job.models, DOG_POSE, VIDEO_PIXELS, legs="dog-legs" if number % 5 else None)
    motion_rng, rng = (np.random.default_rng([job.seed, number, part]) for part in (1, 2))
    times = np.arange(2 * FRAMES) / FRAMES * walker.seconds
    motion = replace(walker, restless=0).motion(times, motion_rng)
    middle = np.arange(FRAMES) + FRAMES // 2
    camera = replace(viewpoint, shake=0).camera(motion.joints, times, SIZE, rng)
    camera, motion = camera[middle], motion[middle]
    truth, spoiled = camera.project(keypoints(motion.joints)), rng.integers(1 << 30)
    boxes = camera.box_of(motion.joints)
    boxes[:, :2] += boxes[:, 2:] * rng.normal(0, 0.02, (FRAMES, 2))
    crops = [pose.task.crop(box, pose.pixels) for box in boxes]
    frames = render(motion.joints, camera, Look.random(job.data, "train", rng, 0.25), walker.build.girth)
    pictures = [degrade(one, np.random.default_rng(spoiled), 0.5) for one in map(cut, frames, crops)]
    points = np.array([one.points for one in pose.read(pictures, crops)])
    points[..., :2] = (points[..., :2] - truth) * camera.millimetres_a_pixel(motion.joints)[:, None, None]
    return np.angle(motion.clocks[:, 0]) / (2 * np.pi), points


def _chunk(job: Job, numbers: range) -> dict[str, Array]:
    phases, errors = np.empty((len(numbers), FRAMES)), np.empty((len(numbers), 2, FRAMES, len(DOG), 3))
    for row, number in enumerate(numbers):
        walker, viewpoint = _setting(job, number)
        phases[row], errors[row] = _measured(job, number, walker, viewpoint)
        if walker.lameness.fault is Fault.CARRIED and "back" in (walker.lameness.limb or ""):
            errors[row, 1] = _measured(job, number, replace(walker, lameness=Lameness()), viewpoint)[1]
    return {"phases": phases, "errors": errors}


def measured_loops(job: Job, count: int) -> list[Loop]:
    loops = []
    for start in range(0, count, _CHUNK):
        numbers = range(start, min(count, start + _CHUNK))
        key = (
            job.seed,
            numbers.start,
            numbers.stop,
            job.models.version("backbone", "dog-pose", "dog-legs"),
            walker_module,
        )
        found = job.cached("pose-errors", key, partial(_chunk, job, numbers))
        for number, phases, errors in zip(numbers, found["phases"], found["errors"], strict=True):
            loops.append(Loop(*_setting(job, number), phases, errors))
        job.report("pose errors", len(loops), count)
    return loops
