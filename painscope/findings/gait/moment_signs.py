"""The signs that need no steady strides: a paw held up, hopping, reeling, and how the body is carried."""

from collections.abc import Iterator

import numpy as np

from painscope.core.geometry import Array
from painscope.findings.gait.gait import Table
from painscope.findings.gait.moments import MOMENT_SECONDS
from painscope.findings.gait.signs import Sign, SignName

MIN_SPINE_PIXELS = 48
"""In a smaller dog, one pixel is most of a limp."""
_CARRIED_SHARE = 0.7
_SIDE_SHARE = 0.75
"""Of a pair's lifted paw, that must be one side's for that side to be named."""
_SIDE_SECONDS = 1.3
"""Of skipping, for its side to be named."""
LOW_HEAD, VERY_LOW_HEAD = -0.29, -0.42
"""The nose over the withers, in spine lengths. It is higher in 90 and in 95 of 100 photos of ordinary dogs."""
SNIFFING = 0.45
"""A nose under this share of the withers' height is at the ground by choice."""
_HALF_DOWN = (0.5, 0.88)
"""The pelvis's height as a share of that when standing. A sound dog passes through this in about a second."""


def _spells(moments: Table, rows: Array, seconds: float = 0.0) -> list[Array]:
    """The unbroken runs of these rows that last so long, the longest first."""
    found = np.flatnonzero(rows)
    parts = np.split(found, np.flatnonzero((np.diff(found) > 1) | moments["first"][found[1:]]) + 1)
    lasting = [part for part in parts if len(part) and len(part) * MOMENT_SECONDS >= seconds - 1e-9]
    return sorted(lasting, key=len, reverse=True)


def _seconds(rows: Array) -> float:
    return float(np.count_nonzero(rows)) * MOMENT_SECONDS


def _sign(name: SignName, moments: Table, rows: Array, size: float, limbs: tuple[str, ...] = ()) -> Sign:
    longest = _spells(moments, rows)[0]
    return Sign(name, float(moments["start"][longest[0]]), float(moments["end"][longest[-1]]), size, limbs)


def _lasting(moments: Table, rows: Array, seconds: float) -> Array:
    kept = np.zeros(len(rows), bool)
    for spell in _spells(moments, rows, seconds):
        kept[spell] = True
    return kept


def _lifts(moments: Table, end: str, going: Array, standing: Array) -> Iterator[Sign]:
    left, right = moments[f"left_{end}_lifted"], moments[f"right_{end}_lifted"]

    def sign(name: SignName, rows: Array, size: float) -> Sign:
        share = right[rows].sum() / (left + right)[rows].sum()
        if name is SignName.SKIPPING and size < _SIDE_SECONDS:
            share = 0.5
        limbs = (f"left_{end}",) * int(share < _SIDE_SHARE) + (f"right_{end}",) * int(share > 1 - _SIDE_SHARE)
        return _sign(name, moments, rows, size, limbs)

    # At the end that is turned from the camera, a paw that is hidden now and then looks held up.
    facing = np.cos(np.angle(moments["bearing"])) * (1 if end == "front" else -1) > -0.85
    held = _lasting(moments, left + right > 0.6, 0.4)
    if _seconds(held & going) >= 1 and (share := held[going].mean()) >= _CARRIED_SHARE:
        yield sign(SignName.CARRIED, held & going, share)
    elif _seconds(skipped := held & going & facing & (left + right > 0.8)) >= 0.8:
        yield sign(SignName.SKIPPING, skipped, _seconds(skipped))
    if _seconds(rested := _lasting(moments, held & standing & facing, 1.0)) >= 2:
        yield sign(SignName.OFF_LOADING, rested, _seconds(rested))


def usable(moments: Table) -> Array:
    return (moments["spine_pixels"] > MIN_SPINE_PIXELS) & (moments["paws_seen"] >= 0.5)


def moment_signs(moments: Table) -> list[Sign]:
    if not moments:
        return []
    clear = usable(moments)
    upright = np.minimum(moments["withers_height"], moments["pelvis_height"]) > 0.85
    going = clear & (moments["going"] > 0.5) & (moments["running"] < 0.3)
    standing = clear & (moments["going"] <= 0.5) & upright
    signs = [sign for end in ("front", "back") for sign in _lifts(moments, end, going, standing)]
    for name, column in ((SignName.BUNNY_HOP, "hopping"), (SignName.IRREGULAR_STEPS, "irregular")):
        rows = _lasting(moments, going & (moments[column] > 0.7), 0.8)
        if _seconds(rows) >= max(1.5, 0.4 * _seconds(going)):
            signs.append(_sign(name, moments, rows, _seconds(rows)))
    # From the front or behind, the head's height is only guessed at.
    shown = clear & upright & moments["head_seen"] & (np.abs(np.sin(np.angle(moments["bearing"]))) > 0.45)
    low = shown & (moments["nose_height"] < LOW_HEAD) & (moments["nose_clearance"] > SNIFFING)
    if _seconds(low) >= 0.65 * _seconds(shown) and (_seconds(low & going) >= 2 or _seconds(low) >= 4):
        signs.append(_sign(SignName.LOW_HEAD, moments, low, -float(np.median(moments["nose_height"][low]))))
    sinking = _lasting(moments, clear & (np.digitize(moments["pelvis_height"], _HALF_DOWN) == 1), 0.8)
    if _seconds(sinking) >= max(4, 0.5 * _seconds(clear)):
        signs.append(_sign(SignName.FAILING_TO_STAND, moments, sinking, _seconds(sinking)))
    return signs
