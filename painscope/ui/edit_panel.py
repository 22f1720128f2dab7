"""While correcting: what is left to review, the points, and every key."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from painscope.core.corrections import Mark
from painscope.core.language import tr
from painscope.reports.edit_shapes import KEY, shown_points
from painscope.ui.editor import Editor
from painscope.ui.widgets import button, column, label

_STATES = {Mark.PLACED: tr("placed"), Mark.HIDDEN: tr("hidden"), Mark.SUGGESTED: tr("suggested")}


class EditPanel(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.queue, self.author, self.points = label(), label(scale=0.9), QComboBox()
        self.points.setAccessibleName(tr("Point"))
        self.points.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.points.setMaxVisibleItems(17)
        self.points.activated.connect(editor.choose_point)
        self._groups = {}
        for title, actions in editor.groups.items():
            self._groups[title] = group = QWidget()
            grid = QGridLayout(group)
            grid.setContentsMargins(0, 0, 0, 0)
            grid.setVerticalSpacing(0)
            grid.addWidget(label(title, bold=True), 0, 0)
            for line, does in enumerate(actions, start=1):
                pressed = button(does)
                pressed.setAutoRaise(True)
                pressed.setStyleSheet("padding: 0")
                grid.addWidget(pressed, line, 0)
                grid.addWidget(
                    label(does.shortcut().toString(), 0.85, wrap=False), line, 1, Qt.AlignmentFlag.AlignRight
                )
        self.setLayout(
            column(self.queue, self.points, self.author, label(KEY, scale=0.9), *self._groups.values())
        )
        editor.changed.connect(self._refresh)
        editor.review.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        editor = self._editor
        self.setVisible(editor.toggle.isChecked())
        if not editor.toggle.isChecked():
            return
        subject, item = editor.subject, editor.review.current
        why = (
            tr(" Here: {reason}.").format(reason=item.reason)
            if item and subject and item.where.frame == subject.index
            else ""
        )
        self.queue.setText(
            tr("{count:,} left to review.{why}").format(count=len(editor.review.items), why=why)
        )
        for title, group in self._groups.items():
            group.setVisible(editor.groups[title][0].isEnabled())
        self.points.clear()
        self.author.setText(
            tr("Last changed by {author}.").format(author=subject.label.author)
            if subject and subject.label.author
            else ""
        )
        if subject:
            for title, mark, shown in zip(
                subject.skeleton.labels, subject.marks, shown_points(subject), strict=True
            ):
                unmarked = tr("model") if shown else tr("missing")
                self.points.addItem(f"{title}: {_STATES.get(mark, unmarked)}")
            self.points.setCurrentIndex(editor.point)
