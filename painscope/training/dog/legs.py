"""Teaches the pose model's leg points on renderings of moving dogs.

Photos show mostly standing dogs from the front, and their labellers did not agree on left and right from
behind. A small head reads the pose model's tokens and corrects its heatmaps, so the pose model itself, and
what users have retrained from it, stay as they are.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn import functional

from painscope.core.geometry import Array, box_around, centre
from painscope.core.skeleton import DOG, LEG_POINTS
from painscope.inference.points import DOG_POSE, VIDEO_PIXELS
from painscope.inference.refit import CELLS_PER_TOKEN
from painscope.inference.stored_model import StoredModel
from painscope.media.crops import cut
from painscope.simulation.body import UP, keypoints
from painscope.simulation.camera import Viewpoint
from painscope.simulation.capture import read_capture
from painscope.simulation.render import Look, render
from painscope.simulation.walker import Fault, random_lameness, random_walker
from painscope.training.augment import degrade
from painscope.training.backbone import WIDTH
from painscope.training.dog import pose as dog_pose
from painscope.training.export import to_onnx
from painscope.training.fit import Batch, Losses, fit, head_optimisers
from painscope.training.job import Job
from painscope.training.point_examples import example
from painscope.training.points import surprise

STEPS = 2000
_BATCH = 32
_CHUNK = 240
_PASSES = 4
"""Over the crops, whose features are computed once."""
_PHOTOS_EVERY = 4
"""One chunk in so many is of real photos."""
_WIDTH = 160
_FAULTS = (
    Fault.NONE,
    Fault.NONE,
    Fault.LIMP,
    Fault.TOE_TOUCHING,
    Fault.CARRIED,
    Fault.CARRIED,
    Fault.IRREGULAR,
)
_TWINS = [LEG_POINTS.index(DOG.mirror[point]) for point in LEG_POINTS]


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.local = nn.Conv2d(_WIDTH, _WIDTH, 3, padding=1, groups=_WIDTH)
        self.attend = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 3 * _WIDTH))
        self.merge = nn.Linear(_WIDTH, _WIDTH)
        self.mlp = nn.Sequential(
            nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 2 * _WIDTH), nn.GELU(), nn.Linear(2 * _WIDTH, _WIDTH)
        )

    def forward(self, grid: Tensor) -> Tensor:
        grid = grid + self.local(grid.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        heads = self.attend(grid).reshape(grid.shape[0], -1, 3, _WIDTH // 40, 40).permute(2, 0, 3, 1, 4)
        query, key, value = heads.unbind()
        # On a processor, torch's own attention takes five times as long to train in bf16.
        attended = (query / 40**0.5 @ key.transpose(2, 3)).softmax(dim=3) @ value
        grid = grid + self.merge(attended.transpose(1, 2).reshape(grid.shape))
        return grid + self.mlp(grid)


class LegHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        cells = len(LEG_POINTS) * CELLS_PER_TOKEN**2
        self.read = nn.Linear(2 * WIDTH + cells, _WIDTH)
        self.blocks = nn.Sequential(*(_Block() for _ in range(3)))
        self.norm, self.change = nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, cells)
        self.trust = nn.Parameter(torch.tensor([0.5, 0.5]))
        nn.init.zeros_(self.change.weight)

    def logits(self, grid: Tensor, tokens: Tensor, heat: Tensor) -> Tensor:
        """`heat` is the pose model's, for the leg points."""
        root = heat.sqrt()
        cells = 8 * functional.pixel_unshuffle(root, CELLS_PER_TOKEN).permute(0, 2, 3, 1)
        hidden = self.read(torch.cat([functional.layer_norm(grid, [WIDTH]), tokens, cells], dim=3))
        change = self.change(self.norm(self.blocks(hidden))).permute(0, 3, 1, 2)
        own, either = (heat + 1e-6).log(), (heat + heat[:, _TWINS] + 1e-6).log()
        logits = (
            self.trust[0] * own + self.trust[1] * either + functional.pixel_shuffle(change, CELLS_PER_TOKEN)
        )
        return logits.flatten(2).log_softmax(dim=2).reshape(heat.shape)


def _pooled(grid: Tensor, tokens: Tensor) -> Tensor:
    return torch.cat([functional.layer_norm(grid, [WIDTH]), tokens], dim=3).mean(dim=(1, 2))


class Taught(nn.Module):
    """Also gives the probability that the crop holds a dog like the rendered ones, which the pose model doubts."""

    def __init__(self, legs: LegHead, regression: LogisticRegression) -> None:
        super().__init__()
        self.legs = legs
        self.slope, self.intercept = (
            torch.tensor(regression.coef_[0]).float(),
            float(regression.intercept_[0]),
        )

    def forward(self, grid: Tensor, tokens: Tensor, heat: Tensor) -> tuple[Tensor, Tensor]:
        presence = ((_pooled(grid, tokens) * self.slope).sum(dim=1) + self.intercept).sigmoid()
        return self.legs.logits(grid, tokens, heat).exp(), presence


def _without_dogs(job: Job, count: int) -> dict[str, Array]:
    """Other animals, parts of photos, and the rendered places with nothing in them."""
    rng, recipe = np.random.default_rng(job.seed), dog_pose.recipe(job)
    recipe = replace(recipe, pools=recipe.pools[3:])
    crops = [example(recipe, VIDEO_PIXELS, rng)[0] for _ in range(count)]
    crops += [picture for _ in range(count // 12) for picture, _ in _rendered(job, rng, empty=True)]
    return features(job, [(picture, np.zeros((len(DOG), 2))) for picture in crops])


def _presence(dogs: list[dict[str, Array]], others: dict[str, Array]) -> LogisticRegression:
    rows = [
        _pooled(*(torch.from_numpy(chunk[name].astype(np.float32)) for name in ("grid", "tokens"))).numpy()
        for chunk in (others, *dogs)
    ]
    table = np.concatenate(rows)
    return LogisticRegression(C=3, max_iter=500).fit(table, np.arange(len(table)) >= len(rows[0]))


def _rendered(job: Job, rng: Generator, empty: bool = False) -> list[tuple[Array, Array]]:
    """Three crops of one dog, each with its points in shares of the crop's side."""
    walker = random_walker(
        read_capture(job.data), rng, random_lameness(rng, _FAULTS[rng.integers(len(_FAULTS))])
    )
    times = np.arange(18) / 18 * walker.seconds
    joints, look = walker.motion(times, rng).joints, Look.random(job.data, "train", rng, 0.35)
    crops = []
    for row in range(2, 18, 6):
        viewpoint = Viewpoint.random(rng)
        if rng.random() < 0.35:
            viewpoint = replace(viewpoint, bearing=rng.choice([-1, 1]) * np.radians(rng.uniform(65, 135)))
        camera = replace(viewpoint, fill=0.55).camera(joints, times, (400, 320), rng)[[row]]
        (picture,) = render(joints[[row]] + empty * 50_000 * UP, camera, look, walker.build.girth)
        box = camera.box_of(joints[[row]])[0]
        box = box_around(centre(box) + box[2:] * rng.normal(0, 0.03, 2), box[2:] * rng.normal(1, 0.05, 2))
        crop = DOG_POSE.crop(box, VIDEO_PIXELS)
        points = crop.from_picture(camera.project(keypoints(joints[[row]]))[0]) / VIDEO_PIXELS
        crops.append((degrade(cut(picture, crop), rng, 0.4), points))
    return crops


def _chunk(job: Job, number: int, size: int) -> dict[str, Array]:
    rng = np.random.default_rng([job.seed, number])
    if number % _PHOTOS_EVERY == 1:
        recipe = dog_pose.recipe(job)
        recipe = replace(recipe, pools=recipe.pools[:2])
        drawn = [example(recipe, VIDEO_PIXELS, rng) for _ in range(size)]
        crops = [(picture, subject.points) for picture, subject, _ in drawn]
    else:
        crops = [crop for _ in range(size // 3) for crop in _rendered(job, rng)]
    return features(job, crops)


def features(job: Job, crops: list[tuple[Array, Array]]) -> dict[str, Array]:
    rows = []
    for picture, points in crops:
        grid, summary = job.models.network("backbone")(picture[None])
        heat, *_, tokens = job.models.network("dog-pose")(grid, summary)
        rows.append((grid[0], tokens[0], np.sqrt(heat[0, LEG_POINTS]), points[LEG_POINTS]))
    names = ("grid", "tokens", "root_heat", "points")
    return {
        name: np.array(column, np.float16)
        for name, column in zip(names, zip(*rows, strict=True), strict=True)
    }


def train(job: Job) -> StoredModel:
    steps, chunks = job.steps or STEPS, []
    size, made_by = min(_CHUNK, 6 * steps), job.models.version("backbone", "dog-pose")
    count = max(2, steps * _BATCH // (_PASSES * _CHUNK))
    for number in range(count):
        key = (job.seed, number, size, made_by)
        chunks.append(job.cached("leg-crops", key, partial(_chunk, job, number, size)))
        job.report("rendering", number + 1, count)

    def draw(rng: Generator) -> dict[str, Array]:
        picks = list(zip(rng.integers(count, size=_BATCH), rng.integers(size, size=_BATCH), strict=True))
        return {name: np.array([chunks[chunk][name][row] for chunk, row in picks]) for name in chunks[0]}

    def losses(batch: Batch) -> Losses:
        logits = head.logits(batch["grid"].float(), batch["tokens"].float(), batch["root_heat"].float() ** 2)
        return {"points": surprise(logits, batch["points"].float())}

    torch.manual_seed(job.seed)
    head = LegHead()
    fit(head, head_optimisers(head, block_rate=6e-4), draw, losses, steps, job, key=(count, size, made_by))
    rendered = [chunk for number, chunk in enumerate(chunks) if number % _PHOTOS_EVERY != 1]
    others = job.cached("no-dogs", (job.seed, size, made_by), partial(_without_dogs, job, 5 * size))
    first = {name: torch.from_numpy(column[:1].astype(np.float32)) for name, column in chunks[0].items()}
    examples = {"grid": first["grid"], "tokens": first["tokens"], "heat": first["root_heat"]}
    return job.publish(
        to_onnx(Taught(head, _presence(rendered[:8], others)), examples, {name: [0] for name in examples}),
        "Corrects dog-pose's leg points in video, above all their left and right. Taught on rendered dogs.",
        ["dog-motion", "dog-stanford", "scenes"],
        steps,
        needs=("backbone", "dog-pose"),
    )
