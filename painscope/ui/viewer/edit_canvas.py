"""The picture, on which points and boxes can be dragged and drawn."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QTransform

from painscope.core.geometry import Array, Crop, bounding_box
from painscope.core.language import tr
from painscope.core.overlay import WHITE, Dot, Outline, Shape, box_outline
from painscope.editing.subject import Subject
from painscope.reports.edit_shapes import edit_shapes, shown_points
from painscope.reports.painter import paint_shapes
from painscope.ui.viewer.canvas import Canvas

_GRAB_PIXELS = 9
_MAGNIFIER_PIXELS = 150
_MAGNIFICATION = 4


@dataclass
class _Drag:
    what: Literal["point", "corner", "box", "new box"]
    start: Array
    """Where the pointer went down."""
    origin: Array
    """Where the point was, or the corner that stays put."""
    now: Array


class EditCanvas(Canvas):
    """Nothing is changed until the button is let go, so that a drag is one step of undo."""

    point_chosen = Signal(int)
    point_moved = Signal(object)
    box_moved = Signal(object)
    box_drawn = Signal(object)

    def __init__(self) -> None:
        super().__init__(tr("The picture"))
        self.subject: Subject | None = None
        self.point = 0
        self._tool: Literal["place", "draw"] | None = None
        self._drag: _Drag | None = None

    def edit(self, subject: Subject | None, point: int) -> None:
        if not (subject and self.subject and subject.index == self.subject.index) and self._drag:
            self._drag = self._drag if self._drag.what == "new box" else None
        self.subject, self.point = subject, point
        self.update()

    def use_tool(self, tool: Literal["place", "draw"] | None) -> None:
        """For the next click or drag."""
        self._tool = tool
        self.setCursor(Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor)

    def _at(self, event: QMouseEvent) -> Array:
        return np.array(self.to_picture(event.position()).toTuple())

    def _dragged_point(self, drag: _Drag) -> Array:
        return drag.origin + drag.now - drag.start

    def _dragged_box(self, drag: _Drag) -> Array:
        if drag.what == "box" and self.subject:
            return self.subject.box + [*(drag.now - drag.start), 0, 0]
        return bounding_box(np.array([drag.origin, drag.now]))

    def _grab(self, at: Array) -> _Drag | None:
        if self._tool == "draw":
            return _Drag("new box", at, at, at)
        if not self.subject:
            return None
        if self._tool == "place":
            return _Drag("point", at, at, at)
        reach, box = _GRAB_PIXELS / self.view().m11(), self.subject.box
        distances = np.linalg.norm(self.subject.points[:, :2] - at, axis=1)
        distances[~shown_points(self.subject)] = np.inf
        if distances.min() < reach:
            self.point_chosen.emit(nearest := int(distances.argmin()))
            return _Drag("point", at, self.subject.points[nearest, :2], at)
        corners = Crop(box, 1, 1).corners
        if (away := np.linalg.norm(corners - at, axis=1)).min() < reach:
            return _Drag("corner", at, corners[away.argmin() - 2], at)
        outside = np.maximum(corners[0] - at, at - corners[2]).max()
        return _Drag("box", at, at, at) if abs(outside) < reach / 2 else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag = self._grab(self._at(event)) if event.button() == Qt.MouseButton.LeftButton else None
        self.update()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag.now = self._at(event)
            self.update()
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, placing, self._drag = self._drag, self._tool == "place", None
        self.use_tool(None)
        self.update()
        if drag is None:
            super().mouseReleaseEvent(event)
            return
        drag.now = self._at(event)
        moved = bool((drag.now != drag.start).any())
        if drag.what == "point" and (moved or placing):
            self.point_moved.emit(self._dragged_point(drag))
        elif drag.what != "point" and moved and (box := self._dragged_box(drag))[2:].min() >= 4:
            (self.box_drawn if drag.what == "new box" else self.box_moved).emit(box)

    def editing_shapes(self) -> list[Shape]:
        subject, drag = self.subject, self._drag
        if subject and drag and drag.what == "point":
            points = subject.points.copy()
            points[self.point] = (*self._dragged_point(drag), 1)
            subject = replace(subject, points=points)
        shapes = edit_shapes(subject, self.point) if subject else []
        return shapes + (
            [box_outline(self._dragged_box(drag), WHITE, dashed=True)]
            if drag and drag.what != "point"
            else []
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.picture:
            with QPainter(self) as painter:
                paint_shapes(painter, self.editing_shapes(), self.view(), QRectF(self.rect()))
                if self._drag and self._drag.what == "point":
                    self._paint_magnifier(painter, QPointF(*self._dragged_point(self._drag)))

    def _paint_magnifier(self, painter: QPainter, at: QPointF) -> None:
        """In the top corner that is further from the pointer."""
        left = 8 if self.view().map(at).x() > self.width() / 2 else self.width() - _MAGNIFIER_PIXELS - 8
        glass, scale = (
            QRectF(left, 8, _MAGNIFIER_PIXELS, _MAGNIFIER_PIXELS),
            _MAGNIFICATION * self.view().m11(),
        )
        shift, middle = glass.center() - at * scale, glass.center()
        painter.setClipRect(glass)
        painter.fillRect(glass, Qt.GlobalColor.black)
        shapes: list[Shape] = [shape for shape in self.editing_shapes() if isinstance(shape, Dot | Outline)]
        self.paint_picture(painter, QTransform(scale, 0, 0, scale, shift.x(), shift.y()), glass, shapes)
        painter.setPen(Qt.GlobalColor.white)
        painter.drawRect(glass.adjusted(0, 0, -1, -1))
        for way in (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)):
            painter.drawLine(middle + way * 14, middle + way * 40)
