"""The sheep to catch and look at."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QWidget

from painscope.core.language import tr
from painscope.reports.catch_list import ROW_HEIGHT, catch_notes, paint_row
from painscope.reports.flock import Flock
from painscope.ui.flock_view import SightingList
from painscope.ui.widgets import STRETCH, button, column, label, row


class _CatchList(SightingList):
    item_size = QSize(420, ROW_HEIGHT)

    def paint_item(self, painter: QPainter, cell: QRectF, number: int) -> None:
        paint_row(painter, cell, number + 1, self.items.sightings[number])


class CatchView(QWidget):
    def __init__(self, actions: list[QAction]) -> None:
        super().__init__()
        self.totals, self.notes, self.list = label(), label(), _CatchList(tr("Sheep to catch, worst first"))
        self.setLayout(
            column(self.totals, self.notes, self.list, row(*map(button, actions), STRETCH), margin=6)
        )

    def show_flock(self, flock: Flock) -> None:
        self.totals.setText(flock.totals() if flock.files else tr("No sheep have been found yet."))
        self.notes.setText(catch_notes(flock) if flock.files else "")
        self.list.show_sightings(flock.flagged)
