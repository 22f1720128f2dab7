"""From points over time to a gait, and to the limb that is uneven."""

from collections.abc import Iterable, Mapping

import numpy as np
import scipy

from painscope.core.dogs import MIN_CONFIDENCE, Track
from painscope.core.gait import (
    KINDS,
    LIMB_MEASURES,
    MEASURES,
    MIN_STRIDES,
    Estimate,
    Gait,
    Hindrance,
    Strides,
)
from painscope.core.geometry import Array, side
from painscope.core.skeleton import DOG, LEGS
from painscope.dog.gait.cycles import ways_to_cut
from painscope.dog.gait.measure import Run
from painscope.dog.gait.paths import Stretch, stretches
from painscope.media.slow_motion import true_times

LEAST = 0.02
LEAST_IN_VIDEO = {"head": 0.14, "pelvis": 0.1}
"""The smallest head nod or pelvic rise that names a limb, in spine lengths. No cut-off is validated for dogs.

Those for video are above what our own keypoints show on the clips that are captioned as normal: the tail base
drifts with the tail and the near hind leg, and a dog on a lead looks about.
"""
_MIN_BOX_PIXELS = 56
"""In a smaller dog, one pixel is most of a limp."""
_OUTLYING = 8
"""Median distances from the median."""
_CARRIED_IN = 0.75
"""Of the strides."""


def gait_of_track(
    track: Track,
    doubtful: Array,
    left_out: Iterable[tuple[float, float]] = (),
    capture_rate: float | None = None,
) -> Gait:
    """On measured points only: a leg copied from its twin would hide a limp."""
    measured = (track.points[..., 2] >= MIN_CONFIDENCE) & ~doubtful
    measured[side(track.boxes) < _MIN_BOX_PIXELS] = False
    for start, end in left_out:
        measured[(track.times >= start) & (track.times <= end)] = False
    places = np.where(measured[..., None], track.points[..., :2], np.nan)
    times = true_times(track.indices, track.times, capture_rate)
    points = dict(zip(DOG.names, places.transpose(1, 0, 2), strict=True))
    return measure_gait(times, points | _mid_back(track, points), track.times, from_video=True)


def _mid_back(track: Track, points: Mapping[str, Array]) -> dict[str, Array]:
    """The point that a table would have: over the middle of the spine by the outline's arch."""
    known = ~np.isnan(track.arch_by_frame)
    if known.sum() < 2:
        return {}
    times, spine = track.times[known], points["withers"] - points["tail_base"]
    arches = np.interp(track.times, times, track.arches[known])
    arches[np.diff(times, prepend=-np.inf, append=np.inf)[np.searchsorted(times, track.times)] > 0.5] = np.nan
    upwards = spine[:, ::-1] * [1, -1] * np.sign(spine[:, :1])
    return {"mid_back": points["tail_base"] + spine / 2 + arches[:, None] * upwards}


def measure_gait(
    times: Array, points: Mapping[str, Array], played: Array | None = None, from_video: bool = False
) -> Gait:
    """`points` are frames x 2 with y downwards and NaN where missing.

    `times` are true to life. `played` is when each frame plays, which differs in slow motion.
    """
    parts = list(stretches(times, points))
    tables = [table for stretch in parts for table in _best_cut(stretch)]
    if kept := [_rows(table, _trusted(table)) for table in tables if _trusted(table).sum() >= MIN_STRIDES]:
        for table in kept:
            table |= {
                name: np.interp(column, times, times if played is None else played)
                for name, column in table.items()
                if name.endswith(("start", "end", "_down", "_up"))
            }
        return pooled(kept, from_video)
    return Gait(_hindrance(len(times), parts, tables))


def _trusted(table: Strides) -> Array:
    return table["side_on"] & table["clear"]


def _rows(table: Strides, which: Array) -> Strides:
    return {name: column[which] for name, column in table.items()}


def _best_cut(stretch: Stretch) -> list[Strides]:
    """The way to cut that gives most strides to trust. In a long stretch they hardly differ."""
    best: tuple[int, list[Strides]] = (-1, [])
    for runs in ways_to_cut(stretch):
        runs = [edges for edges in runs if len(edges) > MIN_STRIDES]
        if sum(len(edges) - 1 for edges in runs) > 1.02 * best[0]:
            with np.errstate(invalid="ignore"):
                tables = [Run(stretch, edges).strides() for edges in runs]
            counts = (int(_trusted(table).sum()) for table in tables)
            best = max(
                best,
                (sum(count for count in counts if count >= MIN_STRIDES), tables),
                key=lambda one: (one[0], len(one[1])),
            )
    return best[1]


def _hindrance(frames: int, parts: list[Stretch], tables: list[Strides]) -> Hindrance:
    heights = [
        np.abs(part.places[f"{limb}_paw"] - part.places["withers" if "front" in limb else "tail_base"])
        / np.abs(part.spine)
        for part in parts
        for limb in part.limbs
    ]
    upright = [np.abs(part.spine.imag) > np.abs(part.spine.real) * 1.2 for part in parts]
    turned = tables and np.concatenate([table["side_on"] for table in tables]).mean() < 0.5
    if turned or (
        heights and (np.median(np.concatenate(heights)) > 1.6 or np.concatenate(upright).mean() > 0.5)
    ):
        return Hindrance.HEAD_ON
    paws_seen = sum(part.seen[f"{limb}_paw"].sum() for part in parts for limb in part.limbs)
    return (
        Hindrance.DOUBTFUL_POINTS
        if tables or (frames > 30 and paws_seen < 2 * frames)
        else Hindrance.TOO_FEW_STRIDES
    )


def estimate(values: Array) -> Estimate | None:
    known = values[~np.isnan(values)]
    if len(known) < 2:
        return None
    mean, spread = float(known.mean()), float(known.std(ddof=1))
    reach = float(scipy.special.stdtrit(len(known) - 1, 0.975)) * spread / len(known) ** 0.5
    return Estimate(mean, spread, mean - reach, mean + reach, len(known))


def pooled(tables: list[Strides], from_video: bool = True) -> Gait:
    """Passes in either direction, from any number of videos. Only the commonest kind of gait is used."""
    table = {name: np.concatenate([one[name] for one in tables]) for name in tables[0]}
    counts = np.bincount(table["kind"], minlength=len(KINDS))
    kind = int(counts[:-1].argmax()) if counts[:-1].any() else KINDS.index("unknown")
    table = _rows(table, table["kind"] == kind)
    names = [*MEASURES, *(f"{limb}_{name}" for limb in LEGS for name in LIMB_MEASURES)]
    measures = {name: found for name in names if (found := estimate(table[name]))}
    carried = [limb for limb in LEGS if (table[f"{limb}_carried"] == 1).mean() >= _CARRIED_IN]
    unmeasured = Gait(measures=measures).unmeasured
    if not carried and len(unmeasured) == 2:
        return Gait(Hindrance.DOUBTFUL_POINTS)
    limb, basis = (
        (carried[0], "it is carried, and never set down")
        if carried
        else _uneven(table, from_video, unmeasured)
    )
    return Gait(None, table, KINDS[kind], measures, carried, limb, basis)


def _usual(values: Array) -> Array:
    """Without a stride that lies far from others that agree, as when its sides were exchanged throughout."""
    known = ~np.isnan(values)
    if known.sum() <= MIN_STRIDES:
        return known
    distances = np.abs(values - np.nanmedian(values))
    near = distances <= max(_OUTLYING * float(np.nanmedian(distances)), 0.15)
    return near if near.sum() >= 0.75 * known.sum() else known


def _asymmetry(table: Strides, part: str, from_video: bool) -> Estimate | None:
    """Positive for a sore right limb; None if it is too small to mean anything."""
    # The body sinks less on a sore limb and rises less after it, so the two differences add up.
    differences = table[f"{part}_min_diff"] - table[f"{part}_max_diff"]
    usual = _usual(differences)
    found = estimate(differences[usual])
    least = LEAST_IN_VIDEO[part] if from_video else LEAST
    if not found or abs(found.mean) <= least:
        return None
    # Someone who films while walking in step with the dog moves all of it once a stride. A limp moves one end.
    own = estimate(table[f"{part}_against_withers"][usual])
    return found if not from_video or (own and own.mean * np.sign(found.mean) > least / 2) else None


def _side(found: Estimate | None) -> str | None:
    """The side that it points to, if it stands clear of its own spread."""
    if (
        found
        and found.strides >= MIN_STRIDES
        and abs(found.mean) > found.spread
        and found.low * found.high > 0
    ):
        return "right" if found.mean > 0 else "left"
    return None


def _uneven(table: Strides, from_video: bool, unmeasured: list[str]) -> tuple[str | None, str | None]:
    asymmetries = {part: _asymmetry(table, part, from_video) for part in ("head", "pelvis")}
    fore, hind = map(_side, asymmetries.values())
    # A sore hind leg makes the head nod as if for the foreleg of its side; a sore foreleg can move the pelvis
    # as if for the hind leg of the other side.
    if hind and fore in (None, hind):
        return f"{hind}_back", "the pelvis sinks less on it, and rises less after it"
    if fore:
        basis = "the head stays up on it, and sinks on the other foreleg"
        if "back" in unmeasured:
            basis += (
                f". The hind legs could not be measured, and a sore {fore} hind leg can cause the same nod"
            )
        return f"{fore}_front", basis
    unsteady = " and the ".join(part for part, found in asymmetries.items() if found)
    return (
        None,
        f"The motion of the {unsteady} is uneven, but varies too much to name a limb: film more strides. "
        if unsteady
        else None,
    )
