"""The head that finds an animal's points and box in a crop, for dogs and for sheep faces."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from painscope.inference.refit import CELLS_PER_TOKEN
from painscope.training.backbone import Backbone, Neck, export_head, frozen_backbone
from painscope.training.fit import DEVICE, Batch, Losses, fit, head_optimisers
from painscope.training.job import Job
from painscope.training.point_examples import Recipe, batch, example

_TEACHER = "facebook/dinov2-base"
_TEACHER_PIXELS = 252
_TEACHER_SHARE = 0.25
"""Its steps, as a share of its pupil's."""
_DISTIL_BATCH = 128


class PointHead(nn.Module):
    def __init__(self, points: int, neck: Neck) -> None:
        super().__init__()
        self.neck, width = neck, neck.width
        self.local = nn.Conv2d(width, width, 3, padding=1, groups=width)
        self.heat = nn.Linear(width, points * CELLS_PER_TOKEN**2)
        self.visible = nn.Linear(width, points)
        self.edges = nn.Linear(width, 8)
        self.presence = nn.Linear(2 * width, 1)

    def logits(self, grid: Tensor, summary: Tensor) -> tuple[Tensor, ...]:
        grid, summary = self.neck(grid, summary)
        grid = grid + functional.gelu(self.local(grid.permute(0, 3, 1, 2))).permute(0, 2, 3, 1)
        heat = functional.pixel_shuffle(self.heat(grid).permute(0, 3, 1, 2), CELLS_PER_TOKEN).float()
        heat = heat.flatten(2).log_softmax(dim=2).reshape(heat.shape)
        # A point's visibility is read from the tokens where the point is thought to be.
        where = functional.avg_pool2d(heat.detach().exp(), CELLS_PER_TOKEN) * CELLS_PER_TOKEN**2
        visible = (self.visible(grid).permute(0, 3, 1, 2) * where).sum(dim=(2, 3))
        presence = self.presence(torch.cat([summary, grid.mean(dim=(1, 2))], dim=1))[:, 0].float()
        return heat, visible, self._box(grid), presence, grid

    def _box(self, grid: Tensor) -> Tensor:
        """Every token votes for each edge of the box, with a weight of its own."""
        offsets, weights = self.edges(grid).float().flatten(1, 2).chunk(2, dim=2)
        ones = torch.ones_like(grid[0, :, :, 0], dtype=torch.float32)
        x, y = (ones.cumsum(1) - 0.5) / ones.sum(1, True), (ones.cumsum(0) - 0.5) / ones.sum(0, True)
        places = torch.stack([x, y, x, y], dim=2).flatten(0, 1)
        low, high = ((places + 0.1 * offsets) * weights.softmax(dim=1)).sum(dim=1).chunk(2, dim=1)
        return torch.cat([low, high - low], dim=1)

    def forward(self, grid: Tensor, summary: Tensor) -> tuple[Tensor, ...]:
        """The last output is the tokens that the heatmaps are read from, which a refit builds on."""
        heat, visible, box, presence, tokens = self.logits(grid, summary)
        return heat.exp(), visible.sigmoid(), box, presence.sigmoid(), tokens


def _known_cross_entropy(logits: Tensor, truth: Tensor) -> Tensor:
    known = ~truth.isnan()
    each = functional.binary_cross_entropy_with_logits(logits, truth.nan_to_num(), reduction="none")
    return (each * known).sum() / known.sum().clamp(min=1)


def surprise(heat: Tensor, points: Tensor) -> Tensor:
    """The cross entropy of log heatmaps with the labelled points, which are in shares of the crop's side."""
    points, cells = points * heat.shape[-1] - 0.5, torch.arange(heat.shape[-1], device=heat.device)
    labelled = ~points[..., 0].isnan()
    across, down = (-((cells - points.nan_to_num()[..., None]) ** 2) / 2).softmax(dim=3).unbind(dim=2)
    each = -(heat * down[..., None] * across[..., None, :]).sum(dim=(2, 3))
    return (each * labelled).sum() / labelled.sum().clamp(min=1)


def _losses(outputs: tuple[Tensor, ...], truth: Batch) -> Losses:
    heat, visible, box, presence, _ = outputs
    return {
        "points": surprise(heat, truth["points"]),
        "visible": 0.5 * _known_cross_entropy(visible, truth["visible"]),
        "box": 6 * ((box - truth["box"]).abs().mean(dim=1) * truth["box_weight"]).mean(),
        "presence": 0.5 * _known_cross_entropy(presence, truth["presence"]),
    }


def fit_teacher(recipe: Recipe, steps: int, job: Job) -> Callable[[Tensor], tuple[Tensor, ...]]:
    """A network four times as large, most of it tuned, on larger crops."""
    trunk = Backbone(_TEACHER, blocks=4).to(DEVICE).eval().requires_grad_(False)
    head = PointHead(len(recipe.task.skeleton), Neck(blocks=8, pretrained=_TEACHER, after=4))
    larger = replace(recipe, sizes=(_TEACHER_PIXELS,))

    def losses(truth: Batch) -> Losses:
        return _losses(head.logits(*trunk(truth["pictures"])), truth)

    draw = partial(batch, larger, _DISTIL_BATCH)
    fit(head, head_optimisers(head, block_rate=1.5e-4), draw, losses, steps, job, "-teacher", key=larger)
    return torch.no_grad()(lambda pictures: head(*trunk(pictures)))


def _distillation_loss(heat: Tensor, teacher_answers: tuple[Tensor, ...], truth: Batch) -> Tensor:
    """The teacher also places the points that have no label, such as the withers and the far legs."""
    wanted = functional.interpolate(teacher_answers[0], heat.shape[2:], mode="bilinear", antialias=True)
    each = -(heat * wanted).sum(dim=(2, 3)) / wanted.sum(dim=(2, 3))
    weight = teacher_answers[1].sqrt() * (truth["box_weight"] > 0)[:, None]
    return 2 * (each * weight).sum() / weight.sum().clamp(min=1)


def fit_head(recipe: Recipe, steps: int, job: Job) -> PointHead:
    torch.manual_seed(job.seed)
    head, backbone = PointHead(len(recipe.task.skeleton), Neck(recipe.blocks)), frozen_backbone(job)
    teacher = fit_teacher(recipe, math.ceil(steps * _TEACHER_SHARE), job) if job.distil else None

    def losses(truth: Batch) -> Losses:
        outputs = head.logits(*backbone(truth["pictures"]))
        lesson = {"lesson": _distillation_loss(outputs[0], teacher(truth["clean"]), truth)} if teacher else {}
        return _losses(outputs, truth) | lesson

    if job.distil:
        draw = partial(batch, recipe, _DISTIL_BATCH, clean_size=_TEACHER_PIXELS)
    else:
        draw = partial(batch, recipe, recipe.batch)
    key = (recipe, job.models.fingerprints("backbone"), job.distil and (_TEACHER, _TEACHER_SHARE))
    fit(head, head_optimisers(head), draw, losses, steps, job, "-distilled" * job.distil, key=key)
    return head


def fit_points(recipe: Recipe, steps: int, job: Job, undistilled_steps: int = 0) -> bytes:
    """With `undistilled_steps`, a distilled head is averaged with one that had only the labels.

    Both start from the same weights, so their mean works (Wortsman et al. 2022).
    """
    head = fit_head(recipe, steps, job)
    if job.distil and undistilled_steps:
        other = fit_head(recipe, undistilled_steps, replace(job, distil=False)).state_dict()
        head.load_state_dict({name: (weight + other[name]) / 2 for name, weight in head.state_dict().items()})
    rng = np.random.default_rng(job.seed)
    samples = [example(recipe, max(recipe.sizes), rng)[0] for _ in range(min(64, 4 + steps))]
    return export_head(head, job, samples)
