"""From tracks to the dogs that a user is shown."""

import numpy as np

from painscope.core.geometry import side
from painscope.core.tracks import Dog, Evidence, Pain, Track
from painscope.dog.repair import repair
from painscope.dog.sides import mend_sides
from painscope.findings.gait.assess import observe_track
from painscope.findings.gait.gait import Gait
from painscope.findings.gait.pooling import with_gaits
from painscope.inference.points import Sighting


def still_track(dog: Sighting) -> Track:
    return Track(np.zeros(1, int), np.zeros(1), dog.box[None], dog.points[None])


def dogs_from(tracks: list[Track], evidence: Evidence, capture_rate: float | None = None) -> list[Dog]:
    """Numbered from 1 and not yet scored. The main dog, largest and clearest for longest, is first."""
    dogs = []
    for number, raw in enumerate(sorted(tracks, key=_prominence, reverse=True), start=1):
        track, doubtful = mend_sides(raw)
        dogs.append(Dog(number, track, doubtful, repair(track), Pain(evidence), Gait()))
    return with_gait_of_tracks(dogs, capture_rate)


def with_gait_of_tracks(dogs: list[Dog], capture_rate: float | None) -> list[Dog]:
    return with_gaits(dogs, [observe_track(dog.track, dog.doubtful, (), capture_rate) for dog in dogs])


def _prominence(track: Track) -> float:
    return float(side(track.boxes) @ (0.5 + track.points[..., 2].mean(axis=1)))
