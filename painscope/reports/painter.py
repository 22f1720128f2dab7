"""Draws an overlay with Qt, on screen or on paper."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF, QTransform

from painscope.core.geometry import Array
from painscope.core.overlay import (
    BLACK,
    STANDING_COLOURS,
    STANDING_SYMBOLS,
    Colour,
    Dot,
    Heat,
    Label,
    Outline,
    Shape,
    ink_on,
)
from painscope.core.scale import Standing

_FORMATS = {
    1: QImage.Format.Format_Grayscale8,
    3: QImage.Format.Format_RGB888,
    4: QImage.Format.Format_RGBA8888,
}


def to_image(pixels: Array) -> QImage:
    """A copy, in the format that Qt draws fastest."""
    pixels = np.ascontiguousarray(np.atleast_3d(pixels))
    height, width, channels = pixels.shape
    image = QImage(pixels.data, width, height, width * channels, _FORMATS[channels])
    return image.convertToFormat(
        QImage.Format.Format_ARGB32_Premultiplied if channels == 4 else QImage.Format.Format_RGB32
    )


def fitted(source: QRectF, target: QRectF) -> QTransform:
    """Puts `source` in the middle of `target`, as large as it fits."""
    scale = min(target.width() / max(source.width(), 1e-6), target.height() / max(source.height(), 1e-6))
    shift = target.center() - source.center() * scale
    return QTransform(scale, 0, 0, scale, shift.x(), shift.y())


def polygon(points: Array) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])


def paint_shapes(painter: QPainter, shapes: list[Shape], view: QTransform, bounds: QRectF) -> None:
    """`view` maps the picture to the device. Lines and text keep their size at any zoom."""
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    for shape in shapes:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        match shape:
            case Heat():
                painter.save()
                painter.setTransform(QTransform(*shape.crop.matrix.T.ravel()) * view, combine=True)
                painter.drawImage(0, 0, to_image(shape.rgba))
                painter.restore()
            case Outline():
                style = Qt.PenStyle.DashLine if shape.dashed else Qt.PenStyle.SolidLine
                painter.setPen(QPen(QColor(*shape.colour), 2 * shape.weight, style))
                (painter.drawPolygon if shape.closed else painter.drawPolyline)(
                    view.map(polygon(shape.points))
                )
            case Dot():
                painter.setPen(
                    QPen(QColor(*shape.colour), 1.6) if shape.hollow else QPen(QColor(*BLACK), 0.8)
                )
                if not shape.hollow:
                    painter.setBrush(QColor(*shape.colour))
                spot = QRectF(-4 * shape.size, -4 * shape.size, 8 * shape.size, 8 * shape.size)
                (painter.drawRect if shape.square else painter.drawEllipse)(
                    spot.translated(view.map(QPointF(*shape.at)))
                )
            case Label():
                if bounds.adjusted(-40, -40, 40, 40).contains(at := view.map(QPointF(*shape.at))):
                    _paint_label(painter, shape, at, bounds)
    painter.restore()


def _paint_label(painter: QPainter, label: Label, at: QPointF, bounds: QRectF) -> None:
    height = painter.fontMetrics().height()
    indent = 3 if label.symbol is None else height
    width = painter.fontMetrics().horizontalAdvance(label.text) + indent + 4
    left = max(bounds.left(), min(at.x() - 1, bounds.right() - width))
    plate = QRectF(left, max(bounds.top(), at.y() - height), width, height)
    painter.fillRect(plate, QColor(*label.colour))
    painter.setPen(QColor(*ink_on(label.colour)))
    painter.drawText(plate.adjusted(indent, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, label.text)
    if label.symbol is not None:
        _paint_symbol(painter, label.symbol, ink_on(label.colour), QRectF(left, plate.top(), height, height))


def _paint_symbol(painter: QPainter, symbol: Array, colour: Colour, square: QRectF) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(*colour))
    painter.drawPolygon(polygon(0.33 * square.height() * symbol + square.center().toTuple()))
    painter.restore()


def paint_standing(painter: QPainter, standing: Standing, square: QRectF) -> None:
    _paint_symbol(painter, STANDING_SYMBOLS[standing], STANDING_COLOURS[standing], square)
