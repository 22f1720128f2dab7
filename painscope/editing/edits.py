"""Edits to one animal in one frame. Each only describes its changes; `History` makes them."""

import numpy as np

from painscope.analysis.engine import Engine
from painscope.core.animals import Animal
from painscope.core.corrections import Anchor, Check, Label, Mark, Point
from painscope.core.geometry import Array
from painscope.core.species import load_species
from painscope.editing.document import Document
from painscope.editing.history import Edit
from painscope.editing.subject import Subject, added, anchor_of, as_box, as_place, frames_of


def _edit(name: str, subject: Subject, **fields: object) -> Edit:
    return Edit(name, [subject.change(**fields)], subject.label.anchor)


def _with_point(title: str, subject: Subject, name: str, point: Point) -> Edit:
    disputed = {other: theirs for other, theirs in subject.label.disputed.items() if other != name}
    return _edit(title, subject, points=subject.label.points | {name: point}, disputed=disputed)


def place_point(subject: Subject, name: str, at: Array) -> Edit:
    """A hidden point that is moved stays hidden, unless it had no place."""
    old = subject.label.points.get(name)
    hidden = old is not None and old.mark is Mark.HIDDEN and old.at is not None
    return _with_point(
        "Move point", subject, name, Point(as_place(at), Mark.HIDDEN if hidden else Mark.PLACED)
    )


def toggle_hidden(subject: Subject, name: str) -> Edit:
    """Hiding keeps the place only if a person gave it."""
    old, index = subject.label.points.get(name), subject.skeleton[name]
    if old and old.mark is Mark.HIDDEN:
        return _with_point("Show point", subject, name, Point(as_place(subject.points[index])))
    at = old.at if old and old.mark is Mark.PLACED else None
    return _with_point("Hide point", subject, name, Point(at, Mark.HIDDEN))


def hide_point(subject: Subject, name: str, at: Array | None) -> Edit:
    """It is there but cannot be seen or, with no place, it is not there at all."""
    return _with_point("Hide point", subject, name, Point(None if at is None else as_place(at), Mark.HIDDEN))


def move_box(subject: Subject, box: Array) -> Edit:
    return _edit("Move box", subject, box=as_box(box))


def delete_box(subject: Subject) -> Edit:
    return _edit("Delete box", subject, deleted=True)


def guess_points(engine: Engine, picture: Array, species: str, box: Array) -> Array:
    model = engine.exact_pose if load_species(species).every_frame else engine.exact_landmarks
    return model(picture, box[None])[0].points


def add_box(
    document: Document,
    species: str,
    index: int,
    time: float,
    box: Array,
    guess: Array,
    animal: Animal | None = None,
) -> Edit:
    """`animal` is the one that the box is of, if it has none in this frame."""
    joins = None
    if (
        animal
        and animal.species.name == species
        and animal.key_frame is None
        and animal.track.row(index) is None
    ):
        joins = anchor_of(animal, int(np.abs(animal.track.indices - index).argmin()))
    points = [(x, y, confidence) for x, y, confidence in guess.tolist()]
    label = Label(species, Anchor(index, as_box(box)), time, box=as_box(box), guess=points, joins=joins)
    return Edit("Add box", [added(document, label)], label.anchor)


def accept(subject: Subject) -> Edit:
    """Everything as it is shown, suggestions included, becomes the person's own."""
    points = subject.seen_points(suggestions=True)
    return _edit("Accept", subject, points=points, box=as_box(subject.box), confirmed=True, disputed={})


def accept_span(subject: Subject, first: int, last: int) -> Edit:
    """This animal in each of these frames. A frame with a disputed point is left for a person to look at."""
    frames = (frame for frame in frames_of(subject.animal) if first <= frame <= last)
    subjects = filter(None, (Subject.of(subject.document, subject.animal, frame) for frame in frames))
    waiting = (one for one in subjects if not (one.label.confirmed or one.label.disputed))
    return Edit("Accept span", [accept(one).changes[0] for one in waiting], subject.label.anchor)


def unaccepted_since(subject: Subject) -> int:
    """The frame after the last one before this in which the animal is accepted."""
    labels = subject.animal.work.labels if subject.animal.work else {}
    earlier = (frame for frame, (_, label) in labels.items() if label.confirmed and frame < subject.index)
    return max(earlier, default=-1) + 1


def take_disputed(subject: Subject) -> Edit:
    return _edit(
        "Take the other points", subject, points=subject.label.points | subject.label.disputed, disputed={}
    )


def set_unit(subject: Subject, feature: str, score: int | None) -> Edit:
    return _edit("Set unit", subject, units=subject.label.units | {feature: score})


def set_note(subject: Subject, note: str) -> Edit:
    return _edit("Write note", subject, note=note)


def identify(subjects: list[Subject], animal: int | None) -> Edit:
    """These sightings are of one sheep."""
    return Edit(
        "Identify sheep",
        [subject.change(animal=animal) for subject in subjects],
        next((one.label.anchor for one in subjects), None),
    )


def set_check(subjects: list[Subject], check: Check | None) -> Edit:
    return Edit(
        "Mark sheep",
        [subject.change(check=check) for subject in subjects],
        next((one.label.anchor for one in subjects), None),
    )
