"""Learning from the user's own work, with live curves."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFileDialog, QPlainTextEdit, QProgressBar, QWidget

from painscope.core.language import tr
from painscope.core.system.home import home
from painscope.reports.charts import learning_curves
from painscope.session.commands import MADE, Commands
from painscope.ui.kit.buttons import push
from painscope.ui.kit.charts import ChartView
from painscope.ui.kit.widgets import STRETCH, Choice, Text, column, field, row


class Learning(QWidget):
    switch_wanted = Signal(str)
    """With a model's id."""

    def __init__(self, workspace: Path, commands: Commands) -> None:
        super().__init__()
        self._workspace, self.commands = workspace.absolute(), commands
        self._last: list[list[str]] = []
        self._stage, self._model = "", ""
        self._curve: list[list[float]] = []
        self.task = Choice(
            {
                tr("Dog keypoints, from my corrections"): "retrain dog-pose",
                tr("Sheep landmarks, from my corrections"): "retrain sheep-landmarks",
                tr("Sheep ears, eyes and nose, from my scores"): "retrain sheep-pain",
                tr("Finding animals, from boxes that I drew or deleted"): "retrain detector",
                tr("Dog pain: the small model, for few dogs"): "train ours",
                tr("Dog pain: the paper's network"): "train two-stream-128",
                tr("Dog pain: compare all models (Table 3)"): "experiment dog",
            },
            tr("What to learn"),
        )
        self.source = Choice(
            {tr("this workspace"): False, tr("a table of file, dog and label…"): True},
            tr("What to learn from"),
        )
        self.task.currentIndexChanged.connect(self._offer)
        self.start, self.cancel = (
            push(tr("Start"), self._start, "primary"),
            push(tr("Cancel"), self.commands.stop),
        )
        self.resume = push(tr("Resume"), lambda: self.run(self._last))
        self.switch = push(tr("Use the new model"), self._switch, "primary")
        self.stage, self.bar = Text(), QProgressBar(textVisible=False)
        self.bar.setAccessibleName(tr("Progress of this stage"))
        self.chart = ChartView(tr("Training loss in blue, and held-out loss in pink"))
        self.outcome = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.outcome.setAccessibleName(tr("Outcome"))
        self.outcome.setPlaceholderText(
            tr("Old and new are compared here. Nothing changes until you choose the new model.")
        )
        form = column(field(tr("Learn"), self.task), field(tr("from"), self.source))
        buttons = row(self.start, self.cancel, self.resume, STRETCH, self.switch)
        about = Text(
            tr("Your corrections and labels teach a model of your own, on this computer."), "lead", "muted"
        )
        self.setLayout(
            layout := column(
                about, form, buttons, self.stage, self.bar, self.chart, self.outcome, margin=(24, 20), gap=12
            )
        )
        for widget in (self.chart, self.outcome):
            layout.setStretchFactor(widget, 1)
        self.commands.progressed.connect(self._advance)
        self.commands.ended.connect(self._ended)
        self._offer()

    def _offer(self) -> None:
        busy, from_corrections = self.commands.running, self.task.currentData().startswith("retrain")
        if from_corrections:
            self.source.setCurrentIndex(0)
        for widget, enabled in (
            (self.task, not busy),
            (self.source, not busy and not from_corrections),
            (self.start, not busy),
            (self.cancel, busy),
            (self.resume, not busy and self.commands.stopped),
            (self.switch, not busy and bool(self._model)),
        ):
            widget.setEnabled(enabled)
        for shown in (self.stage, self.bar):
            shown.setVisible(busy)
        self.chart.setVisible(bool(self._curve))

    def _start(self) -> None:
        (verb, what), source = self.task.currentData().split(), str(self._workspace)
        if self.source.currentData():
            source = QFileDialog.getOpenFileName(
                self, tr("The table of labelled videos"), filter="CSV (*.csv *.CSV)"
            )[0]
        if verb == "retrain":
            self.run([[verb, what, "--workspace", source]])
        elif source and verb == "train":
            self.run(
                [
                    [verb, "dog-pain", "--data", source, "--row", what],
                    ["evaluate", "dog-pain", "--data", source, "--model", MADE],
                ]
            )
        elif source and (
            folder := QFileDialog.getExistingDirectory(self, tr("Save the table and its report in"))
        ):
            self.run([[verb, what, "--data", source, "--out", folder]])

    def run(self, commands: list[list[str]]) -> None:
        self._last, self._model, self._curve = commands, "", []
        self.outcome.clear()
        self.stage.setText(tr("Starting…"))
        self.bar.setRange(0, 0)
        self.commands.start([[*command, "--checkpoints", str(home() / "runs")] for command in commands])
        self._offer()

    def _advance(self, progress: dict[str, Any]) -> None:
        self.stage.setText(
            tr("{stage}: {done:,} of {total:,}").format(
                stage=progress["stage"], done=progress["done"], total=progress["total"]
            )
        )
        self.bar.setRange(0, progress["total"])
        self.bar.setValue(progress["done"])
        if progress["curves"]:
            earlier, self._stage = self._curve if progress["stage"] == self._stage else [], progress["stage"]
            self._curve = [*earlier, list(progress["curves"].values())]
            self.chart.show_chart(learning_curves([self._curve]))
            self.chart.show()

    def _ended(self, text: str, model: str) -> None:
        self._model, table = model, self._last[0][0] == "experiment"
        self.outcome.setFont(
            QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont) if table else self.font()
        )
        self.outcome.setLineWrapMode(QPlainTextEdit.LineWrapMode(not table))
        self.outcome.setPlainText(text)
        self._offer()

    def _switch(self) -> None:
        model, self._model = self._model, ""
        self._offer()
        self.switch_wanted.emit(model)
