"""What is found about how a dog moves. Lengths are in spine lengths, from the withers to the tail base."""

from dataclasses import dataclass, field
from enum import IntEnum, StrEnum, auto

import numpy as np

from painscope.core.geometry import Array
from painscope.core.language import counted, tr

MIN_STRIDES = 3
KINDS = ("walk", "pace", "trot", "unknown")
"""The kind is unknown where only the forelegs, or only the hind legs, could be followed."""
LIMB_WORDS = {
    "left_front": tr("left foreleg"),
    "right_front": tr("right foreleg"),
    "left_back": tr("left hind leg"),
    "right_back": tr("right hind leg"),
}
_END_WORDS = {"front": tr("forelegs"), "back": tr("hind legs")}
LIMB_MEASURES = {
    "stance_share": tr("Stance share"),
    "step_length": tr("Step length"),
    "paw_lift": tr("Paw lift"),
    "joint_range": tr("Joint range, degrees"),
}
MEASURES = {
    "stride_seconds": tr("Stride time, s"),
    "speed": tr("Speed, spines a second"),
    "stride_length": tr("Stride length"),
    "left_overstep": tr("Left hind paw ahead of the fore print"),
    "right_overstep": tr("Right hind paw ahead of the fore print"),
    "head_bob": tr("Head's whole rise and fall"),
    "head_min_diff": tr("Head nod, low points"),
    "head_max_diff": tr("Head nod, high points"),
    "pelvis_min_diff": tr("Pelvic rise, low points"),
    "pelvis_max_diff": tr("Pelvic rise, high points"),
    "head_carriage": tr("Head above withers"),
    "back_arch": tr("Back arch"),
    "back_slope": tr("Pelvis above withers"),
    **{
        f"{end}_{name}_index": tr("{measure} index, {end}, %").format(measure=title.split(",")[0], end=words)
        for end, words in (("front", tr("fore")), ("back", tr("hind")))
        for name, title in LIMB_MEASURES.items()
    },
}
"""Differences and symmetry indices are right less left."""
NOT_RULED_OUT = tr("Pain on both sides, and ataxia, are not ruled out.")

Strides = dict[str, Array]
"""A table with one row a stride; NaN where a point was not seen well enough.

Besides the measures it has "start" and "end" in the video's seconds, "kind" (of `KINDS`), "direction" (1 is to
the right), for each limb "LIMB_down" and "LIMB_up" in seconds, and curves over the stride: "head", "pelvis"
and "LIMB_reach".
"""


class Hindrance(StrEnum):
    TOO_FEW_STRIDES = auto()
    HEAD_ON = auto()
    DOUBTFUL_POINTS = auto()

    @property
    def advice(self) -> str:
        return {
            Hindrance.TOO_FEW_STRIDES: tr(
                "There are too few steady strides. Film the dog walking or trotting in a straight line, at "
                "an even pace, for at least 5 strides."
            ),
            Hindrance.HEAD_ON: tr(
                "The dog is not seen from the side. Stand to one side of its path, with the camera at its "
                "shoulder height."
            ),
            Hindrance.DOUBTFUL_POINTS: tr(
                "The paws, head or back are not seen clearly enough. Film the whole dog from the side, "
                "closer and in good light, on bare, level ground, with the handler on its far side."
            ),
        }[self]


@dataclass(frozen=True)
class Estimate:
    """A measure's mean over strides, its spread (standard deviation), and the mean's 95% interval."""

    mean: float
    spread: float
    low: float
    high: float
    strides: int


@dataclass(frozen=True)
class Gait:
    hindrance: Hindrance | None = Hindrance.TOO_FEW_STRIDES
    strides: Strides = field(default_factory=dict)
    kind: str | None = None
    measures: dict[str, Estimate] = field(default_factory=dict)
    carried: list[str] = field(default_factory=list)
    uneven_limb: str | None = None
    basis: str | None = None
    """What names the limb or, with none named, what nearly did."""

    @property
    def count(self) -> int:
        return len(self.strides.get("start", ()))

    @property
    def unmeasured(self) -> list[str]:
        """The ends, "front" or "back", whose head nod or pelvic rise was seen in too few strides."""
        parts = {"front": self.measures.get("head_min_diff"), "back": self.measures.get("pelvis_min_diff")}
        return [end for end, found in parts.items() if not found or found.strides < MIN_STRIDES]

    def in_words(self) -> str:
        if self.hindrance:
            return self.hindrance.advice
        kinds = {"walk": tr(" at a walk"), "pace": tr(" at a pace"), "trot": tr(" at a trot")}
        seen = counted(self.count, "stride", "strides") + kinds.get(self.kind or "", "")
        if self.uneven_limb:
            return tr("The {limb} is uneven in {seen}: {basis}.").format(
                limb=LIMB_WORDS[self.uneven_limb], seen=seen, basis=self.basis
            )
        # A dog that skips on a leg now and then is even in all the strides that can be measured.
        passed_over = [
            tr(
                "In {count} of them the {legs} were out of rhythm or hard to follow: watch for a skipped step. "
            ).format(count=count, legs=legs)
            for end, legs in _END_WORDS.items()
            if (count := self.strides[f"{end}_irregular"].sum()) >= 2 and end not in self.unmeasured
        ]
        passed_over += [
            tr("The {legs} could not be measured. ").format(legs=_END_WORDS[end]) for end in self.unmeasured
        ]
        return tr("No limb stands out in {seen}. {basis}{caveats}{not_ruled_out}").format(
            seen=seen, basis=self.basis or "", caveats="".join(passed_over), not_ruled_out=NOT_RULED_OUT
        )


class Kind(IntEnum):
    UNKNOWN = 0
    WALK = 1
    PACE = 2
    TROT = 3
    RUN = 4


def kind_of_lag(lags: Array) -> Array:
    lags = (lags + 0.25) % 1 - 0.25
    return np.where(lags < 0.11, Kind.PACE, np.where(lags < 0.37, Kind.WALK, Kind.TROT))


class View(StrEnum):
    SIDE = auto()
    OBLIQUE = auto()
    FRONT = auto()
    BEHIND = auto()
    MIXED = auto()
