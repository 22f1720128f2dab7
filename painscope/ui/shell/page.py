"""What every page has: a top bar, and the parts of the window that pages share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from painscope.session.events import Event
from painscope.session.library import Entry
from painscope.session.session import Session
from painscope.session.views import Answer
from painscope.ui.kit.widgets import Icon, Item, Text, column, growing, pane, row
from painscope.ui.shell.exports import Exports
from painscope.ui.shell.file_actions import FileActions
from painscope.ui.shell.preferences import Preferences
from painscope.ui.viewer.viewer import Viewer

_ROOMY_WIDTH = 1100


@dataclass(frozen=True)
class Shell:
    session: Session
    preferences: Preferences
    viewer: Viewer
    """There is one. It moves to whichever page shows a picture, so each finds the video where the last left it."""
    exports: Exports
    files: FileActions
    history: list[QAction]
    """Undo and redo."""
    go: Callable[[str], None]
    """To the page of this name. "result" is the one that suits the selection."""
    say: Callable[[str], None]

    def open_entry(self, entry: Entry, number: int = 0) -> None:
        self.session.selection.select(entry, number)
        self.go("result")


class Page(QFrame):
    section = ""
    """The button of the rail that is lit while it shows."""
    keys_title = ""
    """Under which its keys are listed, if it has any."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.shell, self.session = shell, shell.session
        self.setProperty("pane", "page")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def lay_out(self, bar: Sequence[Item], body: QLayout | QWidget) -> None:
        top = pane("bar", row(*bar, margin=(12, 0, 20, 0)))
        top.setFixedHeight(52)
        self.setLayout(growing(column(top, body, gap=0), 1))

    @property
    def roomy(self) -> bool:
        return self.width() >= _ROOMY_WIDTH

    def follow(self, *events: Event) -> None:
        for event in events:
            event.connect(self.while_shown(self.refresh))

    def while_shown(self, call: Callable[[], object]) -> Callable[..., object]:
        """A page that is out of sight does no work."""
        return lambda *_: self.isHidden() or call()

    def arrive(self) -> None:
        self.refresh()

    def leave(self) -> None:
        pass

    def refresh(self) -> None:
        pass


def crumb() -> Icon:
    return Icon("chevron-right", side=14)


class Headline(QWidget):
    """The answer, at the top of a side panel."""

    def __init__(self) -> None:
        super().__init__()
        self.symbol, self.title, self.detail = Icon(side=30), Text(style="title"), Text(tone="muted")
        self.setLayout(column(growing(row(self.symbol, self.title, gap=6), 1), self.detail, gap=6))

    def show_answer(self, answer: Answer) -> None:
        self.symbol.show_icon(answer.standing)
        self.title.setText(answer.headline)
        self.detail.show_text(answer.detail)
