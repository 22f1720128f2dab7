"""Every file of the workspace."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF

from painscope.core.language import counted, tr
from painscope.reports.ink import Ink
from painscope.session.library import Entry
from painscope.ui.kit.buttons import Button, push
from painscope.ui.kit.cards import Cards
from painscope.ui.kit.widgets import STRETCH, LineEdit, Text, column
from painscope.ui.shell.page import Page, Shell, crumb


class FileCards(Cards):
    least_width, card_height, gap = 290, 96, 12

    def __init__(self, shell: Shell) -> None:
        super().__init__(tr("Files"))
        self._thumbnails = shell.session.thumbnails
        self.opened.connect(shell.open_entry)
        for event in (
            self._thumbnails.arrived,
            shell.session.library.changed,
            shell.session.analysis.progressed,
        ):
            event.connect(lambda *_: self.viewport().update())

    def describe(self, item: Entry) -> str:
        return "\n".join([item.path, *([item.recording.date] if item.recording else []), item.state])

    def paint_card(self, ink: Ink, card: QRectF, number: int) -> None:
        entry = self.items[number]
        frame, listing = QRectF(card.left() + 8, card.top() + 8, 96, 80), entry.listing
        ink.box(card, "surface", "divider", self.radius)
        ink.image(frame, entry.recording and self._thumbnails.get(entry.recording))
        line = QRectF(frame.right() + 12, card.top() + 8, card.width() - 128, 20)
        faulty = entry.finished and (entry.problem or (listing and not listing.whole))
        # Only flags are shown: a green mark on a photo would speak for its unjudged sheep too.
        if mark := "triangle-alert" if faulty else listing and listing.standing:
            ink.icon(QPointF(line.left() + 7, line.center().y()), mark, "catch")
        ink.text(line.adjusted(20 * bool(mark), 0, 0, 0), Path(entry.path).name, "strong")
        ink.paragraph(line.adjusted(0, 22, 0, 63), entry.state, "caption", "muted")


class FilesPage(Page):
    section = "home"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.cards, self.count = FileCards(shell), Text(style="strong", wrap=False)
        self.cards.empty = tr("No files. Drop photos or a video here.")
        self.search = LineEdit(tr("Find a name, tag, note or date"))
        self.search.setFixedWidth(230)
        self.search.textChanged.connect(self.refresh)
        buttons = (Button(shell.files.save_table), Button(shell.files.choose_files, "primary"))
        home = push(tr("Home"), partial(shell.go, "home"), "quiet")
        self.lay_out(
            [home, crumb(), self.count, STRETCH, self.search, *buttons],
            column(self.cards, margin=(24, 20, 2, 0)),
        )
        self.follow(
            self.session.library.listed, self.session.library.names_changed, self.session.analysis.ended
        )
        self.session.analysis.opened.connect(lambda _: self.search.clear())

    def refresh(self) -> None:
        found = self.session.library.search(self.search.text())
        self.cards.show_items(sorted(found, key=lambda entry: not entry.problem))
        self.count.setText(counted(len(found), "file", "files"))
