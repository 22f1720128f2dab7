"""Every correcting action, with its key."""

from collections.abc import Callable
from functools import partial
from typing import cast

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QLineEdit, QWidget

from painscope.analysis.engine import default_engine
from painscope.core.dogs import Dog
from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array
from painscope.core.language import tr
from painscope.core.results import Species
from painscope.core.sheep import FEATURE_TITLES, Face
from painscope.core.species import BUILT_IN, FEATURES, SHEEP_SCALE
from painscope.editing import edits, track_edits
from painscope.editing.carry import follow_points, suggest
from painscope.editing.history import Edit
from painscope.editing.subject import Subject
from painscope.ui import dialogs
from painscope.ui.corrector import Corrector
from painscope.ui.review import Review
from painscope.ui.selection import Selection
from painscope.ui.viewer import Viewer
from painscope.ui.widgets import action, choice

_NUDGES = {
    "Shift+Left": (tr("Nudge left"), (-1, 0)),
    "Shift+Right": (tr("Nudge right"), (1, 0)),
    "Shift+Up": (tr("Nudge up"), (0, -1)),
    "Shift+Down": (tr("Nudge down"), (0, 1)),
}
Maker = Callable[[Subject], Edit | None]


class Editor(QObject):
    changed = Signal()
    said = Signal(str)

    def __init__(
        self, window: QWidget, viewer: Viewer, selection: Selection, corrector: Corrector, review: Review
    ) -> None:
        super().__init__(window)
        self._window, self._viewer, self._canvas = window, viewer, viewer.canvas
        self._selection, self._corrector, self.review = selection, corrector, review
        self._point = 0
        self.toggle = action(
            window, tr("Correct"), "E", self._toggled, tr("Move points and boxes, and review what is unsure")
        )
        self.toggle.setCheckable(True)
        self.undo = action(window, tr("Undo"), QKeySequence.StandardKey.Undo, corrector.undo)
        self.redo = action(window, tr("Redo"), "Ctrl+Shift+Z", corrector.redo)
        self.groups = self._actions()
        self._canvas.point_chosen.connect(self.choose_point)
        self._canvas.point_moved.connect(
            lambda at: self.apply(lambda s: edits.place_point(s, self._name(s), at))
        )
        self._canvas.box_moved.connect(lambda box: self.apply(lambda subject: edits.move_box(subject, box)))
        self._canvas.box_drawn.connect(self._add_box)
        viewer.redrawn.connect(self._refresh)
        selection.updated.connect(self._refresh)
        corrector.edited.connect(self._refresh)
        self._refresh()

    def _actions(self) -> dict[str, list[QAction]]:
        def plain(text: str, key: str, does: Callable[[], object]) -> QAction:
            return action(self._window, text, key, does)

        def edit(text: str, key: str, make: Maker) -> QAction:
            return plain(text, key, lambda: self.apply(make))

        def nudge(step: tuple[int, int]) -> Maker:
            return lambda s: edits.place_point(s, self._name(s), s.points[self.point, :2] + step)

        def sides(*pairs: str) -> Maker:
            return lambda s: track_edits.exchange_sides(s, self._viewer.span or (s.index, s.index), pairs)

        def cycle(feature: str) -> Maker:
            return lambda subject: _next_unit(subject, feature)

        return {
            tr("Review"): [
                plain(tr("Accept, and go to the next"), "Return", self._accept),
                plain(tr("Go to the next"), "J", lambda: self.review.advance(self.subject)),
                edit(tr("Take the disputed points"), "D", edits.take_disputed),
            ],
            tr("Points"): [
                plain(tr("Previous point"), ",", lambda: self.choose_point(self.point - 1)),
                plain(tr("Next point"), ".", lambda: self.choose_point(self.point + 1)),
                plain(tr("Place with a click"), "P", lambda: self._canvas.use_tool("place")),
                edit(
                    tr("Hide or show"), "X", lambda subject: edits.toggle_hidden(subject, self._name(subject))
                ),
                *(edit(text, key, nudge(step)) for key, (text, step) in _NUDGES.items()),
                edit(tr("Carry to neighbouring frames"), "C", self._carry),
                edit(tr("Exchange left and right"), "S", sides("front", "back", "eyes")),
            ],
            tr("Boxes"): [
                plain(tr("Draw a box"), "N", lambda: self._canvas.use_tool("draw")),
                edit(tr("Delete this box"), "Del", edits.delete_box),
            ],
            tr("Dog"): [
                edit(tr("Exchange the forelegs"), "F", sides("front")),
                edit(tr("Exchange the hind legs"), "G", sides("back")),
                edit(
                    tr("Swap tracks from here"),
                    "W",
                    lambda s: self._with_other(
                        s, tr("Swap with"), partial(track_edits.swap_tracks, s.document, s.index)
                    ),
                ),
                edit(tr("Split the track here"), "T", track_edits.split_track),
                edit(
                    tr("Merge with another track"),
                    "M",
                    lambda s: self._with_other(
                        s, tr("Merge with"), partial(track_edits.merge_tracks, s.document)
                    ),
                ),
                edit(tr("Make this the main dog"), "A", track_edits.make_main),
                edit(tr("Delete the whole track"), "Shift+Del", track_edits.delete_track),
                edit(tr("Label pain…"), "L", self._label_pain),
            ],
            tr("Sheep"): [
                *(
                    edit(
                        tr("Score the {feature}").format(feature=FEATURE_TITLES[name].lower()),
                        str(key),
                        cycle(name),
                    )
                    for key, name in enumerate(FEATURES, 1)
                ),
                edit(tr("Write a note…"), "V", self._write_note),
            ],
        }

    @property
    def subject(self) -> Subject | None:
        entry, animal, picture = self._selection.entry, self._selection.animal, self._canvas.picture
        return (
            Subject.of(entry.document, animal, picture.index)
            if entry and entry.document and animal and picture
            else None
        )

    @property
    def point(self) -> int:
        return self._point % len(subject.skeleton) if (subject := self.subject) else 0

    def _name(self, subject: Subject) -> str:
        return subject.skeleton.names[self.point]

    def choose_point(self, point: int) -> None:
        self._point = point
        self._refresh()

    def apply(self, make: Maker) -> None:
        self._viewer.player.pause()
        try:
            if not (subject := self.subject):
                raise PainscopeError(tr("Select an animal that is in this frame, or draw its box."))
            if edit := make(subject):
                self._corrector.do(edit)
        except PainscopeError as error:
            self.said.emit(str(error))

    def _toggled(self) -> None:
        self.review.set_active(self.toggle.isChecked())
        self._canvas.use_tool(None)
        self._viewer.set_editing(self.toggle.isChecked())
        self._refresh()

    def _refresh(self) -> None:
        on, animal, history = self.toggle.isChecked(), self._selection.animal, self._corrector.history
        for title, group in self.groups.items():
            for member in group:
                member.setEnabled(
                    on and isinstance(animal, {tr("Dog"): Dog, tr("Sheep"): Face}.get(title, object))
                )
        for member, word, stack in (
            (self.undo, tr("Undo"), history.done),
            (self.redo, tr("Redo"), history.undone),
        ):
            member.setEnabled(bool(stack))
            member.setText(f"{word} {stack[-1].name.lower()}" if stack else word)
        self._canvas.edit(self.subject if on else None, self.point)
        self.changed.emit()

    def _accept(self) -> None:
        subject = self.subject
        if subject:
            self.apply(edits.accept)
        self.review.advance(subject)

    def _add_box(self, box: Array) -> None:
        entry, picture, animal = self._selection.entry, self._canvas.picture, self._selection.animal
        if not (entry and entry.document and picture):
            return
        known = entry.document.result.species or entry.document.recording.species
        species = cast(Species, known) if known in BUILT_IN else self._ask_species()
        time = 0.0 if picture.times is None else float(picture.times[picture.index])

        def add(guess: Array) -> None:
            if entry.document and species:
                edit = edits.add_box(
                    entry.document,
                    species,
                    picture.index,
                    time,
                    box,
                    guess,
                    animal if isinstance(animal, Dog) else None,
                )
                self._corrector.do(edit)
                if entry is self._selection.entry and edit.where:
                    self._corrector.go_to(entry.document.recording.id, edit.where)

        if species:
            self._corrector.background.run(
                lambda: edits.guess_points(default_engine(), picture.pixels, species, box), add
            )

    def _ask_species(self) -> Species | None:
        answer = dialogs.ask(
            self._window,
            tr("New box"),
            [(tr("This is"), choice({tr("a dog"): "dog", tr("a sheep's face"): "sheep"}))],
        )
        return cast(Species, answer[0]) if answer else None

    def _carry(self, subject: Subject) -> None:
        entry = self._selection.entry

        def add(trails: dict[int, dict[str, tuple[float, float]]]) -> None:
            # The user may have edited since; the suggestions go on top of what is there now.
            if entry and entry.document and (now := subject.in_document(entry.document)):
                edit = suggest(now, trails)
                self._corrector.do(edit)
                self.said.emit(tr("Suggested in {count} frames.").format(count=len(edit.changes)))

        self._corrector.background.run(lambda: follow_points(subject), add)

    def _with_other(self, subject: Subject, title: str, make: Callable[[Dog, Dog], Edit]) -> Edit | None:
        others = [dog for dog in subject.document.result.dogs if dog is not subject.animal]
        if not others:
            raise PainscopeError(tr("There is no other dog in this file."))
        others.sort(key=lambda dog: np.abs(dog.track.indices - subject.index).min())
        options = {
            tr("Dog {id}, {start:.1f} to {end:.1f} s").format(
                id=d.id, start=d.track.times[0], end=d.track.times[-1]
            ): n
            for n, d in enumerate(others)
        }
        answer = dialogs.ask(self._window, title, [(title, choice(options))]) if len(others) > 1 else [0]
        return make(cast(Dog, subject.animal), others[cast(int, answer[0])]) if answer else None

    def _label_pain(self, subject: Subject) -> Edit | None:
        dog = cast(Dog, subject.animal)
        clip = dog.pain.clip_at(subject.label.time)
        spans = {tr("the whole video"): False} | (
            {tr("the clip from {start:.1f} to {end:.1f} s").format(start=clip.start, end=clip.end): True}
            if clip
            else {}
        )
        labels = choice({tr("in pain"): True, tr("not in pain"): False, tr("no label"): None})
        answer = dialogs.ask(
            self._window,
            tr("Pain label"),
            [(tr("For"), choice(spans)), (tr("The dog is"), labels), (tr("Note"), QLineEdit())],
        )
        if not answer:
            return None
        span = (clip.start, clip.end) if clip and answer[0] else None
        return track_edits.label_pain(
            subject.document, dog, span, cast(bool | None, answer[1]), str(answer[2])
        )

    def _write_note(self, subject: Subject) -> Edit | None:
        answer = dialogs.ask(self._window, tr("Note"), [(tr("Note"), QLineEdit(subject.label.note))])
        return edits.set_note(subject, str(answer[0])) if answer else None


def _next_unit(subject: Subject, feature: str) -> Edit:
    order = [*range(SHEEP_SCALE.top_score(FEATURES[feature]) + 1), None]
    now = cast(Face, subject.animal).judgement.scores[feature]
    return edits.set_unit(subject, feature, order[(order.index(now) + 1) % len(order)])
