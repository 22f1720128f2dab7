"""What is drawn over a picture, in its coordinates. The window, PDFs and exports all draw from this."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from painscope.core.geometry import Array, Crop
from painscope.core.language import tr
from painscope.core.scale import Standing

Colour = tuple[int, int, int]

GREEN, ORANGE, RED, BLACK = (85, 211, 143), (255, 192, 77), (255, 122, 112), (12, 13, 16)
GREY, WHITE = (160, 166, 178), (255, 255, 255)
LEFT, RIGHT = (60, 203, 255), (255, 134, 220)
HEAT = (124, 77, 255)

SCORE_COLOURS = {0: GREEN, 1: ORANGE, 2: RED, None: GREY}
STANDING_COLOURS = dict(zip(Standing, (RED, ORANGE, GREY, GREEN), strict=True))

_CIRCLE = np.linspace(0, 2 * np.pi, 20, endpoint=False)
STANDING_SYMBOLS: dict[Standing, Array] = {
    Standing.CATCH: np.array([[0, -0.95], [1, 0.85], [-1, 0.85]]),
    Standing.WATCH: np.array([[0, -1], [1, 0], [0, 1], [-1, 0]]),
    Standing.NOT_JUDGED: np.array([[-0.9, -0.28], [0.9, -0.28], [0.9, 0.28], [-0.9, 0.28]]),
    Standing.NO_SIGNS: 0.9 * np.column_stack([np.cos(_CIRCLE), np.sin(_CIRCLE)]),
}
"""Outlines within -1 to 1, so that a standing reads without colour vision."""


class Layer(Enum):
    BOXES = tr("Boxes")
    POINTS = tr("Points")
    HEAT = tr("Heatmap")


@dataclass(frozen=True)
class Outline:
    layer: Layer
    points: Array
    colour: Colour
    closed: bool = True
    weight: float = 1.0
    dashed: bool = False


@dataclass(frozen=True)
class Dot:
    layer: Layer
    at: Array
    colour: Colour
    hollow: bool = False
    square: bool = False
    size: float = 1.0


@dataclass(frozen=True)
class Caption:
    """Stands on its point, as on the top-left corner of a box."""

    layer: Layer
    at: Array
    text: str
    colour: Colour
    symbol: Array | None = None
    clearance: float = 0.0
    """Pixels of the screen by which it keeps off its point, upwards and to the right."""


@dataclass(frozen=True)
class Heat:
    layer: Layer
    crop: Crop
    """Where the map lies; its grid is the map's."""
    rgba: Array


Shape = Outline | Dot | Caption | Heat


def side_colour(*names: str) -> Colour:
    """Of the first of these points that has a side."""
    sides = ({"left": LEFT, "right": RIGHT}.get(name.partition("_")[0]) for name in names)
    return next(filter(None, sides), WHITE)


def box_outline(box: Array, colour: Colour, weight: float = 1.0, dashed: bool = False) -> Outline:
    return Outline(Layer.BOXES, Crop(box, 1, 1).corners, colour, weight=weight, dashed=dashed)


def heat_colours(values: Array, tested: bool) -> Array:
    """RGBA for values from 0 to 1. A research model's heat is violet, so that it cannot be read as a level."""
    low, high = ((255, 200, 0, 0), (255, 30, 0, 190)) if tested else ((*HEAT, 0), (*HEAT, 128))
    return (low + np.clip(values.astype(np.float32), 0, 1)[..., None] * np.subtract(high, low)).astype(
        np.uint8
    )
