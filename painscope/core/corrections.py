"""A person's work, stored apart from predictions.

A correction finds its animal by a frame and a box, never by a number, and states what is so rather than what
to change. It therefore means the same after the models have run again, whether or not they repeat the mistake.
These classes are part of the workspace's format: add fields with defaults, and rename nothing.
"""

from enum import IntEnum
from typing import Literal, TypeVar

from msgspec import Struct

Box = tuple[float, float, float, float]
Check = Literal["checked", "treated", "fine"]
DONE: tuple[Check, ...] = ("fine", "treated")
"""The marks that take a sheep off the catch list."""
Ears = Literal["upright", "hanging", "hidden"]
"""Hanging by nature, or hidden by horn or wool."""


class Mark(IntEnum):
    """Whose word a point is."""

    MODEL = 0
    PLACED = 1
    HIDDEN = 2
    SUGGESTED = 3


class Anchor(Struct, frozen=True):
    frame: int
    box: Box


class Point(Struct, frozen=True, omit_defaults=True):
    at: tuple[float, float] | None
    """A hidden point may have a place all the same."""
    mark: Mark = Mark.PLACED


class _Correction(Struct, frozen=True, tag=True, omit_defaults=True, kw_only=True):
    author: str = ""
    """Who last changed it."""


class Label(_Correction, frozen=True):
    """One animal in one frame. Whatever is not given is left to the model."""

    species: str
    anchor: Anchor
    time: float = 0.0
    box: Box | None = None
    points: dict[str, Point] = {}
    """May hold names that our skeleton lacks, from an import."""
    confirmed: bool = False
    """A person accepted the whole animal, and `points` and `box` hold all of it."""
    deleted: bool = False
    guess: list[tuple[float, float, float]] = []
    """The model's points in a box that a person drew."""
    joins: Anchor | None = None
    """The dog that a drawn box is of."""
    disputed: dict[str, Point] = {}
    """Imported points that disagree with a person's, and wait for review."""
    units: dict[str, int | None] = {}
    note: str = ""
    animal: int | None = None
    """The workspace's animal that this one is."""
    check: Check | None = None


class Link(_Correction, frozen=True):
    """The dog at `earlier` goes on as the dog at `later`. This both merges and swaps tracks."""

    earlier: Anchor
    later: Anchor


class Split(_Correction, frozen=True):
    """Another dog begins here."""

    anchor: Anchor


class NotADog(_Correction, frozen=True):
    anchor: Anchor


class MainDog(_Correction, frozen=True):
    anchor: Anchor


class Sides(_Correction, frozen=True):
    """Which side is which, as the line from the right points to the left ones in each of some frames."""

    anchor: Anchor
    frames: list[int]
    lines: dict[str, list[tuple[float, float]]]
    """By pair: "front", "back" or "eyes"."""


class PainLabel(_Correction, frozen=True):
    anchor: Anchor
    in_pain: bool
    note: str = ""
    span: tuple[float, float] | None = None
    """A clip's start and end; None is the whole video."""


class LeftOut(_Correction, frozen=True):
    """Seconds of the video that gait must not be measured on."""

    start: float
    end: float


class CaptureRate(_Correction, frozen=True):
    """The frames a second that a slow-motion video was really filmed at."""

    rate: float


class EarKind(_Correction, frozen=True):
    """Of every sheep in the file, in place of the kind that was recognised."""

    kind: Ears


Correction = Label | Link | Split | NotADog | MainDog | Sides | PainLabel | LeftOut | CaptureRate | EarKind
Corrections = dict[str, Correction]
"""By key. Keys sort in the order that the corrections were first made."""


_Kind = TypeVar("_Kind")


def of_kind(corrections: Corrections, kind: type[_Kind]) -> list[_Kind]:
    """The latest last."""
    return [one for one in corrections.values() if isinstance(one, kind)]
