"""Which tracks of a video are one dog, so that its short passes and its shots are judged together."""

from dataclasses import replace

import numpy as np

from painscope.core.animals import Animal
from painscope.core.geometry import Array
from painscope.core.tracks import Track
from painscope.findings.gait.gait import Observations
from painscope.findings.gait.verdict import judged

_SAME_COAT = 0.45
"""The greatest distance between two coats, which allows for sun and shade."""


def _coat(track: Track) -> Array:
    """Log lightness, and two colour contrasts that do not change with it. NaN where it was not kept."""
    known = track.coats[~np.isnan(track.coats[:, 0])]
    red, green, blue = np.log(np.median(known, axis=0) + 25) if len(known) else np.full(3, np.nan)
    return np.array([green, 3 * (red - green), 2 * (green - blue)])


def same_dogs(tracks: list[Track]) -> list[list[int]]:
    """Tracks are one dog if they look alike and are never seen together. Each joins the likest earlier one."""
    coats = list(map(_coat, tracks))
    groups: list[list[int]] = []
    frames: list[set[int]] = []
    for number, track in enumerate(tracks):
        own = set(track.indices.tolist())
        distances = [
            np.nan_to_num(np.linalg.norm(coats[number] - coats[group[0]]), nan=np.inf)
            if own.isdisjoint(seen)
            else np.inf
            for group, seen in zip(groups, frames, strict=True)
        ]
        if min(distances, default=np.inf) < _SAME_COAT:
            likest = int(np.argmin(distances))
            groups[likest].append(number)
            frames[likest] |= own
        else:
            groups.append([number])
            frames.append(own)
    return groups


def with_gaits(dogs: list[Animal], observed: list[Observations]) -> list[Animal]:
    """Every track of a dog gets the finding of them all."""
    pooled = list(dogs)
    for first, *further in same_dogs([dog.track for dog in dogs]):
        gait = judged([observed[one] for one in (first, *further)])
        pooled[first] = dogs[first].with_finding(gait)
        for one in further:
            pooled[one] = replace(dogs[one].with_finding(gait), same_as=dogs[first].id)
    return pooled
