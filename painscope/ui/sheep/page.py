"""One sheep in its photo or video. Any file with no dog in it shows here."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QResizeEvent

from painscope.core.geometry import grown
from painscope.core.language import tr
from painscope.core.overlay import Layer
from painscope.reports.flock import FlockSighting
from painscope.reports.ink import Ink
from painscope.session import views
from painscope.session.library import Entry
from painscope.ui.flocks.page import open_sighting
from painscope.ui.kit.buttons import Button, action, more_button, push, tool
from painscope.ui.kit.cards import Cards
from painscope.ui.kit.widgets import STRETCH, Text, column, growing, pane, row
from painscope.ui.sheep.panel import SheepPanel
from painscope.ui.shell.page import Page, Shell, crumb

_MOST_FACES_ACROSS = 5
"""A smaller face is zoomed in on."""
_LEAST_HEIGHT_FOR_FILMSTRIP = 600


class _Filmstrip(Cards):
    least_width, card_height, gap, radius = 84, 56, 8, 6

    def __init__(self, shell: Shell) -> None:
        super().__init__(tr("The photos of this check"), columns=0)
        self._thumbnails = shell.session.thumbnails
        self._thumbnails.arrived.connect(self.viewport().update)
        self.opened.connect(shell.open_entry)
        self.setFixedHeight(self.card_height + self.gap + 1)

    def describe(self, item: Entry) -> str:
        return f"{Path(item.path).name}\n{item.state}"

    def paint_card(self, ink: Ink, card: QRectF, number: int) -> None:
        entry = self.items[number]
        ink.image(card.adjusted(3, 3, -3, -3), entry.recording and self._thumbnails.get(entry.recording), 4)
        if (listing := entry.listing) and listing.standing:
            ink.badge(corner := card.bottomRight() - QPointF(14, 14), "", "canvas", "text")
            ink.icon(corner, listing.standing)


class SheepPage(Page):
    section = "flocks"
    keys_title = tr("A sheep")

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        viewer, selection = shell.viewer, self.session.selection
        self.layers = viewer.layer_actions(self, {Layer.BOXES})
        self._steps = viewer.step_actions(self)
        self.panel, self.filmstrip = (
            SheepPanel(shell, Button(self.layers[Layer.HEAT], height=28)),
            _Filmstrip(shell),
        )
        self.previous = action(self, tr("Previous"), "P", partial(self._step, -1), "chevron-left")
        self.following = action(self, tr("Next sheep"), "N", partial(self._step, 1), "chevron-right")
        correct = action(self, tr("Correct"), "E", partial(shell.go, "label"), "pencil")
        self.flock = push(tr("Flocks"), lambda: shell.go("flocks" if self._in_flock else "files"), "quiet")
        self.flock.setMaximumWidth(220)
        self.day, self.rank = Text(style="strong", wrap=False), Text(tone="muted", wrap=False)
        self.title, self.about = Text(style="strong", wrap=False), Text(tone="muted", wrap=False)
        tools = (
            Button(self.layers[Layer.BOXES], "ghost"),
            Button(correct, "ghost"),
            *map(tool, viewer.zooms),
        )
        self._slot = column()
        stage = column(
            row(self.title, self.about, STRETCH, *tools, margin=(24, 10, 12, 10), gap=6), self._slot, gap=0
        )
        stage.addLayout(row(self.filmstrip, margin=(20, 8, 20, 0)))
        more = more_button(
            lambda: [*shell.files.menu(), shell.history, list(self.layers.values()), self._steps]
        )
        self._stepping = pane("clear", row(self.rank, Button(self.previous), Button(self.following)))
        bar = [
            self.flock,
            crumb(),
            self.day,
            STRETCH,
            self._stepping,
            more,
        ]
        self.lay_out(bar, growing(row(pane("canvas", growing(stage, 1)), self.panel, gap=0), 0))
        self._framed = True
        self.follow(
            selection.updated,
            self.session.flocks.changed,
            self.session.editing.edited,
            self.session.library.names_changed,
        )
        selection.animal_changed.connect(lambda: setattr(self, "_framed", False))
        viewer.animal_clicked.connect(lambda: setattr(self, "_framed", True))
        viewer.redrawn.connect(self._frame_face)

    @property
    def _in_flock(self) -> bool:
        return bool(
            self.session.selection.entry in self.session.flocks.view.entries
            and self.session.flocks.view.flock.seen
        )

    def arrive(self) -> None:
        self.shell.viewer.move_to(self._slot, self.layers)
        self.session.flocks.set_active(True)
        self.refresh()

    def leave(self) -> None:
        self.session.flocks.set_active(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.filmstrip.setVisible(self.height() >= _LEAST_HEIGHT_FOR_FILMSTRIP and self._in_flock)

    def _frame_face(self) -> None:
        canvas, face = self.shell.viewer.canvas, views.as_face(self.session.selection.animal)
        if self.isVisible() and not self._framed and face and canvas.picture and not face.moment:
            self._framed = True
            canvas.close_in_on(grown(face.box, _MOST_FACES_ACROSS))

    def _ranked(self) -> tuple[list[FlockSighting], int]:
        """The sheep still to do, or else all; and the place among them of this one, or of the next."""
        view, selection = self.session.flocks.view, self.session.selection
        face, result = views.as_face(selection.animal), selection.result
        here = view.by_face.get((result.path, views.face_number(result, face))) if face and result else None
        if not here:
            return view.flock.to_do or view.flock.sightings, -1
        ranked = (
            [one for one in view.flock.flagged if one is here or not one.done]
            if here.standing.flagged
            else view.flock.sightings
        )
        return ranked, next(place for place, one in enumerate(ranked) if one is here)

    def _step(self, step: int) -> None:
        ranked, place = self._ranked()
        if 0 <= place + step < len(ranked):
            open_sighting(self.shell, ranked[place + step])

    def refresh(self) -> None:
        selection, flocks = self.session.selection, self.session.flocks
        entry, result, view = selection.entry, selection.result, flocks.view
        if not entry:
            return
        flocks.choose_check_of(entry)
        self.section = "flocks" if entry.has_sheep else "home"
        self._stepping.setVisible(entry.has_sheep)
        self.panel.refresh()
        ranked, place = self._ranked() if self._in_flock else ([], -1)
        self.previous.setEnabled(place > 0)
        self.following.setEnabled(place + 1 < len(ranked))
        to_do = place >= 0 and ranked[place].standing.flagged
        words = tr("{place} of {count} to do") if to_do else tr("{place} of {count} faces")
        self.rank.setText(
            words.format(place=place + 1, count=len(ranked)) if place >= 0 and not ranked[place].done else ""
        )
        self.flock.show_words(view.flock.name if self._in_flock else tr("All files"))
        self.day.setText(views.day_words(entry.recording.date, weekday=True) if entry.recording else "")
        self.title.setText(Path(entry.path).name)
        seen = tr("{seen} sheep, {judged} judged")
        self.about.setText(
            seen.format(seen=result.sheep_seen, judged=result.sheep_judged)
            if result and result.sheep_seen
            else ""
        )
        self.filmstrip.setVisible(self.height() >= _LEAST_HEIGHT_FOR_FILMSTRIP and self._in_flock)
        self.filmstrip.show_items(view.entries)
        if self._in_flock:
            self.filmstrip.show_current(view.entries.index(entry))
        self._frame_face()
