"""What phones and barns do to pictures."""

import cv2
import numpy as np
from numpy.random import Generator

from painscope.core.geometry import Array


def shrunk(picture: Array, factor: float) -> Array:
    """The same size, with only the detail of a picture `factor` times as large."""
    height, width = picture.shape[:2]
    size = (max(2, round(width * factor)), max(2, round(height * factor)))
    return cv2.resize(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), (width, height))


def degrade(picture: Array, rng: Generator, smallest: float = 0.35) -> Array:
    """Random loss of detail, motion blur, dim or tinted light, and compression."""
    if rng.random() < 0.4:
        picture = shrunk(picture, np.exp(rng.uniform(np.log(smallest), np.log(0.9))))
    if rng.random() < 0.2:
        streak = np.zeros((11, 11), np.float32)
        dx, dy = int(rng.integers(1, 6)), int(rng.integers(-2, 3))
        cv2.line(streak, (5 - dx, 5 - dy), (5 + dx, 5 + dy), 1.0)
        picture = cv2.filter2D(picture, -1, streak / streak.sum())
    if rng.random() < 0.08:
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if rng.random() < 0.7:
        gain = rng.uniform(0.35, 0.7) if rng.random() < 0.15 else rng.uniform(0.8, 1.2)
        levels = np.linspace(0, 1, 256)[:, None, None] ** np.exp(rng.normal(0, 0.25))
        table = np.clip(levels * gain * rng.uniform(0.92, 1.08, 3) * 255, 0, 255)
        picture = cv2.LUT(picture, table.astype(np.uint8))
    if rng.random() < 0.2:
        _, packed = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 80))])
        picture = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return picture


def occlude(picture: Array, box: Array, donor: Array, rng: Generator) -> None:
    """Paste a piece of the donor picture over the box, in place."""
    x, y = np.maximum(box[:2], 0).astype(int)
    right, bottom = np.maximum(box[:2] + box[2:], 0).astype(int)
    target = picture[y:bottom, x:right]
    if target.size:
        top, left = rng.integers(0, np.array(donor.shape[:2]) * 3 // 4)
        piece = donor[top : top + donor.shape[0] // 4, left : left + donor.shape[1] // 4]
        target[:] = cv2.resize(piece, target.shape[1::-1])


def with_other_background(picture: Array, box: Array, donor: Array) -> Array:
    """The donor picture everywhere but in the box, whose lower corners, beside the muzzle, are rounded off."""
    rows, columns = np.indices(picture.shape[:2])
    across, down = 2 * (columns - box[0]) / box[2] - 1, 2 * (rows - box[1]) / box[3] - 1
    reach = np.where(down > 0, np.hypot(across, down), np.maximum(np.abs(across), np.abs(down)))
    kept = np.clip((1.1 - reach) / 0.1, 0, 1).astype(np.float32)
    return cv2.blendLinear(picture, cv2.resize(donor, picture.shape[1::-1]), kept, 1 - kept)
