"""HRNet (Sun et al. 2019), with the names that mmpose gives its weights, so that its checkpoints load."""

import pickle
import struct
from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn

from painscope.core.errors import PainscopeError
from painscope.paper.methods.mmpose import INPUT_PIXELS
from painscope.paper.training.foreign_checkpoint import read_weights
from painscope.training.export import to_onnx

_MODULES = (1, 4, 3)
"""In stages 2, 3 and 4."""


def _conv(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)


def _unit(inputs: int, outputs: int, kernel: int, stride: int, *after: nn.Module) -> nn.Sequential:
    return nn.Sequential(_conv(inputs, outputs, kernel, stride), nn.BatchNorm2d(outputs), *after)


class _Chain(nn.Module):
    """Convolutions `conv1`, `conv2` and so on, each with its batch norm."""

    def __init__(self, widths: list[int], kernels: list[int], stride: int = 1) -> None:
        super().__init__()
        self._length = len(kernels)
        for number, ((inputs, outputs), kernel) in enumerate(
            zip(pairwise(widths), kernels, strict=True), start=1
        ):
            self.add_module(f"conv{number}", _conv(inputs, outputs, kernel, stride))
            self.add_module(f"bn{number}", nn.BatchNorm2d(outputs))

    def through(self, maps: Tensor) -> Tensor:
        for number in range(1, self._length + 1):
            maps = self.get_submodule(f"conv{number}")(maps.relu() if number > 1 else maps)
            maps = self.get_submodule(f"bn{number}")(maps)
        return maps


class _Residual(_Chain):
    def __init__(self, widths: list[int], kernels: list[int]) -> None:
        super().__init__(widths, kernels)
        self.downsample = nn.Identity() if widths[0] == widths[-1] else _unit(widths[0], widths[-1], 1, 1)

    def forward(self, maps: Tensor) -> Tensor:
        return (self.through(maps) + self.downsample(maps)).relu()


def _path(width: int, to: int) -> nn.Module:
    """Each branch is twice as wide, and half as large, as the one before."""
    if width >= to:
        return _unit(width, to, 1, 1, nn.Upsample(scale_factor=width // to)) if width > to else nn.Identity()
    halvings = (to // width).bit_length() - 1
    return nn.Sequential(
        *(_unit(width, width, 3, 2, nn.ReLU()) for _ in range(halvings - 1)), _unit(width, to, 3, 2)
    )


class _Exchange(nn.Module):
    """Four blocks at each resolution, then every resolution into each of the first `outputs`."""

    def __init__(self, widths: list[int], outputs: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            nn.Sequential(*(_Residual([width] * 3, [3, 3]) for _ in range(4))) for width in widths
        )
        self._paths = [[_path(width, to) for width in widths] for to in widths[:outputs]]
        self.fuse_layers = nn.ModuleList(map(nn.ModuleList, self._paths))

    def forward(self, maps: list[Tensor]) -> list[Tensor]:
        maps = [branch(one) for branch, one in zip(self.branches, maps, strict=True)]
        return [
            torch.relu(sum((path(one) for path, one in zip(paths, maps, strict=True)), torch.zeros(())))
            for paths in self._paths
        ]


class _Backbone(_Chain):
    def __init__(self, width: int) -> None:
        super().__init__([3, 64, 64], [3, 3], stride=2)
        self.layer1 = nn.Sequential(
            *(_Residual([inputs, 64, 64, 256], [1, 3, 1]) for inputs in (64, 256, 256, 256))
        )
        widths = [width << branch for branch in range(4)]
        for number, count in enumerate(_MODULES, start=1):
            kept = (
                [_unit(256, width, 3, 1, nn.ReLU())]
                if number == 1
                else [nn.Identity() for _ in range(number)]
            )
            new = nn.Sequential(
                _unit(256 if number == 1 else widths[number - 1], widths[number], 3, 2, nn.ReLU())
            )
            outputs = [number + 1] * (count - 1) + [1 if number == 3 else number + 1]
            self.add_module(f"transition{number}", nn.ModuleList([*kept, new]))
            self.add_module(
                f"stage{number + 1}", nn.Sequential(*(_Exchange(widths[: number + 1], n) for n in outputs))
            )

    def forward(self, pictures: Tensor) -> Tensor:
        maps = [self.layer1(self.through(pictures).relu())]
        for number in (1, 2, 3):
            steps = self.get_submodule(f"transition{number}").children()
            maps = self.get_submodule(f"stage{number + 1}")(
                [step(one) for step, one in zip(steps, [*maps, maps[-1]], strict=True)]
            )
        return maps[0]


class HRNet(nn.Module):
    def __init__(self, width: int = 32, points: int = 20) -> None:
        super().__init__()
        self.backbone, self.head = (
            _Backbone(width),
            nn.ModuleDict({"final_layer": nn.Conv2d(width, points, 1)}),
        )

    def forward(self, pictures: Tensor) -> Tensor:
        return self.head["final_layer"](self.backbone(pictures))


def hrnet_from_checkpoint(path: Path) -> bytes:
    """As ONNX, from a checkpoint of mmpose 0.x or 1.x."""
    try:
        weights = {name.replace("keypoint_head.", "head."): one for name, one in read_weights(path).items()}
        points, width = weights["head.final_layer.weight"].shape[:2]
        if width > 64 or points > 1000:
            raise ValueError("it is larger than HRNet-W64")
        network = HRNet(width, points)
        network.load_state_dict(
            {name: one for name, one in weights.items() if name.startswith(("backbone.", "head."))}
        )
    except (
        pickle.UnpicklingError,
        struct.error,
        RuntimeError,
        KeyError,
        AttributeError,
        ValueError,
        EOFError,
        IndexError,
        TypeError,
    ) as error:
        raise PainscopeError(
            f"{path.name} is not a checkpoint of mmpose's HRNet with a heatmap head ({type(error).__name__}: "
            f"{' '.join(str(error).split())[:120]}). Download it again, or import another network as ONNX."
        ) from error
    return to_onnx(network, {"pictures": torch.zeros(1, 3, INPUT_PIXELS, INPUT_PIXELS)}, {})
