"""What is found about how a dog moves. Lengths are in spine lengths, from the withers to the tail base."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

from painscope.core.geometry import Array

MIN_STRIDES = 3
KINDS = ("walk", "pace", "trot", "unknown")
"""The kind is unknown where only the forelegs, or only the hind legs, could be followed."""
LIMB_WORDS = {
    "left_front": "left foreleg",
    "right_front": "right foreleg",
    "left_back": "left hind leg",
    "right_back": "right hind leg",
}
LIMB_MEASURES = {
    "stance_share": "Stance share",
    "step_length": "Step length",
    "paw_lift": "Paw lift",
    "joint_range": "Joint range, degrees",
}
MEASURES = {
    "stride_seconds": "Stride time, s",
    "speed": "Speed, spines a second",
    "stride_length": "Stride length",
    "left_overstep": "Left hind paw ahead of the fore print",
    "right_overstep": "Right hind paw ahead of the fore print",
    "head_bob": "Head's whole rise and fall",
    "head_min_diff": "Head nod, low points",
    "head_max_diff": "Head nod, high points",
    "pelvis_min_diff": "Pelvic rise, low points",
    "pelvis_max_diff": "Pelvic rise, high points",
    "head_carriage": "Head above withers",
    "back_arch": "Back arch",
    "back_slope": "Pelvis above withers",
    **{
        f"{end}_{name}_index": f"{title.split(',')[0]} index, {words}, %"
        for end, words in (("front", "fore"), ("back", "hind"))
        for name, title in LIMB_MEASURES.items()
    },
}
"""Differences and symmetry indices are right less left."""
NOT_RULED_OUT = "Pain on both sides, and ataxia, are not ruled out."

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
            Hindrance.TOO_FEW_STRIDES: "There are too few steady strides. Film the dog walking or trotting in a "
            "straight line, at an even pace, for at least 5 strides.",
            Hindrance.HEAD_ON: "The dog is not seen from the side. Stand to one side of its path, with the camera "
            "at its shoulder height.",
            Hindrance.DOUBTFUL_POINTS: "The paws, head or back are not seen clearly enough. Film the whole dog from "
            "the side, closer and in good light, on bare, level ground, with the handler on its far side.",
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
        """The legs, in words, whose head nod or pelvic rise was seen in too few strides."""
        parts = {
            "forelegs": self.measures.get("head_min_diff"),
            "hind legs": self.measures.get("pelvis_min_diff"),
        }
        return [legs for legs, found in parts.items() if not found or found.strides < MIN_STRIDES]

    def in_words(self) -> str:
        if self.hindrance:
            return self.hindrance.advice
        seen = f"{self.count} strides" + f" at a {self.kind}" * (self.kind != "unknown")
        if self.uneven_limb:
            return f"The {LIMB_WORDS[self.uneven_limb]} is uneven in {seen}: {self.basis}."
        # A dog that skips on a leg now and then is even in all the strides that can be measured.
        passed_over = [
            f"In {count} of them the {legs} were out of rhythm or hard to follow: watch for a skipped step. "
            for end, legs in (("front", "forelegs"), ("back", "hind legs"))
            if (count := self.strides[f"{end}_irregular"].sum()) >= 2 and legs not in self.unmeasured
        ]
        passed_over += [f"The {legs} could not be measured. " for legs in self.unmeasured]
        return f"No limb stands out in {seen}. {self.basis or ''}{''.join(passed_over)}{NOT_RULED_OUT}"
