"""The result of analysing one file, and its JSON."""

import json
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from painscope.core.animals import Animal, Json
from painscope.core.geometry import Array, area, rounded, rounded_points
from painscope.core.language import tr
from painscope.core.scale import Standing
from painscope.core.species import BUILT_IN, Species
from painscope.core.tracks import box_on

JSON_FORMAT = 1
DISCLAIMER = tr("Painscope is a screening aid, not a diagnosis.")

EngineName = Literal["default", "paper"]


@dataclass(frozen=True)
class Result:
    path: str
    status: Literal["ok", "partial", "error"] = "ok"
    message: str | None = None
    species: str | None = None
    width: int | None = None
    height: int | None = None
    animals: list[Animal] = field(default_factory=list)
    """Those of the file's own species first, and of them the main one."""
    faceless: Array = field(default_factory=lambda: np.empty((0, 4)))
    """The boxes of sheep whose face is not in sight."""
    frame_count: int | None = None
    """The frames that were analysed; None for a photo."""
    scene: bytes = b""
    """A small JPEG of a photo of a flock."""
    stopped: bool = False
    """The analysis has not reached the end, and can go on from here."""
    checkpoint: list[Any] = field(default_factory=list)
    """What a stopped analysis needs to go on, besides its animals."""
    engine: EngineName = "default"
    added_species: Species | None = None
    """As its file was then, so that the result means the same whatever becomes of that."""
    capture_rate: float | None = None
    """The frames a second that a video was filmed at, if it does not play at life's pace."""
    faceless_trails: list[Array] = field(default_factory=list)
    """In a video, where sheep showed no face. Each is like an animal's trail."""

    def faceless_at(self, index: int) -> list[Array]:
        if self.frame_count is None:
            return list(self.faceless)
        return [box for trail in self.faceless_trails if (box := box_on(trail, index)) is not None]

    @cached_property
    def dogs(self) -> list[Animal]:
        return [animal for animal in self.animals if animal.species.name == "dog"]

    @cached_property
    def faces(self) -> list[Animal]:
        return [animal for animal in self.animals if animal.species.name == "sheep"]

    @cached_property
    def flock(self) -> list[Animal]:
        """Those of any species that has a scale."""
        return [animal for animal in self.animals if animal.species.scale]

    @property
    def flock_seen(self) -> int:
        return len(self.flock) + len(self.faceless)

    def main_dog_at(self, time: float) -> tuple[Animal, int]:
        """Of all the main dog's tracks, the one and its row that are nearest to this time."""
        own = [dog for dog in self.dogs if self.dogs[0].id in (dog.id, dog.same_as)]
        dog = min(own, key=lambda dog: np.abs(dog.track.times - time).min())
        return dog, int(np.abs(dog.track.times - time).argmin())

    @property
    def sheep_seen(self) -> int:
        return len(self.faces) + len(self.faceless)

    @property
    def sheep_judged(self) -> int:
        return sum(sheep.standing is not Standing.NOT_JUDGED for sheep in self.faces)

    def json_text(self) -> str:
        """`to_json` as text. An hour's frames would take half a gigabyte as objects, so each is made in turn."""
        return json.dumps(self._entry(partial), default=operator.call, allow_nan=False)

    def to_json(self) -> Json:
        """One entry of the command line's `results`."""
        return self._entry(operator.call)

    def _entry(self, make: Callable[..., object]) -> Json:
        dogs = [
            {"id": dog.id, **_given(same_as=dog.same_as)}
            | {"frames": [make(_frame, dog, row) for row in range(len(dog.track))]}
            | _findings(dog)
            for dog in self.dogs
        ]
        return {
            "path": self.path,
            "status": self.status,
            **_given(message=self.message),
            "species": self.species,
            "width": self.width,
            "height": self.height,
            **_given(frame_count=self.frame_count, capture_rate=self.capture_rate),
            "sheep_seen": self.sheep_seen,
            "sheep_judged": self.sheep_judged,
            "dogs": dogs,
            "faces": [_findings(sheep) for sheep in self.faces],
            **self._added(make),
            **({"engine": self.engine} if self.engine != "default" else {}),
        }

    def _added(self, make: Callable[..., object]) -> Json:
        """One entry for each instance, by frame and then the largest first."""
        own = [animal for animal in self.animals if animal.species.name not in BUILT_IN]
        shared = {animal: {"id": animal.id} | _findings(animal) for animal in own}
        rows = [(animal, row) for animal in own for row in range(len(animal.track))]
        rows.sort(key=lambda one: (one[0].track.indices[one[1]], -area(one[0].track.boxes[one[1]])))
        entries = [make(_frame, animal, row, shared[animal]) for animal, row in rows]
        return {"animals": entries} if own or self.added_species else {}


def _given(**values: object) -> Json:
    return {name: value for name, value in values.items() if value is not None}


def _findings(animal: Animal) -> Json:
    return {key: value for finding in animal.findings for key, value in finding.to_json().items()}


def _frame(animal: Animal, row: int, shared: Json | None = None) -> Json:
    track, names, index = animal.track, animal.species.names, int(animal.track.indices[row])
    entry = {
        "index": index,
        "time": rounded(track.times[row], 6),
        "box": rounded(track.boxes[row], 2),
        "keypoints": dict(zip(names, rounded_points(track.points[row]), strict=True)),
    }
    if not np.isnan(track.confidences[row]):
        entry["confidence"] = rounded(track.confidences[row])
    if animal.doubtful[row].any():
        entry["side_doubtful"] = [names[point] for point in np.flatnonzero(animal.doubtful[row])]
    for finding in animal.findings:
        entry |= finding.frame_json(index)
    return entry | (shared or {})
