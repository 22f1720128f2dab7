"""Charts on screen."""

import pyqtgraph
from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QSizePolicy

from painscope.core.language import tr
from painscope.reports.charts import Chart


class ChartView(pyqtgraph.PlotWidget):
    sought = Signal(float)
    """The x that was clicked or dragged over."""

    def __init__(self, name: str) -> None:
        self.chart: Chart | None = None
        super().__init__(background=None, enableMenu=False)
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setMinimumHeight(130)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        font = self.font()
        font.setPointSizeF(0.85 * font.pointSizeF())
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(tickFont=font, hideOverlappingLabels=False)
        self.lines: dict[str, pyqtgraph.PlotDataItem] = {}

    def sizeHint(self) -> QSize:
        return QSize(200, self.minimumHeight())

    def show_chart(self, chart: Chart) -> None:
        self.chart, ink = chart, self.palette().text().color()
        for name in self.lines.keys() - {series.name for series in chart.series}:
            self.removeItem(self.lines.pop(name))
        for series in chart.series:
            pen = pyqtgraph.mkPen(series.colour or ink, width=series.width)
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            dots = (
                {"symbol": "o", "symbolSize": 7, "symbolPen": None, "symbolBrush": series.colour}
                if series.dots
                else {}
            )
            if series.name not in self.lines:
                self.lines[series.name] = self.plot()
            self.lines[series.name].setData(series.x, series.y, pen=pen, connect="finite", **dots)
        self.setRange(
            xRange=chart.x_range, yRange=chart.y_range, padding=0.01 if chart.x_ticks is None else 0.06
        )
        for side, ticks in (("left", chart.y_ticks), ("bottom", chart.x_ticks)):
            axis = self.getAxis(side)
            axis.setTicks(None if ticks is None else [ticks])
            axis.setPen(self.palette().mid().color())
            axis.setTextPen(ink)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.chart:
            self.show_chart(self.chart)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.sought.emit(
                self.getViewBox().mapSceneToView(self.mapToScene(event.position().toPoint())).x()
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pass


class Timeline(ChartView):
    def __init__(self) -> None:
        super().__init__(tr("Footfalls, head and pelvis height, and clip scores, by second"))
        self.playhead = self.addLine(x=0, pen=pyqtgraph.mkPen(self.palette().highlight().color(), width=2))
        self.marked = pyqtgraph.LinearRegionItem(movable=False)
        self.addItem(self.marked)
        self.marked.hide()

    def show_chart(self, chart: Chart) -> None:
        super().show_chart(chart)
        self.setFixedHeight(max(90, int(24 + 14 * (chart.y_range[1] - chart.y_range[0]))))
