"""Describes the charts. The window and the PDF draw them from this."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from painscope.core.dogs import Dog
from painscope.core.gait import Gait
from painscope.core.geometry import Array
from painscope.core.language import tr
from painscope.core.overlay import GREY, ORANGE, Colour
from painscope.core.skeleton import LEGS

LEFT_INK, RIGHT_INK = (0, 150, 205), (220, 70, 180)
"""The sides' colours, dark enough for paper."""
_LIMB_TICKS = dict(
    zip(LEGS, (tr("Left fore"), tr("Right fore"), tr("Left hind"), tr("Right hind")), strict=True)
)


@dataclass(frozen=True)
class Series:
    name: str
    x: Array
    y: Array
    """NaN breaks the line."""
    colour: Colour | None = None
    """None is the colour of text."""
    width: float = 1.5
    dots: bool = False


@dataclass(frozen=True)
class Chart:
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    y_ticks: list[tuple[float, str]]
    series: list[Series] = field(default_factory=list)
    x_ticks: list[tuple[float, str]] | None = None


def _bars(
    name: str, starts: Iterable[float], ends: Iterable[float], y: Array | float, colour: Colour, width: float
) -> Series:
    x = np.array([(start, end, np.nan) for start, end in zip(starts, ends, strict=True)]).reshape(-1, 3)
    return Series(name, x.ravel(), (0 * x + np.reshape(y, (-1, 1))).ravel(), colour, width)


def _ink(limb: str) -> Colour:
    return LEFT_INK if limb.startswith("left") else RIGHT_INK


def _lane(values: Array, middle: float, half_height: float, least: float = 0.04) -> Array:
    """Scaled to fill the lane, but never so far that noise would look like a limp."""
    return middle + half_height * values / max(least, np.nanmax(np.abs(np.append(values, 0))))


def timeline(
    dog: Dog, span: tuple[float, float], left_out: list[tuple[float, float]], with_pain: bool
) -> Chart:
    """Footfalls, head and pelvis height, and clip scores, on one time axis."""
    series, ticks, top = [], [], 0.0
    if with_pain:
        clips, tested = dog.pain.clips, dog.pain.evidence == "tested"
        starts, ends, scores = (
            np.array([(clip.start, clip.end, clip.score) for clip in clips]).reshape(-1, 3).T
        )
        colour = ORANGE if tested else GREY
        series += [
            _bars("clips", starts, ends, 2 * scores, colour, 1),
            Series("pain", (starts + ends) / 2, 2 * scores, colour, 2, True),
        ]
        ticks, top = [(0.0, "0"), (1.0, tr("Pain") if tested else tr("Pain: research")), (2.0, "1")], 2.4
    if strides := dog.gait.strides:
        in_span = (strides["end"] > span[0] - 1) & (strides["start"] < span[1])
        strides = {name: column[in_span] for name, column in strides.items()}
        phases = np.append(np.linspace(0, 1, strides["head"].shape[1], endpoint=False), np.nan)
        times = strides["start"][:, None] + (strides["end"] - strides["start"])[:, None] * phases
        for part in ("pelvis", "head"):
            heights = _lane(np.column_stack([strides[part], times[:, -1]]), top + 0.9, 0.9)
            series.append(Series(part, times.ravel(), heights.ravel()))
            ticks, top = [*ticks, (top + 0.9, part.capitalize())], top + 1.9
        for limb in reversed(LEGS):
            series.append(
                _bars(limb, strides[f"{limb}_down"], strides[f"{limb}_up"], top + 0.5, _ink(limb), 8)
            )
            ticks, top = [*ticks, (top + 0.5, _LIMB_TICKS[limb])], top + 1
    if left_out:
        starts, ends = np.transpose(left_out)
        series.append(_bars("left out", starts, ends, top + 0.5, GREY, 8))
        ticks, top = [*ticks, (top + 0.5, tr("Left out"))], top + 1
    return Chart(span, (-0.5, top + 0.2), ticks, series)


def stride_overlay(gait: Gait) -> Chart:
    """The mean stride from each limb's own landing, left laid over right. In an even gait the two coincide."""
    series, ticks, strides = [], [], gait.strides
    lanes = (
        (tr("Pelvis"), "back", "pelvis"),
        (tr("Hind paw"), "back", ""),
        (tr("Head"), "front", "head"),
        (tr("Fore paw"), "front", ""),
    )
    for number, (title, end, part) in enumerate(lanes if strides else ()):
        limbs = [f"left_{end}", f"right_{end}"]
        curves = np.array([_mean_from_landing(gait, limb, part or f"{limb}_reach") for limb in limbs])
        for limb, curve in zip(limbs, _lane(curves, number, 0.45), strict=True):
            series.append(Series(f"{title} {limb}", np.linspace(0, 100, len(curve)), curve, _ink(limb), 2))
        ticks.append((float(number), title))
    return Chart((0, 100), (-0.6, 3.6), ticks, series, [(0, "lands"), (50, "half"), (100, "lands")])


def _mean_from_landing(gait: Gait, limb: str, name: str) -> Array:
    strides, samples = gait.strides, gait.strides[name].shape[1]
    landing = (strides[f"{limb}_down"] - strides["start"]) / (strides["end"] - strides["start"])
    known = ~np.isnan(landing + strides[name][:, 0])
    if not known.any():
        return np.full(samples, np.nan)
    columns = (np.arange(samples) + np.round(landing[known, None] * samples).astype(int)) % samples
    mean = np.take_along_axis(strides[name][known], columns, axis=1).mean(axis=0)
    return mean - mean.mean()


def trend(measure: str, visits: list[tuple[str, Gait]]) -> Chart:
    """One measure at each dated visit, with its spread over strides."""
    found = [gait.measures.get(measure) for _, gait in visits]
    means, spreads = (
        np.array([(one.mean, one.spread) if one else (np.nan, np.nan) for one in found]).reshape(-1, 2).T
    )
    places, ends = (
        np.arange(len(visits)),
        np.column_stack([means - spreads, means + spreads, means * np.nan]).ravel(),
    )
    low, high = np.nanmin(np.append(ends, 0)), np.nanmax(np.append(ends, 1e-3))
    series = [
        Series("spread", places.repeat(3), ends, GREY, 4),
        Series("mean", places, means, LEFT_INK, 2, True),
    ]
    room, dates = 0.12 * (high - low), [(float(place), date) for place, (date, _) in enumerate(visits)]
    ticks = [(value, f"{value:.2g}") for value in {0.0, float(low), float(high)}]
    return Chart((-0.5, len(visits) - 0.5), (low - room, high + room), ticks, series, dates)


def learning_curves(runs: Sequence[Sequence[Sequence[float]]]) -> Chart:
    """Each run has, for each check, its training loss and perhaps its held-out loss."""
    series = [
        Series(f"{number} {colour}", np.arange(1, len(run) + 1), losses, colour, 1)
        for number, run in enumerate(runs)
        for losses, colour in zip(np.transpose(run), (LEFT_INK, RIGHT_INK), strict=False)
    ]
    top, end = max(max(one.y.max() for one in series), 1e-3), max(2, *map(len, runs))
    return Chart(
        (1, end), (0, 1.05 * top), [(0, "0"), (top, f"{top:.2g}")], series, [(1, "1"), (end, str(end))]
    )
