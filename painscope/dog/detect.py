"""Turns the detector's candidates into dogs that the pose model agrees with."""

from dataclasses import replace

import numpy as np

from painscope.core.geometry import Array, frame_box, intersection, overlap, share_inside, side
from painscope.inference.detector import SURE_SCORE, Boxes, belief
from painscope.inference.points import PointModel, Sighting

MIN_BELIEF = 0.6
_MAX_CANDIDATES = 30


def confirm(picture: Array, candidates: Boxes, rough: PointModel, exact: PointModel) -> list[Sighting]:
    """The dogs among the candidates. A first look corrects each box; a second finds the points in it."""
    candidates = candidates.above(SURE_SCORE * MIN_BELIEF**2)[:_MAX_CANDIDATES]
    dogs = []
    for first, score in zip(rough(picture, candidates.boxes), candidates.scores, strict=True):
        if belief(score, first.presence) >= MIN_BELIEF / 2:
            (dog,) = exact(picture, first.box[None])
            sure = belief(score, (first.presence + dog.presence) / 2)
            if sure >= MIN_BELIEF:
                dogs.append(replace(dog, presence=sure))
    return distinct_dogs(picture, dogs)


def distinct_dogs(picture: Array, sightings: list[Sighting]) -> list[Sighting]:
    """Each dog once, surest first, with its box held to the picture."""
    kept: list[Sighting] = []
    for sighting in sorted(sightings, key=lambda sighting: -sighting.presence * sighting.points[:, 2].sum()):
        dog = replace(sighting, box=intersection(sighting.box, frame_box(picture)))
        if dog.box[2:].min() >= 4 and not any(same_dog(dog, other) for other in kept):
            kept.append(dog)
    return kept


def same_dog(a: Sighting, b: Sighting) -> bool:
    """Two dogs side by side can share most of a box, but not their points."""
    if max(share_inside(a.box, b.box), share_inside(b.box, a.box)) < 0.5:
        return False
    weights = a.points[:, 2] * b.points[:, 2]
    near = np.linalg.norm(a.points[:, :2] - b.points[:, :2], axis=1) < 0.1 * max(side(a.box), side(b.box))
    return bool(overlap(a.box, b.box) > 0.75 or weights @ near > 0.4 * weights.sum())
