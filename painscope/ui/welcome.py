"""What the empty window says."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QWidget

from painscope.core.language import tr
from painscope.ui.widgets import STRETCH, column, label, row


class Welcome(QWidget):
    def __init__(self, actions: list[QAction]) -> None:
        super().__init__()
        lines = [
            label(tr("Drop photos, videos or a folder here"), scale=1.8, bold=True),
            label(
                tr(
                    "Sheep: photos of their faces, from the front. You get a list of which to catch and look at."
                )
            ),
            label(tr("Dogs: a video from the side. You get its strides, and which limb is uneven.")),
            label(tr("Nothing leaves this computer.")),
        ]
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = [QPushButton(does.text()) for does in actions]
        for widget, does in zip(buttons, actions, strict=True):
            widget.clicked.connect(does.trigger)
        layout = column(STRETCH, *lines, row(STRETCH, *buttons, STRETCH), STRETCH, margin=24)
        layout.setSpacing(14)
        self.setLayout(layout)
