"""The head nod and the hip hike: the part of each end's rise and fall that comes once a stride.

A limp is a complex number, the low points' difference plus i times the high points'. Its length is the whole
once-a-stride rise and fall, and a sore right limb gives positive parts (Rhodin et al. 2017).
"""

from dataclasses import dataclass

import numpy as np
import scipy

from painscope.core.gait import MIN_STRIDES, Table
from painscope.core.geometry import Array

_RIGHT = np.exp(1j * np.radians(35))
"""Between a supporting lameness, in which the low points differ, and a swinging one."""
_DEGREES = (0, 20, 50, 90, 130, 160, 180)
"""Bearings from the front round to behind. The next two tables were chosen on rendered dogs."""
_FLOW_SHARE = {
    "head": (0.5, 0.5, 0.5, 0.5, 0.5, 0.9, 1.0),
    "withers": (0.5, 0.5, 0.5, 0.5, 0.5, 0.9, 1.0),
    "pelvis": (0.5, 0.5, 0.5, 0.5, 0.7, 1.0, 1.0),
}
_BIAS = {
    "head": (0.011, 0.011, 0.011, 0.011, 0.012, 0.02, 0.025),
    "pelvis": (0.03, 0.02, 0.009, 0.007, 0.007, 0.007, 0.007),
}
"""The spread of the error that more strides do not take away, with a sound dog's own unevenness in it."""
_TABLE_BIAS = {"head": 0.007, "pelvis": 0.005}
_SWAY = 0.02
"""The spread of a dog's sideways sway, which a camera that looks down takes for a rise and fall."""
_PIXELS = 0.35
_SURE = 3.0
"""Spreads from nothing, for a limp to be named. A sound end passes it about once in a hundred times."""
_SUSPECT = 2.2
_SIDES_SURE = 0.3


def _by_bearing(values: tuple[float, ...], bearing: Array) -> Array:
    return np.interp(np.abs(np.angle(bearing, deg=True)), _DEGREES, values)


def flow_share(part: str, bearing: Array) -> Array:
    """How much of a part's rise and fall is taken from optical flow, and not from its keypoints."""
    return _by_bearing(_FLOW_SHARE[part], bearing)


def limp_of(once: Array, left_stance: Array) -> Array:
    """`once` points to the phase at which the part is highest, and `left_stance` to the middle of that stance."""
    return -2 * once.conj() * np.exp(1j * np.angle(left_stance))


def towards_right(limp: complex) -> float:
    return float((limp * _RIGHT.conjugate()).real)


@dataclass(frozen=True)
class Asymmetry:
    limp: complex
    error: float
    """The spread of either part of it."""
    withers: complex
    """The withers' own limp, at the same phases."""
    sides_sure: bool

    @property
    def size(self) -> float:
        return abs(self.limp)

    @property
    def smallest(self) -> float:
        """The limp that would be found, or at least suspected, nine times in ten."""
        return (_SUSPECT + 1.2) * self.error

    @property
    def found(self) -> bool:
        # Someone who films while walking in step with the dog moves all of it once a stride. A limp moves one end.
        return self.size > _SURE * self.error and abs(self.limp - self.withers) > 0.35 * self.size

    @property
    def suspect(self) -> bool:
        return self.size > _SUSPECT * self.error

    def limbs(self, end: str, sign: int = 1) -> tuple[str, ...]:
        right = sign * towards_right(self.limp)
        if self.sides_sure and abs(right) > max(self.error, 0.3 * self.size):
            return (f"{'right' if right > 0 else 'left'}_{end}",)
        return (f"left_{end}", f"right_{end}")


def asymmetry(strides: Table, part: str, end: str) -> Asymmetry | None:
    """Of "head" or "pelvis", timed by the "front" or "back" legs; None where too few strides show it."""
    stances = strides[f"{end}_stance"]
    limps = limp_of(strides[f"{part}_once"], stances)
    rows = ~np.isnan(limps)
    if rows.sum() < MIN_STRIDES:
        return None
    limps, stances, bearing = limps[rows], stances[rows], strides["bearing"][rows]
    bias = np.where(strides["from_video"][rows], _by_bearing(_BIAS[part], bearing), _TABLE_BIAS[part])
    sway = _SWAY * strides["elevation"][rows] * bearing.imag
    bias = np.sqrt(bias**2 + sway**2 + (_PIXELS / strides["spine_pixels"][rows]) ** 2)
    weights = (0.1 + np.abs(stances)) / bias**2
    # A stride in which the dog looks round, or a point is lost, counts for less.
    distances = np.abs(limps - complex(np.median(limps.real), np.median(limps.imag)))
    weights /= 1 + (distances / (3 * np.median(distances) + 0.005)) ** 4
    weights /= weights.sum()
    limp, count = complex(weights @ limps), max(1 / (weights**2).sum(), 1.5)
    scatter = np.sqrt(weights @ np.abs(limps - limp) ** 2 / (2 * (count - 1)))
    # Few strides may agree by chance.
    scatter *= scipy.special.stdtrit(2 * (count - 1), 0.975) / 1.96
    withers = np.nan_to_num(limp_of(strides["withers_once"][rows], stances))
    error = float(np.hypot(scatter, weights @ bias))
    return Asymmetry(limp, error, complex(weights @ withers), bool(weights @ np.abs(stances) > _SIDES_SURE))
