"""An inflated 3D network (Carreira and Zisserman 2017), made from an ImageNet ResNet-50."""

import torch
from torch import Tensor, nn
from transformers import ResNetForImageClassification

PRETRAINED = "microsoft/resnet-50"


def inflated(layer: nn.Module, frames: int) -> nn.Module:
    """A kernel is repeated over time and divided by its length, so a still video gives the picture's answer."""
    if isinstance(layer, nn.Conv2d):
        rows, columns = layer.kernel_size
        frames = frames if rows > 1 else 1
        deep = nn.Conv3d(
            layer.in_channels,
            layer.out_channels,
            (frames, rows, columns),
            (1, layer.stride[0], layer.stride[1]),
            (frames // 2, rows // 2, columns // 2),
            bias=False,
        )
        deep.weight.data = layer.weight.data[:, :, None].repeat(1, 1, frames, 1, 1) / frames
        return deep
    if isinstance(layer, nn.BatchNorm2d):
        norm = nn.BatchNorm3d(layer.num_features)
        norm.load_state_dict(layer.state_dict())
        return norm
    if isinstance(layer, nn.MaxPool2d):
        return nn.MaxPool3d((1, 3, 3), (1, 2, 2), (0, 1, 1))
    for name, child in layer.named_children():
        setattr(layer, name, inflated(child, frames))
    return layer


class Inflated(nn.Module):
    """The stem and each stage's first block span 3 frames, which gives about the size of the paper's I3D."""

    def __init__(self) -> None:
        super().__init__()
        flat = ResNetForImageClassification.from_pretrained(PRETRAINED).resnet
        blocks = [
            inflated(block, 1 if n else 3)
            for stage in flat.encoder.stages
            for n, block in enumerate(stage.layers)
        ]
        self.body = nn.Sequential(inflated(flat.embedder, 3), *blocks)
        self.fuse = nn.Linear(flat.config.hidden_sizes[-1], 1)

    def logit(self, clips: dict[str, Tensor]) -> Tensor:
        video = (clips["crops"].permute(0, 4, 1, 2, 3) - torch.tensor(114.0)) / 58
        return self.fuse(self.body(video).mean(dim=(2, 3, 4)))[:, 0]
