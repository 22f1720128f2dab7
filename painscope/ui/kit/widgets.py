"""Text, fields, panes and layouts."""

import html
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import cast

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QCompleter,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from painscope.reports.ink import Ink, font
from painscope.ui.kit.style import always_dark, theme_of

STRETCH = None
Item = QWidget | QLayout | int | None
"""A number is a gap."""
Margin = int | tuple[int, int] | tuple[int, int, int, int]


@contextmanager
def ink_on(widget: QWidget) -> Iterator[Ink]:
    with QPainter(widget) as painter:
        yield Ink(painter, theme_of(widget))


class Painted(QWidget):
    def __init__(
        self, paint: Callable[[Ink, QRectF], object], name: str = "", height: int = 0, width: int = 0
    ) -> None:
        super().__init__()
        self._paint = paint
        self.setAccessibleName(name)
        if height:
            self.setFixedHeight(height)
        if width:
            self.setFixedWidth(width)

    def paintEvent(self, event: QPaintEvent) -> None:
        with ink_on(self) as ink:
            self._paint(ink, QRectF(self.rect()))


class Icon(Painted):
    def __init__(self, name: str = "", tone: str = "muted", side: int = 16) -> None:
        super().__init__(
            lambda ink, area: ink.icon(area.center(), self.name, tone, side) if self.name else None,
            "",
            side,
            side,
        )
        self.name = name

    def show_icon(self, name: str) -> None:
        self.name = name
        self.update()


class Text(QLabel):
    """Plain text always: a file called `<b>Rex` is not markup."""

    def __init__(self, text: str = "", style: str = "body", tone: str = "text", wrap: bool = True) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
        self._style = style
        self.setFont(font(style))
        self.setProperty("tone", tone)

    def minimumSizeHint(self) -> QSize:
        """A long name never widens the window."""
        return super().minimumSizeHint().boundedTo(QSize(60, 10_000))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.wordWrap() or self.sizeHint().width() <= self.width():
            super().paintEvent(event)
        else:
            with ink_on(self) as ink:
                ink.text(
                    QRectF(self.rect()).adjusted(0, 0, -2, 0), self.text(), self._style, self.property("tone")
                )

    def show_text(self, text: str) -> None:
        """With none, it takes no room."""
        self.setText(text)
        self.setHidden(not text)


def plain_tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


class Choice(QComboBox):
    def __init__(self, options: Mapping[str, object], name: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumWidth(80)
        self.setFixedHeight(32)
        for text, value in options.items():
            self.addItem(text, value)

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(20, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, focused = QRectF(self.rect()), self.hasFocus()
        with ink_on(self) as ink:
            ink.box(area, "surface", "accent" if focused else "border", width=1 + focused)
            ink.text(
                area.adjusted(10, 0, -30, 0), self.currentText(), tone="text" if self.isEnabled() else "muted"
            )
            ink.icon(QPointF(area.right() - 16, area.center().y()), "chevron-down", "muted", 14)


class LineEdit(QLineEdit):
    committed = Signal()
    """The user changed the text, and has finished."""

    def __init__(self, name: str) -> None:
        super().__init__(placeholderText=name)
        self.setAccessibleName(name)
        self.setFixedHeight(32)
        # Qt's own `isModified` is cleared when a completer puts its suggestion in.
        self._settled = ""
        self.editingFinished.connect(self.commit)
        self.returnPressed.connect(self.clearFocus)

    def show_text(self, text: str) -> None:
        """Unless the user is typing."""
        if self.text() == self._settled != text:
            self._settled = text
            self.setText(text)
            self.setCursorPosition(len(text) if self.hasFocus() else 0)

    def commit(self) -> None:
        if self.text() != self._settled:
            self._settled = self.text()
            self.committed.emit()

    def event(self, event: QEvent) -> bool:
        return keeps_keys(event, Qt.Key.Key_Return) or super().event(event)


class NameEdit(LineEdit):
    """It suggests the names that are known."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._known = QStringListModel(self)
        completer = QCompleter(self._known, self, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
        completer.activated.connect(self._take)
        self.setCompleter(completer)

    def _take(self, name: str) -> None:
        self.setText(name)
        self.commit()

    def suggest(self, names: list[str]) -> None:
        # A new list closes the suggestions, and a running analysis refreshes twice a second.
        if names != self._known.stringList():
            self._known.setStringList(names)


def keeps_keys(event: QEvent, *keys: Qt.Key) -> bool:
    """For a focused control's own keys, which must not also set off the page's actions."""
    kept = event.type() == QEvent.Type.ShortcutOverride and cast(QKeyEvent, event).key() in keys
    if kept:
        event.accept()
    return kept


def _fill(layout: QBoxLayout, items: tuple[Item, ...], margin: Margin, gap: int) -> QBoxLayout:
    layout.setContentsMargins(*((margin,) * 4 if isinstance(margin, int) else (margin * 2)[:4]))
    layout.setSpacing(gap)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def row(*items: Item, margin: Margin = 0, gap: int = 8) -> QBoxLayout:
    return _fill(QHBoxLayout(), items, margin, gap)


def column(*items: Item, margin: Margin = 0, gap: int = 8) -> QBoxLayout:
    return _fill(QVBoxLayout(), items, margin, gap)


def growing(layout: QBoxLayout, *places: int) -> QBoxLayout:
    """The items in these places share the spare room equally."""
    for place in places:
        layout.setStretch(place, 1)
    return layout


def field(title: str, control: QWidget) -> QBoxLayout:
    label = Text(title, tone="muted", wrap=False)
    label.setMinimumWidth(48)
    return growing(row(label, control), 1)


def pane(kind: str, layout: QLayout | None = None) -> QFrame:
    """The style sheet has the kinds."""
    frame = QFrame()
    frame.setProperty("pane", kind)
    if kind == "canvas":
        always_dark(frame)
    if layout:
        frame.setLayout(layout)
    return frame


def divider() -> QFrame:
    line = pane("divider")
    line.setFixedHeight(1)
    return line


def section(*items: Item, gap: int = 8) -> QFrame:
    """Of a side panel, with a line under it."""
    return pane("clear", column(column(*items, margin=(20, 16), gap=gap), divider(), gap=0))


def scrolling(layout: QLayout) -> QScrollArea:
    """So that a small screen can reach all of it."""
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(body := pane("clear", layout))
    body.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return area


def side_panel(*sections: Item, foot: QLayout | None = None, width: int = 340) -> QFrame:
    under: list[Item] = [divider(), foot] if foot else []
    panel = pane("panel", column(scrolling(column(*sections, STRETCH, gap=0)), *under, gap=0))
    panel.setFixedWidth(width)
    return panel
