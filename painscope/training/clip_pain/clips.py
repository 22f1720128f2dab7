"""The labelled clips that the pain models learn from, kept on disk so that hours of video fit."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

import painscope.dog
import painscope.findings
import painscope.inference
import painscope.media
from painscope.analysis.derive import derive
from painscope.analysis.dog_video import DogVideoRun
from painscope.analysis.engine import default_engine
from painscope.analysis.monitor import Monitor
from painscope.core.geometry import Array, Crop, digest, frame_box, grown
from painscope.core.results import Result
from painscope.findings.clip_pain.clips import CROP_PIXELS, ClipPlan, clip_inputs, plan_clips
from painscope.findings.clip_pain.models import resized, tokens_of
from painscope.findings.clip_pain.pain import PAIN_CROP_GROWTH
from painscope.findings.gait.gait import Gait
from painscope.findings.gait.summary import gait_features
from painscope.media.crops import PADDING, cut
from painscope.media.video import Video
from painscope.training.clip_pain.labels import LabelledVideo, labelled_videos, refuse, too_few
from painscope.training.clip_pain.protocol import Protocol
from painscope.training.job import Job, log
from painscope.training.keys import key_of

_BACKGROUND_FRAMES = [1, 5]


@dataclass(frozen=True, eq=False)
class Example:
    """One clip."""

    video: str
    name: str
    dog: str
    in_pain: bool
    kind: str
    inputs: dict[str, Array]
    """"crops", "flow" and "poses" for the networks; "features" and "background" for the regressions."""


def optical_flow(crops: Array) -> Array:
    """From each crop to the next, in 8 bits: 128 is still, and the range is a quarter of the crop each way."""
    greys = [cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY) for crop in crops]
    fields = [
        cv2.calcOpticalFlowFarneback(before, after, np.empty(0), 0.5, 3, 11, 3, 5, 1.1, 0)
        for before, after in zip(greys, [*greys[1:], greys[-1]], strict=True)
    ]
    return np.clip(128 + np.array(fields) * 512 / crops.shape[1], 0, 255).astype(np.uint8)


def _without_dog(picture: Array, box: Array) -> Array:
    whole = Crop(frame_box(picture), CROP_PIXELS, CROP_PIXELS)
    mask = whole.box_from_picture(grown(box, 1.2)) + [-1, -1, 3, 3]
    return cv2.rectangle(cut(picture, whole), mask.astype(int).tolist(), PADDING, cv2.FILLED)


def _prepared(labelled: LabelledVideo, protocol: Protocol, job: Job) -> dict[str, Array]:
    def described(pictures: Array) -> Array:
        return tokens_of(job.models, pictures).mean(axis=(0, 1, 2))

    def backgrounds(plan: ClipPlan) -> Array:
        rows = plan.rows[_BACKGROUND_FRAMES]
        pictures = (frame.pixels() for frame in other.some_frames(dog.track.indices[rows]))
        return np.stack(list(map(_without_dog, pictures, dog.track.boxes[rows])))

    with Video(labelled.path) as video, Video(labelled.path) as other:
        run = DogVideoRun(video, Result(str(labelled.path)), default_engine(job.models))
        if not labelled.corrected:
            run.track(Monitor())
        if not (dogs := [labelled.corrected] if labelled.corrected else derive(run.so_far()).animals):
            return {}
        dog = dogs[0]
        plans = plan_clips(dog.track.times, dog.repaired.usable, protocol.every)
        clips = [
            {
                "middle": np.array((plan.start + plan.end) / 2),
                "crops": (small := resized(crops, protocol.pixels)),
                "flow": optical_flow(small),
                "poses": poses,
                "features": np.concatenate([described(crops), gait_features(dog[Gait])]),
                "background": described(backgrounds(plan)),
            }
            for plan, (crops, poses) in zip(
                plans, clip_inputs(video, dog.track, dog.repaired, plans), strict=True
            )
        ]
    return {name: np.stack([clip[name] for clip in clips]) for name in (clips[0] if clips else ())}


def examples(
    job: Job, protocol: Protocol, least_dogs: int, wanted: Callable[[LabelledVideo], bool] = bool
) -> list[Example]:
    """Of each video's main dog or, in a workspace, of the labelled dog as it was corrected."""
    videos, found = list(filter(wanted, labelled_videos(job.data, least_dogs))), []
    method = key_of(
        [painscope.dog, painscope.findings, painscope.inference, painscope.media, sys.modules[__name__]],
        job.models.version("backbone", "detector", "dog-pose"),
        [CROP_PIXELS, PAIN_CROP_GROWTH, protocol.pixels, protocol.every],
    )
    for number, video in enumerate(videos):
        job.report("Following the dogs", number, len(videos))
        dog = video.corrected
        corrections = dog and digest(dog.track.boxes, dog.repaired.points, gait_features(dog[Gait]))
        arrays = job.cached(
            "clips", [video.content, corrections, method], partial(_prepared, video, protocol, job)
        )
        labels = [video.label_at(middle) for middle in arrays.pop("middle", [])]
        own = [
            Example(
                video.content,
                video.path.name,
                video.dog,
                label,
                video.kind,
                {name: array[row] for name, array in arrays.items()},
            )
            for row, label in enumerate(labels)
            if label is not None
        ]
        if not own:
            log.warning("%s is left out: it shows no dog clearly for 2 seconds.", video.path.name)
        found += own
    refuse(job.data, too_few([(one.dog, one.in_pain) for one in found], least_dogs))
    return found
