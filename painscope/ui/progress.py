"""Progress, time left and cancel, in the status bar."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QWidget

from painscope.core.language import tr
from painscope.ui.analyser import Analyser
from painscope.ui.widgets import action, button, label, row


def time_left(seconds: float) -> str:
    if seconds < 0:
        return ""
    return (
        tr(", {minutes:.0f} min left").format(minutes=seconds / 60)
        if seconds >= 90
        else tr(", {seconds:.0f} s left").format(seconds=max(1, seconds))
    )


class ProgressBar(QWidget):
    def __init__(self, analyser: Analyser) -> None:
        super().__init__()
        self.text, self.bar = label(wrap=False), QProgressBar(maximum=1000, textVisible=False)
        self.bar.setAccessibleName(tr("Progress of the analysis"))
        self.bar.setFixedSize(160, 14)
        self.cancel = action(self, tr("Cancel"), "Esc", analyser.cancel_all)
        self.setLayout(row(self.text, self.bar, button(self.cancel)))
        analyser.progressed.connect(self._advance)
        analyser.idle.connect(self.hide)
        self.hide()

    def _advance(self, share: float, seconds_left: float, path: str) -> None:
        name = self.fontMetrics().elidedText(Path(path).name, Qt.TextElideMode.ElideMiddle, 200)
        self.text.setText(
            tr("Analysing {name}{time_left}").format(name=name, time_left=time_left(seconds_left))
        )
        self.bar.setValue(round(1000 * share))
        self.show()
