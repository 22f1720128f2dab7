"""Actions, and the buttons and menus that show them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QPaintEvent
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QToolButton, QWidget

from painscope.core.language import tr
from painscope.reports.ink import CENTRE, Ink, width_of
from painscope.ui.kit.widgets import STRETCH, Item, column, ink_on, keeps_keys, row

_LOOKS = {
    "primary": ("accent", "", "on_accent"),
    "outline": ("surface", "border", "text"),
    "ghost": ("", "", "text"),
    "quiet": ("", "", "muted"),
    "link": ("", "", "accent"),
    "tab": ("", "", "muted"),
    "rail": ("", "", "muted"),
}
"""Fill, border and text."""
_CHECKED = {"tab": ("", "", "text"), "rail": ("selected", "", "accent")}


def action(
    owner: QWidget,
    text: str,
    keys: str,
    triggered: Callable[[], object],
    icon: str = "",
    tip: str = "",
    checked: bool | None = None,
) -> QAction:
    """Its keys work while its owner is on screen. With `checked`, it is a switch."""
    made = QAction(text, owner, checkable=checked is not None, checked=bool(checked))
    made.setShortcuts([QKeySequence(key) for key in keys.split()])
    made.setToolTip(f"{tip or made.toolTip()} ({made.shortcut().toString()})" if keys else tip)
    made.setProperty("glyph", icon)
    made.triggered.connect(lambda: triggered())
    owner.addAction(made)
    return made


class Button(QToolButton):
    """Where there is too little room, only its icon shows."""

    def __init__(
        self, does: QAction, kind: str = "outline", text: str | None = None, height: int = 32
    ) -> None:
        super().__init__()
        self._kind, self._text, self._height = kind, text, height
        self.count = ""
        self.setDefaultAction(does)
        self.setAccessibleName(does.text())
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    @property
    def words(self) -> str:
        return self.defaultAction().text().removesuffix("…") if self._text is None else self._text

    def show_words(self, text: str, count: str = "") -> None:
        """With none, only its icon shows."""
        self._text, self.count = text, count
        self.setAccessibleName(f"{text} {count}".strip() or self.defaultAction().text())
        self.updateGeometry()
        self.update()

    def _content(self) -> tuple[str, float]:
        glyph = self.defaultAction().property("glyph")
        count = self.count and 6 + width_of(self.count, "caption")
        return glyph, width_of(self.words, "control") + (count or 0) + (22 if self.words else 16) * bool(
            glyph
        )

    def sizeHint(self) -> QSize:
        room = 4 if self._kind in ("tab", "link") else 24 if self.words else self._height - 16
        return (
            QSize(60, 56)
            if self._kind == "rail"
            else QSize(int(self._content()[1] + room + 0.99), self._height)
        )

    def minimumSizeHint(self) -> QSize:
        shrinks = self._kind not in ("primary", "rail") and (
            self._content()[0] or self._kind in ("quiet", "ghost")
        )
        return self.sizeHint().boundedTo(QSize(32, 100)) if shrinks else self.sizeHint()

    def event(self, event: QEvent) -> bool:
        return keeps_keys(event, Qt.Key.Key_Return, Qt.Key.Key_Space) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Return:
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, checked = QRectF(self.rect()), self.isChecked()
        fill, line, tone = (
            _CHECKED.get(self._kind, ("selected", "accent", "accent")) if checked else _LOOKS[self._kind]
        )
        with ink_on(self) as ink:
            ink.painter.setOpacity(1 if self.isEnabled() else 0.4)
            ink.box(area, fill, line)
            if self.underMouse() and self.isEnabled() and self._kind != "tab":
                ink.box(area, ink.colour(tone, 0.16 if self.isDown() else 0.08))
            if self._kind == "tab" and checked:
                ink.box(QRectF(0, area.bottom() - 2, area.width(), 2), "accent", radius=0)
            self._paint_content(ink, area, tone)
            if self.hasFocus():
                ink.box(area, "", "text" if fill == "accent" else "accent", width=2)

    def _paint_content(self, ink: Ink, area: QRectF, tone: str) -> None:
        (glyph, width), middle = self._content(), area.center()
        if self._kind == "rail":
            ink.icon(middle - QPointF(0, 9), glyph, tone, 22)
            ink.text(area.adjusted(0, 26, 0, 0), self.words, "tag", tone, CENTRE)
        elif glyph and (
            not self.words or width > area.width() - 10 * (self._kind not in ("link", "primary"))
        ):
            ink.icon(middle, glyph, tone)
        else:
            left = max(2, middle.x() - width / 2)
            last = glyph in ("chevron-right", "chevron-down")
            if glyph:
                ink.icon(QPointF(left + (width - 8 if last else 8), middle.y()), glyph, tone)
            words = area.adjusted(left + 22 * bool(glyph and not last), 0, 0, 0)
            ink.text(words, self.words, "control", tone)
            ink.text(
                words.adjusted(width_of(self.words, "control") + 6, 0, 0, 0), self.count, "caption", "muted"
            )


def push(
    text: str, clicked: Callable[[], object], kind: str = "outline", icon: str = "", height: int = 32
) -> Button:
    """A button with an action of its own."""
    does = QAction(text)
    does.setProperty("glyph", icon)
    does.triggered.connect(lambda: clicked())
    does.setParent(button := Button(does, kind, height=height))
    return button


def tool(does: QAction) -> Button:
    return Button(does, "ghost", "")


Groups = Sequence[Sequence[QAction | tuple[str, Callable[[], object]]]]


def menu_button(text: str, groups: Callable[[], Groups], kind: str = "outline", icon: str = "") -> Button:
    """The menu is made anew each time that it opens. A pair is a user's own text, and what it does."""

    def fill() -> None:
        menu.clear()
        for group in filter(None, groups()):
            menu.addSeparator()
            for item in group:
                if isinstance(item, QAction):
                    menu.addAction(item)
                else:
                    menu.addAction(item[0].replace("&", "&&").replace("\t", " "), item[1])

    button = push(text, lambda: menu.popup(button.mapToGlobal(button.rect().bottomLeft())), kind, icon)
    menu = QMenu(button, toolTipsVisible=True)
    menu.aboutToShow.connect(fill)
    return button


def more_button(groups: Callable[[], Groups]) -> Button:
    button = menu_button(tr("More"), groups, "ghost", "ellipsis")
    button.show_words("")
    return button


class Segments(QFrame):
    """One of a few, side by side: in a well, or as tabs."""

    chosen = Signal(object)

    def __init__(self, options: Mapping[str, object], tabs: bool = False) -> None:
        super().__init__()
        self.buttons = {
            value: push(
                text, partial(self.choose, value), "tab" if tabs else "quiet", height=36 if tabs else 28
            )
            for text, value in options.items()
        }
        for button in self.buttons.values():
            button.defaultAction().setCheckable(True)
        self.setProperty("pane", "clear" if tabs else "well")
        self.setLayout(
            row(*self.buttons.values(), *[STRETCH] * tabs, margin=0 if tabs else 2, gap=20 if tabs else 0)
        )
        self.setFixedHeight(36 if tabs else 32)
        self.show_value(next(iter(self.buttons)))

    def show_value(self, value: object) -> None:
        self.value = value
        for own, button in self.buttons.items():
            button.defaultAction().setChecked(own == value)

    def choose(self, value: object) -> None:
        self.show_value(value)
        self.chosen.emit(value)


class Disclosure(QFrame):
    """What is one step deeper."""

    def __init__(self, title: str, *items: Item) -> None:
        super().__init__()
        self.body = QWidget(self, visible=False)
        self.body.setLayout(column(*items))
        self.button = push(title, self._toggle, "link", "chevron-right")
        self.setLayout(column(row(self.button, STRETCH), self.body))

    def _toggle(self) -> None:
        self.body.setHidden(not self.body.isHidden())
        self.button.defaultAction().setProperty(
            "glyph", "chevron-right" if self.body.isHidden() else "chevron-down"
        )
