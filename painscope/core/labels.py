"""A label laid over a model's points."""

import numpy as np
from msgspec.structs import replace

from painscope.core.corrections import Anchor, Label, Mark
from painscope.core.geometry import Array, centre, digest
from painscope.core.merge import merged
from painscope.core.skeleton import Skeleton

MIN_IOU = 0.35
"""Between a correction's anchor and the animal that it is taken to mean."""
_CONFIDENCE = {Mark.PLACED: 1.0, Mark.HIDDEN: 0.0, Mark.SUGGESTED: 0.5}


def with_label(points: Array, label: Label, skeleton: Skeleton) -> tuple[Array, Array]:
    """The points, and the `Mark` of each."""
    points, marks = points.copy(), np.zeros(len(skeleton), np.uint8)
    for index, name in enumerate(skeleton.names):
        if point := label.points.get(name):
            points[index] = (*(point.at or points[index, :2]), _CONFIDENCE[point.mark])
            marks[index] = point.mark
        elif label.confirmed:
            # It was missing when a person accepted the rest, and a later model may not add to their work.
            points[index, 2] = 0
    return points, marks


def first_points(label: Label, skeleton: Skeleton) -> Array:
    """For an animal that the prediction lacks."""
    nowhere = np.tile([*centre(np.array(label.anchor.box)), 0], (len(skeleton), 1))
    return np.array(label.guess) if label.guess else nowhere


def joined(earlier: Label, later: Label) -> Label:
    """Two labels of one animal in one frame, as two windows can make. The later one leads."""
    label = merged(None, later, earlier)
    assert isinstance(label, Label)
    if later.confirmed:
        label = replace(label, points=later.points, disputed=later.disputed)
    return replace(label, deleted=later.deleted)


def anchor_key(anchor: Anchor) -> str:
    return digest([anchor.frame], np.array(anchor.box))
