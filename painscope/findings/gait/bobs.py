"""The rise and fall of the head, the withers and the pelvis in each stride."""

import numpy as np
import scipy

from painscope.core.geometry import Array
from painscope.findings.gait.asymmetry import blend, limp_of
from painscope.findings.gait.gait import Table
from painscope.findings.gait.network import bridged
from painscope.findings.gait.paths import HEAD
from painscope.findings.gait.run import SAMPLES, Run, harmonic, mean_known, smoothed

_BLUR = 0.05


def _once(heights: Array) -> Array:
    """The once-a-stride part of each stride's rise and fall.

    It is taken from the rate of rising, since a head that is slowly raised leaks far less into that.
    """
    rates = np.gradient(bridged(heights.ravel()), 1 / SAMPLES)
    rates = scipy.ndimage.gaussian_filter1d(rates, _BLUR * SAMPLES, mode="nearest").reshape(heights.shape)
    gain = 2 * np.pi * np.exp(-2 * (np.pi * _BLUR) ** 2)
    return 1j * harmonic(rates + 0 * heights, 1) / gain


def bobs(run: Run) -> Table:
    """The rise and fall of each part, and how the two halves of the stride differ in it."""
    table, shape = {}, run.times.shape
    fore, hind = run.left_stances
    for part, names in (("head", HEAD), ("withers", ["withers"]), ("pelvis", ["tail_base"])):
        pointed = mean_known([run.height(name) for name in names], shape)
        flowed = run.steadied(run.flowed(part)) - run.camera
        # The withers are as hard to follow as the head.
        like = "pelvis" if part == "pelvis" else "head"
        share, table[f"{part}_bias"] = blend(like, run.bearing, _once(pointed), _once(flowed))
        mixed = share[:, None] * np.nan_to_num(flowed) + (1 - share[:, None]) * np.nan_to_num(pointed)
        table[part] = np.where(np.isnan(flowed) & np.isnan(pointed), np.nan, mixed)
        table[f"{part}_once"] = _once(table[part])
    for part, stance in (("head", fore), ("pelvis", hind)):
        differences = limp_of(table[f"{part}_once"], stance)
        table[f"{part}_min_diff"], table[f"{part}_max_diff"] = differences.real, differences.imag
    return table | {
        "head_bob": np.ptp(smoothed(table["head"], 3), axis=1),
        "camera_known": np.full(len(fore), run.ground_followed),
    }
