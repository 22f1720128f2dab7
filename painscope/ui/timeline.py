"""A dog's clip scores over time, with the playhead."""

import numpy as np
import pyqtgraph
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from painscope.core.dogs import Dog
from painscope.core.overlay import GREY, ORANGE
from painscope.ui.widgets import column, label


class _Plot(pyqtgraph.PlotWidget):
    sought = Signal(float)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.sought.emit(
                self.getViewBox().mapSceneToView(self.mapToScene(event.position().toPoint())).x()
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pass


class Timeline(QWidget):
    sought = Signal(float)
    """Seconds."""

    def __init__(self) -> None:
        super().__init__()
        self.title = label(wrap=False)
        self.plot = _Plot(background=None, enableMenu=False)
        self.plot.setAccessibleName("Clip scores over time")
        self.plot.setFixedHeight(100)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.plot.setYRange(0, 1, padding=0.12)
        self.plot.getAxis("left").setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        self.plot.sought.connect(self.sought)
        self.spans = self.plot.plot(connect="pairs")
        self.curve = self.plot.plot(symbol="o", symbolSize=7, symbolPen=None)
        self.playhead = self.plot.addLine(x=0)
        self.setLayout(column(self.title, self.plot))
        self._follow_theme()

    def show_dog(self, dog: Dog | None, duration: float) -> None:
        clips = dog.pain.clips if dog else []
        tested = dog is not None and dog.pain.evidence == "tested"
        colour = ORANGE if tested else GREY
        spans = np.array([(clip.start, clip.end) for clip in clips]).reshape(-1, 2)
        scores = np.array([clip.score for clip in clips])
        self.spans.setData(spans.ravel(), scores.repeat(2), pen=pyqtgraph.mkPen(*colour, 90, width=6))
        self.curve.setData(
            spans.mean(axis=1), scores, pen=pyqtgraph.mkPen(colour, width=2), symbolBrush=colour
        )
        self.plot.setXRange(0, max(duration, 0.1), padding=0.005)
        self.title.setText("Pain score of each clip, by second" + ("" if tested else ": research"))

    def _follow_theme(self) -> None:
        for name in ("left", "bottom"):
            self.plot.getAxis(name).setPen(self.palette().mid().color())
            self.plot.getAxis(name).setTextPen(self.palette().text().color())
        self.playhead.setPen(self.palette().highlight().color(), width=2)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._follow_theme()
