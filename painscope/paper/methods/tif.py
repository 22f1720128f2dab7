"""Cascaded pose regression on triplet-interpolated features (Yang, Zhang and Robinson 2016).

Shapes are in shares of the refined box.
"""

from dataclasses import asdict, dataclass
from typing import Self

import cv2
import numpy as np
import safetensors.numpy

from painscope.core.geometry import Array, Crop, grown
from painscope.media.crops import cut

_REACH = 1.8
"""Features may lie this far around the box."""
_COLUMNS, _ROWS = 120, 96


def grey_patch(picture: Array, box: Array) -> Array:
    """Grey levels are ranks, so that a dark sheep and a bright one give differences of one size."""
    patch = cut(picture, Crop(grown(box, _REACH), _COLUMNS, _ROWS))
    return cv2.equalizeHist(cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY))


def features(patches: Array, owners: Array, shapes: Array, mixes: Array) -> Array:
    """Shapes x features: the grey at each p = y_i + a v_ij + b v_ik, given as a row of weights on the points."""
    places = ((mixes @ shapes - 0.5) / _REACH + 0.5) * np.array([_COLUMNS, _ROWS], np.float32)
    columns, rows = places.astype(np.int32).clip(0, [_COLUMNS - 1, _ROWS - 1]).transpose(2, 0, 1)
    return patches[owners[:, None], rows, columns].astype(np.float32)


def leaves(values: Array, pairs: Array, cuts: Array) -> Array:
    """A fern's leaf is the number that its comparisons of two features spell."""
    return (values[:, pairs[..., 0]] - values[:, pairs[..., 1]] > cuts) @ (1 << np.arange(cuts.shape[-1]))


@dataclass(frozen=True)
class ShapeRegressor:
    starts: Array
    """Shapes to start from. The answer is the median of where they end."""
    mixes: Array
    """Stages x features x points."""
    pairs: Array
    """Stages x ferns x depth x 2."""
    cuts: Array
    moves: Array
    """Stages x ferns x leaves x points x 2."""

    def __call__(self, picture: Array, box: Array) -> Array:
        """x, y and confidence, which falls as the runs from different starts disagree."""
        patches, shapes = grey_patch(picture, box)[None], self.starts.copy()
        for mixes, pairs, cuts, moves in zip(self.mixes, self.pairs, self.cuts, self.moves, strict=True):
            values = features(patches, np.zeros(len(shapes), int), shapes, mixes)
            shapes += moves[np.arange(len(moves)), leaves(values, pairs, cuts)].sum(axis=1, dtype=np.float32)
        shape = np.median(shapes, axis=0)
        spread = np.median(np.linalg.norm(shapes - shape, axis=2), axis=0)
        return np.column_stack([box[:2] + shape * box[2:], np.exp(-spread / 0.15)])

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(asdict(self))

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(**safetensors.numpy.load(content))
