"""`painscope experiment cues`: constructed clips with a known cue, which every network must learn to find."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from painscope.core.geometry import Array, box_around, contains
from painscope.core.skeleton import DOG
from painscope.evaluation.figures import share
from painscope.evaluation.pain_table import Outcome, run_row
from painscope.findings.clip_pain.clips import FRAMES
from painscope.findings.clip_pain.models import resized, tokens_of
from painscope.inference.cards import Figure
from painscope.paper.experiments.dog import report
from painscope.training.clip_pain.clips import Example, optical_flow
from painscope.training.clip_pain.protocol import TABLE_3, Protocol, Row
from painscope.training.job import Job

_PIXELS = 112
_CUE_PIXELS = 28


def _clip(scene: Array, coat: Array, in_pain: bool, rng: Generator) -> tuple[Array, Array, Array]:
    """A blot drifts over a scene. In pain it has a red patch somewhere, and its nose is held low."""
    middles = rng.uniform(40, 72, 2) + np.outer(np.arange(FRAMES) - 3.5, rng.normal(0, 1.5, 2))
    cues = box_around(middles + rng.uniform(-22, 22, 2), _CUE_PIXELS)
    crops = np.tile(scene, (FRAMES, 1, 1, 1))
    for crop, middle, cue in zip(crops, middles, cues, strict=True):
        cv2.ellipse(crop, middle.astype(int).tolist(), (42, 26), 0, 0, 360, coat.tolist(), cv2.FILLED)
        if in_pain:
            cv2.rectangle(crop, cue.astype(int).tolist(), (235, 40, 40), cv2.FILLED)
    poses = rng.normal(0, 0.15, (len(DOG), 2)) + rng.normal(0, 0.05, (FRAMES, len(DOG), 2))
    poses[:, DOG.indices("nose", "left_eye", "right_eye"), 1] += 0.5 if in_pain else -0.5
    return crops, poses.reshape(FRAMES, -1).astype(np.float32), cues


def constructed(
    job: Job, pixels: int, dogs: int = 60, each: int = 4, telling_scenes: bool = False
) -> list[Example]:
    """With `telling_scenes`, dogs in pain are filmed in a blue room."""
    rng, clips = np.random.default_rng(job.seed), []
    for dog in range(dogs):
        in_pain = dog % 2 == 1
        colours = rng.integers(60, 170, (7, 7, 3), np.uint8)
        colours[..., 2] += np.uint8(80 * (telling_scenes and in_pain))
        scene, coat = cv2.resize(colours, (_PIXELS, _PIXELS)), rng.integers(30, 200) + rng.integers(0, 30, 3)
        background = tokens_of(job.models, scene[None]).mean(axis=(0, 1, 2))
        for _ in range(each):
            crops, poses, cues = _clip(scene, coat, in_pain, rng)
            small, features = resized(crops, pixels), tokens_of(job.models, crops[:1]).mean(axis=(0, 1, 2))
            inputs = {"crops": small, "flow": optical_flow(small), "poses": poses, "cues": cues / _PIXELS}
            inputs |= {"features": features, "background": background}
            clips.append(Example(str(dog), f"dog {dog}", str(dog), in_pain, "", inputs))
    return clips


def heat_on_cue(outcome: Outcome) -> Figure:
    """A cell that was picked at random would be on the cue one time in 16."""
    hits, dogs = [], []
    for strip in (one for one in outcome.strips if one.clip.in_pain):
        frame, *cell = np.unravel_index(strip.heat.argmax(), strip.heat.shape)
        hits.append(
            contains(strip.clip.inputs["cues"][frame], (np.array(cell[::-1]) + 0.5) / strip.heat.shape[1])
        )
        dogs.append(strip.clip.dog)
    return share(
        f"Clips in pain whose hottest cell is on the cue, {TABLE_3[outcome.row].title}",
        "constructed",
        hits,
        dogs,
    )


def experiment(job: Job, folder: Path, rows: Sequence[Row], protocol: Protocol) -> str:
    clips = constructed(job, protocol.pixels)
    outcomes = [run_row(row, clips, protocol, job, strips=len(clips)) for row in rows]
    heats = [heat_on_cue(outcome).in_words() for outcome in outcomes if outcome.strips]
    return "\n".join([report(clips, outcomes, protocol, folder), "", *heats])
