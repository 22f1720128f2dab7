"""Fits one row of the table to one split."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import safetensors.numpy
import torch
from numpy.random import Generator
from sklearn.linear_model import LogisticRegression
from torch.nn import functional

from painscope.core.geometry import Array, sigmoid
from painscope.core.skeleton import DOG
from painscope.training.backbone import WIDTH
from painscope.training.clip_pain.clips import Example
from painscope.training.clip_pain.i3d import Inflated
from painscope.training.clip_pain.protocol import Protocol, Row
from painscope.training.clip_pain.splits import DataSplit
from painscope.training.clip_pain.two_stream import Streams
from painscope.training.export import to_onnx
from painscope.training.fit import Batch, EarlyStopping, Losses, fit, on_device
from painscope.training.job import Job

_PATIENCE = 15
"""Epochs."""
_STREAMS: dict[Row, tuple[tuple[str, ...], int]] = {
    "convlstm": (("crops",), 0),
    "lstm64": ((), 64),
    "two-stream-32": (("crops",), 32),
    "two-stream-64": (("crops",), 64),
    "two-stream-128": (("crops",), 128),
    "flow": (("crops", "flow"), 0),
    "shuffled": (("crops",), 128),
}


@dataclass(frozen=True)
class Fitted:
    score: Callable[[list[Example]], Array]
    parameters: int
    export: Callable[[], bytes]
    curve: list[tuple[float, float]] = field(default_factory=list)
    heat: Callable[[Example], Array] | None = None


def balanced_weights(clips: list[Example]) -> Array:
    """They add up to 1. The two classes count the same, and within one so does each dog."""
    own = Counter((clip.dog, clip.in_pain) for clip in clips)
    dogs = Counter(in_pain for _, in_pain in own)
    return np.array([1 / own[clip.dog, clip.in_pain] / dogs[clip.in_pain] for clip in clips]) / len(dogs)


def _labels(clips: list[Example]) -> Array:
    return np.array([clip.in_pain for clip in clips], np.float32)


def _stacked(inputs: list[dict[str, Array]]) -> dict[str, Array]:
    return {name: np.stack([one[name] for one in inputs]) for name in ("crops", "flow", "poses")}


def _mirrored(inputs: dict[str, Array]) -> dict[str, Array]:
    poses, flow = inputs["poses"], inputs["flow"][:, :, ::-1]
    return {
        "crops": inputs["crops"][:, :, ::-1],
        "flow": np.stack([255 - flow[..., 0], flow[..., 1]], axis=3),
        "poses": (poses.reshape(len(poses), -1, 2)[:, DOG.mirror] * np.array([-1, 1], np.float32)).reshape(
            poses.shape
        ),
    }


def _fit_network(row: Row, split: DataSplit, protocol: Protocol, job: Job, stage: str) -> Fitted:
    torch.manual_seed(job.seed)
    network = Inflated() if row == "i3d" else Streams(*_STREAMS[row], pixels=protocol.pixels)
    weights, labels = balanced_weights(split.training), _labels(split.training)

    def draw(rng: Generator) -> dict[str, Array]:
        rows = rng.choice(len(labels), protocol.batch, p=weights)
        inputs = [(_mirrored if rng.random() < 0.5 else dict)(split.training[n].inputs) for n in rows]
        return _stacked(inputs) | {"labels": labels[rows]}

    def losses(batch: Batch) -> Losses:
        return {
            "pain": functional.binary_cross_entropy_with_logits(network.logit(batch).float(), batch["labels"])
        }

    @torch.no_grad()
    def logits(clips: list[Example]) -> Array:
        batches = (clips[start : start + protocol.batch] for start in range(0, len(clips), protocol.batch))
        found = [network.logit(on_device(_stacked([clip.inputs for clip in batch]))) for batch in batches]
        return torch.cat(found).float().cpu().numpy()

    def held_out_loss() -> float:
        signs = 1 - 2 * _labels(split.stopping)
        return float(balanced_weights(split.stopping) @ np.logaddexp(0, signs * logits(split.stopping)))

    def as_exported(clip: Example) -> Batch:
        return {name: torch.tensor(clip.inputs[name][None]) for name in ("crops", "poses")}

    @torch.no_grad()
    def heat(clip: Example) -> Array:
        return network(**on_device(as_exported(clip)))[1][0].cpu().numpy()

    # Pretrained weights do not survive the rate that suits random ones.
    rate, epoch = 0.001 if row == "i3d" else 0.01, math.ceil(len(labels) / protocol.batch)
    optimiser = torch.optim.SGD(network.parameters(), lr=rate, momentum=0.9, nesterov=True, weight_decay=1e-4)
    stopping = EarlyStopping(held_out_loss, epoch, _PATIENCE)
    sides = [
        [(clip.dog, clip.in_pain, clip.inputs) for clip in side] for side in (split.training, split.stopping)
    ]
    fit(
        network,
        [optimiser],
        draw,
        losses,
        job.steps or protocol.epochs * epoch,
        job,
        f"-{row}{stage}",
        stopping,
        key=(sides, protocol),
    )
    return Fitted(
        lambda clips: sigmoid(logits(clips)),
        sum(weight.numel() for weight in network.parameters()),
        lambda: to_onnx(network, as_exported(split.training[0]), {}),
        stopping.curve,
        heat if row.startswith("two-stream") else None,
    )


def _fit_regression(name: str, clips: list[Example]) -> Fitted:
    """The picture's hundreds of values together count as much as the few of the gait. Nothing is tuned."""

    def table(clips: list[Example]) -> Array:
        return np.array([clip.inputs[name] for clip in clips], float)

    values, weights = np.ma.masked_invalid(table(clips)), balanced_weights(clips)
    mean, spread = values.mean(axis=0).filled(0), values.std(axis=0).filled(0)
    block = np.where(np.arange(len(mean)) < WIDTH, WIDTH, len(mean) - WIDTH)
    scale = np.where(spread > 1e-4, 1 / np.maximum(spread * np.sqrt(block), 1e-4), 0)
    dogs = len({clip.dog for clip in clips})
    fitted = LogisticRegression(C=2).fit((values - mean).filled(0) * scale, _labels(clips), dogs * weights)
    regression = {"mean": mean, "slope": fitted.coef_[0] * scale, "intercept": fitted.intercept_}
    return Fitted(
        lambda clips: sigmoid(
            np.nan_to_num(table(clips) - mean) @ regression["slope"] + regression["intercept"]
        ),
        len(mean) + 1,
        partial(safetensors.numpy.save, {key: array.astype(np.float32) for key, array in regression.items()}),
    )


def fit_row(row: Row, split: DataSplit, protocol: Protocol, job: Job, stage: str = "") -> Fitted:
    if row in ("ours", "background"):
        return _fit_regression("features" if row == "ours" else "background", split.training + split.stopping)
    return _fit_network(row, split, protocol, job, stage)
