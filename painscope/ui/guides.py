"""The short guides that ship with the program."""

from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QWidget

from painscope.ui.widgets import column


def show_guide(parent: QWidget, name: str) -> None:
    dialog, page = QDialog(parent), QTextBrowser(openLinks=False)
    dialog.setWindowTitle("Painscope guide")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    page.setMarkdown((files("painscope") / f"resources/guides/{name}.md").read_text(encoding="utf-8"))
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(page, buttons, margin=8))
    dialog.resize(560, 400)
    dialog.show()
