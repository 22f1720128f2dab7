"""The training loop of every head."""

import time
from collections.abc import Callable

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from painscope.inference.runtime import limit_threads
from painscope.training.job import Job, log

Losses = dict[str, Tensor]
_CHECKPOINT_SECONDS = 60


def use_threads(count: int) -> None:
    """0 leaves every library its default."""
    if count:
        torch.set_num_threads(count)
        cv2.setNumThreads(count)
        limit_threads(count)


def fit(
    network: nn.Module,
    optimisers: list[torch.optim.Optimizer],
    losses: Callable[[Generator], Losses],
    steps: int,
    job: Job,
    stage: str = "",
) -> None:
    """Minimise `losses`, which draws its own batch from the generator that it is given.

    Each step has its own seed, so a run that resumes from its checkpoint sees the batches it would have seen.
    """
    checkpoint = job.checkpoints / f"{job.name}{stage}-seed{job.seed}-{steps}.pt"
    parts: list[nn.Module | torch.optim.Optimizer] = [network, *optimisers]
    done = 0
    if checkpoint.exists():
        done, *states = torch.load(checkpoint, weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
        log.info("resuming at step %d from %s", done, checkpoint)
    groups = [group for optimiser in optimisers for group in optimiser.param_groups]
    bf16 = torch.cpu._is_avx512_bf16_supported()
    network.train()
    saved, recent = time.monotonic(), []
    for step in range(done + 1, steps + 1):
        share = min(step / min(50, steps / 10), 1, (steps + 1 - step) / (0.7 * steps))
        for group in groups:
            group["lr"] = group.setdefault("peak_lr", group["lr"]) * share
        with torch.autocast("cpu", enabled=bf16):
            terms = losses(np.random.default_rng([job.seed, step]))
        network.zero_grad()
        torch.stack(list(terms.values())).sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0, error_if_nonfinite=True)
        for optimiser in optimisers:
            optimiser.step()
        recent.append([term.item() for term in terms.values()])
        if step == steps or time.monotonic() - saved > _CHECKPOINT_SECONDS:
            means = ", ".join(
                f"{name} {mean:.3f}" for name, mean in zip(terms, np.mean(recent, 0), strict=True)
            )
            log.info("%s%s step %d of %d: %s", job.name, stage, step, steps, means)
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
            torch.save([step, *(part.state_dict() for part in parts)], checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            saved, recent = time.monotonic(), []
    network.eval()


def head_optimisers(head: nn.Module) -> list[torch.optim.Optimizer]:
    """Muon for the pretrained blocks' matrices, which it tunes in fewer steps; AdamW for the rest."""
    tuned = {name: weight for name, weight in head.named_parameters() if weight.requires_grad}
    matrices = [tuned.pop(name) for name in list(tuned) if "blocks" in name and tuned[name].ndim == 2]
    return [
        torch.optim.Muon(matrices, lr=4e-4, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(tuned.values(), lr=2e-3, weight_decay=0.0, fused=True),
    ]
