"""Any findings that a panel has no widgets of its own for."""

from PySide6.QtWidgets import QWidget

from painscope.core.animals import Animal, Finding
from painscope.ui.kit.charts import ChartView
from painscope.ui.kit.widgets import Text, column

_CHART_HEIGHT = 120


class FindingsSection(QWidget):
    def __init__(self, *left_out: type[Finding]) -> None:
        super().__init__()
        self._left_out, self._column = left_out, column()
        self.parts: list[tuple[Text, Text, ChartView]] = []
        """For each finding: its title, its sentence and its chart."""
        self.setLayout(self._column)
        self.hide()

    def show_animal(self, animal: Animal | None) -> None:
        findings = animal.findings_but(*self._left_out) if animal else []
        while len(self.parts) < len(findings):
            self.parts.append((Text(style="strong"), Text(tone="muted"), ChartView("", _CHART_HEIGHT)))
            for widget in self.parts[-1]:
                self._column.addWidget(widget)
        for number, (title, sentence, view) in enumerate(self.parts):
            finding = findings[number] if number < len(findings) else None
            title.show_text(finding.title if finding else "")
            sentence.show_text(finding.in_words() if finding else "")
            chart = finding.chart(animal) if finding and animal else None
            view.setVisible(bool(chart))
            if chart:
                view.setAccessibleName(title.text())
                view.show_chart(chart)
        self.setVisible(bool(findings))
