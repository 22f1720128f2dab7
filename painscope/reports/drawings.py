"""Charts and the dog diagram, drawn with Qt's painter."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from painscope.core.overlay import GREY, ORANGE
from painscope.reports.charts import Chart
from painscope.reports.painter import fitted, polygon

_CENTRED = Qt.AlignmentFlag.AlignCenter
_LIMB_PLACES = {"left_front": (62, 6), "right_front": (62, 48), "left_back": (22, 6), "right_back": (22, 48)}


def paint_chart(painter: QPainter, area: QRectF, chart: Chart) -> None:
    plot, ink = area.adjusted(62, 0, -16, -16), painter.pen().color()
    (left, right), (bottom, top) = chart.x_range, chart.y_range
    across, down = plot.width() / (right - left), -plot.height() / (top - bottom)
    view = QTransform(across, 0, 0, down, plot.left() - across * left, plot.top() - down * top)
    painter.save()
    painter.drawLine(plot.bottomLeft(), plot.bottomRight())
    for y, text in chart.y_ticks:
        place = QRectF(area.left(), view.map(QPointF(0, y)).y() - 8, 58, 16)
        painter.drawText(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)
    for x, text in chart.x_ticks or [(x, f"{x:.1f} s") for x in np.linspace(left, right, 5)]:
        painter.drawText(QRectF(view.map(QPointF(x, 0)).x() - 30, plot.bottom(), 60, 16), _CENTRED, text)
    painter.setClipRect(plot)
    for series in chart.series:
        colour = QColor(*series.colour) if series.colour else ink
        painter.setPen(QPen(colour, series.width, c=Qt.PenCapStyle.FlatCap))
        points = np.column_stack([series.x, series.y])
        for line in np.split(points, np.flatnonzero(np.isnan(points).any(axis=1))):
            painter.drawPolyline(view.map(polygon(line[~np.isnan(line).any(axis=1)])))
    painter.restore()


def paint_dog(painter: QPainter, area: QRectF, limbs: tuple[str, ...]) -> None:
    """From above, heading right, so its left is at the top. An uneven limb is marked "!", and a candidate "?"."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setTransform(fitted(QRectF(0, 0, 120, 72), area), combine=True)
    font, ink = painter.font(), painter.pen().color()
    font.setPixelSize(10)
    font.setBold(True)
    painter.setFont(font)
    painter.setPen(QPen(QColor(*GREY), 3, c=Qt.PenCapStyle.RoundCap))
    painter.drawLine(3, 31, 18, 36)
    painter.setBrush(QColor(*GREY))
    painter.drawRoundedRect(QRectF(18, 27, 66, 18), 9, 9)
    for x, y, across, down in ((93, 36, 10, 8), (105, 36, 7, 3.5), (89, 27, 3, 3), (89, 45, 3, 3)):
        painter.drawEllipse(QPointF(x, y), across, down)
    for limb, (x, y) in _LIMB_PLACES.items():
        paw, uneven = QRectF(x, y, 18, 18), limb in limbs
        painter.setPen(QPen(QColor(*(ORANGE if uneven else GREY)), 1.5))
        painter.setBrush(QColor(*ORANGE) if uneven else Qt.BrushStyle.NoBrush)
        painter.drawEllipse(paw)
        painter.setPen(Qt.GlobalColor.black if uneven else ink)
        painter.drawText(paw, _CENTRED, limb[0].upper() + ("!" if len(limbs) == 1 else "?") * uneven)
    painter.restore()
