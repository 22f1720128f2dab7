"""Every model with its card: choose, import, export, and learn new ones."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QTabWidget,
    QWidget,
)

from painscope.core.language import tr
from painscope.inference import archive, library
from painscope.inference.shelf import StoredModel
from painscope.training.imports import KINDS, use_model
from painscope.ui import dialogs
from painscope.ui.command import Commands
from painscope.ui.exports import Exports
from painscope.ui.learning import Learning
from painscope.ui.widgets import STRETCH, column, label, push_button, row


class ModelsPage(QDialog):
    """Closing it leaves its learning running."""

    def __init__(self, window: QWidget, workspace: Path, exports: Exports) -> None:
        super().__init__(window)
        self.setWindowTitle(tr("Models"))
        self._exports, self._importer = exports, Commands(self)
        self._importer.ended.connect(self._imported)
        self.models: list[StoredModel] = []
        self.list, self.card, self.status = (
            QListWidget(),
            QPlainTextEdit(readOnly=True, tabChangesFocus=True),
            label(),
        )
        self.list.setAccessibleName(tr("Models. Those in use are bold."))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFixedWidth(300)
        self.list.currentRowChanged.connect(self._show_card)
        self.card.setAccessibleName(tr("The model's card"))
        self.use = push_button(tr("Use this model"), lambda: self.switch_to(self._current.card.id))
        self.take_in = push_button(tr("Import…"), self._import)
        self.pass_on = push_button(tr("Export…"), self._export)
        self.remove = push_button(tr("Delete…"), self._remove)
        self.learning, shelf, self.tabs = Learning(workspace), QWidget(), QTabWidget()
        self.learning.made.connect(self.refresh)
        self.learning.switch_wanted.connect(self.switch_to)
        shelf.setLayout(
            column(
                row(self.list, self.card),
                row(self.use, STRETCH, self.take_in, self.pass_on, self.remove),
                margin=8,
            )
        )
        self.tabs.addTab(shelf, tr("Models"))
        self.tabs.addTab(self.learning, tr("Learn"))
        self.setLayout(column(self.tabs, self.status, margin=6))
        self.resize(860, 440)

    def open_at(self, tab: int) -> None:
        self.refresh()
        self.tabs.setCurrentIndex(tab)
        self.show()
        self.activateWindow()

    def stop(self) -> None:
        self._importer.stop()
        self.learning.commands.stop()

    @property
    def _current(self) -> StoredModel:
        return self.models[self.list.currentRow()]

    def refresh(self, selected: str = "") -> None:
        selected = selected or (self._current.card.id if self.models else "dog-pose")
        self.list.clear()
        self.models = library.all_models()
        for model in self.models:
            in_use, name = library.in_use(model), model.card_path.stem if model.shipped else model.card.id
            item = QListWidgetItem(
                ", ".join(filter(None, [name, model.card.evidence, tr("in use") * in_use])), self.list
            )
            font = item.font()
            font.setBold(in_use)
            item.setFont(font)
        self.list.setCurrentRow(
            next((n for n, model in enumerate(self.models) if model.card.id.startswith(selected)), 0)
        )

    def _show_card(self, number: int) -> None:
        if number >= 0:
            self.card.setPlainText(
                f"{self._current.card.id}\n\n" + self._current.card.in_words().replace("\n", "\n\n")
            )
            self.use.setEnabled(not library.in_use(self._current))
            self.remove.setEnabled(not self._current.shipped)

    def switch_to(self, model_id: str) -> None:
        def switched(_: object) -> None:
            self.refresh(model_id)
            self.status.setText(
                tr(
                    "{model_id} is in use. Stored results stay as they are until you choose Analyse again."
                ).format(model_id=model_id)
            )

        self._exports.background.run(lambda: use_model(library.find(model_id)), switched)

    def _import(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in (archive.SUFFIX, *KINDS))
        if not self._importer.running and (
            chosen := QFileDialog.getOpenFileName(
                self, tr("Import a model"), filter=tr("Models ({patterns})").format(patterns=patterns)
            )[0]
        ):
            self.status.setText(tr("Importing {name}…").format(name=Path(chosen).name))
            self._importer.start([["models", "import", chosen]])

    def _imported(self, text: str, model_id: str) -> None:
        self.refresh(model_id)
        self.status.setText(text)

    def _export(self) -> None:
        self._exports.save_as(
            self._current.card.id + archive.SUFFIX, partial(archive.write_archive, self._current)
        )

    def _remove(self) -> None:
        if dialogs.confirm(self, tr("Delete {id} for good?").format(id=self._current.card.id)):
            library.remove(self._current)
            self.refresh()
