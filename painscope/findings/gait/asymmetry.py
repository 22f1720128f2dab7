"""The head nod and the hip hike: the part of each end's rise and fall that comes once a stride.

A limp is a complex number, the low points' difference plus i times the high points'. Its length is the whole
once-a-stride rise and fall, and a sore right limb gives positive parts (Rhodin et al. 2017).
"""

from dataclasses import dataclass

import numpy as np
import scipy

from painscope.core.geometry import Array
from painscope.findings.gait.gait import MIN_STRIDES, OBVIOUS, Table

_RIGHT = np.exp(1j * np.radians(22))
"""Between a supporting lameness, in which the low points differ, and a swinging one. The first is commoner."""
_DEGREES = (10, 45, 90, 135, 170)
"""Bearings, from the front round to behind."""
_BIAS_MM = {
    ("head", "points"): (10, 4, 4, 6, 30),
    ("head", "flow"): (5, 4, 4, 4, 6),
    ("pelvis", "points"): (14, 8, 6, 10, 35),
    ("pelvis", "flow"): (14, 6, 4.5, 3.5, 4.5),
}
"""At each bearing, the spread of the error that more strides do not take away, measured on rendered dogs."""
_SOUND_MM = {"head": 4.5, "pelvis": 2.0}
"""The spread among sound dogs, from the ranges of Bergh et al. 2018."""
_SWAY_MM = 14
"""The captured dog's sideways sway, which a camera that looks down takes for a rise and fall."""
_SPINE_MM = 500
_PIXELS = 0.3
_OVER_THE_RUMP = 0.1
_SHOWN_FROM_BEHIND = (0.3, 0.6)
"""The share of a nod that shows from behind, with the camera lower than that sine and higher."""
_MIXED_IN = 0.55
"""The share of the near end's motion that may pass for the far end's, when the one hides the other."""
_TABLE_BIAS = 0.5
SURE = 2.5
"""Spreads from nothing, for a limp to be named. It and the next three were chosen on rendered dogs."""
_SUSPECT = 1.7
_RULED_OUT = 2.0
"""Spreads beyond what was measured, for a limp to be ruled out."""
_SWINGING = {"head": 6.0, "pelvis": 4.3}
"""Spreads, for a limp in which only the high points differ. A head that swings to one side looks much like it."""
_TIMING = 0.2
"""The spread of the footfalls' phase, in radians, by which the rest of the motion leaks into a limp."""
_SIDES_SURE = 0.3


def blend(part: str, bearing: Array, by_points: Array, by_flow: Array) -> tuple[Array, Array]:
    """For each stride of a run, the share to take from optical flow, and the bias that is left, in spine lengths.

    Each source counts by its bias from this side, and by how well its strides agree: flow fails on a plain black
    coat, and a keypoint where it is hidden.
    """
    weights, biases = [], []
    for source, once in (("points", by_points), ("flow", by_flow)):
        degrees = np.abs(np.angle(bearing, deg=True))
        biases.append(np.interp(degrees, _DEGREES, _BIAS_MM[part, source]) / _SPINE_MM)
        known = once[~np.isnan(once)]
        scatter = 2 * known.var() / len(known) if len(known) > 1 else 0
        weights.append(np.where(np.isnan(once), 0, 1 / (biases[-1] ** 2 + scatter)))
    share = weights[1] / np.maximum(weights[0] + weights[1], 1e-9)
    return share, np.hypot((1 - share) * biases[0], share * biases[1])


def limp_of(once: Array, left_stance: Array) -> Array:
    """`once` points to the phase at which the part is highest, and `left_stance` to the middle of that stance."""
    return -2 * once.conj() * np.exp(1j * np.angle(left_stance))


def towards_right(limp: complex) -> float:
    return float((limp * _RIGHT.conjugate()).real)


@dataclass(frozen=True)
class Asymmetry:
    part: str
    limp: complex
    error: float
    """The spread of either part of it."""
    withers: complex
    """The withers' own limp, at the same phases."""
    shown: float
    """The share of a limp that would have been measured."""
    across: bool
    """It was seen from the side or obliquely."""
    sides_sure: bool
    camera_known: bool
    """The ground was followed, so the camera's own motion is out of it."""

    @property
    def size(self) -> float:
        return abs(self.limp)

    @property
    def lameness(self) -> float:
        """The part of it that is timed as a limp is. A head that swings or looks round adds to the rest."""
        return abs(towards_right(self.limp))

    @property
    def spreads(self) -> float:
        aside = abs((self.limp * _RIGHT.conjugate()).imag)
        return self.lameness / float(np.hypot(self.error, _TIMING * aside))

    @property
    def smallest(self) -> float:
        """The smallest limp that these strides would have shown. Where they show none, a larger one is ruled out."""
        unruled = 0 if self.found else self.lameness + _RULED_OUT * self.error
        return max(SURE * self.error, unruled) / self.shown

    @property
    def found(self) -> bool:
        # Someone who films while walking in step with the dog moves all of it once a stride. A limp moves one end.
        alone = abs(self.limp - self.withers) > 0.25 * self.size
        swinging = (
            self.size > _SWINGING[self.part] * self.error and 45 < np.angle(self.limp, deg=True) % 180 < 100
        )
        return (self.spreads > SURE or bool(swinging and self.across)) and (alone or self.camera_known)

    @property
    def suspect(self) -> bool:
        return self.spreads > _SUSPECT or self.size > max(SURE * self.error, 0.85 * OBVIOUS[self.part])

    def limbs(self, end: str, sign: int = 1) -> tuple[str, ...]:
        if self.sides_sure and self.lameness > max(self.error, 0.2 * self.size):
            return (f"{'right' if sign * towards_right(self.limp) > 0 else 'left'}_{end}",)
        return (f"left_{end}", f"right_{end}")


def asymmetry(strides: Table, part: str, end: str) -> Asymmetry | None:
    """Of "head" or "pelvis", timed by the "front" or "back" legs; None where too few strides show it."""
    stances = strides[f"{end}_stance"]
    limps = limp_of(strides[f"{part}_once"], stances)
    rows = ~np.isnan(limps)
    if rows.sum() < MIN_STRIDES:
        return None
    limps, stances, bearing = limps[rows], stances[rows], strides["bearing"][rows]
    sway = _SWAY_MM * strides["elevation"][rows] * bearing.imag
    # Another tool's points are taken to be better than ours, so that a mild limp in a good table is named.
    measuring = strides[f"{part}_bias"][rows] * np.where(strides["from_video"][rows], 1, _TABLE_BIAS)
    hidden = bearing.real * (1 if part == "pelvis" else -1) > 0.9
    nearer = np.nan_to_num(
        limp_of(strides["head_once" if part == "pelvis" else "pelvis_once"][rows], stances)
    )
    measuring = np.hypot(measuring, hidden * _MIXED_IN * abs(nearer[hidden].sum()) / max(1, hidden.sum()))
    coarseness = _PIXELS / strides["spine_pixels"][rows]
    bias = np.sqrt(measuring**2 + (sway**2 + _SOUND_MM[part] ** 2) / _SPINE_MM**2 + coarseness**2)
    weights = (0.1 + np.abs(stances)) / bias**2
    # A stride in which the dog looks round, or a point is lost, counts for less.
    distances = np.abs(limps - complex(np.median(limps.real), np.median(limps.imag)))
    weights /= 1 + (distances / (3 * np.median(distances) + 0.005)) ** 4
    weights /= weights.sum()
    limp, count = complex(weights @ limps), max(1 / (weights**2).sum(), 1.5)
    scatter = np.sqrt(weights @ np.abs(limps - limp) ** 2 / (2 * (count - 1)))
    # Few strides may agree by chance, and where strides differ much, more of the error is the same in all.
    scatter *= 1.15 * scipy.special.stdtrit(2 * (count - 1), 0.975) / 1.96
    withers = np.nan_to_num(limp_of(strides["withers_once"][rows], stances))
    error = float(np.hypot(scatter, weights @ bias))
    from_behind = np.take(_SHOWN_FROM_BEHIND, strides["elevation"][rows] > _OVER_THE_RUMP)
    return Asymmetry(
        part,
        limp,
        error,
        complex(weights @ withers),
        shown=float(weights @ np.where(hidden & (part == "head"), from_behind, 1)),
        across=bool(weights @ np.abs(bearing.imag) > 0.5),
        sides_sure=bool(weights @ np.abs(stances) > _SIDES_SURE),
        camera_known=bool(strides["camera_known"][rows].all()),
    )
