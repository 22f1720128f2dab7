"""From tracks to the dogs that a user is shown."""

import numpy as np

from painscope.core.dogs import Dog, Evidence, Pain, Track
from painscope.core.geometry import side
from painscope.dog.gait.assess import gait_of_track
from painscope.dog.repair import repair
from painscope.dog.sides import mend_sides
from painscope.inference.points import Sighting


def still_track(dog: Sighting) -> Track:
    return Track(np.zeros(1, int), np.zeros(1), dog.box[None], dog.points[None])


def dogs_from(tracks: list[Track], evidence: Evidence, capture_rate: float | None = None) -> list[Dog]:
    """Numbered from 1 and not yet scored. The main dog, largest and clearest for longest, is first."""
    dogs = []
    for number, raw in enumerate(sorted(tracks, key=_prominence, reverse=True), start=1):
        track, doubtful = mend_sides(raw)
        gait = gait_of_track(track, doubtful, capture_rate=capture_rate)
        dogs.append(Dog(number, track, doubtful, repair(track), Pain(evidence), gait))
    return dogs


def _prominence(track: Track) -> float:
    return float(side(track.boxes) @ (0.5 + track.points[..., 2].mean(axis=1)))
