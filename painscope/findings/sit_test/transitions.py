"""Finds and times the moves between standing and sitting or lying."""

from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import pairwise
from typing import ClassVar

import numpy as np

from painscope.core.animals import Animal, Finding, Json
from painscope.core.geometry import Array, rounded
from painscope.core.language import tr
from painscope.findings.gait.gait import Table
from painscope.findings.gait.moment_signs import usable
from painscope.findings.gait.moments import MOMENT_SECONDS

_UP, _DOWN = 0.85, 0.6
"""The pelvis's height as a share of that when standing."""
_LYING = 0.7
"""The same, of the withers."""
_HELD, _LEVEL, _LONGEST = 4, 15, 80
"""In moments: a posture lasts so long; its height is taken over so many; a move takes no more."""
_MOST_TOLD = 4


class Move(StrEnum):
    SITTING_DOWN = auto()
    LYING_DOWN = auto()
    RISING_FROM_SITTING = auto()
    RISING_FROM_LYING = auto()

    @property
    def words(self) -> str:
        return {
            Move.SITTING_DOWN: tr("Sits down"),
            Move.LYING_DOWN: tr("Lies down"),
            Move.RISING_FROM_SITTING: tr("Gets up from sitting"),
            Move.RISING_FROM_LYING: tr("Gets up from lying"),
        }[self]


@dataclass(frozen=True)
class Transition:
    move: Move
    start: float
    """Seconds in the video, as is the end."""
    end: float
    seconds: float
    """True to life, for the pelvis to go from a tenth of its way to nine tenths."""

    def in_words(self) -> str:
        return tr("{move} in {seconds:.1f} s").format(move=self.move.words, seconds=self.seconds)


@dataclass(frozen=True)
class SitTest(Finding):
    """It sets no level: no time is known to part a sore dog from a sound one."""

    title: ClassVar[str] = tr("Sitting and getting up")
    transitions: list[Transition]

    def to_json(self) -> Json:
        return {
            "sit_test": [
                {"move": one.move.value}
                | {name: rounded(getattr(one, name), 2) for name in ("start", "end", "seconds")}
                for one in self.transitions
            ]
        }

    def row(self) -> Json:
        return {}

    def chart(self, animal: Animal) -> None:
        return None

    def in_words(self) -> str:
        told = [
            tr("{move}, at {start:.1f} s.").format(move=one.in_words(), start=one.start)
            for one in self.transitions
        ]
        more = tr("And {count} more.").format(count=len(told) - _MOST_TOLD) if len(told) > _MOST_TOLD else ""
        return " ".join(
            filter(
                None, [*told[:_MOST_TOLD], more, tr("Only the time is measured, not how squarely it sits.")]
            )
        )


def _held(rows: Array) -> list[Array]:
    found = np.flatnonzero(rows)
    return [part for part in np.split(found, np.flatnonzero(np.diff(found) > 1) + 1) if len(part) >= _HELD]


def _crossing(way: Array, row: int, share: float) -> float:
    """Between this row and the next."""
    return row + float(np.interp(share, way[row : row + 2], [0, 1]))


def transitions(moments: Table) -> list[Transition]:
    """Only those that were seen whole, from a held posture to a held posture."""
    if not moments:
        return []
    pelvis, clear, found = moments["pelvis_height"], usable(moments), []
    times, cuts = (moments["start"] + moments["end"]) / 2, moments["first"].cumsum()
    postures = sorted(
        _held(clear & (pelvis > _UP)) + _held(clear & (pelvis < _DOWN)), key=lambda rows: rows[0]
    )
    for before, after in pairwise(postures):
        before, after = before[-_LEVEL:], after[:_LEVEL]
        # A posture's rows hold the end of the move too, so its height is taken from the side away from that.
        first, last = (
            np.percentile(pelvis[rows], 70 if pelvis[rows[0]] > _UP else 30) for rows in (before, after)
        )
        if (
            abs(last - first) < _UP - _DOWN
            or cuts[before[0]] != cuts[after[-1]]
            or after[0] - before[-1] > _LONGEST
        ):
            continue
        way = (pelvis[before[0] : after[-1] + 1] - first) / (last - first)
        left = int(np.flatnonzero(way[: len(before)] <= 0.1)[-1])
        arrived = left + int(np.argmax(way[left:] >= 0.9))
        start, end = before[0] + _crossing(way, left, 0.1), before[0] + _crossing(way, arrived - 1, 0.9)
        lying = bool(
            np.median(moments["withers_height"][after[:_HELD] if last < first else before[-_HELD:]]) < _LYING
        )
        played = np.interp([start, end], np.arange(len(times)), times).tolist()
        move = list(Move)[2 * int(last > first) + lying]
        found.append(Transition(move, played[0], played[1], float(end - start) * MOMENT_SECONDS))
    return found
