"""The guides, the log, and what Painscope is made of."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QWidget

from painscope import __version__
from painscope.core.language import tr
from painscope.core.system.bundled import RESOURCES
from painscope.core.system.log import log_path
from painscope.ui.kit.widgets import column


def _page(parent: QWidget, title: str) -> tuple[QTextBrowser, QDialogButtonBox]:
    dialog, page = QDialog(parent), QTextBrowser(openLinks=False)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    page.setAccessibleName(title)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(page, buttons, margin=8))
    dialog.resize(680, 440)
    dialog.show()
    return page, buttons


def _guide(name: str) -> str:
    return (RESOURCES / f"guides/{name}.md").read_text(encoding="utf-8")


def show_text(parent: QWidget, title: str, markdown: str) -> None:
    _page(parent, title)[0].setMarkdown(markdown)


def show_guide(parent: QWidget, name: str) -> None:
    show_text(parent, tr("Painscope guide"), _guide(name))


def show_about(parent: QWidget) -> None:
    show_text(parent, tr("About Painscope"), f"# Painscope {__version__}\n\n#{_guide('licences')}")


def show_log(parent: QWidget) -> None:
    (page, buttons), path = _page(parent, tr("The log")), log_path()
    text = (
        path.read_text(encoding="utf-8", errors="replace")[-50_000:]
        if path.exists()
        else tr("Nothing has gone wrong.")
    )
    page.setPlainText(f"{path}\n\n{text}")
    folder = buttons.addButton(tr("Open its folder"), QDialogButtonBox.ButtonRole.ActionRole)
    folder.clicked.connect(lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path.parent)))
