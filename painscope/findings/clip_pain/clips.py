"""Chooses the frames that the pain network sees, and prepares its inputs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from painscope.core.geometry import Array, Crop, digest, grown
from painscope.core.tracks import RepairedPoses, Track
from painscope.dog.repair import normalise_to_spine
from painscope.findings.clip_pain.pain import PAIN_CROP_GROWTH
from painscope.media.crops import cut
from painscope.media.video import Video

FRAMES = 8
CLIP_SECONDS = 4.0
EVERY_SECONDS = 3.0
SHORTEST_SECONDS = 2.0
CROP_PIXELS = 112
_MAX_LATE_SECONDS = 0.5
"""How far a clip's frame may be from its time, where the frames between were dropped."""
_SLACK = 1e-3
KeptCrops = Callable[[int, Array], Array | None]
"""The crop of a box in a frame, if it is at hand."""


@dataclass(frozen=True)
class ClipPlan:
    start: float
    end: float
    rows: Array

    @property
    def short(self) -> bool:
        return self.end - self.start < CLIP_SECONDS - _SLACK


def end_time(times: Array) -> float:
    """When the last frame stops showing."""
    return float(times[-1] + (np.median(np.diff(times[-9:])) if len(times) > 1 else 0))


def plan_clips(times: Array, usable: Array, every_seconds: float = EVERY_SECONDS) -> list[ClipPlan]:
    """Clips of 4 s from the track's start; failing any, one from its longest usable stretch."""
    rows = np.flatnonzero(usable)
    if len(rows) < 2:
        return []

    def plan(start: float, end: float) -> list[ClipPlan]:
        wanted = np.linspace(start, end, FRAMES, endpoint=False)
        chosen = rows[np.searchsorted(midpoints, wanted)]
        close = np.abs(times[chosen] - wanted).max() <= _MAX_LATE_SECONDS
        return [ClipPlan(float(start), float(end), chosen)] if close else []

    midpoints = (times[rows[1:]] + times[rows[:-1]]) / 2
    starts = np.arange(times[0], end_time(times) - CLIP_SECONDS + _SLACK, every_seconds)
    plans = [clip for start in starts for clip in plan(start, start + CLIP_SECONDS)]
    if plans:
        return plans
    stretches = np.split(times[rows], np.flatnonzero(np.diff(times[rows]) > 2 * _MAX_LATE_SECONDS) + 1)
    longest = max(stretches, key=np.ptp)
    seconds = min(end_time(longest) - longest[0], CLIP_SECONDS)
    return plan(longest[0], longest[0] + seconds) if seconds >= SHORTEST_SECONDS - _SLACK else []


def clip_key(track: Track, repaired: RepairedPoses, plan: ClipPlan) -> str:
    inputs = (
        [plan.start, plan.end],
        track.indices[plan.rows],
        track.boxes[plan.rows],
        repaired.points[plan.rows],
    )
    return digest(*inputs)


def pain_crop(picture: Array, box: Array) -> Array:
    return cut(picture, Crop(grown(box, PAIN_CROP_GROWTH), CROP_PIXELS, CROP_PIXELS))


def clip_inputs(
    video: Video, track: Track, repaired: RepairedPoses, plans: list[ClipPlan], kept: KeptCrops | None = None
) -> Iterator[tuple[Array, Array]]:
    """Each clip's crops (8, 112, 112, 3) and poses (8, 34). A point that no repair found is at the origin."""
    crops: dict[int, Array] = {}
    for plan in plans:
        # Neighbouring clips share frames; keeping those saves seeking backwards.
        crops = {row: crop for row, crop in crops.items() if row >= plan.rows[0]}
        for row in sorted(set(plan.rows) - set(crops)):
            index, box = int(track.indices[row]), track.boxes[row]
            crop = kept(index, box) if kept else None
            crops[row] = pain_crop(video.frame(index).pixels(), box) if crop is None else crop
        poses = np.nan_to_num(normalise_to_spine(repaired.points[plan.rows]))
        yield np.stack([crops[row] for row in plan.rows]), poses.reshape(FRAMES, -1).astype(np.float32)
