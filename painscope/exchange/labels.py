"""Labels in the form that every format is read into and written from."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array, bounding_box, box_around, centre
from painscope.core.skeleton import DOG, SHEEP_FACE, Skeleton

SKELETONS = {"dog": DOG, "sheep_face": SHEEP_FACE}


class Keypoint(NamedTuple):
    x: float
    y: float
    hidden: bool = False
    likelihood: float | None = None
    """Set for a model's point."""


@dataclass(frozen=True)
class Instance:
    kind: str
    points: dict[str, Keypoint]
    """A missing point is absent."""
    box: tuple[float, ...] | None = None
    individual: str = ""
    units: dict[str, list[str]] = field(default_factory=dict)
    """Each labelling pass's score of each feature; "x" is one that cannot be judged."""

    @property
    def any_box(self) -> Array:
        """For formats that need one: its own, or one around its points."""
        if self.box:
            return np.array(self.box)
        tight = bounding_box(np.array([(point.x, point.y) for point in self.points.values()]))
        return box_around(centre(tight), np.maximum(tight[2:] * 1.15, 4))


@dataclass(frozen=True)
class LabelledPicture:
    path: Path
    """Of a photo or, with `frame`, of a video."""
    instances: list[Instance] = field(default_factory=list)
    size: tuple[int, int] | None = None
    frame: int | None = None
    details: dict[str, Any] = field(default_factory=dict)
    """A data set's own fields, such as the `group` of photos that may show one animal."""


@dataclass(frozen=True)
class LabelSet:
    kinds: dict[str, list[str]]
    """Each kind of animal's point names, in order."""
    pictures: list[LabelledPicture]

    @property
    def point_names(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.kinds.values() for name in names))

    def renamed(self, names: Mapping[str, str]) -> "LabelSet":
        """Names that are not given stay as they are."""
        kinds = {kind: [names.get(name, name) for name in own] for kind, own in self.kinds.items()}
        for own in kinds.values():
            check_distinct(own, "the mapping of names")

        def rename(instance: Instance) -> Instance:
            return replace(
                instance, points={names.get(name, name): at for name, at in instance.points.items()}
            )

        return LabelSet(
            kinds, [replace(one, instances=list(map(rename, one.instances))) for one in self.pictures]
        )


def check_distinct(names: list[str], where: object) -> None:
    if twice := [name for name, count in Counter(map(plain_name, names)).items() if count > 1]:
        raise PainscopeError(
            f"In {where}, two points have the name {twice[0]!r}. Give each a name of its own."
        )


def plain_name(name: str) -> str:
    """`Left Front-Paw` and `leftFrontPaw` are both `leftfrontpaw`."""
    return re.sub(r"[\W_]", "", name.casefold())


def matched_names(names: list[str], skeleton: Skeleton) -> dict[str, str]:
    """Ours for each of these names that differs from one of ours in spelling only."""
    ours = {plain_name(name): name for name in skeleton.names}
    return {name: ours[plain_name(name)] for name in names if plain_name(name) in ours}


def likeliest_kind(names: list[str]) -> str:
    """For formats that do not say what animal they hold."""
    kind = max(SKELETONS, key=lambda kind: len(matched_names(names, SKELETONS[kind])) / len(SKELETONS[kind]))
    return kind if len(matched_names(names, SKELETONS[kind])) >= 4 else "animal"


def picture_path(folder: Path, written: str) -> Path:
    """A path from a label file, with either kind of slash."""
    if (
        "\0" in written
        or len(written) > 1000
        or max(map(len, re.split(rb"[/\\]", written.encode(errors="replace")))) > 255
    ):
        raise PainscopeError(f"A label file in {folder} names an impossible picture. Export it again.")
    return folder / written.replace("\\", "/")
