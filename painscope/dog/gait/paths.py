"""Points over time, evenly sampled and seen from the trunk, so that the camera's motion drops out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import scipy

from painscope.core.geometry import Array
from painscope.core.skeleton import LEGS

HEAD = ("nose", "left_eye", "right_eye", "head_top")
EXTRA_POINTS = ("head_top", "mid_back")
"""Used when a table has them. Our own skeleton does not."""
_MAX_GAP_SECONDS = 0.4
"""Without the spine for longer, a stretch ends."""
_MIN_FRAMES = 12


@dataclass(frozen=True)
class Stretch:
    times: Array
    places: dict[str, Array]
    """By point, as complex numbers x + iy with y upwards; gaps are bridged."""
    seen: dict[str, Array]
    spine: Array
    """From the tail base to the withers, smoothed."""

    @property
    def step(self) -> float:
        return float(self.times[1] - self.times[0])

    def reach(self, limb: str) -> Array:
        """How far the paw is ahead of the middle of the trunk, in spine lengths."""
        middle = (self.places["withers"] + self.places["tail_base"]) / 2
        return ((self.places[f"{limb}_paw"] - middle) / self.spine).real

    @property
    def limbs(self) -> list[str]:
        return [limb for limb in LEGS if f"{limb}_paw" in self.places]


def stretches(times: Array, points: Mapping[str, Array]) -> Iterator[Stretch]:
    """`points` are frames x 2 with y downwards, and NaN where a point was not measured."""
    places = {name: at[:, 0] - 1j * at[:, 1] for name, at in points.items()}
    rows = np.flatnonzero(~np.isnan(places["withers"] + places["tail_base"]))
    for part in np.split(rows, np.flatnonzero(np.diff(times[rows]) > _MAX_GAP_SECONDS) + 1):
        if len(part) >= _MIN_FRAMES:
            span = slice(part[0], part[-1] + 1)
            yield _resampled(times[span], {name: at[span] for name, at in places.items()})


def _resampled(times: Array, raw: dict[str, Array]) -> Stretch:
    step = max(float(np.median(np.diff(times))), (times[-1] - times[0]) / (4 * len(times)))
    grid = np.arange(times[0], times[-1] + step / 2, step)
    spine = raw["withers"] - raw["tail_base"]
    size = float(np.nanmedian(np.abs(spine)))
    places, seen = {}, {}
    for name, at in raw.items():
        known = ~np.isnan(at) & ~_spikes(at, size * (0.25 if name.endswith(("paw", "knee")) else 0.08))
        if known.sum() >= 2 or name in ("withers", "tail_base"):
            places[name] = np.interp(grid, times[known], at[known])
            seen[name] = np.interp(grid, times, known.astype(float)) > 0.5
    smooth = scipy.ndimage.gaussian_filter1d(
        places["withers"] - places["tail_base"], 0.25 / step, mode="reflect"
    )
    return Stretch(grid, places, seen, np.where(np.abs(smooth) > 1e-9, smooth, 1e-9))


def _spikes(at: Array, limit: float) -> Array:
    """Single frames in which a point leaps away and comes straight back."""
    before, after = at[1:-1] - at[:-2], at[1:-1] - at[2:]
    spikes = (np.minimum(np.abs(before), np.abs(after)) > limit) & (
        np.abs(before - after) < np.abs(before + after) / 2
    )
    return np.pad(spikes, 1)
