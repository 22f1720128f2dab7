"""The two networks that Zhu et al. 2022 run on every frame, in torch, for timing only.

A network's speed does not depend on its weights, so these have none worth the name. They follow the published
layouts of YOLOv5s and HRNet-W32, and have their parameter counts: 7.2 and 28.5 million.
"""

import cv2
import torch
from torch import nn
from torch.nn import functional


def conv(inputs, outputs, kernel=1, stride=1, activation=nn.Identity):
    """With batch norm folded in, as a deployed network has it."""
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2), activation())


def silu(inputs, outputs, kernel=1, stride=1):
    return conv(inputs, outputs, kernel, stride, nn.SiLU)


def relu(inputs, outputs, kernel=1, stride=1):
    return conv(inputs, outputs, kernel, stride, nn.ReLU)


class CrossStage(nn.Module):
    def __init__(self, inputs, outputs, depth=1, shortcut=True):
        super().__init__()
        half, self.shortcut = outputs // 2, shortcut
        self.main, self.side, self.join = silu(inputs, half), silu(inputs, half), silu(outputs, outputs)
        self.blocks = nn.ModuleList(
            nn.Sequential(silu(half, half), silu(half, half, 3)) for _ in range(depth)
        )

    def forward(self, x):
        main = self.main(x)
        for block in self.blocks:
            main = main + block(main) if self.shortcut else block(main)
        return self.join(torch.cat([main, self.side(x)], 1))


class YoloV5s(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(silu(3, 32, 6, 2), silu(32, 64, 3, 2), CrossStage(64, 64))
        stages = ((128, 2), (256, 3), (512, 1))
        self.stages = nn.ModuleList(
            nn.Sequential(silu(c // 2, c, 3, 2), CrossStage(c, c, n)) for c, n in stages
        )
        self.pool_in, self.pool_out = silu(512, 256), silu(1024, 512)
        self.narrow = nn.ModuleList(silu(2 * c, c) for c in (256, 128))
        self.up = nn.ModuleList(CrossStage(2 * c, c, shortcut=False) for c in (256, 128))
        self.shrink = nn.ModuleList(silu(c, c, 3, 2) for c in (128, 256))
        self.down = nn.ModuleList(CrossStage(c, c, shortcut=False) for c in (256, 512))
        self.heads = nn.ModuleList(conv(c, 255) for c in (128, 256, 512))

    def forward(self, x):
        levels = [self.stem(x)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        pooled = [self.pool_in(levels.pop())]
        for _ in range(3):
            pooled.append(functional.max_pool2d(pooled[-1], 5, 1, 2))
        x, narrowed = self.pool_out(torch.cat(pooled, 1)), []
        for narrow, up in zip(self.narrow, self.up, strict=True):
            narrowed.append(narrow(x))
            x = up(torch.cat([functional.interpolate(narrowed[-1], scale_factor=2), levels.pop()], 1))
        outputs = [x]
        for shrink, down in zip(self.shrink, self.down, strict=True):
            outputs.append(down(torch.cat([shrink(outputs[-1]), narrowed.pop()], 1)))
        return [head(output) for head, output in zip(self.heads, outputs, strict=True)]


class Residual(nn.Module):
    def __init__(self, *layers, skip=None):
        super().__init__()
        self.body, self.skip = nn.Sequential(*layers), skip or nn.Identity()

    def forward(self, x):
        return (self.body(x) + self.skip(x)).relu()


class Exchange(nn.Module):
    """Four blocks at each resolution, then every resolution into each of the first `outputs`."""

    def __init__(self, widths, outputs):
        super().__init__()
        self.branches = nn.ModuleList(
            nn.Sequential(*(Residual(relu(c, c, 3), conv(c, c, 3)) for _ in range(4))) for c in widths
        )
        self.paths = nn.ModuleList(
            nn.ModuleList(self._path(c, to) for c in widths) for to in widths[:outputs]
        )

    @staticmethod
    def _path(width, to):
        if width >= to:
            return (
                nn.Sequential(conv(width, to), nn.Upsample(scale_factor=width // to))
                if width > to
                else nn.Identity()
            )
        halvings = (to // width).bit_length() - 1
        return nn.Sequential(*(relu(width, width, 3, 2) for _ in range(halvings - 1)), conv(width, to, 3, 2))

    def forward(self, maps):
        maps = [branch(x) for branch, x in zip(self.branches, maps, strict=True)]
        return [sum(path(x) for path, x in zip(paths, maps, strict=True)).relu() for paths in self.paths]


class HRNetW32(nn.Module):
    def __init__(self):
        super().__init__()
        bottlenecks = [
            Residual(relu(c, 64), relu(64, 64, 3), conv(64, 256), skip=conv(c, 256) if c == 64 else None)
            for c in (64, 256, 256, 256)
        ]
        self.stem = nn.Sequential(relu(3, 64, 3, 2), relu(64, 64, 3, 2), *bottlenecks)
        self.first = relu(256, 32, 3)
        self.new_branches = nn.ModuleList(relu(c, to, 3, 2) for c, to in ((256, 64), (64, 128), (128, 256)))
        widths, outputs = [32, 64, 128, 256], {2: [2], 3: [3] * 4, 4: [4, 4, 1]}
        self.stages = nn.ModuleList(
            nn.Sequential(*(Exchange(widths[:n], k) for k in outputs[n])) for n in outputs
        )
        self.head = conv(32, 20)

    def forward(self, x):
        lowest = self.stem(x)
        maps = [self.first(lowest)]
        for new_branch, stage in zip(self.new_branches, self.stages, strict=True):
            maps = stage([*maps, new_branch(lowest)])
            lowest = maps[-1]
        return self.head(maps[0])


class PaperStack:
    """YOLOv5s at 640 pixels, then HRNet-W32 at 256 on one dog. Box suppression and decoding are left out."""

    def __init__(self, flip_test):
        self.detector, self.pose, self.flip_test = YoloV5s().eval(), HRNetW32().eval(), flip_test
        for layer in (*self.detector.modules(), *self.pose.modules()):
            if isinstance(layer, nn.Conv2d):
                # Keeps the activations from fading into denormal numbers, which would slow the peer unfairly.
                nn.init.normal_(layer.bias)

    @torch.inference_mode()
    def __call__(self, picture):
        frame, dog = (
            torch.from_numpy(cv2.resize(picture, size)).permute(2, 0, 1)[None].contiguous() / 255
            for size in ((640, 384), (256, 256))
        )
        self.detector(frame)
        self.pose(dog)
        if self.flip_test:
            self.pose(dog.flip(3))
