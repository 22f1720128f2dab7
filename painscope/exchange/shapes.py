"""Makes animals of the loose points and boxes that general labelling tools hold."""

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from painscope.core.geometry import bounding_box
from painscope.core.language import tr
from painscope.exchange.labels import (
    Instance,
    Keypoint,
    LabelledPicture,
    LabelSet,
    check_distinct,
    likeliest_kind,
    sifted,
    tidy_name,
)
from painscope.exchange.tally import Tally

_MARGIN = 0.1
"""How far outside its animal's box a point may lie, as a share of the box."""


@dataclass(frozen=True)
class Shape:
    """A box, a point, or a whole skeleton."""

    kind: str = ""
    points: dict[str, Keypoint] = field(default_factory=dict)
    box: tuple[float, ...] | None = None
    group: str = ""
    """Shapes of one group are of one animal."""
    individual: str = ""


def finite(*values: float | str) -> list[float]:
    numbers = list(map(float, values))
    if not sum(map(abs, numbers)) < 1e15:
        raise ValueError("a shape has no finite place")
    return numbers


def box_of(corners: Iterable[complex], degrees: float = 0, pivot: complex = 0) -> tuple[float, ...] | None:
    """The upright box around a rectangle with these opposite corners, turned clockwise."""
    given = list(corners)
    every = [complex(a.real, b.imag) for a in given for b in given]
    turned = [pivot + (corner - pivot) * cmath.rect(1, math.radians(degrees)) for corner in every]
    box = bounding_box(np.array([(corner.real, corner.imag) for corner in turned]))
    return tuple(box.tolist()) if box[2:].min() > 0 else None


def left_shape(tally: Tally, kind: str) -> None:
    tally.add(tr("Left out {shapes} with no point or box, such as a {example}."), example=kind)


def assembled(drawn: Iterable[tuple[LabelledPicture, list[Shape]]], where: str, tally: Tally) -> LabelSet:
    """A picture in which it is not plain whose each point is, is left out and named."""
    pictures = []
    for picture, shapes in drawn:
        try:
            pictures.append(replace(picture, instances=_animals(shapes)))
        except ValueError as error:
            frame = "" if picture.frame is None else f", frame {picture.frame},"
            tally.problems.append(
                f"In {where}, {picture.path.name}{frame} is left out: {error}. Group each animal's points, or draw "
                "a box around each animal."
            )
    loose = {name for picture in pictures for one in picture.instances if not one.kind for name in one.points}
    named = {one.kind for picture in pictures for one in picture.instances if one.kind and one.points}
    unnamed = named.pop() if len(named) == 1 else likeliest_kind(list(loose))
    kinds: dict[str, dict[str, None]] = {}
    for picture in pictures:
        picture.instances[:] = sifted(
            [replace(one, kind=one.kind or unnamed) for one in picture.instances], tally
        )
        for one in picture.instances:
            kinds.setdefault(one.kind, {}).update(dict.fromkeys(one.points))
    for names in kinds.values():
        check_distinct(list(names), where)
    return LabelSet({kind: list(names) for kind, names in kinds.items()}, pictures, tally)


def _animals(shapes: list[Shape]) -> list[Instance]:
    groups: dict[str | int, list[Shape]] = {}
    loose = []
    for number, shape in enumerate(shapes):
        if shape.group or shape.kind:
            groups.setdefault(shape.group or number, []).append(shape)
        else:
            loose.append(shape)
    animals = list(groups.values())
    boxes = [own for own in animals if not any(shape.points for shape in own) and own[0].box]
    homes = [[own for own in boxes if _holds(own[0], [shape])] for shape in loose]
    if all(len(own) == 1 for own in homes):
        for shape, (home,) in zip(loose, homes, strict=True):
            home.append(shape)
    else:
        animals.append(loose)
    # Points that are not grouped with a box take the one that lies around them alone.
    unboxed = [own for own in animals if not any(shape.box for shape in own)]
    for box in boxes:
        inside = [own for own in unboxed if own and _holds(box[0], own)]
        if len(box) == 1 and len(inside) == 1 and sum(_holds(other[0], inside[0]) for other in boxes) == 1:
            box.extend(inside[0])
            inside[0].clear()
    return [_animal(own) for own in animals if own]


def _holds(box: Shape, shapes: list[Shape]) -> bool:
    """Whether most of their points are inside."""
    x, y, width, height = box.box or (0, 0, 1, 1)
    inside = [
        max(abs((at.x - x) / width - 0.5), abs((at.y - y) / height - 0.5)) <= 0.5 + _MARGIN
        for shape in shapes
        for at in shape.points.values()
    ]
    return sum(inside) > len(inside) / 2


def _animal(shapes: list[Shape]) -> Instance:
    points: dict[str, Keypoint] = {}
    for shape in shapes:
        for name, at in shape.points.items():
            called = tidy_name(name) or "unnamed"
            if called in points:
                raise ValueError(f"one animal would have two points called {called!r}")
            points[called] = at
    boxes = [shape.box for shape in shapes if shape.box]
    if len(boxes) > 1:
        raise ValueError("one animal would have two boxes")
    shapes = sorted(shapes, key=lambda shape: not (shape.kind and shape.points))
    kind = next((shape.kind for shape in shapes if shape.kind), "")
    individual = next((shape.individual for shape in shapes if shape.individual), "")
    return Instance(tidy_name(kind), points, boxes[0] if boxes else None, individual)
