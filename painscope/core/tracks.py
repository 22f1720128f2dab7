"""Where an animal is, frame by frame."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from painscope.core.geometry import Array

MIN_CONFIDENCE = 0.3
"""A point under this is missing."""
OPTIONAL_COLUMNS = {"arches": (), "shifts": (4, 2), "coats": (3,), "confidences": ()}
"""The shape of one row of each."""


class Origin(IntEnum):
    """Where a repaired pose's point comes from."""

    MISSING = 0
    MEASURED = 1
    INTERPOLATED = 2
    FROM_ITS_LEG = 3
    FROM_ANOTHER_LEG = 4


@dataclass(frozen=True)
class RepairedPoses:
    points: Array
    """Frames x points x 2; NaN where a point is still missing."""
    origins: Array
    usable: Array
    """The frames that the pain model may see."""

    @classmethod
    def as_measured(cls, points: Array) -> "RepairedPoses":
        measured = points[..., 2] >= MIN_CONFIDENCE
        origins = np.where(measured, Origin.MEASURED, Origin.MISSING).astype(np.uint8)
        return cls(
            np.where(measured[..., None], points[..., :2], np.nan), origins, np.zeros(len(points), bool)
        )


@dataclass(frozen=True)
class Track:
    """One animal through one shot. Row `n` of every array is its instance in the frame `indices[n]`.

    A photo's track has one row.
    """

    indices: Array
    times: Array
    boxes: Array
    points: Array
    """Frames x points x (x, y, confidence)."""
    arches: Array = field(default_factory=lambda: np.empty(0))
    """The back's arch. It and those below are NaN where unknown, as in a track that was stored without."""
    shifts: Array = field(default_factory=lambda: np.empty(0))
    """Frames x (head, withers, pelvis, ground) x 2: the pixels that each has moved since the frame before."""
    coats: Array = field(default_factory=lambda: np.empty(0))
    """The mean RGB of the middle of the box."""
    confidences: Array = field(default_factory=lambda: np.empty(0))
    """That the box holds the animal."""

    def __post_init__(self) -> None:
        for name, shape in OPTIONAL_COLUMNS.items():
            if not len(getattr(self, name)):
                object.__setattr__(self, name, np.full((len(self), *shape), np.nan, np.float32))

    def __len__(self) -> int:
        return len(self.indices)

    def row(self, index: int) -> int | None:
        row = int(np.searchsorted(self.indices, index))
        return row if row < len(self) and self.indices[row] == index else None


def box_on(trail: Array, index: int) -> Array | None:
    """A trail is looks x (frame, x, y, w, h), in order. Between two looks a box moves evenly."""
    if not trail[0, 0] <= index <= trail[-1, 0]:
        return None
    return np.array([np.interp(index, trail[:, 0], column) for column in trail.T[1:]])
