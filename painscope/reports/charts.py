"""Describes the charts. The window and the PDF draw them from this."""

from collections.abc import Sequence

import numpy as np

from painscope.core.animals import Animal
from painscope.core.charts import Band, Chart, Lane, Series, Ticks, bars, reach_percent
from painscope.core.language import tr
from painscope.core.scale import Standing
from painscope.core.skeleton import LEGS
from painscope.findings.clip_pain.pain import Pain
from painscope.findings.gait.chart import side_of
from painscope.findings.gait.gait import Gait, Verdict
from painscope.findings.gait.signs import SignName

LIMB_TITLES = dict(
    zip(LEGS, (tr("Left fore"), tr("Right fore"), tr("Left hind"), tr("Right hind")), strict=True)
)


def round_steps(low: float, high: float, most: int) -> list[float]:
    """The multiples of 1, 2 or 5 times a power of ten that lie in the range."""
    least = max(high - low, 1e-9) / most
    step = next(size for base in (1, 2, 5, 10) if (size := base * 10 ** np.floor(np.log10(least))) >= least)
    return (np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step + 0.0).tolist()


def gait_answer(gait: Gait, labelled_in_pain: bool = False) -> tuple[Standing, str]:
    """A symbol, and a few words such as "Left hind: carried"."""
    if not gait.signs:
        even = gait.verdict is Verdict.EVEN
        if even and labelled_in_pain:
            return Standing.WATCH, tr("Labelled in pain, no limp seen")
        return (Standing.NO_SIGNS, tr("No limp seen")) if even else (Standing.NOT_JUDGED, gait.headline)
    limbs = tr(" or ").join(LIMB_TITLES[limb].lower() for limb in gait.limbs)
    words = ": ".join(filter(None, (limbs, gait.signs[0].name.words)))
    return Standing.CATCH if gait.uneven_limb else Standing.WATCH, words.capitalize()


def limb_tone(gait: Gait, limb: str) -> str:
    """ "catch" or "watch" if signs point to it, "not_judged" if a limp could have been missed, else "text"."""
    if limb in gait.limbs:
        return "catch" if gait.uneven_limb else "watch"
    unseen = gait.refusal or ("head" if limb.endswith("front") else "pelvis") in gait.unseen
    return "not_judged" if unseen else "text"


def timeline(
    dog: Animal, span: tuple[float, float], left_out: list[tuple[float, float]], with_pain: bool
) -> Chart:
    """Footfalls, head and pelvis height, and clip scores, on one time axis. Lanes are stacked from the bottom."""
    gait, top = dog[Gait], 0.0
    series: list[Series] = []
    ticks: Ticks = []
    lanes: list[Lane] = []
    bands: list[Band] = []
    if with_pain:
        pain = dog[Pain].chart(dog)
        series, ticks, lanes, top = [*pain.series], [*pain.y_ticks], [*pain.lanes], pain.y_range[1]
    strides = gait.strides
    if strides:
        in_span = (strides["end"] > span[0] - 1) & (strides["start"] < span[1])
        strides = {name: column[in_span] for name, column in strides.items()}
        phases = np.append(np.linspace(0, 1, strides["head"].shape[1], endpoint=False), np.nan)
        times = strides["start"][:, None] + (strides["end"] - strides["start"])[:, None] * phases
        for part, title in (("pelvis", tr("Pelvis")), ("head", tr("Head"))):
            heights = np.column_stack([strides[part], times[:, -1]])
            reach, middle = reach_percent(heights), top + 1
            series.append(Series(part, times.ravel(), middle + 100 * heights.ravel() / reach))
            ticks += [(middle + way, f"{way * reach:+}" if way else "0") for way in (-1, 0, 1)]
            lanes.append(Lane(middle, title, tr("% of back"), "text"))
            if np.isnan(heights).all():
                bands.append(Band(*span, middle, tr("not seen steadily")))
            top += 2.9
    for limb in reversed(LEGS):
        tone, y = limb_tone(gait, limb), top + 0.3
        lanes.append(Lane(y, LIMB_TITLES[limb], tone=tone))
        held = [
            one
            for one in gait.signs
            if one.limb == limb and one.name in (SignName.CARRIED, SignName.SKIPPING)
        ]
        bands += [Band(sign.start, sign.end, y, sign.in_words().capitalize(), "catch") for sign in held]
        if strides:
            series.append(bars(limb, strides[f"{limb}_down"], strides[f"{limb}_up"], y, side_of(limb), 8))
        if not held and (not strides or np.isnan(strides[f"{limb}_down"]).all()):
            bands.append(Band(*span, y, tr("no footfalls measured")))
        top += 1
    if left_out:
        lanes.append(Lane(top + 0.3, tr("Left out")))
        bands += [Band(start, end, top + 0.3, "") for start, end in left_out]
        top += 1
    markers = [(sign.start, sign.name.words.capitalize()) for sign in gait.signs]
    return Chart(span, (-0.4, top), ticks, series, None, lanes, bands, markers)


def flagged_by_week(weeks: list[tuple[str, float]]) -> Chart:
    """Each week's name, and the share of its judged sheep that were flagged. The last stands out."""
    top = max(0.1, *(1.1 * share for _, share in weeks))
    series = [
        Series(name, np.full(2, place), np.array([0, max(share, top / 100)]), tone, 22)
        for place, (name, share) in enumerate(weeks)
        for tone in ["accent" if place == len(weeks) - 1 else "faint_accent"]
    ]
    ticks = [(share, f"{share:.0%}") for share in round_steps(0, top, 4)]
    names = [(float(place), name) for place, (name, _) in enumerate(weeks)]
    return Chart((-0.5, max(len(weeks), 4) - 0.5), (0, top), ticks, series, names)


def learning_curves(runs: Sequence[Sequence[Sequence[float]]]) -> Chart:
    """Each run has, for each check, its training loss and perhaps its held-out loss."""
    series = [
        Series(f"{number} {tone}", np.arange(1, len(run) + 1), losses, tone)
        for number, run in enumerate(runs)
        for losses, tone in zip(np.transpose(run), ("left", "right"), strict=False)
    ]
    top, end = max(max(one.y.max() for one in series), 1e-3), max(2, *map(len, runs))
    ticks = [(loss, f"{loss:g}") for loss in round_steps(0, 1.05 * top, 4)]
    return Chart((1, end), (0, 1.05 * top), ticks, series, [(1, "1"), (end, str(end))])
