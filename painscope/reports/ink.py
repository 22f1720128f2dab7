"""Paints in the theme's tones and styles, on screen or on paper."""

from functools import cache

from lucide import lucide_icon
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QImage, QPainter, QPen
from PySide6.QtSvg import QSvgRenderer

from painscope.core.overlay import STANDING_SYMBOLS
from painscope.core.scale import Standing
from painscope.reports.fonts import shipped_font
from painscope.reports.painter import fitted, polygon
from painscope.reports.theme import CONTROL_RADIUS, LIGHT, TYPE, Theme

LEFT, CENTRE, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight
_SHEEP = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="{colour}"
stroke-width="1.75" stroke-linecap="round" stroke-linejoin="round"><path d="M7.3 8.5C6.3 6.5 7.6 4.4 9.5 4.7
10.5 2.8 13.5 2.8 14.5 4.7 16.4 4.4 17.7 6.5 16.7 8.500M7.3 8.500C5 7.4 2.6 7.8 1.5 9.8
3 11.8 5.4 11.9 7.4 11M16.7 8.500C19 7.4 21.4 7.8 22.5 9.8 21 11.8 18.6 11.9 16.6 11M7.3
8.500C7.3 14 8.4 21 12 21S16.7 14 16.7 8.500M10 11.500v.5M14 11.500v.5M10.8 16.3 12 17.500l1.2-1.2"/></svg>"""
"""Lucide has none."""


@cache
def font(style: str) -> QFont:
    made = shipped_font()
    made.setPixelSize(TYPE[style][0])
    made.setWeight(QFont.Weight(TYPE[style][1]))
    return made


def width_of(text: str, style: str) -> float:
    return QFontMetricsF(font(style)).horizontalAdvance(text)


@cache
def _svg(name: str, colour: str) -> bytes:
    own = name == "sheep"
    return (
        _SHEEP.format(colour=colour) if own else lucide_icon(name, stroke=colour, stroke_width="1.75")
    ).encode()


def square(middle: QPointF, side: float) -> QRectF:
    return QRectF(middle.x() - side / 2, middle.y() - side / 2, side, side)


class Ink:
    def __init__(self, painter: QPainter, theme: Theme = LIGHT) -> None:
        self.painter, self._theme = painter, theme
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)

    def colour(self, tone: str, opacity: float = 1.0) -> QColor:
        colour = QColor(self._theme[tone])
        colour.setAlphaF(opacity)
        return colour

    def _use(self, fill: str | QBrush | QColor, line: str, width: float = 1, dashed: bool = False) -> None:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        self.painter.setPen(QPen(self.colour(line), width, style) if line else Qt.PenStyle.NoPen)
        self.painter.setBrush((self.colour(fill) if fill else QBrush()) if isinstance(fill, str) else fill)

    def box(
        self,
        area: QRectF,
        fill: str | QBrush | QColor = "",
        line: str = "",
        radius: float = CONTROL_RADIUS,
        width: float = 1,
        dashed: bool = False,
    ) -> None:
        self._use(fill, line, width, dashed)
        inset = width / 2 * bool(line)
        self.painter.drawRoundedRect(area.adjusted(inset, inset, -inset, -inset), radius, radius)

    def line(self, start: QPointF, end: QPointF, tone: str = "divider", width: float = 1) -> None:
        self._use("", tone, width)
        self.painter.drawLine(start, end)

    def text(
        self, area: QRectF, text: str, style: str = "body", tone: str = "text", side: Qt.AlignmentFlag = LEFT
    ) -> None:
        """One line, cut short if need be."""
        self.painter.setFont(font(style))
        self.painter.setPen(self.colour(tone))
        line = self.painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()) + 2)
        flags = side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip
        self.painter.drawText(area, flags, line)

    def paragraph(self, area: QRectF, text: str, style: str = "body", tone: str = "text") -> None:
        self.painter.setFont(font(style))
        self.painter.setPen(self.colour(tone))
        self.painter.drawText(area, Qt.TextFlag.TextWordWrap, text)

    def icon(self, middle: QPointF, name: str, tone: str = "text", side: float = 16) -> None:
        """One of Lucide's, or a standing's symbol."""
        if name not in tuple(Standing):
            QSvgRenderer(_svg(name, self._theme[tone])).render(self.painter, square(middle, side))
        elif name == Standing.NOT_JUDGED:
            self.icon(middle, "ban", name, 0.85 * side)
        else:
            self._use("watch_fill" if name == Standing.WATCH else name, name)
            self.painter.drawPolygon(
                polygon(0.34 * side * STANDING_SYMBOLS[Standing(name)] + middle.toTuple())
            )

    def badge(self, middle: QPointF, text: str, fill: str, tone: str, side: float = 18) -> None:
        self.box(square(middle, side), fill, radius=side / 2)
        self.text(square(middle, 2 * side), text, "tag", tone, CENTRE)

    def image(
        self, area: QRectF, image: QImage | None, radius: float = CONTROL_RADIUS, whole: bool = False
    ) -> None:
        """It fills the area, unless it must be seen `whole`."""
        if image is None or image.isNull():
            self.box(area, "raised", radius=radius)
            return
        source = QRectF(image.rect())
        view = fitted(source, area) if whole else fitted(area, source).inverted()[0]
        brush = QBrush(image)
        brush.setTransform(view)
        if radius:
            self.box(view.mapRect(source) & area, brush, radius=radius)
        else:
            self.painter.drawImage(
                view.mapRect(source) & area, image, view.inverted()[0].mapRect(area) & source
            )
