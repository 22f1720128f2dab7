"""How far the labelling of a file has come."""

from enum import IntEnum

import numpy as np

from painscope.core.corrections import Label, Mark
from painscope.core.geometry import Array
from painscope.editing.document import Document
from painscope.editing.subject import frames_of


class FrameState(IntEnum):
    EMPTY = 0
    """It has no animal to label."""
    TO_DO = 1
    EDITED = 2
    """An export holds some of it: what a person placed, or the animals that they accepted."""
    ACCEPTED = 3
    """Every animal in it is."""


def is_worked_on(label: Label) -> bool:
    """Whether an export of people's work holds it."""
    placed = any(point.at and point.mark is not Mark.SUGGESTED for point in label.points.values())
    return bool(label.confirmed or placed or label.box or label.units)


def frame_states(document: Document) -> Array:
    """The `FrameState` of each frame. A photo has one."""
    result = document.result
    frames = [frames_of(animal) for animal in result.animals]
    count = max([result.frame_count or 1, *(own[-1] + 1 for own in frames)])
    present, worked_on, accepted = np.zeros((3, count), int)
    for animal, own in zip(result.animals, frames, strict=True):
        present[own] += 1
        shown = set(own)
        for frame, (_, label) in (animal.work.labels if animal.work else {}).items():
            if frame in shown:
                worked_on[frame] += is_worked_on(label)
                accepted[frame] += label.confirmed
    return np.select(
        [present == 0, accepted == present, worked_on > 0],
        [FrameState.EMPTY, FrameState.ACCEPTED, FrameState.EDITED],
        FrameState.TO_DO,
    )
