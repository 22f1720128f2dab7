"""The four repairs and the normalisation of Zhu et al. 2022."""

import numpy as np

from painscope.core.geometry import Array
from painscope.core.skeleton import LEGS, SPINE
from painscope.core.species import other_side
from painscope.core.tracks import Origin, RepairedPoses, Track

MAX_GAP_SECONDS = 1.0
MAX_MISSING = 9
MIN_SPINE_SHARE = 0.1
"""Of the box's diagonal. A shorter spine is a dog seen head-on."""
LEG_SHIFT = 0.75
"""Spine lengths from the forelegs to the hind legs."""


def repair(track: Track) -> RepairedPoses:
    measured = RepairedPoses.as_measured(track.points)
    points, origins = measured.points, measured.origins

    def mark(origin: Origin) -> None:
        origins[(origins == Origin.MISSING) & ~_missing(points)] = origin

    _interpolate(points, track.times)
    mark(Origin.INTERPOLATED)
    kept = (_missing(points).sum(axis=1) <= MAX_MISSING) & ~_missing(points[:, SPINE]).any(axis=1)
    points[kept] = _complete_legs(points[kept])
    mark(Origin.FROM_ITS_LEG)
    points[kept] = _copy_legs(points[kept])
    mark(Origin.FROM_ANOTHER_LEG)
    long_enough = _spine_length(points) >= MIN_SPINE_SHARE * np.hypot(*track.boxes[:, 2:].T)
    return RepairedPoses(points, origins, kept & long_enough)


def normalise_to_spine(points: Array) -> Array:
    """Centre each pose on the middle of its spine and scale the spine to length 1 (eq. 3-5)."""
    middle = points[:, SPINE].mean(axis=1, keepdims=True)
    return (points - middle) / _spine_length(points)[:, None, None]


def _missing(points: Array) -> Array:
    return np.isnan(points[..., 0])


def _spine_length(points: Array) -> Array:
    return np.linalg.norm(points[:, SPINE[0]] - points[:, SPINE[1]], axis=1)


def _interpolate(points: Array, times: Array) -> None:
    for point in points.transpose(1, 0, 2):
        known = ~_missing(point)
        if known.any():
            bounds = np.concatenate([[-np.inf], times[known], [np.inf]])
            gaps = np.diff(bounds)[np.cumsum(known)]
            fill = ~known & (gaps <= MAX_GAP_SECONDS + 1e-6)
            for coordinate in point.T:
                coordinate[fill] = np.interp(times[fill], times[known], coordinate[known])


def _complete_legs(points: Array) -> Array:
    withers, tail_base = SPINE
    for leg, joints in LEGS.items():
        elbow, knee, paw = points[:, joints].transpose(1, 0, 2)
        root = points[:, withers if "front" in leg else tail_base]
        guesses = np.stack([(knee + root) / 2, (elbow + paw) / 2, 2 * knee - elbow], axis=1)
        missing = _missing(points[:, joints])
        fill = missing & (missing.sum(axis=1, keepdims=True) == 1)
        points[:, joints] = np.where(fill[..., None], guesses, points[:, joints])
    return points


def _copy_legs(points: Array) -> Array:
    def fill(leg: str, source: Array) -> None:
        joints = points[:, LEGS[leg]]
        whole = ~_missing(source).any(axis=1, keepdims=True)
        points[:, LEGS[leg]] = np.where((_missing(joints) & whole)[..., None], source, joints)

    for leg in LEGS:
        fill(leg, points[:, LEGS[other_side(leg)]])
    backwards = LEG_SHIFT * (points[:, [SPINE[1]]] - points[:, [SPINE[0]]])
    for side in ("left", "right"):
        fill(f"{side}_back", points[:, LEGS[f"{side}_front"]] + backwards)
        fill(f"{side}_front", points[:, LEGS[f"{side}_back"]] - backwards)
    return points
