"""How far the back arches, from its outline: the 17 points have none between the withers and the tail base."""

from itertools import product

import cv2
import numpy as np

from painscope.core.geometry import Array, Crop, box_around
from painscope.core.skeleton import SPINE
from painscope.core.tracks import MIN_CONFIDENCE
from painscope.media.crops import cut

_COLUMNS, _ROWS = 24, 56
_ALONG = (0.1, 0.85)
"""From the tail base to the withers, short of where the tail and the neck rise."""
_HALF_HEIGHT = 0.28
"""In spine lengths, as are the curves."""
_BAND = 10
"""Rows at the top that are taken for background, and near the bottom for coat."""
_MIN_SPINE_PIXELS = 40
_MIN_CONTRAST = 0.5
_ACROSS = np.linspace(-1, 1, _COLUMNS)
_CURVES = np.array(list(product(np.arange(-8, 13) / 100, np.arange(-4, 5, 2) / 100, np.arange(-8, 11) / 100)))
"""Height of the ends, tilt, and height of the middle over the ends."""
_HEIGHTS = _CURVES @ [np.ones(_COLUMNS), _ACROSS, 1 - _ACROSS**2]
_CELLS = np.clip(np.round(_ROWS / 2 * (1 - _HEIGHTS / _HALF_HEIGHT)), 1, _ROWS - 1).astype(
    int
) * _COLUMNS + np.arange(_COLUMNS)


def back_crop(points: Array) -> Crop | None:
    """Level along the spine, and upright. None unless the dog is large enough, and lies across the picture."""
    withers, tail_base = points[SPINE, :2]
    spine = complex(*(withers - tail_base))
    if points[SPINE, 2].min() < MIN_CONFIDENCE or abs(spine.real) < max(_MIN_SPINE_PIXELS, abs(spine.imag)):
        return None
    middle, size = tail_base + np.mean(_ALONG) * (withers - tail_base), [np.ptp(_ALONG), 2 * _HALF_HEIGHT]
    return Crop(
        box_around(middle, np.multiply(size, abs(spine))),
        _COLUMNS,
        _ROWS,
        np.arctan(spine.imag / spine.real),
        spine.real < 0,
    )


def best_curve(strip: Array) -> int | None:
    """The parabola with most coat under it and least over it; None if coat and background look alike."""
    colours = cv2.cvtColor(strip, cv2.COLOR_RGB2Lab).reshape(-1, 3).astype(np.float32)
    bands = colours.reshape(_ROWS, _COLUMNS, 3)
    background, coat = (
        band[::2, ::2].reshape(-1, 3) for band in (bands[:_BAND], bands[-2 * _BAND : -_BAND // 2])
    )

    def likeness(samples: Array) -> Array:
        distances = (colours**2).sum(axis=1)[:, None] - 2 * colours @ samples.T + (samples**2).sum(axis=1)
        return (1 / (1 + distances / 100) ** 2).mean(axis=1)

    own, other = likeness(coat), likeness(background)
    votes = ((own - other) / (own + other)).reshape(_ROWS, _COLUMNS)
    above = np.vstack([np.zeros(_COLUMNS), votes.cumsum(axis=0)])
    best = int(above.ravel()[_CELLS].sum(axis=1).argmin())
    rows, columns = np.divmod(_CELLS[best], _COLUMNS)
    near = [above[np.clip(rows + step, 0, _ROWS), columns].mean() for step in (-5, 0, 5)]
    return best if (near[0] - 2 * near[1] + near[2]) / 10 >= _MIN_CONTRAST else None


def back_arch(picture: Array, points: Array) -> float:
    """In spine lengths; a hollow back is negative. NaN where the outline cannot be made out."""
    crop = back_crop(points)
    best = best_curve(cut(picture, crop)) if crop else None
    return np.nan if best is None else float(_CURVES[best, 2])
