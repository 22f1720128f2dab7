"""One animal in one frame, of any species: what the editor shows and changes."""

import secrets
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec import structs

from painscope.core.animals import Animal
from painscope.core.corrections import Anchor, Box, Correction, Label, Mark, Point
from painscope.core.geometry import Array
from painscope.core.skeleton import Skeleton
from painscope.core.tracks import MIN_CONFIDENCE
from painscope.editing.document import Document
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


def anchor_of(animal: Animal, row: int) -> Anchor:
    return Anchor(
        int(animal.track.indices[row]),
        as_box((animal.work.anchors if animal.work else animal.track.boxes)[row]),
    )


@dataclass(frozen=True)
class Subject:
    document: Document
    animal: Animal
    skeleton: Skeleton
    box: Array
    points: Array
    marks: Array
    label: Label
    """Blank if nobody has touched it."""
    key: str | None

    @classmethod
    def of(cls, document: Document, animal: Animal, index: int) -> "Subject | None":
        """None if the animal is not in this frame, or is judged in another."""
        track, row, skeleton = animal.track, animal.track.row(index), animal.skeleton
        if row is None or animal.key_frame not in (None, index):
            return None
        marks = animal.work.marks[row] if animal.work else np.zeros(len(skeleton), np.uint8)
        blank = Label(animal.species.name, anchor_of(animal, row), float(track.times[row]))
        key, label = (animal.work.labels if animal.work else {}).get(index, (None, blank))
        return cls(document, animal, skeleton, track.boxes[row], track.points[row], marks, label, key)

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


def frames_of(animal: Animal) -> list[int]:
    return animal.track.indices.tolist() if animal.key_frame is None else [animal.key_frame]
