"""Keeps left and right in place through a track.

Seen from the side, a dog's left and right legs look alike, and the pose model exchanges them now and then. An
exchange reverses the line from the right leg to the left, so it shows as a jerk in that line, whatever the
camera does. The sides chosen are those that move most smoothly while differing least from the model's.
"""

from dataclasses import replace

import numpy as np

from painscope.core.dogs import Track
from painscope.core.geometry import Array, side
from painscope.core.skeleton import LEGS

_OVERRULE_PER_SECOND = 2.4
"""The price of going against the model, in box sides of jerk for each box side between the legs."""
_MAX_STEP_SECONDS = 0.11
"""Legs can pass each other unseen between frames that are further apart."""
_DOUBT = 0.05
_APART = 0.1
"""In box sides. Which is which hardly matters for legs that are closer than this."""


def mend_sides(track: Track) -> tuple[Track, Array]:
    """The track with exchanges undone, and for each frame and point whether its side stays doubtful."""
    points, doubtful = track.points.copy(), np.zeros(track.points.shape[:2], bool)
    if len(track) < 3:
        return track, doubtful
    for end in ("front", "back"):
        left, right = LEGS[f"left_{end}"], LEGS[f"right_{end}"]
        # The knee and the paw: elbows hardly move apart.
        lower_left, lower_right = points[:, left[1:]], points[:, right[1:]]
        line = (lower_left - lower_right)[..., :2] / side(track.boxes)[:, None, None]
        trust = np.sqrt(lower_left[..., 2] * lower_right[..., 2]).mean(axis=1)
        preference = _preference(line, trust, track.times)
        exchanged = np.flatnonzero(preference < 0)[:, None]
        points[exchanged, left + right] = points[exchanged, right + left]
        apart = np.linalg.norm(line[:, 1], axis=1) > _APART
        doubtful[:, left + right] = (apart & (np.abs(preference) < _DOUBT))[:, None]
    return replace(track, points=points), doubtful


def _preference(line: Array, trust: Array, times: Array) -> Array:
    """For each frame, the least total cost with its sides exchanged, less that with them as they are."""
    steps = np.diff(times)
    signed = line[:, None] * np.array([1, -1])[:, None, None]
    ahead = (steps[1:] / steps[:-1]).reshape(-1, 1, 1, 1, 1, 1)
    first, second, third = signed[:-2, :, None, None], signed[1:-1, None, :, None], signed[2:, None, None, :]
    jerk = np.linalg.norm(third - second - ahead * (second - first), axis=-1).mean(axis=-1)
    weight = np.minimum.reduce([trust[:-2], trust[1:-1], trust[2:]])
    jerk *= (weight * (np.maximum(steps[1:], steps[:-1]) <= _MAX_STEP_SECONDS))[:, None, None, None]
    spread = np.linalg.norm(line, axis=-1).mean(axis=1)
    overrule = np.outer(_OVERRULE_PER_SECOND * np.gradient(times) * (trust * spread + 0.02), [0, 1])
    costs = jerk + overrule[2:, None, None, :]
    # The state is the pair of choices for two neighbouring frames.
    forward, backward = np.zeros((2, len(steps), 2, 2))
    forward[0] = overrule[0][:, None] + overrule[1]
    for step, cost in enumerate(costs):
        forward[step + 1] = (forward[step][:, :, None] + cost).min(axis=0)
    for step in reversed(range(len(costs))):
        backward[step] = (costs[step] + backward[step + 1]).min(axis=2)
    total = forward + backward
    best = np.concatenate([total.min(axis=2), total[-1:].min(axis=1)])
    return best[:, 1] - best[:, 0]
