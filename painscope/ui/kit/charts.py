"""Charts on screen."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from painscope.core.charts import Chart
from painscope.core.language import tr
from painscope.reports.drawings import chart_view, marker_places, paint_chart
from painscope.reports.ink import Ink
from painscope.ui.kit.widgets import Painted

_DRAG_PIXELS = 6


class ChartView(Painted):
    def __init__(self, name: str, height: int = 0) -> None:
        super().__init__(self.paint, name, height)
        self.chart: Chart | None = None

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self.update()

    def paint(self, ink: Ink, area: QRectF) -> None:
        if self.chart:
            paint_chart(ink, area, self.chart)


class Timeline(ChartView):
    """A click seeks, and a drag marks a span."""

    sought = Signal(float)
    dragged = Signal(float, float)
    marker_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__(tr("Footfalls, and the height of the head and the pelvis, by second"))
        self.now = 0.0
        self.span: tuple[float, float] | None = None
        self._pressed = QPointF()
        self._dragging: tuple[float, float] | None = None
        self._playhead = Painted(lambda ink, area: ink.box(area, "accent", radius=1))
        self._playhead.setParent(self)
        self._playhead.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def show_time(self, now: float) -> None:
        self.now = now
        if self.chart:
            plot, x = chart_view(QRectF(self.rect()), self.chart)[0], self.place_of(now)
            self._playhead.setGeometry(round(x) - 1, int(plot.top()), 2, int(plot.height()))

    def place_of(self, time: float) -> float:
        assert self.chart
        return chart_view(QRectF(self.rect()), self.chart)[1].map(QPointF(time, 0)).x()

    def _time_at(self, place: QPointF) -> float:
        assert self.chart
        time = chart_view(QRectF(self.rect()), self.chart)[1].inverted()[0].map(place).x()
        return min(max(time, self.chart.x_range[0]), self.chart.x_range[1])

    def paint(self, ink: Ink, area: QRectF) -> None:
        super().paint(ink, area)
        if self.chart and (span := self._dragging or self.span):
            start, end = map(self.place_of, span)
            marked = QRectF(start, 0, max(end - start, 2), area.height()) & chart_view(area, self.chart)[0]
            ink.box(marked, ink.colour("accent", 0.14), radius=4)

    def resizeEvent(self, event: object) -> None:
        self.show_time(self.now)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.chart and (self._dragging or abs(event.position().x() - self._pressed.x()) > _DRAG_PIXELS):
            start, end = sorted(map(self._time_at, (self._pressed, event.position())))
            self._dragging = (start, end)
            self.sought.emit(self._time_at(event.position()))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        span, self._dragging = self._dragging, None
        if span:
            self.dragged.emit(*span)
        elif self.chart:
            places = marker_places(QRectF(self.rect()), self.chart).items()
            near = [number for number, place in places if (place - event.position()).manhattanLength() < 18]
            self.marker_chosen.emit(near[0]) if near else self.sought.emit(self._time_at(event.position()))
