"""The one model of an animal: its species, its track, what people did to it, and what is found about it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import numpy as np

from painscope.core.charts import Chart
from painscope.core.corrections import DONE, Check, Label, PainLabel
from painscope.core.geometry import Array
from painscope.core.overlay import Shape
from painscope.core.scale import Standing
from painscope.core.skeleton import Skeleton, skeleton_of
from painscope.core.species import Species
from painscope.core.tracks import RepairedPoses, Track, box_on

Json = dict[str, Any]


class Finding(ABC):
    """One thing that is said about an animal, in every form that it is shown in.

    It holds numbers and enums. Its words are made when they are asked for.
    """

    title: ClassVar[str]

    @abstractmethod
    def to_json(self) -> Json:
        """Its keys in the animal's entry."""

    @abstractmethod
    def in_words(self) -> str: ...

    @abstractmethod
    def row(self) -> Json:
        """Its cells in the animal's row of the CSV, by column."""

    def frame_json(self, index: int) -> Json:
        """Its keys in the entry of one frame."""
        return {}

    def chart(self, animal: "Animal") -> Chart | None:
        return None

    def shapes(self, animal: "Animal", index: int, selected: bool | None) -> list[Shape]:
        """What it draws over a frame. `selected` is None when no animal is."""
        return []

    @property
    def headline(self) -> str:
        """A few words for a list of files, if it has any to say."""
        return ""

    @property
    def standing(self) -> Standing | None:
        return None

    @property
    def stale(self) -> bool:
        """A model must look at the picture again for it to follow the corrections."""
        return False


_Found = TypeVar("_Found", bound=Finding)
_UNREPAIRED = RepairedPoses.as_measured(np.empty((0, 0, 3)))


@dataclass(frozen=True)
class Work:
    """What a person has done to an animal. Its arrays have the track's rows."""

    anchors: Array
    """The boxes before any was corrected."""
    model_points: Array
    """The points before any was corrected, with their sides as corrected."""
    marks: Array
    """Frames x points: each one's `Mark`."""
    sides_said: Array
    """Frames x (fore, hind): where a person said which leg is which."""
    labels: dict[int, tuple[str, Label]]
    """By frame index: the label's key, and the label."""
    pain_labels: dict[str, PainLabel]
    predicted: "Animal | None"
    """The animal that it was made from; None if a person drew it, or its track may have been cut."""


@dataclass(frozen=True, eq=False)
class Animal:
    species: Species
    id: int
    track: Track
    findings: tuple[Finding, ...] = ()
    """In a prediction, only those that a model read from the pictures."""
    doubtful: Array = field(default_factory=lambda: np.empty(0))
    """Frames x points: those that may belong to the other side."""
    repaired: RepairedPoses = _UNREPAIRED
    key_frame: int | None = None
    """For a species with a scale: the one frame in which it is judged and corrected."""
    trail: Array | None = None
    """Where it is between the frames of its track, if those are only a few a second. See `box_on`."""
    work: Work | None = None
    same_as: int | None = None
    """The first track of the animal that this is a further track of."""

    def __post_init__(self) -> None:
        if not len(self.doubtful):
            object.__setattr__(self, "doubtful", np.zeros(self.track.points.shape[:2], bool))
        if self.repaired is _UNREPAIRED:
            object.__setattr__(self, "repaired", RepairedPoses.as_measured(self.track.points))

    def get(self, kind: type[_Found]) -> _Found | None:
        return next((one for one in self.findings if isinstance(one, kind)), None)

    def __getitem__(self, kind: type[_Found]) -> _Found:
        if (found := self.get(kind)) is None:
            raise KeyError(kind)
        return found

    def with_finding(self, finding: Finding) -> "Animal":
        """In place of any of its kind."""
        by_kind = {type(one): one for one in (*self.findings, finding)}
        return replace(self, findings=tuple(by_kind.values()))

    def findings_but(self, *kinds: type[Finding]) -> list[Finding]:
        return [one for one in self.findings if not isinstance(one, kinds)]

    @cached_property
    def skeleton(self) -> Skeleton:
        return skeleton_of(self.species)

    @property
    def standing(self) -> Standing | None:
        """That of its first finding that has one."""
        return next((one.standing for one in self.findings if one.standing), None)

    @property
    def done(self) -> Check | None:
        """Whether somebody has marked it fine or treated."""
        labels = self.work.labels.values() if self.work else ()
        return next((label.check for _, label in labels if label.check in DONE), None)

    @property
    def labelled_in_pain(self) -> bool:
        return bool(self.work and any(label.in_pain for label in self.work.pain_labels.values()))

    @property
    def to_do(self) -> bool:
        return bool(self.standing and self.standing.flagged and not self.done)

    def box_at(self, index: int) -> Array | None:
        """None where it is not in view."""
        if (row := self.track.row(index)) is not None:
            return self.track.boxes[row]
        return None if self.trail is None else box_on(self.trail, index)
