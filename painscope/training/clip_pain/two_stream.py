"""The dog pain networks of Zhu et al. 2022: ConvLSTMs on pictures, beside an LSTM on keypoints."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from painscope.core.skeleton import DOG
from painscope.findings.clip_pain.clips import CROP_PIXELS

_LAYERS = 4


class ConvLSTM(nn.Module):
    """Eq. 7, with one peephole weight for each channel and gate."""

    def __init__(self, inputs: int, channels: int, kernel: int) -> None:
        super().__init__()
        self.from_input = nn.Conv2d(inputs, 4 * channels, kernel, padding=kernel // 2)
        self.from_hidden = nn.Conv2d(channels, 4 * channels, kernel, padding=kernel // 2, bias=False)
        self.peepholes = nn.Parameter(0.1 * torch.randn(3, channels, 1, 1))

    def forward(self, frames: Tensor) -> Tensor:
        """(batch, time, channels, height, width) in and out."""
        peep_forget, peep_input, peep_output = self.peepholes
        hidden: list[Tensor] = []
        cell = torch.zeros(())
        for frame in frames.unbind(dim=1):
            gates = self.from_input(frame.contiguous(memory_format=torch.channels_last))
            if hidden:
                gates = gates + self.from_hidden(hidden[-1])
            forget, admit, candidate, output = gates.chunk(4, dim=1)
            kept = torch.sigmoid(forget + peep_forget * cell) * cell
            cell = kept + torch.sigmoid(admit + peep_input * cell) * torch.tanh(candidate)
            hidden.append(torch.sigmoid(output + peep_output * cell) * torch.tanh(cell))
        return torch.stack(hidden, dim=1)


def _attention(states: Tensor) -> Tensor:
    """Eq. 9: how much each time step attends to each other one."""
    return torch.softmax(states @ states.transpose(1, 2) / states.shape[2] ** 0.5, dim=2)


def _attended(states: Tensor) -> Tensor:
    """Eq. 8, averaged over time."""
    return (_attention(states) @ states).mean(dim=1)


class PictureStream(nn.Module):
    def __init__(self, inputs: int, channels: int, kernel: int) -> None:
        super().__init__()
        counts = [inputs] + [channels] * (_LAYERS - 1)
        self.layers = nn.ModuleList(ConvLSTM(count, channels, kernel) for count in counts)
        self.norms = nn.ModuleList(nn.BatchNorm2d(channels) for _ in counts)

    def last_maps(self, pictures: Tensor) -> Tensor:
        """The output of the last convolutional layer, which Grad-CAM explains."""
        maps = self.layers[0](pictures.permute(0, 1, 4, 2, 3) / 64.0 - 2)
        for number in range(1, _LAYERS):
            maps = self.layers[number](self._pooled(maps, number - 1))
        return maps

    def _pooled(self, maps: Tensor, layer: int) -> Tensor:
        pooled = self.norms[layer](functional.max_pool2d(maps.flatten(0, 1), 2))
        return pooled.reshape(*maps.shape[:2], *pooled.shape[1:])

    def summary(self, maps: Tensor) -> Tensor:
        return _attended(self._pooled(maps, -1).flatten(2))

    def grad_cam(self, maps: Tensor, weights: Tensor) -> Tensor:
        """Eq. 11 and 12 for `summary @ weights`, with the gradient in closed form so that it can be exported."""
        pooled = self._pooled(maps, -1)
        states = pooled.flatten(2)
        steps, size = states.shape[1:]
        weights, attention = weights[:size], _attention(states)
        votes = (states @ weights)[:, None]
        by_similarity = attention * (votes - (attention * votes).sum(dim=2, keepdim=True)) / size**0.5
        gradient = attention.sum(dim=1)[..., None] * weights
        gradient = (gradient + (by_similarity + by_similarity.transpose(1, 2)) @ states) / steps
        norm = self.norms[-1]
        assert isinstance(norm, nn.BatchNorm2d) and norm.running_var is not None
        # Max pooling passes each gradient to one cell, so a map's total is the same before and after it.
        totals = (
            gradient.reshape(pooled.shape).sum(dim=(3, 4))
            * norm.weight
            / (norm.running_var + norm.eps).sqrt()
        )
        importance = totals / (maps.shape[3] * maps.shape[4])
        return (importance[..., None, None] * maps).sum(dim=2).relu()


class KeypointStream(nn.Module):
    def __init__(self, units: int, inputs: int = 2 * len(DOG)) -> None:
        super().__init__()
        self.layers = nn.LSTM(inputs, units, _LAYERS, batch_first=True)
        # With torch's own start, four layers pass on almost nothing of the input, and SGD never gets going.
        for name, weight in self.layers.named_parameters():
            if name.startswith("weight_ih"):
                nn.init.normal_(weight, std=2 / weight.shape[1] ** 0.5)
            elif name.startswith("bias_ih"):
                nn.init.ones_(weight[units : 2 * units])

    def forward(self, poses: Tensor) -> Tensor:
        return _attended(self.layers(poses)[0])


class Streams(nn.Module):
    """A stream for each of the `pictures` ("crops", "flow") and, with any `units`, one for the keypoints."""

    def __init__(
        self,
        pictures: tuple[str, ...],
        units: int,
        pixels: int = CROP_PIXELS,
        channels: int = 32,
        kernel: int = 5,
    ) -> None:
        super().__init__()
        self.pictures = {
            name: PictureStream(3 if name == "crops" else 2, channels, kernel) for name in pictures
        }
        self.streams = nn.ModuleDict(self.pictures)
        self.keypoints = KeypointStream(units) if units else None
        self.fuse = nn.Linear(len(pictures) * channels * (pixels >> _LAYERS) ** 2 + units, 1)
        # Random signs from place to place would be noise in Grad-CAM, which averages the gradient over the map.
        nn.init.zeros_(self.fuse.weight)

    def fused(self, maps: dict[str, Tensor], poses: Tensor) -> Tensor:
        summaries = [stream.summary(maps[name]) for name, stream in self.pictures.items()]
        return self.fuse(torch.cat(summaries + ([self.keypoints(poses)] if self.keypoints else []), dim=1))[
            :, 0
        ]

    def logit(self, clips: dict[str, Tensor]) -> Tensor:
        return self.fused(
            {name: stream.last_maps(clips[name]) for name, stream in self.pictures.items()}, clips["poses"]
        )

    def forward(self, crops: Tensor, poses: Tensor) -> tuple[Tensor, Tensor]:
        """The two-stream network as analysis runs it: the score, and its Grad-CAM."""
        stream = self.pictures["crops"]
        maps = stream.last_maps(crops)
        return self.fused({"crops": maps}, poses).sigmoid(), stream.grad_cam(maps, self.fuse.weight[0])
