"""Carries a person's points to the neighbouring frames by optical flow, as suggestions."""

from pathlib import Path

import cv2
import numpy as np

from painscope.core.corrections import Mark, Point
from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array, Crop, box_around, centre
from painscope.editing.history import Edit
from painscope.editing.subject import Subject, as_place
from painscope.media.crops import cut
from painscope.media.pictures import read_pictures

FRAMES = 8
"""In each direction."""
_PIXELS = 480
_MAX_ROUND_TRIP_PIXELS = 4.0

Trails = dict[int, dict[str, tuple[float, float]]]
"""By frame, the place of each point that could be followed that far."""


def follow_points(subject: Subject) -> Trails:
    """Reads the video, so it belongs on a worker thread."""
    placed = {
        name: point.at
        for name, point in subject.label.points.items()
        if point.mark is Mark.PLACED and point.at
    }
    result = subject.document.result
    if not placed or not result.frame_count:
        raise PainscopeError(
            "Correct a point in a video first; then it can be carried to the frames around it."
        )
    crop = Crop(box_around(centre(subject.box), 2 * subject.box[2:].max()), _PIXELS, _PIXELS)
    frames = range(max(0, subject.index - FRAMES), min(result.frame_count, subject.index + FRAMES + 1))
    pictures = read_pictures(Path(result.path), frames)
    greys = {
        n: cv2.cvtColor(cut(picture, crop), cv2.COLOR_RGB2GRAY)
        for n, picture in zip(frames, pictures, strict=True)
    }
    trails: Trails = {}
    for step in (-1, 1):
        names, places, frame = (
            np.array(list(placed)),
            crop.from_picture(np.array(list(placed.values()))),
            subject.index,
        )
        while frame + step in greys and len(names):
            there = _flow(greys[frame], greys[frame + step], places)
            back = _flow(greys[frame + step], greys[frame], there)
            held = np.linalg.norm(back - places, axis=1) < _MAX_ROUND_TRIP_PIXELS
            names, places, frame = names[held], there[held], frame + step
            trails[frame] = dict(zip(names.tolist(), map(as_place, crop.to_picture(places)), strict=True))
    return trails


def _flow(before: Array, after: Array, places: Array) -> Array:
    # Dense flow holds on to a swinging paw about twice as often as following each point's own patch.
    field = cv2.DISOpticalFlow.create(cv2.DISOpticalFlow_PRESET_MEDIUM).calc(before, after, np.empty(0))
    columns, rows = places.astype(int).clip(0, _PIXELS - 1).T
    return places + field[rows, columns]


def suggest(subject: Subject, trails: Trails) -> Edit:
    """A suggestion never takes the place of a person's point, nor enters a confirmed frame."""
    changes = []
    for frame, places in trails.items():
        there = Subject.of(subject.document, subject.animal, frame)
        if there and places and not there.label.confirmed:
            own = {
                name: point for name, point in there.label.points.items() if point.mark is not Mark.SUGGESTED
            }
            suggested = {name: Point(at, Mark.SUGGESTED) for name, at in places.items()}
            changes.append(there.change(points=there.label.points | suggested | own))
    return Edit("Carry to neighbours", changes, subject.label.anchor)
