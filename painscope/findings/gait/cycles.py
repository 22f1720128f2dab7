"""Cuts a stretch into steady runs of strides, by the rhythm of the steps that the network reads."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import scipy

from painscope.core.geometry import Array
from painscope.findings.gait.gait import Kind
from painscope.findings.gait.paths import Stretch

_MIN_STEPPING = 0.3
_MIN_FRAMES_A_STRIDE = 5
_MAX_CHANGE = 1.35
"""In a steady run, from one stride's time to the next."""
_MIN_RUN = 2


def runs(stretch: Stretch) -> list[Array]:
    """Each as the times at which its strides start and end. The clearer pair of legs marks them."""
    ways = [list(_runs_by(stretch, steps)) for steps in stretch.reading.steps.T]
    clearness = np.abs(stretch.reading.steps).mean(axis=0)
    counts = [sum(len(edges) - 1 for edges in way) for way in ways]
    return ways[int(np.argmax(counts * clearness))]


def _runs_by(stretch: Stretch, steps: Array) -> Iterator[Array]:
    def smoothed(values: Array) -> Array:
        return scipy.ndimage.gaussian_filter1d(values, 0.08 / stretch.step)

    strides = np.unwrap(np.angle(steps)) / (4 * np.pi)
    stepping = (smoothed(np.abs(steps)) > _MIN_STEPPING) & (smoothed(np.gradient(strides)) > 0)
    stepping &= smoothed(stretch.reading.kinds[:, Kind.RUN]) < 0.5
    for (rows,) in scipy.ndimage.find_objects(scipy.ndimage.label(stepping)[0]):
        counted = np.maximum.accumulate(strides[rows]) - strides[rows][0]
        whole = int(counted[-1])
        if whole >= _MIN_RUN:
            marks = np.arange(whole + 1) + (counted[-1] - whole) / 2
            yield from _steady(np.interp(marks, counted, stretch.times[rows]), stretch.step)


def _steady(edges: Array, step: float) -> Iterator[Array]:
    lengths = np.diff(edges)
    breaks = np.flatnonzero(np.abs(np.diff(np.log(lengths))) > np.log(_MAX_CHANGE)) + 1
    for first, last in pairwise([0, *breaks, len(lengths)]):
        if last - first >= _MIN_RUN and lengths[first:last].min() >= _MIN_FRAMES_A_STRIDE * step:
            yield edges[first : last + 1]
