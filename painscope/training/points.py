"""The head that finds an animal's points and box in a crop, for dogs and for sheep faces."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from painscope.core.geometry import Array, bounding_box, box_around, centre, contains, grown
from painscope.inference.points import CELLS_PER_TOKEN, PointTask
from painscope.media.crops import PADDING, cut
from painscope.training.augment import degrade, occlude
from painscope.training.backbone import WIDTH, Neck, export_head
from painscope.training.datasets import Photo, pixels
from painscope.training.fit import Losses, fit, head_optimisers
from painscope.training.job import Job


@dataclass(frozen=True)
class Subject:
    """Something to crop. NaN marks what is not known, and has no loss."""

    photo: Photo
    box: Array
    points: Array
    visible: Array
    presence: float
    box_weight: float = 1.0

    @classmethod
    def without_points(
        cls, photo: Photo, box: Array, task: PointTask, presence: float, box_weight: float = 0.0
    ) -> "Subject":
        count = len(task.skeleton)
        return cls(photo, box, np.full((count, 2), np.nan), np.full(count, np.nan), presence, box_weight)


@dataclass(frozen=True)
class Recipe:
    task: PointTask
    pools: list[tuple[float, list[Subject]]]
    """Each pool's share of a batch."""
    blocks: int
    batch: int
    sizes: tuple[int, ...]
    max_degrees: float
    smallest_detail: float


def random_boxes(photos: list[Photo], rng: Generator, each: int) -> list[tuple[Photo, Array]]:
    return [
        (photo, box_around(rng.uniform(0.1, 0.9, 2) * photo.box[2:], size * rng.uniform(0.75, 1.3, 2)))
        for photo in photos
        for size in photo.box[2:].min() * rng.uniform(0.1, 0.8, each)
    ]


class PointHead(nn.Module):
    def __init__(self, points: int, blocks: int) -> None:
        super().__init__()
        self.points = points
        self.neck = Neck(blocks)
        self.local = nn.Conv2d(WIDTH, WIDTH, 3, padding=1, groups=WIDTH)
        self.heat = nn.Linear(WIDTH, points * CELLS_PER_TOKEN**2)
        self.visible = nn.Linear(WIDTH, points)
        self.edges = nn.Linear(WIDTH, 8)
        self.presence = nn.Linear(2 * WIDTH, 1)

    def logits(self, grid: Tensor, summary: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        grid, summary = self.neck(grid, summary)
        grid = grid + functional.gelu(self.local(grid.permute(0, 3, 1, 2))).permute(0, 2, 3, 1)
        heat = functional.pixel_shuffle(self.heat(grid).permute(0, 3, 1, 2), CELLS_PER_TOKEN).float()
        heat = heat.flatten(2).log_softmax(dim=2).reshape(heat.shape)
        # A point's visibility is read from the tokens where the point is thought to be.
        where = functional.avg_pool2d(heat.detach().exp(), CELLS_PER_TOKEN) * CELLS_PER_TOKEN**2
        visible = (self.visible(grid).permute(0, 3, 1, 2) * where).sum(dim=(2, 3))
        presence = self.presence(torch.cat([summary, grid.mean(dim=(1, 2))], dim=1))[:, 0].float()
        return heat, visible, self._box(grid), presence

    def _box(self, grid: Tensor) -> Tensor:
        """Every token votes for each edge of the box, with a weight of its own."""
        offsets, weights = self.edges(grid).float().flatten(1, 2).chunk(2, dim=2)
        ones = torch.ones_like(grid[0, :, :, 0], dtype=torch.float32)
        x, y = (ones.cumsum(1) - 0.5) / ones.sum(1, True), (ones.cumsum(0) - 0.5) / ones.sum(0, True)
        places = torch.stack([x, y, x, y], dim=2).flatten(0, 1)
        low, high = ((places + 0.1 * offsets) * weights.softmax(dim=1)).sum(dim=1).chunk(2, dim=1)
        return torch.cat([low, high - low], dim=1)

    def forward(self, grid: Tensor, summary: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        heat, visible, box, presence = self.logits(grid, summary)
        return heat.exp(), visible.sigmoid(), box, presence.sigmoid()


def _draw(recipe: Recipe, rng: Generator) -> Subject:
    shares = np.array([share for share, _ in recipe.pools])
    _, pool = recipe.pools[rng.choice(len(shares), p=shares / shares.sum())]
    return pool[rng.integers(len(pool))]


def example(recipe: Recipe, size: int, rng: Generator) -> tuple[Array, Subject]:
    """A random crop, and its subject in shares of the crop's side."""
    subject = _draw(recipe, rng)
    # Most boxes are nearly right, as when they come from the last frame; some are a detector's rough guess.
    error = 0.16 if rng.random() < 0.25 else 0.06
    middle = centre(subject.box) + subject.box[2:] * rng.normal(0, 0.6 * error, 2)
    rough = box_around(middle, subject.box[2:] * np.exp(rng.normal(0, error) + rng.normal(0, error, 2)))
    turn = np.radians(rng.uniform(-1, 1) * recipe.max_degrees) * (rng.random() < 0.6)
    crop = replace(recipe.task.crop(rough, size), radians=turn, mirrored=rng.random() < 0.5)
    picture = cut(pixels(subject.photo.path), crop)
    order = recipe.task.skeleton.mirror if crop.mirrored else slice(None)
    points, visible = crop.from_picture(subject.points)[order], subject.visible[order].copy()
    labelled = np.flatnonzero(~np.isnan(points[:, 0]))
    box = crop.box_from_picture(subject.box)
    box = bounding_box(np.vstack([box[:2], box[:2] + box[2:], points[labelled]]))
    if len(labelled) and rng.random() < 0.25:
        cover = box_around(points[rng.choice(labelled)], size * rng.uniform(0.1, 0.3, 2))
        cover[:2] += cover[2:] * rng.uniform(-0.3, 0.3, 2)
        occlude(picture, cover, pixels(_draw(recipe, rng).photo.path), rng)
        visible[contains(cover, points)] = 0
    picture = degrade(picture, rng, recipe.smallest_detail)
    if rng.random() < 0.2:
        frame = grown(box, rng.uniform(0.9, 1.3))
        frame[:2] += frame[2:] * rng.uniform(-0.12, 0.12, 2)
        picture = _framed(picture, frame)
        visible[labelled[~contains(frame, points[labelled])]] = 0
    outside = labelled[~contains(np.array([0, 0, size, size]), points[labelled])]
    points[outside], visible[outside] = np.nan, 0
    return picture, replace(subject, box=box / size, points=points / size, visible=visible)


def _framed(picture: Array, frame: Array) -> Array:
    """As if the photo ended at this frame."""
    left, top, right, bottom = np.maximum([*frame[:2], *(frame[:2] + frame[2:])], 0).astype(int)
    framed = np.full_like(picture, PADDING)
    framed[top:bottom, left:right] = picture[top:bottom, left:right]
    return framed


def _known_cross_entropy(logits: Tensor, truth: Tensor) -> Tensor:
    known = ~truth.isnan()
    total = functional.binary_cross_entropy_with_logits(logits[known], truth[known], reduction="sum")
    return total / known.sum().clamp(min=1)


def _losses(outputs: tuple[Tensor, ...], subjects: tuple[Subject, ...]) -> Losses:
    heat, visible, box, presence = outputs

    def truth(name: str) -> Tensor:
        return torch.tensor(np.array([getattr(subject, name) for subject in subjects]), dtype=torch.float32)

    points = truth("points") * heat.shape[-1] - 0.5
    labelled = ~points[..., 0].isnan()
    across, down = (-((torch.arange(heat.shape[-1]) - points[labelled].T[..., None]) ** 2) / 2).softmax(2)
    box_error = (box - truth("box")).abs().mean(dim=1)
    return {
        "points": -(heat[labelled] * down[:, :, None] * across[:, None]).sum() / labelled.sum().clamp(min=1),
        "visible": 0.5 * _known_cross_entropy(visible, truth("visible")),
        "box": 6 * (box_error * truth("box_weight")).mean(),
        "presence": 0.5 * _known_cross_entropy(presence, truth("presence")),
    }


def fit_points(recipe: Recipe, steps: int, job: Job) -> bytes:
    torch.manual_seed(job.seed)
    head = PointHead(len(recipe.task.skeleton), recipe.blocks)
    backbone = job.models.network("backbone")

    def losses(rng: Generator) -> Losses:
        size = int(rng.choice(recipe.sizes))
        pictures, subjects = zip(*(example(recipe, size, rng) for _ in range(recipe.batch)), strict=True)
        tokens = [torch.from_numpy(part) for part in backbone(np.stack(pictures))]
        return _losses(head.logits(*tokens), subjects)

    fit(head, head_optimisers(head), losses, steps, job)
    rng = np.random.default_rng(job.seed)
    return export_head(head, job, [example(recipe, max(recipe.sizes), rng)[0] for _ in range(64)])
