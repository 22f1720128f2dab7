"""From points over time to what is observed of a gait."""

from collections.abc import Iterable, Mapping

import numpy as np

from painscope.core.geometry import Array
from painscope.core.skeleton import DOG
from painscope.core.tracks import MIN_CONFIDENCE, OPTIONAL_COLUMNS, Track
from painscope.findings.gait.cycles import runs
from painscope.findings.gait.gait import Gait, Observations, Table
from painscope.findings.gait.measure import measure_strides
from painscope.findings.gait.moments import moments
from painscope.findings.gait.paths import Filmed, stretches
from painscope.findings.gait.run import Run
from painscope.findings.gait.verdict import judged, stacked
from painscope.inference.folder import model_folder
from painscope.media.slow_motion import true_times


def observe_track(
    track: Track,
    doubtful: Array,
    left_out: Iterable[tuple[float, float]] = (),
    capture_rate: float | None = None,
    sides_said: Array | None = None,
) -> Observations:
    """On the model's and the user's points only: a leg copied from its twin would hide a limp."""
    points = track.points.astype(float)
    for start, end in left_out:
        points[(track.times >= start) & (track.times <= end)] = np.nan
    sure = (points[..., 2] >= MIN_CONFIDENCE) & ~doubtful
    places = np.where(sure[..., None], points[..., :2], np.nan)
    measured = dict(zip(DOG.names, places.transpose(1, 0, 2), strict=True))
    times = true_times(track.indices, track.times, capture_rate)
    said = np.zeros((len(track), 2), bool) if sides_said is None else sides_said
    filmed = Filmed(times, points, measured | _mid_back(track, measured), said, track.shifts)
    return _observed(filmed, track.times, from_video=True)


def _mid_back(track: Track, points: Mapping[str, Array]) -> dict[str, Array]:
    """The point that a table would have: over the middle of the spine by the outline's arch."""
    known = ~np.isnan(track.arches)
    if known.sum() < 2:
        return {}
    times, spine = track.times[known], points["withers"] - points["tail_base"]
    arches = np.interp(track.times, times, track.arches[known])
    arches[np.diff(times, prepend=-np.inf, append=np.inf)[np.searchsorted(times, track.times)] > 0.5] = np.nan
    upwards = spine[:, ::-1] * [1, -1] * np.sign(spine[:, :1])
    return {"mid_back": points["tail_base"] + spine / 2 + arches[:, None] * upwards}


def measure_gait(times: Array, places: Mapping[str, Array]) -> Gait:
    """Of another tool's points, which are frames x 2 with y downwards and NaN where missing."""
    points = np.full((len(times), len(DOG), 3), np.nan)
    for name in places.keys() & set(DOG.names):
        points[:, DOG[name]] = np.column_stack([places[name], 1 + 0 * places[name][:, 0]])
    no_flow = np.full((len(times), *OPTIONAL_COLUMNS["shifts"]), np.nan)
    filmed = Filmed(times, points, places, np.ones((len(times), 2), bool), no_flow)
    return judged([_observed(filmed, times, from_video=False)])


def _observed(filmed: Filmed, played: Array, from_video: bool) -> Observations:
    """`played` is when each frame plays, which differs from when it was filmed in slow motion."""

    def as_played(tables: list[Table]) -> Table:
        return {
            name: np.interp(column, filmed.times, played)
            if name.endswith(("start", "end", "_down", "_up"))
            else column
            for name, column in stacked(tables).items()
        }

    strides, rows = [], []
    for stretch in stretches(filmed, model_folder()):
        with np.errstate(invalid="ignore"):
            strides += [measure_strides(Run(stretch, edges)) for edges in runs(stretch)]
        rows.append(moments(stretch))
    for table in strides + rows:
        table["from_video"] = np.full(len(table["start"]), from_video)
    return Observations(as_played(strides), as_played(rows), len(played))
