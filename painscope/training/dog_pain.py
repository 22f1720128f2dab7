"""Trains the two-stream network on the captioned clips.

No public dog videos have a vet's pain labels. Abnormal gait stands in for pain, which is why the shipped model
is graded `research`.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from sklearn.model_selection import StratifiedGroupKFold
from torch.nn import functional

from painscope.analysis.dog_video import DogVideoRun
from painscope.analysis.engine import default_engine
from painscope.analysis.watch import Watch
from painscope.core.geometry import Array
from painscope.core.results import Result
from painscope.core.skeleton import DOG
from painscope.dog.clips import FRAMES, clip_inputs, plan_clips
from painscope.inference.folder import ModelFolder
from painscope.media.video import Video
from painscope.training.datasets import read_table
from painscope.training.export import to_onnx
from painscope.training.fit import Losses, fit
from painscope.training.job import Job, log
from painscope.training.two_stream import TwoStream

STEPS = 60
_BATCH = 4


@dataclass(frozen=True)
class Recording:
    path: Path
    dog: str
    abnormal: bool
    clips: list[tuple[Array, Array]]


def recordings(data: Path, models: ModelFolder) -> list[Recording]:
    """The captioned videos whose main dog gives a clip. Clips start every half second, to have more."""
    found = []
    for row in read_table(data / "dog-videos/clips.csv"):
        if row["gait"]:
            path = data / "dog-videos" / row["file"]
            with Video(path) as video:
                dogs = DogVideoRun(video, Result(str(path)), default_engine(models)).track(Watch())
                clips: list[tuple[Array, Array]] = []
                for dog in dogs[:1]:
                    plans = plan_clips(dog.track.times, dog.repaired.usable, every_seconds=0.5)
                    clips += clip_inputs(video, dog.track, dog.repaired, plans)
            log.info("%s: %d clips", path.name, len(clips))
            found += [Recording(path, row["dog"], row["gait"] == "abnormal", clips)] if clips else []
    return found


def folds(examples: list[Recording], count: int, seed: int) -> list[tuple[list[Recording], list[Recording]]]:
    """Training and held-out recordings. No dog is on both sides."""
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    splits = splitter.split(examples, [one.abnormal for one in examples], [one.dog for one in examples])
    return [([examples[i] for i in train], [examples[i] for i in test]) for train, test in splits]


def _draw(examples: list[Recording], abnormal: bool, rng: Generator) -> tuple[Array, Array]:
    pool = [one for one in examples if one.abnormal == abnormal]
    clips = pool[rng.integers(len(pool))].clips
    crops, poses = clips[rng.integers(len(clips))]
    if rng.random() < 0.5:
        return crops[:, :, ::-1], (
            poses.reshape(FRAMES, -1, 2)[:, DOG.mirror] * np.array([-1, 1], np.float32)
        ).reshape(FRAMES, -1)
    return crops, poses


def fit_two_stream(examples: list[Recording], job: Job, stage: str = "") -> bytes:
    torch.manual_seed(job.seed)
    network = TwoStream()
    labels = np.arange(_BATCH) % 2 == 1

    def losses(rng: Generator) -> Losses:
        crops, poses = map(np.stack, zip(*(_draw(examples, label, rng) for label in labels), strict=True))
        logits = network.logit(network.last_maps(torch.from_numpy(crops)), torch.from_numpy(poses))
        return {
            "pain": functional.binary_cross_entropy_with_logits(logits.float(), torch.tensor(labels).float())
        }

    optimiser = torch.optim.SGD(network.parameters(), lr=0.01, momentum=0.9, nesterov=True, weight_decay=1e-4)
    fit(network, [optimiser], losses, job.steps or STEPS, job, stage)
    return export_two_stream(network, *examples[0].clips[0])


def export_two_stream(network: TwoStream, crops: Array, poses: Array) -> bytes:
    return to_onnx(
        network, {"crops": torch.from_numpy(crops[None]), "poses": torch.from_numpy(poses[None])}, {}
    )


def train(job: Job) -> None:
    job.publish(
        fit_two_stream(recordings(job.data, job.models), job),
        "The two-stream network of Zhu et al. 2022, with its Grad-CAM. It was trained to tell clips captioned as "
        "abnormal gait from those captioned as normal. Abnormal gait is not pain.",
        ["dog-videos"],
        job.steps or STEPS,
        evidence="research",
    )
