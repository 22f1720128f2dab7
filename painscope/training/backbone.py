"""The frozen start of DINOv2-small that every head reads, and the later blocks that heads start from."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import Dinov2Model

from painscope.core.geometry import Crop, box_around, centre
from painscope.inference.stored_model import StoredModel
from painscope.media.crops import cut
from painscope.training.datasets import pixels, read_labels
from painscope.training.export import to_int8, to_onnx
from painscope.training.fit import DEVICE
from painscope.training.job import Job

PRETRAINED = "facebook/dinov2-small"
SHARED_BLOCKS = 8
WIDTH = 384
_INT8_ERROR = 0.15
"""How far the int8 network's tokens are from the exact ones, as a share of each channel's spread."""


class Backbone(nn.Module):
    """8-bit RGB pictures (batch, height, width, 3) to a grid of tokens and the class token."""

    def __init__(self, pretrained: str = PRETRAINED, blocks: int = SHARED_BLOCKS) -> None:
        super().__init__()
        dino = Dinov2Model.from_pretrained(pretrained)
        self.embeddings = dino.embeddings
        self.blocks = nn.Sequential(*dino.encoder.layer[:blocks])

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        mean, spread = torch.tensor([[123.675, 116.28, 103.53], [58.395, 57.12, 57.375]]).to(pictures.device)
        grid = self.embeddings.patch_embeddings.projection(((pictures - mean) / spread).permute(0, 3, 1, 2))
        places = self.embeddings.position_embeddings
        table = places[:, 1:].reshape(1, 37, 37, -1).permute(0, 3, 1, 2)
        grid = grid + functional.interpolate(table, size=grid.shape[2:], mode="bicubic")
        summary = (self.embeddings.cls_token + places[:, :1])[0].expand(grid.shape[0], -1)
        return through(self.blocks, grid.permute(0, 2, 3, 1), summary)


def through(blocks: nn.Module, grid: Tensor, summary: Tensor) -> tuple[Tensor, Tensor]:
    tokens = blocks(torch.cat([summary[:, None], grid.flatten(1, 2)], dim=1))
    return tokens[:, 1:].reshape(grid.shape), tokens[:, 0]


class Neck(nn.Module):
    """A head's own copy of the pretrained blocks that follow the backbone."""

    def __init__(
        self, blocks: int, frozen: int = 0, pretrained: str = PRETRAINED, after: int = SHARED_BLOCKS
    ) -> None:
        super().__init__()
        dino = Dinov2Model.from_pretrained(pretrained)
        self.width: int = dino.config.hidden_size
        self.blocks = nn.Sequential(*dino.encoder.layer[after : after + blocks])
        self.blocks[:frozen].requires_grad_(False)
        self.norm = nn.LayerNorm(self.width)

    def forward(self, grid: Tensor, summary: Tensor) -> tuple[Tensor, Tensor]:
        grid, summary = through(self.blocks, grid, summary)
        return self.norm(grid), self.norm(summary)


def frozen_backbone(job: Job) -> Callable[[Tensor], tuple[Tensor, ...]]:
    """On a processor it is the int8 network that analysis runs, which is much faster there than torch."""
    if DEVICE.type == "cpu":
        network = job.models.network("backbone")
        return lambda pictures: tuple(map(torch.from_numpy, network(pictures.numpy())))
    exact = Backbone().to(DEVICE).eval().requires_grad_(False)

    def as_if_rounded(pictures: Tensor) -> tuple[Tensor, ...]:
        grid, summary = exact(pictures)
        return grid + _INT8_ERROR * grid.std(dim=(0, 1, 2)) * torch.randn_like(grid), summary

    return as_if_rounded


def export_head(head: nn.Module, job: Job, pictures: list[np.ndarray]) -> bytes:
    """The head as ONNX, with its transformer blocks in int8, calibrated on these pictures."""
    backbone = job.models.network("backbone")
    samples = [dict(zip(("grid", "summary"), backbone(picture[None]), strict=True)) for picture in pictures]
    examples = {name: torch.from_numpy(value) for name, value in samples[0].items()}
    return to_int8(to_onnx(head, examples, {"grid": [0, 1, 2], "summary": [0]}), samples, only="blocks")


def train(job: Job) -> StoredModel:
    """Nothing is learned: the pretrained blocks are exported and calibrated for int8."""
    rng = np.random.default_rng(job.seed)
    sets = ["dog-stanford", "animal-pose", "scenes", "flocks", "sheep-faces"]
    samples = []
    for name in sets:
        photos = read_labels(job.data / name / "train.json")
        for index in rng.choice(len(photos), 20):
            photo = photos[index]
            box = photo.animals[0].box if photo.animals and rng.random() < 0.6 else photo.box
            crop = Crop(box_around(centre(box), box[2:].max() * 1.1), 224, 224)
            samples.append({"pictures": cut(pixels(photo.path), crop)[None]})
    model = to_onnx(
        Backbone(), {"pictures": torch.from_numpy(samples[0]["pictures"])}, {"pictures": [0, 1, 2]}
    )
    description = f"The first {SHARED_BLOCKS} blocks of DINOv2-small, frozen, in int8. Every head reads it."
    return job.publish(to_int8(model, samples, only="blocks"), description, ["dinov2-small", *sets], needs=())
