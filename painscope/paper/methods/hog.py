"""The histograms of oriented gradients of Felzenszwalb et al. 2010, as dlib computes them."""

import cv2
import numpy as np

from painscope.core.geometry import Array

CELL = 10
"""Pixels. The sheep paper gives no size; this one comes nearest to its descriptor's length."""
_BINS = 9
_CLIP = 0.2
_DIRECTIONS = np.round(
    [np.cos(np.pi * np.arange(2 * _BINS) / _BINS), np.sin(np.pi * np.arange(2 * _BINS) / _BINS)], 4
)


def _shares(pixels: int, cell: int) -> Array:
    """Cells x pixels: each pixel's vote is shared between the two cells nearest to it."""
    cells = int(pixels / cell + 0.5)
    places = (np.arange(1, min(cells * cell, pixels) - 1) + 0.5) / cell - 0.5
    return np.maximum(1 - np.abs(places - np.arange(cells)[:, None]), 0)


def fhog(crop: Array, cell: int = CELL) -> Array:
    """Rows x columns x 31, without the outermost cells: 18 signed directions, 9 unsigned, and 4 of texture."""
    down, across = _shares(crop.shape[0], cell), _shares(crop.shape[1], cell)
    values = crop[: down.shape[1] + 2, : across.shape[1] + 2].astype(np.float32)
    gradients = np.stack([values[1:-1, 2:] - values[1:-1, :-2], values[2:, 1:-1] - values[:-2, 1:-1]], axis=3)
    strongest = (gradients**2).sum(axis=3).argmax(axis=2)
    gradient = np.take_along_axis(gradients, strongest[..., None, None], axis=2)[:, :, 0]
    votes = (
        np.eye(2 * _BINS)[(gradient @ _DIRECTIONS).argmax(axis=2)]
        * np.linalg.norm(gradient, axis=2)[..., None]
    )
    signed = across @ np.tensordot(down, votes, axes=1)
    unsigned = signed[..., :_BINS] + signed[..., _BINS:]
    energy = (unsigned**2).sum(axis=2)
    blocks = np.sqrt(energy[1:, 1:] + energy[:-1, 1:] + energy[1:, :-1] + energy[:-1, :-1] + 1e-4)
    norms = np.stack([blocks[1:, 1:], blocks[:-1, 1:], blocks[1:, :-1], blocks[:-1, :-1]], axis=2)
    clipped = np.minimum(np.dstack([signed, unsigned])[1:-1, 1:-1, :, None] / norms[:, :, None], _CLIP)
    texture = clipped[:, :, : 2 * _BINS].sum(axis=2) / np.sqrt(2 * _BINS)
    return np.dstack([clipped.sum(axis=3) / 2, texture]).astype(np.float32)


def hog_picture(crop: Array, size: int = 15) -> Array:
    """A grey picture with a star in each cell, whose strokes lie along the edges there."""
    cells = fhog(crop)[..., 2 * _BINS : 3 * _BINS] / (2 * _CLIP)
    strokes = np.zeros((_BINS, size, size), np.uint8)
    for stroke, (cos, sin) in zip(strokes, _DIRECTIONS.T, strict=False):
        reach = np.array([-sin, cos]) * (size / 2 - 1)
        start, end = (np.round(size // 2 + way * reach).astype(int).tolist() for way in (-1, 1))
        cv2.line(stroke, start, end, 255, 1, cv2.LINE_AA)
    stars = (cells[..., None, None] ** 2 * strokes).max(axis=2)
    return stars.transpose(0, 2, 1, 3).reshape(len(cells) * size, -1).astype(np.uint8)
