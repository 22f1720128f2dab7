"""The training loop of every network."""

import copy
import math
import os
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from painscope.core.geometry import Array
from painscope.core.output import whole_file
from painscope.training.job import Job, log
from painscope.training.keys import key_of

Batch = dict[str, Tensor]
Losses = dict[str, Tensor]
DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
_CHECKPOINT_SECONDS = 60
_REPORTS = 200
_LEAST_STEPS = 30
"""Before early stopping may choose. Batch norm's running statistics take about as long to settle."""


def mixed_precision() -> torch.autocast:
    quick = {"cpu": torch.cpu._is_avx512_bf16_supported, "cuda": torch.cuda.is_bf16_supported}
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=quick.get(DEVICE.type, bool)())


def on_device(arrays: dict[str, Any]) -> Batch:
    return {name: torch.as_tensor(array).to(DEVICE, non_blocking=True) for name, array in arrays.items()}


@dataclass
class EarlyStopping:
    """Keeps the weights whose loss on held-out animals was lowest."""

    loss: Callable[[], float]
    every: int
    """Steps."""
    patience: int
    """Checks without a gain."""
    curve: list[tuple[float, float]] = field(default_factory=list)
    """The training loss and the held-out loss at each check."""
    best: dict[str, Tensor] = field(default_factory=dict)

    @property
    def _candidates(self) -> list[float]:
        """Where there is nothing to learn, the untrained network's even odds would win, and be kept."""
        return [loss for _, loss in self.curve[math.ceil(_LEAST_STEPS / self.every) - 1 :]]

    def check(self, network: nn.Module, training_loss: float) -> None:
        network.eval()
        with torch.no_grad():
            loss = self.loss()
        network.train()
        if loss < min(self._candidates, default=math.inf):
            self.best = copy.deepcopy(network.state_dict())
        self.curve.append((training_loss, loss))

    @property
    def exhausted(self) -> bool:
        losses = self._candidates
        return bool(losses and len(losses) - np.argmin(losses) > self.patience)

    def state_dict(self) -> dict[str, Any]:
        return {"curve": self.curve, "best": self.best}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.curve, self.best = state["curve"], state["best"]


@dataclass(frozen=True)
class _Batches(Dataset[dict[str, Array]]):
    draw: Callable[[Generator], dict[str, Array]]
    seed: int

    def __getitem__(self, step: int) -> dict[str, Array]:
        return self.draw(np.random.default_rng([self.seed, step]))

    def at(self, steps: range) -> Iterable[dict[str, Any]]:
        """A GPU would wait for one core to draw its batches. Only a forked worker can share `draw`."""
        if DEVICE.type == "cpu" or sys.platform != "linux":
            return (self[step] for step in steps)
        return DataLoader(
            self,
            batch_size=None,
            sampler=steps,
            num_workers=max(1, len(os.sched_getaffinity(0)) - 1),
            multiprocessing_context="fork",
            worker_init_fn=lambda _: cv2.setNumThreads(0),
            pin_memory=True,
        )


def fit(
    network: nn.Module,
    optimisers: list[torch.optim.Optimizer],
    draw: Callable[[Generator], dict[str, Array]],
    losses: Callable[[Batch], Losses],
    steps: int,
    job: Job,
    stage: str = "",
    stopping: EarlyStopping | None = None,
    key: object = None,
) -> None:
    """Minimise `losses` over batches from `draw`, on a GPU if there is one. The network is left there.

    Each step has its own seed, so a run that resumes from its checkpoint sees the batches it would have seen.
    The rate rises and falls over the steps, unless `stopping` is to end them. A checkpoint serves only a run with
    the same network, optimisers, first batch and `key`, which holds the data and whatever else the losses read.
    """
    batches = _Batches(draw, job.seed)
    shapes = {name: tuple(weight.shape) for name, weight in network.state_dict().items()}
    settings = [optimiser.defaults for optimiser in optimisers]
    made_from = key_of(key, shapes, settings, batches[1], stopping and (stopping.every, stopping.patience))
    checkpoint = job.checkpoints / f"{job.name}{stage}-seed{job.seed}-{steps}-{made_from}.pt"
    network.to(DEVICE).train()
    results: list[nn.Module | EarlyStopping] = [network, stopping] if stopping else [network]
    parts, done = [*results, *optimisers], 0
    if checkpoint.exists():
        done, *states = torch.load(checkpoint, map_location=DEVICE, weights_only=True)
        for part, state in zip(parts, states, strict=False):
            part.load_state_dict(state)
        log.info("resuming at step %d from %s", done, checkpoint)
    groups = [group for optimiser in optimisers for group in optimiser.param_groups]
    saved, recent = time.monotonic(), []
    remaining = range(done + 1, steps + 1)
    for step, arrays in zip(remaining, batches.at(remaining), strict=True):
        share = 1 if stopping else min(step / min(50, steps / 10), 1, (steps + 1 - step) / (0.7 * steps))
        for group in groups:
            group["lr"] = group.setdefault("peak_lr", group["lr"]) * share
        with mixed_precision():
            terms = losses(on_device(arrays))
        loss = torch.stack(list(terms.values())).sum()
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0, error_if_nonfinite=True)
        for optimiser in optimisers:
            optimiser.step()
        recent.append(loss.item())
        if step % (stopping.every if stopping else math.ceil(steps / _REPORTS)) == 0 or step == steps:
            curves, recent = {"training loss": float(np.mean(recent))}, []
            if stopping:
                stopping.check(network, curves["training loss"])
                curves["held-out loss"] = stopping.curve[-1][1]
            job.report(f"{job.name}{stage}", step, steps, curves)
        last = step == steps or bool(stopping and stopping.exhausted)
        if last or time.monotonic() - saved > _CHECKPOINT_SECONDS:
            with whole_file(checkpoint) as scratch:
                kept = results if last else parts
                torch.save([steps if last else step, *(part.state_dict() for part in kept)], scratch)
            saved = time.monotonic()
        if last:
            break
    if stopping:
        network.load_state_dict(stopping.best)
    network.eval()


def head_optimisers(head: nn.Module, block_rate: float = 4e-4) -> list[torch.optim.Optimizer]:
    """Muon for the pretrained blocks' matrices, which it tunes in fewer steps; AdamW for the rest."""
    tuned = {name: weight for name, weight in head.to(DEVICE).named_parameters() if weight.requires_grad}
    matrices = [tuned.pop(name) for name in list(tuned) if "blocks" in name and tuned[name].ndim == 2]
    return [
        torch.optim.Muon(matrices, lr=block_rate, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(tuned.values(), lr=5 * block_rate, weight_decay=0.0, fused=True),
    ]
