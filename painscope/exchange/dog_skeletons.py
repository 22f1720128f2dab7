"""Other data sets' dog skeletons, and which of their points is which of ours.

Their names mislead: AP-10K's elbow is placed at the carpus, and its knee at the hock. The pairs follow
StanfordExtra's keypoint_definitions.csv and DeepLabCut's conversion_table_quadruped.csv.
"""

import re
from dataclasses import dataclass

_SIDES = ("left", "right")
_JOINTS = ("elbow", "knee", "paw")
"""Our names for the top, the middle and the end of any leg."""
LEG_JOINT = re.compile(r"shoulder|elbow|wrist|carp|hip|thigh|stifle|knee|hock|ankle|tars|fetlock")


@dataclass(frozen=True)
class DogSkeleton:
    title: str
    mark: str
    """A pattern that one of its names fits, in small letters and without spaces, and no name of the others."""
    ours: dict[str, str]
    """By its name. Points that are spelt as ours, and those that we lack, are not listed."""


def _legs(front: tuple[str, ...], back: tuple[str, ...]) -> dict[str, str]:
    """From the names of a leg's points, top down, with {side}, or {s} for its first letter."""
    return {
        name.format(side=side, s=side[0]): f"{side}_{end}_{joint}"
        for side in _SIDES
        for end, names in (("front", front), ("back", back))
        for name, joint in zip(names, _JOINTS, strict=True)
    }


def _alike(front: str, back: str, joints: tuple[str, ...] = _JOINTS) -> dict[str, str]:
    return _legs(tuple(front + joint for joint in joints), tuple(back + joint for joint in joints))


DOG_SKELETONS = (
    DogSkeleton(
        "SuperAnimal-Quadruped",
        r".*thai|backbase",
        _alike("front_{side}_", "back_{side}_", ("thai", "knee", "paw"))
        | {"back_base": "withers", "back_middle": "mid_back"},
    ),
    DogSkeleton(
        "Ultralytics dog-pose",
        r"tailstart|rear(left|right)elbow",
        _alike("front_{side}_", "rear_{side}_") | {"tail_start": "tail_base"},
    ),
    DogSkeleton(
        "StanfordExtra",
        r".*legmiddlejoint|.*rearlegpaw",
        _alike("{side} front leg: ", "{side} rear leg: ", ("top", "middle joint", "paw"))
        | {"tail start": "tail_base"},
    ),
    DogSkeleton(
        "StanfordExtra or Animal-Pose",
        r"[lr][fb](paw|elbow)",
        _alike("{s}_f_", "{s}_b_") | {"l_eye": "left_eye", "r_eye": "right_eye"},
    ),
    DogSkeleton(
        "AP-10K",
        r"rootoftail",
        _legs(
            ("{side}_shoulder", "{side}_elbow", "{side}_front_paw"),
            ("{side}_hip", "{side}_knee", "{side}_back_paw"),
        )
        | {"neck": "withers", "root_of_tail": "tail_base"}
        | _legs(("{s}_shoulder", "{s}_elbow", "{s}_f_paw"), ("{s}_hip", "{s}_knee", "{s}_b_paw"))
        | {"l_eye": "left_eye", "r_eye": "right_eye"},
    ),
)
STANFORD_ORDER = [
    *(f"{end}_{side}_{joint}" for side in _SIDES for end in ("front", "rear") for joint in reversed(_JOINTS)),
    *("tail_start", "tail_end", "left_ear_base", "right_ear_base", "nose", "chin"),
    *("left_ear_tip", "right_ear_tip", "left_eye", "right_eye", "withers", "throat"),
]
"""The 24 points of StanfordExtra, under the names that Ultralytics gave them in dog-pose."""
