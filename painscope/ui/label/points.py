"""The list of the selected animal's points."""

from collections.abc import Collection

from PySide6.QtCore import QPointF, QRectF

from painscope.core.corrections import Mark
from painscope.core.language import tr
from painscope.core.scale import Standing
from painscope.editing.subject import Subject
from painscope.reports.edit_shapes import point_state, shown_points
from painscope.reports.ink import RIGHT, Ink, square, width_of
from painscope.ui.kit.cards import Cards

_BAR_PIXELS = 44


class PointList(Cards):
    """Its items are the places of the subject's points."""

    card_height, gap, radius = 23, 0, 6

    def __init__(self) -> None:
        super().__init__(tr("Points"), columns=1)
        self._subject: Subject | None = None
        self._doubtful: Collection[int] = ()

    def show_points(self, subject: Subject | None, current: int, doubtful: Collection[int]) -> None:
        self._subject, self._doubtful = subject, doubtful
        self.show_items(range(len(subject.skeleton) if subject else 0))
        self.show_current(current)

    def describe(self, item: int) -> str:
        assert self._subject
        check = tr(", to check") if item in self._doubtful else ""
        return f"{self._subject.skeleton.labels[item]}: {point_state(self._subject, item)}{check}"

    def paint_card(self, ink: Ink, card: QRectF, number: int) -> None:
        subject = self._subject
        assert subject
        side, mark = subject.skeleton.names[number].partition("_")[0], subject.marks[number]
        shown, doubtful, middle = shown_points(subject)[number], number in self._doubtful, card.center().y()
        faint = mark == Mark.HIDDEN or not shown
        ink.painter.setOpacity(0.4 if faint else 1)
        dot = square(QPointF(card.left() + 14, middle), 10)
        ink.box(
            dot, side if side in ("left", "right") else "surface", "text", 1 if mark == Mark.PLACED else 5
        )
        ink.painter.setOpacity(1)
        name = subject.skeleton.labels[number].capitalize()
        ink.text(card.adjusted(28, 0, -104, 0), name, tone="muted" if faint else "text")
        state, tone = point_state(subject, number), "accent" if mark and not faint else "muted"
        ink.text(card.adjusted(0, 0, -8, 0), state, "caption", tone, RIGHT)
        left = card.right() - 8 - width_of(state, "caption")
        if shown and mark == Mark.MODEL:
            left = card.right() - 42 - _BAR_PIXELS
            for share, fill in (
                (1, "divider"),
                (subject.points[number, 2], "watch" if doubtful else "muted"),
            ):
                ink.box(QRectF(left, middle - 2, float(share) * _BAR_PIXELS, 4), fill, radius=2)
        if doubtful:
            ink.icon(QPointF(left - 12, middle), Standing.WATCH)
