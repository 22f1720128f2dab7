"""A flock's faces, worst first, with counts and a histogram."""

from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QItemSelectionModel, QModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor, QImage, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from painscope.core.language import tr
from painscope.core.overlay import BLACK, STANDING_COLOURS, Label, Layer
from painscope.core.scale import Standing
from painscope.reports.flock import Flock, FlockSighting
from painscope.reports.painter import paint_shapes, paint_standing
from painscope.ui.widgets import (
    STRETCH,
    ModelIndex,
    button,
    check_box,
    column,
    label,
    plain_tooltip,
    row,
    standing_icon,
)

_BINS = 20


class SightingModel(QAbstractListModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.sightings: list[FlockSighting] = []

    def rowCount(self, parent: ModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.sightings)

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        sighting = self.sightings[index.row()]
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return f"{sighting.title}. {sighting.place}"
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tooltip(f"{sighting.place}\n{sighting.reason}")
        return None

    def replace(self, sightings: list[FlockSighting]) -> None:
        """Without a reset, which would lose the place that the user has scrolled to."""
        old, new = len(self.sightings), len(sightings)
        if new > old:
            self.beginInsertRows(QModelIndex(), old, new - 1)
        elif new < old:
            self.beginRemoveRows(QModelIndex(), new, old - 1)
        self.sightings = sightings
        if new != old:
            (self.endInsertRows if new > old else self.endRemoveRows)()


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: "SightingList") -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return self._view.item_size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        selected, palette = option.state & QStyle.StateFlag.State_Selected, self._view.palette()
        painter.save()
        if selected:
            painter.fillRect(option.rect, palette.highlight())
        painter.setPen((palette.highlightedText() if selected else palette.text()).color())
        self._view.paint_item(painter, QRectF(option.rect), index.row())
        painter.restore()


class SightingList(QListView):
    """Only the items in view are painted, so the flock's size costs nothing."""

    item_size = QSize(136, 156)
    chosen = Signal(object)
    opened = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.items = SightingModel(self)
        self.setModel(self.items)
        self.setItemDelegate(_Delegate(self))
        self.setUniformItemSizes(True)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.selectionModel().selectionChanged.connect(self._choose)
        self.activated.connect(self.opened)
        self._replacing = False

    @property
    def selected(self) -> list[FlockSighting]:
        return [self.items.sightings[index.row()] for index in self.selectedIndexes()]

    def show_sightings(self, sightings: list[FlockSighting]) -> None:
        """The selection stays on its sheep when others arrive ahead of it."""
        chosen = {(sighting.result.path, sighting.number) for sighting in self.selected}
        self._replacing = True
        self.clearSelection()
        self.items.replace(sightings)
        self.setAutoScroll(False)
        for number, sighting in enumerate(sightings if chosen else []):
            if (sighting.result.path, sighting.number) in chosen:
                self.selectionModel().setCurrentIndex(
                    self.items.index(number), QItemSelectionModel.SelectionFlag.Select
                )
        self.setAutoScroll(True)
        self._replacing = False
        self.viewport().update()

    def _choose(self) -> None:
        if not self._replacing and self.selected:
            self.chosen.emit(self.selected[-1])

    def paint_item(self, painter: QPainter, cell: QRectF, number: int) -> None:
        sighting = self.items.sightings[number]
        frame = QRectF(cell.left() + 6, cell.top() + 6, cell.width() - 12, cell.width() - 12)
        caption = QRectF(frame.left(), frame.bottom() + 3, frame.width() + 6, 20)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(frame, _decoded(sighting.face.portrait))
        paint_standing(painter, sighting.standing, QRectF(caption.left() - 3, caption.top(), 20, 20))
        painter.drawText(
            caption.adjusted(18, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, sighting.standing.words
        )
        if about := ", ".join(filter(None, (sighting.tag, sighting.check))):
            paint_shapes(
                painter,
                [Label(Layer.BOXES, np.array(frame.bottomLeft().toTuple()), about[:18], BLACK)],
                QTransform(),
                frame,
            )
        painter.setPen(QPen(QColor(*STANDING_COLOURS[sighting.standing]), 3))
        painter.drawRect(frame)


@lru_cache(maxsize=400)
def _decoded(jpeg: bytes) -> QImage:
    return QImage.fromData(jpeg)


class Histogram(QWidget):
    """The judged faces by pain probability, stacked by standing."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Judged faces by pain probability"))
        self.setFixedSize(250, 76)
        self.counts: dict[Standing, np.ndarray] = {}

    def show_flock(self, flock: Flock) -> None:
        probabilities: dict[Standing, list[float]] = {standing: [] for standing in reversed(Standing)}
        for sighting in flock.sightings:
            if (probability := sighting.face.judgement.pain_probability) is not None:
                probabilities[sighting.standing].append(probability)
        self.counts = {key: np.histogram(values, _BINS, (0, 1))[0] for key, values in probabilities.items()}
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            floor, width = self.height() - painter.fontMetrics().height() - 2, self.width() / _BINS
            tallest = max(1, np.sum([np.zeros(_BINS), *self.counts.values()], axis=0).max())
            stacked = np.zeros(_BINS)
            for standing, counts in self.counts.items():
                heights = counts / tallest * floor
                stacked += heights
                for place in np.flatnonzero(counts):
                    bar = QRectF(place * width, floor - stacked[place], width - 1, heights[place])
                    painter.fillRect(bar, QColor(*STANDING_COLOURS[standing]))
            painter.drawLine(0, floor, self.width(), floor)
            sides = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight
            for side, text in zip(sides, ("0", tr("Pain probability"), "100%"), strict=True):
                painter.drawText(self.rect(), side | Qt.AlignmentFlag.AlignBottom, text)


class FlockView(QWidget):
    def __init__(self, actions: list[QAction], ears: QWidget) -> None:
        super().__init__()
        self._flock = Flock([])
        self.totals, self.histogram = label(), Histogram()
        self.filters = {standing: check_box("", lambda _: self._filter()) for standing in Standing}
        for standing, box in self.filters.items():
            box.setIcon(standing_icon(standing))
        self.grid = SightingList(tr("Faces, worst first"))
        self.grid.setFlow(QListView.Flow.LeftToRight)
        self.grid.setWrapping(True)
        self.grid.setResizeMode(QListView.ResizeMode.Adjust)
        filters = row(*self.filters.values(), STRETCH)
        self.setLayout(
            column(
                row(self.totals, self.histogram),
                filters,
                self.grid,
                row(*map(button, actions), STRETCH, ears),
                margin=6,
            )
        )
        self.show_flock(self._flock)

    def show_flock(self, flock: Flock) -> None:
        self._flock, counts = flock, flock.counts
        self.totals.setText(flock.totals() if flock.files else tr("No sheep have been found yet."))
        for standing, box in self.filters.items():
            box.setText(f"{counts[standing]:,} {standing.words.lower()}")
        self.histogram.show_flock(flock)
        self._filter()

    def _filter(self) -> None:
        wanted = {standing for standing, box in self.filters.items() if box.isChecked()}
        self.grid.show_sightings(
            [sighting for sighting in self._flock.sightings if sighting.standing in wanted]
        )
