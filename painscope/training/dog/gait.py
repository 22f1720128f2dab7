"""Trains the temporal network of `findings/gait/network.py` on constructed sequences."""

from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from painscope.core.geometry import Array
from painscope.findings.gait.network import FEATURES, OUTPUTS, WIDTH
from painscope.inference.stored_model import StoredModel
from painscope.simulation import walker
from painscope.simulation.capture import read_capture
from painscope.training.dog import gait_examples
from painscope.training.dog.gait_errors import Loop, measured_loops
from painscope.training.dog.gait_examples import sequence, spoiled
from painscope.training.export import to_onnx
from painscope.training.fit import Batch, Losses, fit, head_optimisers
from painscope.training.job import Job

STEPS = 7000
_BATCH = 32
_CHANNELS = 112
_DILATIONS = (1, 2, 4, 8, 16, 1, 3, 9, 18)
_SEQUENCES_A_STEP = 4
_LOOPS = 896
_SQUARED = {"clocks": 3.0, "steps": 3.0, "bearing": 1.5, "elevation": 8.0, "spine": 8.0, "posture": 8.0}
_BINARY = {"contacts": 2.0, "lifted": 5.0, "hopping": 1.0, "irregular": 1.0}


class _Block(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.dilation, self.norm = dilation, nn.LayerNorm(_CHANNELS)
        self.mix, self.out = nn.Linear(3 * _CHANNELS, 2 * _CHANNELS), nn.Linear(_CHANNELS, _CHANNELS)

    def forward(self, hidden: Tensor, present: Tensor) -> Tensor:
        """A gated convolution. Beyond a sequence's ends it sees zeros, however the sequence is padded."""
        now, gap = self.norm(hidden) * present, self.dilation
        padded = functional.pad(now, (0, 0, gap, gap))
        value, gate = self.mix(torch.cat([padded[:, : -2 * gap], now, padded[:, 2 * gap :]], dim=2)).chunk(
            2, 2
        )
        return hidden + self.out(value * functional.silu(gate))


class GaitNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.read = nn.Linear(FEATURES, _CHANNELS)
        self.blocks = nn.ModuleList(map(_Block, _DILATIONS))
        self.write = nn.Sequential(nn.LayerNorm(_CHANNELS), nn.Linear(_CHANNELS, WIDTH))

    def forward(self, features: Tensor) -> Tensor:
        hidden, present = self.read(features), features.abs().amax(dim=2, keepdim=True).sign()
        for block in self.blocks:
            hidden = block(hidden, present.to(hidden.dtype))
        return self.write(hidden)


def _losses(outputs: Tensor, batch: Batch) -> Losses:
    there = batch["present"] > 0
    found, truth = outputs.float()[there], batch["truth"][there]
    pairs = {name: (found[:, columns], truth[:, columns]) for name, columns in OUTPUTS.items()}
    losses = {name: weight * functional.mse_loss(*pairs[name]) for name, weight in _SQUARED.items()}
    losses |= {
        name: weight * functional.binary_cross_entropy_with_logits(*pairs[name])
        for name, weight in _BINARY.items()
    }
    return losses | {"kinds": 0.5 * functional.cross_entropy(*pairs["kinds"])}


def _sequences(job: Job, loops: list[Loop], count: int) -> dict[str, Array]:
    capture, rng = read_capture(job.data), np.random.default_rng(job.seed)
    rows = [sequence(capture, loops, rng) for _ in range(count)]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def train(job: Job) -> StoredModel:
    steps = job.steps or STEPS
    loops, count = measured_loops(job, min(steps, _LOOPS)), steps * _SEQUENCES_A_STEP
    key = (job.seed, count, [loop.errors for loop in loops], gait_examples, walker)
    pool = job.cached("gait-sequences", key, partial(_sequences, job, loops, count))

    def draw(rng: Generator) -> dict[str, Array]:
        rows = [
            spoiled(pool["points"][row], pool["truth"][row], rng) for row in rng.integers(count, size=_BATCH)
        ]
        return dict(
            zip(("features", "truth", "present"), map(np.array, zip(*rows, strict=True)), strict=True)
        )

    def losses(batch: Batch) -> Losses:
        return _losses(network(batch["features"]), batch)

    torch.manual_seed(job.seed)
    network = GaitNetwork()
    fit(network, head_optimisers(network, block_rate=1.2e-3), draw, losses, steps, job, key=key)
    return job.publish(
        to_onnx(network, {"features": torch.ones(2, 64, FEATURES)}, {"features": [0, 1]}),
        "Reads footfalls, sides, the kind of gait, the view and lifted paws from keypoints over time.",
        ["dog-motion", "scenes"],
        steps,
        needs=(),
    )
