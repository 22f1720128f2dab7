"""Measures every stride of a steady run."""

import numpy as np

from painscope.core.geometry import Array
from painscope.core.skeleton import LEGS
from painscope.core.species import other_side
from painscope.findings.gait.bobs import bobs
from painscope.findings.gait.gait import LIMB_MEASURES, MIN_STRIDES, Kind, Table, kind_of_lag
from painscope.findings.gait.paths import HEAD
from painscope.findings.gait.run import Run, harmonic, mean_known, smoothed

_MIN_STEP = 0.12
_MIN_REGULARITY = 0.6
"""The share of a paw's swing that is at the stride's own rate."""
_MIN_STANCE = 0.1
_SQUARE_ON = 0.93
"""The sine of the bearing, for an angle in the picture to be that of the joint."""
_MIN_BONE_PIXELS = 15
"""From the joint to the paw. Under this, the carpus of most rendered dogs was more than 8 degrees out."""


def measure_strides(run: Run) -> Table:
    seconds, reading = np.diff(run.edges), run.stretch.reading
    fore, hind = run.left_stances
    table = {"start": run.edges[:-1], "end": run.edges[1:], "stride_seconds": seconds}
    table |= {"bearing": run.bearing, "elevation": run.elevation, "spine_pixels": run.spine}
    table |= {"front_stance": fore, "back_stance": hind, "kind": np.full(len(seconds), _kind(run))}
    swings = _swings(run)
    for number, limb in enumerate(LEGS):
        middle = (fore, hind)[number // 2] * (-1) ** number
        # The paws' turning points are the more exact, but only if both of the pair have them.
        share = swings[f"{limb}_back_swing"] + 0 * swings[f"{other_side(limb)}_back_swing"]
        table |= _footfall(run, limb, middle, run.sampled(reading.contacts[:, number]), share)
        table[f"{limb}_lifted"] = run.sampled(reading.lifted[:, number]).mean(axis=1)
    table["unsteady"] = run.sampled(reading.irregular + reading.hopping).mean(axis=1)
    table["nose_height"] = run.sampled(reading.posture[:, 2]).mean(axis=1)
    along = swings | _travel(run, swings | table) | _posture(run)
    for column in along.values():
        column[~run.side_on] = np.nan
    table |= along
    for end in ("front", "back"):
        for name in LIMB_MEASURES:
            left, right = table[f"left_{end}_{name}"], table[f"right_{end}_{name}"]
            table[f"{end}_{name}_index"] = 200 * (right - left) / np.maximum(right + left, 1e-9)
    return table | bobs(run)


def _kind(run: Run) -> Kind:
    fore, hind = run.left_stances
    lag = np.nansum(fore * hind.conj())
    read = run.stretch.reading.kinds[run.rows].mean(axis=0)[[Kind.WALK, Kind.PACE, Kind.TROT]]
    if abs(lag) < 0.25 * len(fore):
        return Kind(1 + int(read.argmax())) if read.max() > 0.6 else Kind.UNKNOWN
    return Kind(int(kind_of_lag(np.angle(lag) / (2 * np.pi))))


def _footfall(run: Run, limb: str, middle: Array, contacts: Array, share: Array) -> Table:
    share, seconds = np.where(np.isnan(share), contacts.mean(axis=1), share), np.diff(run.edges)
    nearby = harmonic(contacts, 1) + 0.1 * middle
    down = run.edges[:-1] + (np.angle(nearby) / (2 * np.pi) - share / 2) % 1 * seconds
    down[share < _MIN_STANCE] = np.nan
    share[np.isnan(middle)] = np.nan
    return {f"{limb}_down": down, f"{limb}_up": down + share * seconds, f"{limb}_stance_share": share}


def _swings(run: Run) -> Table:
    """What the paws' own paths show from the side."""
    table = {}
    for number, limb in enumerate(LEGS):
        paw = run.body(f"{limb}_paw")
        # A paw is furthest forward a quarter of a stride before the middle of its stance.
        swing, middle = harmonic(paw.real, 1), run.left_stances[number // 2] * (-1) ** number
        regular = run.side_on & (np.abs(swing) ** 2 / 2 > _MIN_REGULARITY * paw.real.var(axis=1))
        clear = (
            regular & (2 * np.abs(swing) > _MIN_STEP) & (np.abs(np.angle(1j * swing * middle.conj())) < 1.2)
        )
        table[f"{limb}_reach"] = paw.real.copy()
        table[f"{limb}_angle"] = np.where(clear[:, None], _angle(run, limb), np.nan)
        table |= {name: np.where(clear, column, np.nan) for name, column in _limb(run, limb, paw).items()}
    return table


def _travel(run: Run, limbs: Table) -> Table:
    paws = {limb: run.body(f"{limb}_paw") for limb in LEGS}
    table, seconds = {}, np.diff(run.edges)
    speeds = [limbs[f"{limb}_step_length"] / limbs[f"{limb}_back_swing"].clip(0.1) for limb in LEGS]
    table["stride_length"] = mean_known(speeds, seconds.shape)
    table["speed"] = table["stride_length"] / seconds
    table["height"] = -mean_known(
        [np.percentile(paw.imag, 30, axis=1) for paw in paws.values()], seconds.shape
    )
    for side in ("left", "right"):
        # The trunk moves on between the fore paw's leaving its print and the hind paw's landing.
        between = ((limbs[f"{side}_back_down"] - limbs[f"{side}_front_up"]) / seconds + 0.5) % 1 - 0.5
        apart = paws[f"{side}_back"].real.max(axis=1) - paws[f"{side}_front"].real.min(axis=1)
        table[f"{side}_overstep"] = apart + between * table["stride_length"]
    return table


def _bend(run: Run, limb: str) -> Array:
    """Degrees by which the leg turns forwards at the carpus or the hock."""
    elbow, knee, paw = (run.body(f"{limb}_{point}") for point in ("elbow", "knee", "paw"))
    return np.degrees(np.angle((paw - knee) * (knee - elbow).conj()))


def _angle(run: Run, limb: str) -> Array:
    """As on a goniometer. A carpus folds the paw backwards, and a hock forwards."""
    angle = 180 + smoothed(_bend(run, limb), 8) * (1 if "front" in limb else -1)
    pixels = np.abs(run.body(f"{limb}_paw") - run.body(f"{limb}_knee")).mean(axis=1) * run.spine
    plain = (np.abs(run.bearing.imag) > _SQUARE_ON) & ~np.isnan(angle[:, 0])
    # Of the run as a whole, or the strides in which a misplaced joint makes the bone long would be kept.
    plain &= plain.sum() >= MIN_STRIDES and np.median(pixels[plain]) >= _MIN_BONE_PIXELS
    return np.where(plain[:, None], angle, np.nan)


def _limb(run: Run, limb: str, paw: Array) -> Table:
    # The more frames a stride has, the less its turning points need to be rounded off against noise.
    frames = np.diff(run.edges).mean() / run.stretch.step
    reach = smoothed(paw.real, int(np.clip(frames / 3, 5, 12)), 200)
    lift = smoothed(run.height(f"{limb}_paw"), 4)
    return {
        f"{limb}_back_swing": (reach.argmin(axis=1) - reach.argmax(axis=1)) / 200 % 1,
        f"{limb}_step_length": np.ptp(reach, axis=1),
        f"{limb}_paw_lift": lift.max(axis=1) - np.percentile(lift, 25, axis=1),
        f"{limb}_joint_range": np.ptp(smoothed(_bend(run, limb), 4), axis=1),
    }


def _posture(run: Run) -> Table:
    withers, pelvis = run.body("withers"), run.body("tail_base")
    heads = (run.body(name) for name in HEAD if name in run.stretch.places)
    arch = ((run.body("mid_back") - pelvis) * (withers - pelvis).conj()).imag
    return {
        "head_carriage": (next(heads, run.body("nose")) - withers).imag.mean(axis=1),
        "back_arch": arch.mean(axis=1),
        "back_slope": (pelvis - withers).imag.mean(axis=1),
    }
