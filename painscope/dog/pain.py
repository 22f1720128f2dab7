"""Scores a dog's clips with the two-stream network."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from painscope.core.dogs import Clip, Dog
from painscope.core.geometry import Array
from painscope.dog.clips import SHORTEST_SECONDS, ClipPlan, clip_inputs, clip_key, end_time
from painscope.inference.cards import Evidence
from painscope.inference.folder import ModelFolder
from painscope.media.video import Video


class ClipModel(Protocol):
    @property
    def evidence(self) -> Evidence: ...

    def __call__(self, crops: Array, poses: Array) -> tuple[float, Array]:
        """A clip's score from 0 to 1, and a heatmap for each of its frames."""


@dataclass(frozen=True)
class TwoStreamModel:
    """The network's graph holds its own Grad-CAM, so no autograd is needed to explain a score."""

    models: ModelFolder

    @property
    def evidence(self) -> Evidence:
        return self.models.card("dog-pain").evidence or "research"

    def __call__(self, crops: Array, poses: Array) -> tuple[float, Array]:
        score, heat = self.models.network("dog-pain")(crops[None], poses[None])
        return float(score[0]), heat[0]


def score_clips(video: Video, dog: Dog, plans: list[ClipPlan], model: ClipModel) -> Iterator[Clip]:
    for plan, inputs in zip(plans, clip_inputs(video, dog.track, dog.repaired, plans), strict=True):
        score, heat = model(*inputs)
        heat = (heat / max(heat.max(), 1e-12)).astype(np.float16)
        key = clip_key(dog.track, dog.repaired, plan)
        yield Clip(plan.start, plan.end, plan.short, dog.track.times[plan.rows], score, heat, key)


def why_unscored(dog: Dog) -> str:
    times = dog.track.times
    if end_time(times) - times[0] < SHORTEST_SECONDS:
        return "A pain score needs a video with the dog in view for 2 seconds or more."
    return "Too little of the dog's back and legs is in sight. Film the whole dog from the side."
