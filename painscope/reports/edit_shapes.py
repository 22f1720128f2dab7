"""The overlay of the animal that is being corrected. It shows whose word each point is, and no repairs."""

from collections.abc import Collection

import numpy as np

from painscope.core.corrections import Mark
from painscope.core.geometry import Array
from painscope.core.language import tr
from painscope.core.overlay import (
    BLACK,
    GREY,
    ORANGE,
    STANDING_SYMBOLS,
    WHITE,
    Caption,
    Dot,
    Layer,
    Outline,
    Shape,
    box_outline,
    side_colour,
)
from painscope.core.scale import Standing
from painscope.core.tracks import MIN_CONFIDENCE
from painscope.editing.subject import Subject

SUGGESTION = (255, 225, 60)
KEY = tr(
    "Square: a person's. Round: the model's. Yellow: suggested. Grey: hidden. Small ring: missing, at the model's "
    "guess. Dashed: to check. Orange ring: disputed."
)
_STATES = {Mark.PLACED: tr("Moved by you"), Mark.HIDDEN: tr("Hidden"), Mark.SUGGESTED: tr("Suggested")}


def shown_points(subject: Subject) -> Array:
    placed = [bool((point := subject.label.points.get(name)) and point.at) for name in subject.skeleton.names]
    return (subject.points[:, 2] >= MIN_CONFIDENCE) | placed


def point_state(subject: Subject, point: int) -> str:
    """Whose word it is, or else the model's confidence."""
    mark = subject.marks[point]
    if not shown_points(subject)[point]:
        return tr("Not there") if mark == Mark.HIDDEN else tr("Missing")
    if mark == Mark.PLACED and subject.label.confirmed:
        return tr("Accepted")
    return _STATES.get(mark, f"{subject.points[point, 2]:.2f}")


def edit_shapes(
    subject: Subject, current: int, doubtful: Collection[int] = (), hovered: int | None = None
) -> list[Shape]:
    names, places, shown = subject.skeleton.names, subject.points[:, :2], shown_points(subject)
    shapes: list[Shape] = [box_outline(subject.box, WHITE)]
    for start, end in subject.skeleton.bones:
        if shown[start] and shown[end]:
            colour, unsure = side_colour(names[end], names[start]), start in doubtful or end in doubtful
            shapes.append(
                Outline(Layer.POINTS, places[[start, end]], colour, False, weight=0.5, dashed=unsure)
            )
    shapes += [
        Dot(Layer.POINTS, places[index], GREY, hollow=True, size=0.7) for index in np.flatnonzero(~shown)
    ]
    for index in np.flatnonzero(shown):
        mark = subject.marks[index]
        colour = {Mark.SUGGESTED: SUGGESTION, Mark.HIDDEN: GREY}.get(mark, side_colour(names[index]))
        shapes.append(Dot(Layer.POINTS, places[index], colour, square=mark in (Mark.PLACED, Mark.HIDDEN)))
    shapes += [
        Dot(Layer.POINTS, np.array(p.at), ORANGE, hollow=True, size=1.5)
        for p in subject.label.disputed.values()
        if p.at
    ]
    state = tr("Accepted") if subject.label.confirmed else tr("Not yet accepted")
    shapes.append(Caption(Layer.BOXES, subject.box[:2], state, BLACK))
    for point in dict.fromkeys([current] if hovered is None else [current, hovered]):
        colour, symbol = (ORANGE, STANDING_SYMBOLS[Standing.WATCH]) if point in doubtful else (WHITE, None)
        shapes.append(Dot(Layer.POINTS, places[point], colour, hollow=True, size=2.4))
        if point in doubtful or point == hovered:
            words = f"{subject.skeleton.labels[point].capitalize()}  {point_state(subject, point)}"
            shapes.append(Caption(Layer.POINTS, places[point], words, colour, symbol, clearance=12))
    return shapes
