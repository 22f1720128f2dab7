"""Cuts a stretch into steady runs of strides, by the paws' swing against the trunk."""

from collections.abc import Iterator

import numpy as np
import scipy

from painscope.core.geometry import Array
from painscope.dog.gait.paths import Stretch

_MIN_SWING = 0.05
_MIN_FRAMES_A_STRIDE = 5
_MAX_CHANGE = 1.3
"""In a steady run, from one stride's time to the next."""


def ways_to_cut(stretch: Stretch) -> Iterator[list[Array]]:
    """Runs, each as the times at which its strides start and end.

    Either pair of legs can mark the strides, and a stride can start when either of the two passes the other.
    """
    for end in ("front", "back"):
        reaches = [
            stretch.reach(limb)
            for limb in stretch.limbs
            if limb.endswith(end) and stretch.seen[f"{limb}_paw"].mean() > 0.4
        ]
        if reaches:
            swing = scipy.ndimage.gaussian_filter1d(
                reaches[0] - sum(reaches[1:]), 0.025 / stretch.step, mode="nearest"
            )
            low, high = np.percentile(swing, [8, 92])
            swing -= (low + high) / 2
            for sign in (1, -1):
                yield _steady(
                    _rises(sign * swing, max(_MIN_SWING, 0.15 * (high - low)), stretch.times), stretch
                )


def _rises(swing: Array, threshold: float, times: Array) -> Array:
    """When it passes zero on each way from well below to well above."""
    clear = np.abs(swing) > threshold
    clear[[0, -1]] = True
    rows = np.flatnonzero(clear)
    tops = rows[1:][(swing[rows[:-1]] < 0) & (swing[rows[1:]] > 0)]
    crossings = np.flatnonzero((swing[:-1] <= 0) & (swing[1:] > 0))
    before = crossings[np.searchsorted(crossings, tops) - 1]
    return times[before] + (times[1] - times[0]) * swing[before] / (swing[before] - swing[before + 1])


def _steady(edges: Array, stretch: Stretch) -> list[Array]:
    lengths = np.diff(edges)
    if not len(lengths):
        return []
    facing = np.sign(np.interp(edges[:-1], stretch.times, stretch.spine.real))
    breaks = (np.abs(np.diff(np.log(lengths))) > np.log(_MAX_CHANGE)) | (np.diff(facing) != 0)
    runs = np.split(np.arange(len(lengths)), np.flatnonzero(breaks) + 1)
    return [
        edges[run[0] : run[-1] + 2]
        for run in runs
        if lengths[run].min() >= _MIN_FRAMES_A_STRIDE * stretch.step
    ]
