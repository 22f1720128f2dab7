"""Histograms of oriented gradients, to show the shape that a crop holds."""

import cv2
import numpy as np

from painscope.core.geometry import Array

_CELL = 8
_BINS = 9


def orientation_histograms(crop: Array) -> Array:
    """Rows x columns x 9 directions of gradient, each cell normalised against its neighbours."""
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY).astype(np.float32)
    rows, columns = grey.shape[0] // _CELL, grey.shape[1] // _CELL
    dy, dx = np.gradient(grey)
    bins = np.round(np.arctan2(dy, dx) / np.pi * _BINS).astype(int) % _BINS
    votes = np.eye(_BINS)[bins] * np.hypot(dx, dy)[..., None]
    cells = (
        votes[: rows * _CELL, : columns * _CELL].reshape(rows, _CELL, columns, _CELL, _BINS).sum(axis=(1, 3))
    )
    energy = cv2.blur((cells**2).sum(axis=2), (3, 3))
    return np.minimum(cells / np.sqrt(energy + 1e-6)[..., None], 1)


def hog_picture(crop: Array, zoom: int = 3) -> Array:
    """A grey picture with a star in each cell, whose strokes lie along the edges there."""
    cells, size = orientation_histograms(crop), _CELL * zoom
    strokes = np.zeros((_BINS, size, size), np.uint8)
    for number, stroke in enumerate(strokes):
        angle = np.pi * number / _BINS
        reach = np.array([-np.sin(angle), np.cos(angle)]) * (size / 2 - 1)
        start, end = (np.round(size / 2 + way * reach).astype(int).tolist() for way in (-1, 1))
        cv2.line(stroke, start, end, 255, 1, cv2.LINE_AA)
    stars = (cells[..., None, None] * strokes).max(axis=2)
    return stars.transpose(0, 2, 1, 3).reshape(len(cells) * size, -1).astype(np.uint8)
