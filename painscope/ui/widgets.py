"""Small pieces that several views share."""

import html
from collections.abc import Callable, Mapping
from functools import cache
from typing import cast

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QAction, QColor, QIcon, QKeyEvent, QKeySequence, QPainter, QPixmap
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from painscope.core.overlay import Colour
from painscope.core.scale import Standing
from painscope.reports.painter import paint_standing

ModelIndex = QModelIndex | QPersistentModelIndex
STRETCH = None


def label(text: str = "", scale: float = 1.0, bold: bool = False, wrap: bool = True) -> QLabel:
    """Plain text always: a file called `<b>Rex` is not markup."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setBold(bold)
    widget.setFont(font)
    return widget


def plain_tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def action(
    owner: QWidget,
    text: str,
    keys: str | QKeySequence.StandardKey,
    triggered: Callable[[], object],
    tip: str = "",
) -> QAction:
    made = QAction(text, owner)
    made.setShortcut(QKeySequence(keys))
    made.setToolTip(f"{tip or made.toolTip()} ({made.shortcut().toString()})" if keys else tip)
    made.triggered.connect(lambda: triggered())
    owner.addAction(made)
    return made


def check_box(text: str, toggled: Callable[[bool], object], checked: bool = True) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(checked)
    box.toggled.connect(toggled)
    return box


def push_button(text: str, clicked: Callable[[], object]) -> QPushButton:
    widget = QPushButton(text, autoDefault=False)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: clicked())
    return widget


def choice(options: Mapping[str, object], name: str = "") -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    for text, value in options.items():
        box.addItem(text, value)
    return box


class LineEdit(QLineEdit):
    committed = Signal()
    """The user changed the text, and has finished."""

    def __init__(self, name: str) -> None:
        super().__init__(placeholderText=name)
        self.setAccessibleName(name)
        # Qt's own `isModified` is cleared when a completer puts its suggestion in.
        self._settled = ""
        self.editingFinished.connect(self.commit)
        self.returnPressed.connect(self.clearFocus)

    def show_text(self, text: str) -> None:
        """Unless the user is typing."""
        if self.text() == self._settled:
            self._settled = text
            self.setText(text)

    def commit(self) -> None:
        if self.text() != self._settled:
            self._settled = self.text()
            self.committed.emit()

    def event(self, event: QEvent) -> bool:
        # Return ends the typing; it must not also set off the window's own action for that key.
        if event.type() == QEvent.Type.ShortcutOverride and cast(QKeyEvent, event).key() == Qt.Key.Key_Return:
            event.accept()
            return True
        return super().event(event)


def button(does: QAction, text: str | None = None) -> QToolButton:
    if text:
        does.setIconText(text)
    widget = QToolButton()
    widget.setDefaultAction(does)
    widget.setAccessibleName(does.text().replace("&", ""))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def _fill(layout: QBoxLayout, items: tuple[QWidget | QLayout | None, ...], margin: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is STRETCH:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        elif item is not None:
            layout.addWidget(item)
    return layout


def row(*items: QWidget | QLayout | None, margin: int = 0) -> QBoxLayout:
    return _fill(QHBoxLayout(), items, margin)


def column(*items: QWidget | QLayout | None, margin: int = 0) -> QBoxLayout:
    return _fill(QVBoxLayout(), items, margin)


def scrolling(widget: QWidget) -> QScrollArea:
    """So that a small screen can reach all of it."""
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setWidget(widget)
    return area


@cache
def standing_icon(standing: Standing) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        paint_standing(painter, standing, QRectF(-6, -6, 60, 60))
    return QIcon(pixmap)


@cache
def swatch(colour: Colour) -> QIcon:
    pixmap = QPixmap(14, 14)
    pixmap.fill(QColor(*colour))
    return QIcon(pixmap)
