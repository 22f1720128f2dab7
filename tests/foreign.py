"""Small stand-ins for other people's networks. It runs in mmpose's environment too, so Painscope is imported late."""

import zlib

import numpy as np
import torch

BOXES = np.array([[60, 40, 300, 200], [-20, 100, 150, 260], [330.5, 10.25, 90, 70]], np.float32)


def blotches():
    """Coloured spots that fade into the black of mmpose's padding. Flat areas would tie for a heatmap's peak."""
    rng, places = np.random.default_rng(0), np.indices((360, 480)).transpose(1, 2, 0)
    spots = zip(
        rng.uniform(0, [360, 480], (150, 2)),
        rng.uniform(3, 14, 150),
        rng.uniform(0, 255, (150, 3)),
        strict=True,
    )
    picture = sum(
        np.exp(-(((places - middle) / size) ** 2).sum(axis=2))[..., None] * colour
        for middle, size, colour in spots
    )
    return picture.clip(0, 255).astype(np.uint8)


def seeded(network):
    """Each weight from its name alone, so that two definitions of one network get the same."""
    for name, weight in network.state_dict().items():
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        if weight.ndim > 1:
            values = rng.normal(0, weight[0].numel() ** -0.5, weight.shape)
        elif name.endswith(("weight", "running_var")):
            values = (
                rng.uniform(0.6, 1.0, weight.shape)
                if name.endswith("weight")
                else rng.uniform(1, 1.5, weight.shape)
            )
        else:
            values = rng.normal(0, 0.1, weight.shape)
        weight.copy_(torch.as_tensor(values))
    return network.eval()


class SimCC(torch.nn.Module):
    """For each point a score of every half pixel across, and one of every half pixel down."""

    def __init__(self):
        super().__init__()
        self.find = torch.nn.Conv2d(3, 20, 9, padding=4)

    def forward(self, pictures):
        maps = self.find(pictures)
        lines = (maps.mean(dim=axis) + 2 for axis in (2, 3))
        return tuple(torch.nn.functional.interpolate(line, scale_factor=2.0, mode="linear") for line in lines)


def simcc_onnx():
    from painscope.training.export import to_onnx

    return to_onnx(seeded(SimCC()), {"input": torch.zeros(1, 3, 256, 256)}, {"input": [0]})
