"""Edits that reach over many frames of a video."""

from itertools import pairwise

import numpy as np

from painscope.analysis.corrected_tracks import PAIRS, side_lines
from painscope.core.animals import Animal
from painscope.core.corrections import (
    CaptureRate,
    EarKind,
    Ears,
    LeftOut,
    Link,
    MainDog,
    NotADog,
    PainLabel,
    Sides,
    Split,
)
from painscope.core.errors import PainscopeError
from painscope.core.skeleton import DOG
from painscope.core.species import other_side
from painscope.editing.document import Document
from painscope.editing.history import Edit
from painscope.editing.subject import Subject, added, anchor_of, as_place
from painscope.records.workspace import Change


def _first_row(dog: Animal, index: int) -> int:
    return int(np.searchsorted(dog.track.indices, index))


def exchange_sides(subject: Subject, span: tuple[int, int], pairs: tuple[str, ...] = tuple(PAIRS)) -> Edit:
    """For a dog, from the span's first frame to its last; for any other animal, in the subject's frame."""
    dog, document = subject.animal, subject.document
    if not dog.species.every_frame:
        points = {other_side(name): point for name, point in subject.seen_points(suggestions=False).items()}
        return Edit("Exchange sides", [subject.change(points=points)], subject.label.anchor)
    rows = slice(_first_row(dog, span[0]), _first_row(dog, span[1] + 1))
    frames = dog.track.indices[rows].tolist()
    if not frames:
        raise PainscopeError(f"Dog {dog.id} is not in these frames. Mark a span in which it is.")
    # Sides are settled on the model's points; a person's lie over them, and are exchanged by name.
    model = (dog.work.model_points if dog.work else dog.track.points)[rows]
    lines = {pair: [as_place(-line) for line in side_lines(model, pair)] for pair in pairs}
    changes = [added(document, Sides(anchor_of(dog, rows.start), frames, lines))]
    names = {DOG.names[point] for pair in pairs for side in PAIRS[pair] for point in side}
    for frame in sorted(set(frames) & set(dog.work.labels if dog.work else ())):
        labelled = Subject.of(document, dog, frame)
        assert labelled
        changes.append(
            labelled.change(
                points={other_side(n) if n in names else n: p for n, p in labelled.label.points.items()}
            )
        )
    return Edit("Exchange sides", changes, anchor_of(dog, rows.start))


def swap_tracks(document: Document, index: int, dog: Animal, other: Animal) -> Edit:
    """From this frame on, each goes on as the other."""
    for one, two in ((dog, other), (other, dog)):
        last, following = _first_row(one, index) - 1, _first_row(two, index)
        if last >= 0 and following < len(two.track):
            link = Link(anchor_of(one, last), anchor_of(two, following))
            return Edit("Swap tracks", [added(document, link)], link.later)
    raise PainscopeError("To swap, one dog must be seen before this frame and the other from it on.")


def merge_tracks(document: Document, dog: Animal, other: Animal) -> Edit:
    first, second = sorted((dog, other), key=lambda one: one.track.indices[0])
    if len(np.intersect1d(first.track.indices, second.track.indices)):
        raise PainscopeError(
            f"Dogs {dog.id} and {other.id} are both in some frames. Delete one's boxes there, or swap the tracks."
        )
    # One track may lie in gaps of the other; each place where they alternate is a link.
    rows = sorted(
        (int(index), number, row)
        for number, one in enumerate((first, second))
        for row, index in enumerate(one.track.indices)
    )
    turns = [(a, b) for a, b in pairwise(rows) if a[1] != b[1]]
    links = [Link(*(anchor_of((first, second)[number], row) for _, number, row in turn)) for turn in turns]
    return Edit("Merge tracks", [added(document, link) for link in links], links[0].later)


def split_track(subject: Subject) -> Edit:
    return Edit("Split track", [added(subject.document, Split(subject.label.anchor))], subject.label.anchor)


def make_main(subject: Subject) -> Edit:
    changes = [*_removed(subject.document, MainDog), added(subject.document, MainDog(subject.label.anchor))]
    return Edit("Choose the main dog", changes, subject.label.anchor)


def delete_track(subject: Subject) -> Edit:
    return Edit(
        "Delete track", [added(subject.document, NotADog(subject.label.anchor))], subject.label.anchor
    )


def label_pain(
    document: Document, dog: Animal, span: tuple[float, float] | None, in_pain: bool | None, note: str
) -> Edit:
    """For a clip or, with no span, the video. None takes the label away."""
    anchor = anchor_of(dog, int(np.searchsorted(dog.track.times[:-1], span[0])) if span else 0)
    labels = dog.work.pain_labels if dog.work else {}
    changes = [
        Change(document.recording.id, key, old, None) for key, old in labels.items() if old.span == span
    ]
    changes += [] if in_pain is None else [added(document, PainLabel(anchor, in_pain, note, span))]
    return Edit("Label pain", changes, anchor)


def _removed(document: Document, kind: type) -> list[Change]:
    corrections = document.corrections.items()
    return [
        Change(document.recording.id, key, one, None) for key, one in corrections if isinstance(one, kind)
    ]


def leave_out(document: Document, start: float, end: float) -> Edit:
    return Edit("Leave out", [added(document, LeftOut(start, end))])


def use_every_stretch(document: Document) -> Edit:
    return Edit("Use every stretch", _removed(document, LeftOut))


def set_capture_rate(document: Document, rate: float | None) -> Edit:
    new = [added(document, CaptureRate(rate))] if rate else []
    return Edit("Set capture rate", _removed(document, CaptureRate) + new)


def set_ear_kind(documents: list[Document], kind: Ears | None) -> Edit:
    """None goes back to recognising each sheep's."""
    changes = [change for document in documents for change in _removed(document, EarKind)]
    changes += [added(document, EarKind(kind)) for document in documents if kind]
    return Edit("Set kind of ears", changes)
