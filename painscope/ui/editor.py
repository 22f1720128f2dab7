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
from painscope.core.results import Species
from painscope.core.sheep import Face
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

_NUDGES = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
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
            window, "Correct", "E", self._toggled, "Move points and boxes, and review what is unsure"
        )
        self.toggle.setCheckable(True)
        self.undo = action(window, "Undo", QKeySequence.StandardKey.Undo, corrector.undo)
        self.redo = action(window, "Redo", "Ctrl+Shift+Z", corrector.redo)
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

        def nudge(way: str) -> Maker:
            return lambda s: edits.place_point(s, self._name(s), s.points[self.point, :2] + _NUDGES[way])

        def sides(*pairs: str) -> Maker:
            return lambda s: track_edits.exchange_sides(s, self._viewer.span or (s.index, s.index), pairs)

        def cycle(feature: str) -> Maker:
            return lambda subject: _next_unit(subject, feature)

        return {
            "Review": [
                plain("Accept, and go to the next", "Return", self._accept),
                plain("Go to the next", "J", lambda: self.review.advance(self.subject)),
                edit("Take the disputed points", "D", edits.take_disputed),
            ],
            "Points": [
                plain("Previous point", ",", lambda: self.choose_point(self.point - 1)),
                plain("Next point", ".", lambda: self.choose_point(self.point + 1)),
                plain("Place with a click", "P", lambda: self._canvas.use_tool("place")),
                edit("Hide or show", "X", lambda subject: edits.toggle_hidden(subject, self._name(subject))),
                *(edit(f"Nudge {way.lower()}", f"Shift+{way}", nudge(way)) for way in _NUDGES),
                edit("Carry to neighbouring frames", "C", self._carry),
                edit("Exchange left and right", "S", sides("front", "back", "eyes")),
            ],
            "Boxes": [
                plain("Draw a box", "N", lambda: self._canvas.use_tool("draw")),
                edit("Delete this box", "Del", edits.delete_box),
            ],
            "Dog": [
                edit("Exchange the forelegs", "F", sides("front")),
                edit("Exchange the hind legs", "G", sides("back")),
                edit(
                    "Swap tracks from here",
                    "W",
                    lambda s: self._with_other(
                        s, "Swap with", partial(track_edits.swap_tracks, s.document, s.index)
                    ),
                ),
                edit("Split the track here", "T", track_edits.split_track),
                edit(
                    "Merge with another track",
                    "M",
                    lambda s: self._with_other(
                        s, "Merge with", partial(track_edits.merge_tracks, s.document)
                    ),
                ),
                edit("Make this the main dog", "A", track_edits.make_main),
                edit("Delete the whole track", "Shift+Del", track_edits.delete_track),
                edit("Label pain…", "L", self._label_pain),
            ],
            "Sheep": [
                *(
                    edit(f"Score the {name.replace('_', ' ')}", str(key), cycle(name))
                    for key, name in enumerate(FEATURES, 1)
                ),
                edit("Write a note…", "V", self._write_note),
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
                raise PainscopeError("Select an animal that is in this frame, or draw its box.")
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
                member.setEnabled(on and isinstance(animal, {"Dog": Dog, "Sheep": Face}.get(title, object)))
        for member, word, stack in ((self.undo, "Undo", history.done), (self.redo, "Redo", history.undone)):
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
            self._window, "New box", [("This is", choice({"a dog": "dog", "a sheep's face": "sheep"}))]
        )
        return cast(Species, answer[0]) if answer else None

    def _carry(self, subject: Subject) -> None:
        entry = self._selection.entry

        def add(trails: dict[int, dict[str, tuple[float, float]]]) -> None:
            # The user may have edited since; the suggestions go on top of what is there now.
            if entry and entry.document and (now := subject.in_document(entry.document)):
                edit = suggest(now, trails)
                self._corrector.do(edit)
                self.said.emit(f"Suggested in {len(edit.changes)} frames.")

        self._corrector.background.run(lambda: follow_points(subject), add)

    def _with_other(self, subject: Subject, title: str, make: Callable[[Dog, Dog], Edit]) -> Edit | None:
        others = [dog for dog in subject.document.result.dogs if dog is not subject.animal]
        if not others:
            raise PainscopeError("There is no other dog in this file.")
        others.sort(key=lambda dog: np.abs(dog.track.indices - subject.index).min())
        options = {
            f"Dog {d.id}, {d.track.times[0]:.1f} to {d.track.times[-1]:.1f} s": n
            for n, d in enumerate(others)
        }
        answer = dialogs.ask(self._window, title, [(title, choice(options))]) if len(others) > 1 else [0]
        return make(cast(Dog, subject.animal), others[cast(int, answer[0])]) if answer else None

    def _label_pain(self, subject: Subject) -> Edit | None:
        dog = cast(Dog, subject.animal)
        clip = dog.pain.clip_at(subject.label.time)
        spans = {"the whole video": False} | (
            {f"the clip from {clip.start:.1f} to {clip.end:.1f} s": True} if clip else {}
        )
        labels = choice({"in pain": True, "not in pain": False, "no label": None})
        answer = dialogs.ask(
            self._window,
            "Pain label",
            [("For", choice(spans)), ("The dog is", labels), ("Note", QLineEdit())],
        )
        if not answer:
            return None
        span = (clip.start, clip.end) if clip and answer[0] else None
        return track_edits.label_pain(
            subject.document, dog, span, cast(bool | None, answer[1]), str(answer[2])
        )

    def _write_note(self, subject: Subject) -> Edit | None:
        answer = dialogs.ask(self._window, "Note", [("Note", QLineEdit(subject.label.note))])
        return edits.set_note(subject, str(answer[0])) if answer else None


def _next_unit(subject: Subject, feature: str) -> Edit:
    order = [*range(SHEEP_SCALE.top_score(FEATURES[feature]) + 1), None]
    now = cast(Face, subject.animal).judgement.scores[feature]
    return edits.set_unit(subject, feature, order[(order.index(now) + 1) % len(order)])
