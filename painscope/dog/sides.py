"""Keeps left and right in place through a track.

Seen from the side, a dog's left and right legs look alike, and the pose model exchanges them now and then. An
exchange reverses the line from the right leg to the left, so it shows as a jerk in that line, whatever the
camera does. The sides chosen are those that move most smoothly while differing least from the model's.
"""

import math
from dataclasses import replace

import numpy as np

from painscope.core.geometry import Array, side
from painscope.core.skeleton import LEGS
from painscope.core.tracks import Track

_OVERRULE_PER_SECOND = 3.0
"""The price of going against a sure model, in box sides of jerk for each box side between the legs."""
_MAX_STEP_SECONDS = 0.22
"""Between frames that are further apart, legs may have passed each other or not."""
_DOUBT = 0.04
_APART = 0.045
"""In box sides. Points that are closer say nothing about which is which, and it hardly matters."""


def mend_sides(track: Track) -> tuple[Track, Array]:
    """The track with exchanges undone, and for each frame and point whether its side stays doubtful."""
    points, doubtful = track.points.copy(), np.zeros(track.points.shape[:2], bool)
    size = side(track.boxes)[:, None]
    for end in ("front", "back"):
        # The model can exchange two paws and not their knees, so each joint is settled alone: the paws by
        # their motion, and each joint above by the one below it.
        below = None
        for left, right in reversed(list(zip(LEGS[f"left_{end}"], LEGS[f"right_{end}"], strict=True))):
            line = (points[:, left, :2] - points[:, right, :2]) / size
            trust = points[:, [left, right], 2].min(axis=1)
            rows = np.flatnonzero((np.linalg.norm(line, axis=1) > _APART) & (trust > 0.15))
            if len(rows) >= 3:
                agreement = 0 * trust if below is None else (line * below).sum(axis=1)
                preference = _preference(line[rows], trust[rows], track.times[rows], agreement[rows])
                exchanged = rows[preference < 0, None]
                points[exchanged, [left, right]] = points[exchanged, [right, left]]
                doubtful[rows[np.abs(preference) < _DOUBT, None], [left, right]] = True
            seen = points[:, [left, right], 2].min(axis=1, keepdims=True) > 0.15
            below = seen * (points[:, left, :2] - points[:, right, :2]) / size
    return replace(track, points=points), doubtful


def _preference(line: Array, trust: Array, times: Array, agreement: Array) -> Array:
    """For each frame, the least total cost with its sides exchanged, less that with them as they are."""
    steps = np.diff(times)
    signed = line[:, None] * np.array([[1], [-1]])
    # The middle point is held against the line between its neighbours, however unevenly they are spaced.
    along = (steps[:-1] / (steps[:-1] + steps[1:])).reshape(-1, 1, 1, 1, 1)
    first, second, third = signed[:-2, :, None, None], signed[1:-1, None, :, None], signed[2:, None, None, :]
    jerk = 2 * np.linalg.norm(first + along * (third - first) - second, axis=-1)
    jerk *= (np.maximum(steps[1:], steps[:-1]) <= _MAX_STEP_SECONDS)[:, None, None, None]
    # A confidence near a half is the model's way of saying that it cannot tell the sides apart.
    certainty = np.clip(2 * trust - 0.8, 0.1, 1) * np.linalg.norm(line, axis=-1)
    overrule = np.outer(_OVERRULE_PER_SECOND * np.median(steps) * certainty + 3 * agreement, [0, 1])
    costs = jerk + overrule[2:, None, None, :]
    # The state is the pair of choices for two neighbouring frames.
    first = overrule[0][:, None] + overrule[1]
    forward, backward = _cheapest(costs, first), _cheapest(costs[::-1].transpose(0, 3, 2, 1), 0 * first)
    backward = backward[::-1].transpose(0, 2, 1)
    total = forward + backward
    best = np.concatenate([total.min(axis=2), total[-1:].min(axis=1)])
    return best[:, 1] - best[:, 0]


def _cheapest(costs: Array, first: Array) -> Array:
    """Viterbi's least cost of reaching each state, in blocks that run side by side: a step in Python is slow.

    Each block is run from each of the four states at once, and then the blocks are chained.
    """
    length = math.isqrt(len(costs)) + 1
    blocks = np.concatenate([costs, np.zeros((-len(costs) % length, 2, 2, 2))]).reshape(
        -1, length, 1, 2, 2, 2
    )
    within = np.empty((len(blocks), length, 4, 2, 2))
    reached = np.where(np.eye(4), 0, np.inf).reshape(4, 2, 2)
    for step in range(length):
        through = reached[..., None] + blocks[:, step]
        reached = within[:, step] = np.minimum(through[..., 0, :, :], through[..., 1, :, :])
    totals = [first[None]]
    for block in within:
        totals.append((totals[-1][-1].reshape(4, 1, 1) + block).min(axis=1))
    return np.concatenate(totals)[: len(costs) + 1]
