"""Correcting: the tools on the left, the picture in the middle, and the points on the right."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF

from painscope.core.corrections import Mark
from painscope.core.language import tr
from painscope.core.overlay import Layer
from painscope.core.scale import Standing
from painscope.editing.subject import Subject
from painscope.reports.edit_shapes import KEY, shown_points
from painscope.reports.ink import RIGHT, Ink, square
from painscope.session import views
from painscope.ui.kit.buttons import Button, action, menu_button, more_button, push, tool
from painscope.ui.kit.cards import Cards
from painscope.ui.kit.widgets import STRETCH, Text, column, divider, growing, pane, row, scrolling, section
from painscope.ui.label.editor import Editor
from painscope.ui.label.label_files import LabelFiles
from painscope.ui.shell.page import Headline, Page, Shell, crumb

_STATES = {Mark.PLACED: tr("Moved by you"), Mark.HIDDEN: tr("Hidden"), Mark.SUGGESTED: tr("Suggested")}
_WHOSE_LEFT = {
    "dog": tr("Left (blue) is the dog's own left."),
    "sheep": tr("Left (blue) is the picture's left."),
}


class _Points(Cards):
    """Its items are the places of the subject's points."""

    card_height, gap, radius = 26, 0, 6
    subject: Subject

    def _state(self, point: int) -> str:
        unmarked = (
            f"{self.subject.points[point, 2]:.2f}" if shown_points(self.subject)[point] else tr("Missing")
        )
        return _STATES.get(self.subject.marks[point], unmarked)

    def describe(self, item: int) -> str:
        return f"{self.subject.skeleton.labels[item]}: {self._state(item)}"

    def paint_card(self, ink: Ink, card: QRectF, number: int) -> None:
        side, marked = self.subject.skeleton.names[number].partition("_")[0], self.subject.marks[number]
        dot = square(QPointF(card.left() + 14, card.center().y()), 10)
        ink.box(
            dot, side if side in ("left", "right") else "surface", "text", 1 if marked == Mark.PLACED else 5
        )
        ink.text(card.adjusted(28, 0, -90, 0), self.subject.skeleton.labels[number].capitalize())
        ink.text(
            card.adjusted(0, 0, -8, 0), self._state(number), "caption", "accent" if marked else "muted", RIGHT
        )


def _author_words(author: str) -> str:
    if author.startswith("imported from "):
        return tr("Imported from {name}.").format(name=author.removeprefix("imported from "))
    return tr("Last changed by {author}.").format(author=author) if author else ""


class LabelPage(Page):
    section = "label"
    keys_title = tr("Label")

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        viewer = shell.viewer
        self.editor, self.files = Editor(self, shell), LabelFiles(self, shell)
        self.layers, steps = (
            viewer.layer_actions(self, {Layer.BOXES, Layer.POINTS}),
            viewer.step_actions(self),
        )
        self.done = action(self, tr("Back to the result"), "E", partial(shell.go, "result"), "undo-2")
        self.headline, self.points = Headline(), _Points(tr("Points"), columns=1)
        self.whose_left, self.author = (
            Text(style="caption", tone="muted"),
            Text(style="caption", tone="muted"),
        )
        self.points.opened.connect(self.editor.choose_point)
        does = self.editor.by_key
        tools = [
            tool(one)
            for one in (
                *(does[key] for key in ("P", "X", "N", "Del", "S", "C")),
                *viewer.zooms,
                *shell.history,
            )
        ]
        strip = scrolling(column(*tools, STRETCH, margin=(10, 10, 0, 10), gap=4))
        strip.setFixedWidth(52)
        self._slot = column()
        foot = column(
            growing(row(Button(does["X"], text=tr("Hidden")), Button(does["J"], text=tr("Skip"))), 0, 1),
            Button(does["Return"], "primary", tr("Accept and next"), 40),
            margin=(20, 12),
        )
        self.points.setToolTip(KEY)
        top = section(self.headline, self.whose_left, self.author, gap=4)
        panel = pane(
            "panel", growing(column(top, column(self.points, margin=(12, 6)), divider(), foot, gap=0), 1)
        )
        panel.setFixedWidth(300)
        self.file = push(tr("Choose a file"), partial(shell.go, "files"), "ghost", "chevron-down")
        self.file.setMaximumWidth(260)
        self.frame = Text(tone="muted", wrap=False)
        bar = [
            *(
                12,
                Text(tr("Label"), tone="muted", wrap=False),
                crumb(),
                self.file,
                self.frame,
                STRETCH,
                Button(self.done, "ghost"),
            ),
            menu_button(
                tr("All tools"),
                lambda: [group for group in self.editor.groups.values() if group[0].isEnabled()],
                "ghost",
                "keyboard",
            ),
            menu_button(tr("Label files"), lambda: [self.files.actions], icon="download"),
            push(tr("Teach the model"), partial(shell.go, "learning"), icon="graduation-cap"),
            more_button(
                lambda: [*shell.files.menu(), list(self.layers.values()), steps, viewer.player.marks]
            ),
        ]
        self.lay_out(
            bar, growing(row(pane("canvas", growing(row(strip, self._slot, gap=0), 1)), panel, gap=0), 0)
        )
        self.follow(self.session.review.changed, self.editor.changed)
        viewer.player.span_changed.connect(self.while_shown(self.refresh))

    def arrive(self) -> None:
        self.shell.viewer.move_to(self._slot, self.layers, editing=True)
        if not self.session.selection.entry:
            self.shell.viewer.canvas.show_message(tr("Drop a video or photos here, or choose a file above."))
        self.editor.set_active(True)

    def leave(self) -> None:
        self.editor.set_active(False)

    def refresh(self) -> None:
        review, entry, subject, player = (
            self.session.review,
            self.session.selection.entry,
            self.editor.subject,
            self.shell.viewer.player,
        )
        item = review.current
        here = (
            tr("Here: {reason}.").format(reason=item.reason)
            if item and subject and item.where.frame == subject.index
            else ""
        )
        if subject and subject.label.confirmed:
            here = tr("This one is accepted.")
        detail = here or (
            tr("Drag a point, or accept them all.") if subject else tr("Select an animal, or draw its box.")
        )
        title = tr("{count:,} to review").format(count=len(review.items))
        self.headline.show_answer(views.Answer(Standing.WATCH, title, detail))
        if not review.items:
            self.headline.symbol.show_icon("circle-check")
        self.file.show_words(Path(entry.path).name if entry else tr("Choose a file"))
        span = (
            tr(", span {first} to {last}").format(first=player.span[0], last=player.span[1])
            if player.span
            else ""
        )
        self.frame.setText("" if player.isHidden() else tr("Frame {index}").format(index=player.index) + span)
        self.whose_left.show_text(_WHOSE_LEFT.get(subject.label.species, "") if subject else "")
        self.author.show_text(_author_words(subject.label.author) if subject else "")
        if subject:
            self.points.subject = subject
        self.points.show_items(range(len(subject.skeleton) if subject else 0))
        self.points.show_current(self.editor.point)
