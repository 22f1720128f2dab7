"""Part of a video's frame with a drawing in it: for a report's frames, a kept still and the owner's video."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from painscope.core.geometry import Array, Crop, box_around, centre
from painscope.core.overlay import Shape
from painscope.media.crops import cut
from painscope.reports.ink import font
from painscope.reports.painter import fitted, paint_shapes, to_image


@dataclass(frozen=True)
class Framing:
    """A picture of `size` pixels that shows all of `box`. Lines are drawn `boldness` times as thick."""

    box: Array
    size: tuple[int, int]
    boldness: float = 1.0

    def of(self, picture: Array, shapes: list[Shape]) -> QImage:
        size, whole = np.array(self.size), np.array(picture.shape[1::-1])
        region = box_around(centre(self.box), size * (self.box[2:] / size).max())
        spare = whole - region[2:]
        region[:2] = np.where(spare > 0, np.clip(region[:2], 0, np.abs(spare)), spare / 2)
        image, bounds = (
            to_image(cut(picture, Crop(region, *self.size))),
            QRectF(0, 0, *(size / self.boldness)),
        )
        with QPainter(image) as painter:
            painter.setFont(font("control"))
            painter.scale(self.boldness, self.boldness)
            paint_shapes(painter, shapes, fitted(QRectF(*region), bounds), bounds)
        return image


def pixels_of(image: QImage) -> Array:
    """Height x width x RGB."""
    rgb = image.convertToFormat(QImage.Format.Format_RGB888)
    rows = np.frombuffer(rgb.constBits(), np.uint8).reshape(rgb.height(), rgb.bytesPerLine())
    return rows[:, : 3 * rgb.width()].reshape(rgb.height(), rgb.width(), 3).copy()
