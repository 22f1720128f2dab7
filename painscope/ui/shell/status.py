"""The progress of an analysis, and passing messages."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from painscope.core.language import tr
from painscope.session.analysis import Analysis
from painscope.ui.kit.buttons import Button, action, push
from painscope.ui.kit.widgets import Text, growing, row

_TOAST_MILLISECONDS = 10_000


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds >= 90:
        return tr("{minutes:.0f} min left").format(minutes=seconds / 60)
    return tr("{seconds:.0f} s left").format(seconds=max(1, seconds))


class Progress(QFrame):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self.hide()
        self._analysis = analysis
        self.setProperty("pane", "strip")
        self.text, self.left = Text(style="control", wrap=False), Text(tone="muted", wrap=False)
        self.text.setFixedWidth(260)
        self.left.setFixedWidth(80)
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.bar.setAccessibleName(tr("Progress of the analysis"))
        self.cancel = action(self, tr("Cancel"), "Esc", analysis.cancel_all, "x", tr("What is done is kept"))
        cancel = Button(self.cancel, "ghost", height=28)
        self.setLayout(growing(row(self.text, self.bar, self.left, cancel, margin=(24, 4), gap=12), 1))
        analysis.progressed.connect(self._advance)
        analysis.ended.connect(lambda _: self.setVisible(bool(analysis.requests)))

    def _advance(self, share: float, seconds_left: float | None, path: str) -> None:
        name = self.fontMetrics().elidedText(Path(path).name, Qt.TextElideMode.ElideMiddle, 180)
        self.text.setText(tr("Analysing {name}").format(name=name))
        self.left.setText(_time_left(seconds_left))
        self.bar.setValue(round(1000 * share))
        self.setVisible(bool(self._analysis.requests))


class Toast(QFrame):
    """It floats over the foot of its parent. One that ends in an ellipsis stays until the next."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.hide()
        self.setProperty("pane", "float")
        self.text, self._saved = Text(), Path()
        self.open = push(
            tr("Open"), lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(self._saved)), "link"
        )
        self.setLayout(
            growing(row(self.text, self.open, push(tr("Close"), self.hide, "quiet"), margin=(16, 6, 6, 6)), 0)
        )
        self._timer = QTimer(self, singleShot=True, interval=_TOAST_MILLISECONDS)
        self._timer.timeout.connect(self.hide)

    def say(self, message: str, saved: Path | None = None) -> None:
        self._saved = saved or Path()
        self.text.setText(message)
        self.open.setVisible(saved is not None)
        self.setVisible(bool(message))
        self._timer.stop() if message.endswith("…") else self._timer.start()
        self.place()

    def place(self) -> None:
        room = self.parentWidget().rect()  # type: ignore[union-attr]
        width = min(room.width() - 120, 640, self.fontMetrics().horizontalAdvance(self.text.text()) + 170)
        height = max(44, self.heightForWidth(width))
        self.setGeometry((room.width() - width) // 2, room.height() - height - 20, width, height)
        self.raise_()
