"""A tagged sheep: its face, standing, note and treatment at each check."""

from collections.abc import Callable
from functools import partial

from painscope.core.language import counted, tr
from painscope.reports.flock import FlockSighting
from painscope.session import views
from painscope.session.flocks import histories
from painscope.session.jobs import Latest, Priority
from painscope.session.library import Reading
from painscope.ui.flocks.cards import SheepCards
from painscope.ui.flocks.page import open_sighting
from painscope.ui.kit.buttons import push
from painscope.ui.kit.widgets import STRETCH, Text, column, growing
from painscope.ui.shell.animal_header import AnimalHeader
from painscope.ui.shell.page import Page, Shell, crumb


class TaggedPage(Page):
    section = "flocks"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.header, self.cards = (
            AnimalHeader(self.session.library, "sheep", tr("Tag")),
            SheepCards(self.session),
        )
        self.headline, self.more = Text(style="display"), Text(style="lead", tone="muted")
        self.cards.dated = True
        self.cards.opened.connect(partial(open_sighting, shell))
        self.header.chosen.connect(self.refresh)
        self._latest = Latest(self.session.jobs, Priority.VIEW, self._plan, self._show)
        top = column(self.headline, self.more, 8, self.header, margin=(0, 0, 22, 0), gap=2)
        bar = [
            push(tr("Flocks"), partial(shell.go, "flocks"), "quiet"),
            crumb(),
            self.header.chooser,
            STRETCH,
        ]
        self.lay_out(bar, growing(column(top, self.cards, margin=(24, 16, 2, 0), gap=16), 1))
        self.follow(self.session.library.names_changed, self.session.library.changed)

    def arrive(self) -> None:
        face = views.as_face(self.session.selection.animal)
        if face and face.label and face.label.animal:
            self.header.choose(face.label.animal)
        self.refresh()

    def leave(self) -> None:
        self.header.commit()

    def refresh(self) -> None:
        self._latest.request()

    def _plan(self) -> Callable[[], list[FlockSighting]]:
        library, number = self.session.library, self.header.animal.id if self.header.animal else 0
        entries = [
            library.by_recording.get(one) for one, animals in library.animals_in.items() if number in animals
        ]
        reading, tags = Reading(library.workspace, filter(None, entries)), library.titles
        return lambda: histories(list(filter(None, map(reading.document, filter(None, entries)))), tags).get(
            number, []
        )

    def _show(self, history: list[FlockSighting]) -> None:
        animal = self.header.animal
        self.headline.setText(animal.title if animal else tr("No sheep has a tag yet"))
        counts = tr("{checks}: flagged at {flagged}, treated at {treated}.").format(
            checks=counted(len(history), "check", "checks"),
            flagged=sum(one.standing.flagged for one in history),
            treated=sum(one.check == "treated" for one in history),
        )
        self.more.setText(
            counts if animal else tr("Type a tag beside a sheep, and it is followed from check to check.")
        )
        self.cards.show_sightings(history)
