"""The overlay of the animal that is being corrected. It shows whose word each point is, and no repairs."""

import numpy as np

from painscope.core.corrections import Mark
from painscope.core.geometry import Array
from painscope.core.language import tr
from painscope.core.overlay import (
    BLACK,
    GREY,
    ORANGE,
    WHITE,
    Caption,
    Dot,
    Layer,
    Outline,
    Shape,
    box_outline,
    side_colour,
)
from painscope.core.tracks import MIN_CONFIDENCE
from painscope.editing.subject import Subject

SUGGESTION = (255, 225, 60)
KEY = tr("Square: a person's. Round: the model's. Yellow: suggested. Grey: hidden. Orange ring: disputed.")


def shown_points(subject: Subject) -> Array:
    placed = [bool((point := subject.label.points.get(name)) and point.at) for name in subject.skeleton.names]
    return (subject.points[:, 2] >= MIN_CONFIDENCE) | placed


def edit_shapes(subject: Subject, current: int) -> list[Shape]:
    names, places, shown = subject.skeleton.names, subject.points[:, :2], shown_points(subject)
    shapes: list[Shape] = [box_outline(subject.box, WHITE)]
    for start, end in subject.skeleton.bones:
        if shown[start] and shown[end]:
            colour = side_colour(names[end], names[start])
            shapes.append(Outline(Layer.POINTS, places[[start, end]], colour, closed=False, weight=0.5))
    for index in np.flatnonzero(shown):
        mark = subject.marks[index]
        colour = {Mark.SUGGESTED: SUGGESTION, Mark.HIDDEN: GREY}.get(mark, side_colour(names[index]))
        shapes.append(Dot(Layer.POINTS, places[index], colour, square=mark in (Mark.PLACED, Mark.HIDDEN)))
    shapes += [
        Dot(Layer.POINTS, np.array(p.at), ORANGE, hollow=True, size=1.5)
        for p in subject.label.disputed.values()
        if p.at
    ]
    if shown[current]:
        shapes.append(Dot(Layer.POINTS, places[current], WHITE, hollow=True, size=2.2))
    state = "accepted" if subject.label.confirmed else "not yet accepted"
    return [
        *shapes,
        Caption(Layer.BOXES, subject.box[:2], f"{subject.skeleton.labels[current]}; {state}", BLACK),
    ]
