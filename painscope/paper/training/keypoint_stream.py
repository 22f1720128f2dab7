"""Trains the dog paper's keypoint stream alone, on any tracks with one label each."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.random import Generator
from torch import nn
from torch.nn import functional

from painscope.core.geometry import Array
from painscope.training.clip_pain.two_stream import KeypointStream
from painscope.training.fit import DEVICE, Batch, Losses, fit
from painscope.training.job import Job

STEPS = 400
_UNITS, _BATCH = 64, 32
_LENGTH, _EVERY = 20, 3
"""A window is this many poses, this many frames apart: 2 s, which holds a cow's whole stride."""
_NOISE = 0.3


def fit_keypoint_stream(tracks: list[Array], labels: Array, job: Job, stage: str) -> Callable[[Array], float]:
    """Returns a track's log odds, as the mean over its windows. Tracks are frames x coordinates."""
    torch.manual_seed(job.seed)
    every = np.concatenate(tracks)
    mean, spread = every.mean(axis=0), every.std(axis=0) + 1e-3
    network = nn.Sequential(KeypointStream(_UNITS, len(mean)), nn.Linear(_UNITS, 1))

    def window(track: Array, start: float) -> Array:
        first = round(start * max(0, len(track) - _LENGTH * _EVERY))
        return (track[np.minimum(first + _EVERY * np.arange(_LENGTH), len(track) - 1)] - mean) / spread

    def draw(rng: Generator) -> dict[str, Array]:
        rows = rng.integers(len(tracks), size=_BATCH)
        windows = np.stack([window(tracks[row], rng.random()) for row in rows])
        # A point that is off throughout keeps the network from knowing an animal by its build.
        windows += rng.normal(0, _NOISE, (_BATCH, 1, len(mean))) + rng.normal(0, _NOISE, windows.shape)
        return {"windows": windows, "labels": labels[rows].astype(np.float32)}

    def losses(batch: Batch) -> Losses:
        logits = network(batch["windows"])[:, 0].float()
        return {"lame": functional.binary_cross_entropy_with_logits(logits, 0.1 + 0.8 * batch["labels"])}

    fit(
        network,
        [torch.optim.AdamW(network.parameters(), 2e-3, weight_decay=0.1)],
        draw,
        losses,
        job.steps or STEPS,
        job,
        stage,
        key=(tracks, labels),
    )

    @torch.no_grad()
    def logits(track: Array) -> float:
        windows = np.stack([window(track, start) for start in np.linspace(0, 1, 16)])
        return float(network(torch.from_numpy(windows).to(DEVICE)).mean())

    return logits
