"""Sequences of keypoints with their truth: motion, projected, and spoiled as pose models spoil it."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from painscope.core.geometry import Array
from painscope.core.skeleton import DOG, FACE_POINTS, LEG_POINTS, LEGS, PAW_POINTS, SPINE
from painscope.findings.gait.gait import Kind
from painscope.findings.gait.network import (
    OUTPUTS,
    RATE,
    WIDTH,
    features,
    mirrored_features,
    mirrored_outputs,
)
from painscope.simulation import capture as captured
from painscope.simulation.body import HIPS, NECK, UP, Build, forwards, keypoints, spine_length, wander
from painscope.simulation.camera import Viewpoint
from painscope.simulation.capture import Capture, Motion
from painscope.simulation.walker import Fault, Hold, Walker, holding_up, random_lameness, random_walker
from painscope.training.dog.gait_errors import SIZE, Loop

FRAMES = 112
_TIMES = np.arange(FRAMES) / RATE
_FAULTS = dict(zip(Fault, (0.2, 0.2, 0.08, 0.2, 0.17, 0.05, 0.1), strict=True))
_LOOPED, _UNUSUAL = 0.4, 0.38
"""Shares of the sequences. The rest are captured takes."""
_STANDING = np.array([450, 465])
"""The heights of the captured dog's neck and hips, in millimetres."""
_PAIRS = [(LEGS[f"left_{end}"], LEGS[f"right_{end}"]) for end in ("front", "back")]


def _from_take(capture: Capture, rng: Generator) -> tuple[Motion, Array]:
    """The dog as it was captured, turning, stopping, sitting or running; at times with a paw held up."""
    lengths = np.array([len(take.joints) for take in capture.takes])
    take = capture.takes[rng.choice(len(lengths), p=lengths / lengths.sum())]
    rows = (_TIMES * captured.RATE * np.exp(rng.uniform(-0.45, 0.45))).astype(int)
    starts = rng.integers(max(1, len(take.joints) - rows[-1]), size=3)
    windows = np.minimum(starts[:, None] + rows, len(take.joints) - 1)
    motion = take[windows[(take.kinds[windows] != Kind.UNKNOWN).sum(axis=1).argmax() * (rng.random() < 0.6)]]
    heights = motion.joints[:, [NECK, HIPS], 2] / _STANDING
    if rng.random() < 0.25:
        lifted = np.zeros((FRAMES, len(LEGS)))
        held = np.clip(3 * wander(rng, _TIMES, 1.5) + 2, 0, 1)
        lifted[:, rng.integers(len(LEGS))] = held * np.clip(10 * heights[:, 1] - 8, 0, 1)
        motion = holding_up(motion, lifted, Hold.random(rng))
    return replace(motion, joints=Build.random(rng).of(motion.joints)), heights


def _looped(loop: Loop, rng: Generator) -> tuple[Motion, Array]:
    """The loop's dog at another speed and perhaps with a kindred fault, and the pose model's errors on it."""
    lameness = loop.walker.lameness
    if lameness.fault is Fault.NONE and rng.random() < 0.4:
        lameness = replace(lameness, fault=Fault.IRREGULAR)
    if lameness.fault is Fault.CARRIED and "back" in (lameness.limb or "") and rng.random() < 0.5:
        lameness = replace(lameness, fault=Fault.SKIPPING)
    walker = replace(loop.walker, lameness=lameness, seconds=_stride_seconds(loop.walker.seconds, rng))
    motion = walker.motion(_TIMES, rng)
    phases = np.angle(motion.clocks[:, 0]) / (2 * np.pi) + rng.normal(0, 0.01, FRAMES)
    nearest = np.abs((phases[:, None] - loop.phases + 0.5) % 1 - 0.5).argmin(axis=1)
    return motion, loop.errors[(motion.lifted.max(axis=1) < 0.5).astype(int), nearest]


def _unusual(capture: Capture, rng: Generator) -> Walker:
    """Beyond what was rendered: any head carriage, any stride at any kind of gait, and legs that only dangle."""
    fault = list(_FAULTS)[rng.choice(len(_FAULTS), p=list(_FAULTS.values()))]
    lameness = random_lameness(rng, fault)
    if rng.random() < 0.5:
        lameness = replace(
            lameness, hold=Hold(rng.uniform(25, 110), rng.uniform(0, 130), rng.uniform(-0.75, 0.6))
        )
    walker = random_walker(capture, rng, lameness)
    return replace(
        walker,
        stride=capture.strides[rng.integers(len(capture.strides))] if rng.random() < 0.4 else walker.stride,
        seconds=_stride_seconds(walker.seconds, rng),
        build=replace(walker.build, neck_raised=rng.uniform(-0.9, 0.9)),
        style=replace(walker.style, step=rng.uniform(0.55, 1.1)),
    )


def _stride_seconds(usual: float, rng: Generator) -> float:
    """From a terrier's trot to a cow's walk."""
    return float(np.clip(usual * np.exp(rng.normal(0.05, 0.35)), 0.26, 2.0))


def _other_anatomy(joints: Array, rng: Generator) -> Array:
    """Labellers and breeds differ in where a point lies."""
    spreads = np.full((len(DOG), 1), 14.0)
    spreads[SPINE], spreads[PAW_POINTS] = 24, 7
    offsets = rng.normal(size=(len(DOG), 2)) * spreads
    offsets = (offsets + offsets[DOG.mirror]) / 2**0.5
    offsets[FACE_POINTS] += rng.normal(0, 25, 2)
    offsets[SPINE, 1] += rng.uniform(-20, 130) * (rng.random() < 0.3)
    return keypoints(joints) + offsets[:, :1] * forwards(joints)[:, None] + offsets[:, 1:] * UP


def sequence(capture: Capture, loops: list[Loop], rng: Generator) -> dict[str, Array]:
    """Points in millimetres at the dog, with the confidence NaN unless a pose model gave one; and the truth."""
    source, heights = rng.random(), np.ones((FRAMES, 2))
    errors = np.tile([0, 0, np.nan], (FRAMES, len(DOG), 1))
    viewpoint = replace(Viewpoint.random(rng), follows=rng.choice([1, rng.uniform(0.6, 1)]))
    if source < _LOOPED:
        loop = loops[rng.integers(len(loops))]
        (motion, errors), viewpoint = _looped(loop, rng), loop.viewpoint
    elif source < _LOOPED + _UNUSUAL:
        motion = _unusual(capture, rng).motion(_TIMES, rng)
    else:
        motion, heights = _from_take(capture, rng)
    camera = viewpoint.camera(motion.joints, _TIMES, SIZE, rng)
    places = keypoints(motion.joints) if source < _LOOPED else _other_anatomy(motion.joints, rng)
    scale = camera.millimetres_a_pixel(motion.joints)[:, None, None]
    errors[..., :2] += (camera.project(places) - np.divide(SIZE, 2)) * scale
    spine = spine_length(motion.joints)
    withers, nose = places[:, DOG["withers"], 2], places[:, DOG["nose"], 2]
    truth = {
        "clocks": motion.clocks.copy().view(float),
        "steps": (motion.clocks**2).view(float),
        "contacts": motion.contacts,
        "lifted": motion.lifted > 0.5,
        "kinds": np.eye(len(Kind))[motion.kinds],
        "hopping": motion.hopping,
        "irregular": motion.irregular,
        "bearing": camera.bearings(motion.joints).view(float),
        "elevation": -camera.axes[:, 2, 2],
        "spine": np.full(FRAMES, np.log(spine)),
        "posture": np.column_stack([heights, (nose - withers) / spine, nose / withers.clip(200)]),
    }
    table = np.hstack([truth[name].reshape(FRAMES, -1) for name in OUTPUTS])
    return {"points": errors.astype(np.float32), "truth": table.astype(np.float32)}


def _spells(rng: Generator, share: float, seconds: float) -> Array:
    """True for about this share of the frames, in spells of about this length."""
    starts = np.cumsum(rng.random(FRAMES) < 1 / (RATE * seconds))
    return np.asarray(rng.random(starts[-1] + 1) < share)[starts]


def _as_a_model_would(points: Array, bearing: Array, rng: Generator) -> None:
    """Confidences, and errors where they are low: on the far legs, and at the end that is turned away."""
    doubt = rng.uniform(0, 0.5) * (1 + wander(rng, _TIMES, 0.12, len(DOG))).clip(0) * rng.random(len(DOG))
    doubt[:, FACE_POINTS] += rng.uniform(0, 2) * (-bearing[:, :1] - 0.55).clip(0)
    doubt[:, SPINE] += rng.uniform(0, 1.5, 2) * (np.abs(bearing[:, :1]) - 0.7).clip(0)
    for (left, right), away in zip(_PAIRS, (-bearing[:, :1], bearing[:, :1]), strict=True):
        near = np.exp(-np.linalg.norm(points[:, left, :2] - points[:, right, :2], axis=2) / 60)
        for leg, far in ((left, -bearing[:, 1:]), (right, bearing[:, 1:])):
            doubt[:, leg] += rng.uniform(0, 0.9) * near * far.clip(0) + rng.uniform(0, 1) * (away - 0.5).clip(
                0
            )
    doubt = doubt.clip(0.02, 0.95)
    points[..., :2] += 45 * doubt[..., None] ** 2 * wander(rng, _TIMES, 0.07, len(DOG), 2)
    points[..., 2] = 1 - doubt


def _exchange(points: Array, rng: Generator, often: float) -> None:
    for left, right in _PAIRS:
        share = rng.choice(
            [0, rng.uniform(0, 0.35), rng.uniform(0.5, 1)], p=[1 - 1.15 * often, often, 0.15 * often]
        )
        exchanged = np.flatnonzero(_spells(rng, share, rng.uniform(0.05, 0.6)))[:, None]
        first = rng.integers(3) * (rng.random() < 0.3)
        points[exchanged, left[first:] + right[first:]] = points[exchanged, right[first:] + left[first:]]
        if rng.random() < often / 2:
            lost, twin = (left, right) if rng.random() < 0.5 else (right, left)
            rows = np.flatnonzero(_spells(rng, rng.uniform(0, 0.3), 0.15))[:, None]
            points[rows, lost] = points[rows, twin] * [1, 1, rng.uniform(0.2, 0.9)]


def _as_a_table(points: Array, rng: Generator) -> None:
    """Another tool's file has no confidences that we could read, and may lack any point but the spine's."""
    absent = rng.random(len(DOG)) < rng.choice([0, 0.15, 0.9], p=[0.5, 0.35, 0.15])
    absent[FACE_POINTS[:2]] |= rng.random() < 0.7
    absent[SPINE + PAW_POINTS] = False
    if rng.random() < 0.1:
        side = rng.choice(["left", "right"])
        absent[LEGS[f"{side}_front"] + LEGS[f"{side}_back"]] = True
    missing = absent | (rng.random(points.shape[:2]) < rng.choice([0, rng.uniform(0, 0.25)]))
    missing |= points[..., 2] < 0.3
    missing[FRAMES // 2, SPINE] = False
    points[..., 2] = 1
    points[missing] = np.nan


def spoiled(points: Array, truth: Array, rng: Generator) -> tuple[Array, Array, Array]:
    """The network's input, its wanted output, and which frames are there."""
    points, truth, measured = points.copy(), truth.copy(), not np.isnan(points[0, 0, 2])
    table = rng.random() < (0.05 if measured else 0.3)
    if not measured:
        _as_a_model_would(points, truth[:, OUTPUTS["bearing"]] * (not table), rng)
    _exchange(points, rng, 0.2 if table else 0.55 if measured else 0.75)
    points[..., :2] += rng.normal(0, rng.uniform(0.5, 8), (FRAMES, len(DOG), 2))
    points[..., :2] += rng.normal(0, rng.uniform(0, 10), (len(DOG), 2))
    # Real coats, shadows and blur lead the legs' points further astray than renderings do.
    astray = rng.uniform(0, 22) * rng.random() * (not table)
    points[:, LEG_POINTS, :2] += astray * wander(rng, _TIMES, rng.uniform(0.04, 0.25), len(LEG_POINTS), 2)
    if rng.random() < 0.15:
        # Behind grass, a handler or the picture's edge, a point is guessed at with little confidence.
        hidden = _spells(rng, rng.uniform(0.2, 0.9), 0.8)[:, None] & (rng.random(len(DOG)) < 0.3)
        guesses = points[..., :2].mean(axis=0) + 30 * wander(rng, _TIMES, 0.1, len(DOG), 2)
        points[hidden] = np.dstack([guesses, rng.uniform(0, 0.3, hidden.shape)])[hidden]
    if table:
        _as_a_table(points, rng)
    turn = rng.normal(0, 0.09)
    points[..., :2] = points[..., :2] @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]
    points[..., 0] *= rng.uniform(0.9, 1.1)
    length = FRAMES if rng.random() < 0.6 else rng.integers(24, FRAMES)
    there = slice(start := (FRAMES - length) // 2, start + length)
    seen, unit = features(points[there])
    inputs, present = np.zeros((FRAMES, seen.shape[1]), np.float32), np.zeros(FRAMES, np.float32)
    inputs[there], present[there] = seen, 1
    truth[there, OUTPUTS["spine"]] -= np.log(unit)[:, None]
    assert truth.shape[1] == WIDTH
    if rng.random() < 0.5:
        return mirrored_features(inputs), mirrored_outputs(truth), present
    return inputs, truth, present
