"""One animal in one frame, the same for dogs and sheep: what the editor shows and changes."""

import secrets
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec import structs

from painscope.core.corrections import Anchor, Box, Correction, Label, Mark, Point
from painscope.core.geometry import Array
from painscope.core.skeleton import DOG, SHEEP_FACE, Skeleton
from painscope.core.tracks import MIN_CONFIDENCE, Dog
from painscope.editing.document import Document
from painscope.findings.face_scale.judgement import Face
from painscope.records.workspace import Change


def as_box(box: Array) -> Box:
    x, y, width, height = box.tolist()
    return x, y, width, height


def as_place(point: Array) -> tuple[float, float]:
    return float(point[0]), float(point[1])


def new_key() -> str:
    return f"{time.time_ns():020d}-{secrets.token_hex(4)}"


def added(document: Document, correction: Correction) -> Change:
    return Change(document.recording.id, new_key(), None, correction)


def anchor_of(dog: Dog, row: int) -> Anchor:
    return Anchor(
        int(dog.track.indices[row]), as_box((dog.work.anchors if dog.work else dog.track.boxes)[row])
    )


@dataclass(frozen=True)
class Subject:
    document: Document
    animal: Dog | Face
    skeleton: Skeleton
    box: Array
    points: Array
    marks: Array
    label: Label
    """Blank if nobody has touched it."""
    key: str | None

    @classmethod
    def of(cls, document: Document, animal: Dog | Face, index: int) -> "Subject | None":
        """None if the animal is not in this frame."""
        if isinstance(animal, Face):
            if animal.index != index:
                return None
            shown = (document, animal, SHEEP_FACE, animal.box, animal.landmarks)
            if work := animal.work:
                return cls(*shown, work.marks, work.label, work.key)
            blank = Label(
                "sheep", Anchor(index, as_box(animal.box)), animal.moment.time if animal.moment else 0
            )
            return cls(*shown, np.zeros(len(SHEEP_FACE), np.uint8), blank, None)
        track, row = animal.track, animal.track.row(index)
        if row is None:
            return None
        marks = animal.work.marks[row] if animal.work else np.zeros(len(DOG), np.uint8)
        blank = Label("dog", anchor_of(animal, row), float(track.times[row]))
        key, label = (animal.work.labels if animal.work else {}).get(index, (None, blank))
        return cls(document, animal, DOG, track.boxes[row], track.points[row], marks, label, key)

    @property
    def index(self) -> int:
        return self.label.anchor.frame

    def in_document(self, document: Document) -> "Subject | None":
        """The same animal in a later state of its document."""
        return next(
            (one for one in subjects_in(document, self.index) if one.label.anchor == self.label.anchor), None
        )

    def change(self, **fields: Any) -> Change:
        """To its label. Unless an author is given, whoever makes the edit becomes it."""
        label = structs.replace(self.label, **({"author": ""} | fields))
        if self.key is None:
            return added(self.document, label)
        return Change(self.document.recording.id, self.key, self.document.corrections[self.key], label)

    def seen_points(self, suggestions: bool) -> dict[str, Point]:
        """A person's points over the model's measured ones. A repaired point is never among them."""
        points = {
            name: Point(as_place(point))
            for name, point, mark in zip(self.skeleton.names, self.points, self.marks, strict=True)
            if mark == Mark.MODEL and point[2] >= MIN_CONFIDENCE
        }
        for name, point in self.label.points.items():
            if point.mark is not Mark.SUGGESTED:
                points[name] = point
            elif suggestions:
                points[name] = Point(point.at)
        return points


def subjects_in(document: Document, index: int) -> list[Subject]:
    return [subject for animal in document.result.animals if (subject := Subject.of(document, animal, index))]


def frames_of(animal: Dog | Face) -> list[int]:
    return [animal.index] if isinstance(animal, Face) else animal.track.indices.tolist()
