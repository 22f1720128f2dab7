"""Runs a cascade of boosted Haar features (Viola and Jones 2001)."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Self

import cv2
import numpy as np
import safetensors.numpy

from painscope.core.geometry import Array, iou
from painscope.inference.detector import Boxes, voted

ROWS, COLUMNS = 32, 24
CORNERS = 9
"""The most corners of the integral picture that one Haar feature reads."""
_SCALE_STEP = 1.15
_STRIDE = 2
_SMALLEST = 64
"""Pixels of height."""
_MIN_NEIGHBOURS = 4
_MIN_SPREAD = 4.0


@dataclass(frozen=True)
class Stage:
    """Decision stumps, one a row."""

    corners: Array
    """Stumps x corners x (row, column, factor)."""
    cuts: Array
    votes: Array
    """Stumps x 2: at or under the cut, and over it."""
    least: Array
    """The sum of votes that passes."""

    def scores(self, values: Array) -> Array:
        return (values > self.cuts) @ (self.votes[:, 1] - self.votes[:, 0]) + self.votes[:, 0].sum()


@dataclass(frozen=True)
class ScanWindows:
    """Places of the detection window in one integral picture."""

    sums: Array
    places: Array
    """Flat indices of their top-left corners."""
    spreads: Array
    """The standard deviation of grey in each, which evens out the light."""

    @classmethod
    def of(cls, grey: Array, stride: int) -> Self:
        sums, squares = cv2.integral2(grey, sdepth=cv2.CV_64F)
        rows, columns = (
            np.arange(0, n - size + 1, stride) for n, size in zip(grey.shape, (ROWS, COLUMNS), strict=True)
        )
        places = (rows[:, None] * sums.shape[1] + columns).ravel()
        whole = np.array([[[0, 0, 1], [0, COLUMNS, -1], [ROWS, 0, -1], [ROWS, COLUMNS, 1]]])
        area = np.full(len(places), ROWS * COLUMNS)
        mean, mean_square = (cls(table, places, area).values(whole)[:, 0] for table in (sums, squares))
        return cls(sums, places, np.sqrt(np.maximum(mean_square - mean**2, _MIN_SPREAD**2)))

    def values(self, corners: Array) -> Array:
        """Windows x features."""
        flat, values = self.sums.ravel(), np.zeros((len(corners), len(self.places)))
        for value, feature in zip(values, corners.tolist(), strict=True):
            for row, column, factor in feature:
                if factor:
                    value += factor * flat[row * self.sums.shape[1] + column :].take(self.places)
        return (values / self.spreads).T

    def passing(self, stages: list[Stage]) -> "ScanWindows":
        left: ScanWindows = self
        for stage in stages:
            if len(left.places):
                kept = stage.scores(left.values(stage.corners)) >= stage.least
                left = ScanWindows(self.sums, left.places[kept], left.spreads[kept])
        return left

    @property
    def top_left(self) -> Array:
        return np.column_stack(np.divmod(self.places, self.sums.shape[1])[::-1])


def pyramid(picture: Array, smallest: float = _SMALLEST) -> Iterator[tuple[float, Array]]:
    """Ever smaller grey copies, each with the picture's pixels to one of its own."""
    grey, scale = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), smallest / ROWS
    while picture.shape[0] / scale >= ROWS and picture.shape[1] / scale >= COLUMNS:
        size = (int(picture.shape[1] / scale), int(picture.shape[0] / scale))
        grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
        yield scale, grey
        scale *= _SCALE_STEP


@dataclass(frozen=True)
class Cascade:
    stages: list[Stage]

    def __call__(self, picture: Array) -> Boxes:
        """A face is where several windows pass. Its score is how many more than are needed, over 10."""
        found = [np.empty((0, 4))]
        for scale, grey in pyramid(picture):
            corners = ScanWindows.of(grey, _STRIDE).passing(self.stages).top_left
            found.append(np.column_stack([corners, np.broadcast_to([COLUMNS, ROWS], corners.shape)]) * scale)
        boxes = np.concatenate(found)
        neighbours = np.array([(iou(boxes, box) > 0.5).sum() for box in boxes], float)
        faces = voted(Boxes(boxes, neighbours).above(_MIN_NEIGHBOURS), max_iou=0.15)
        return Boxes(faces.boxes, (faces.scores - _MIN_NEIGHBOURS) / 10)

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(
            {
                f"{n}.{name}": array
                for n, stage in enumerate(self.stages)
                for name, array in asdict(stage).items()
            }
        )

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        arrays, names = safetensors.numpy.load(content), ("corners", "cuts", "votes", "least")
        return cls(
            [Stage(*(arrays[f"{n}.{name}"] for name in names)) for n in range(len(arrays) // len(names))]
        )
