"""Follows sheep faces through a video, and judges each sheep on its best frames."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import scipy

from painscope.core.geometry import Array, centre, side
from painscope.core.scale import Standing
from painscope.core.sheep import Face, FollowedSheep, Moment
from painscope.core.skeleton import SHEEP_FACE

BEST_FRAMES = 3
_MAX_UNSEEN_SECONDS = 3.0
_MAX_COST = 1.3
_EYES_AND_NOSE = SHEEP_FACE.indices("left_eye", "right_eye", "nose")


def turn(face: Face) -> float:
    """How far the nose is to one side of the eyes' middle, in distances between the eyes."""
    left, right, nose = face.landmarks[_EYES_AND_NOSE, :2]
    eyes = right - left
    return float(abs((nose - (left + right) / 2) @ eyes) / max(eyes @ eyes, 1))


def clarity(face: Face) -> float:
    """Higher for a face that is larger, more frontal and more surely seen."""
    return float(
        min(side(face.box), 200) * face.landmarks[:, 2].mean() * face.confidence / (1 + 2 * turn(face))
    )


def _judged(sheep: FollowedSheep) -> list[Face]:
    return [seen for seen in sheep.best if seen.judgement.standing is not Standing.NOT_JUDGED]


def worth_judging(sheep: FollowedSheep, face: Face) -> bool:
    """Whether this sighting could change the sheep's verdict."""
    judged = _judged(sheep)
    return len(judged) < BEST_FRAMES or clarity(face) > clarity(judged[-1])


def keep(sheep: FollowedSheep, face: Face, index: int, scene: bytes) -> None:
    seen = [*sheep.best, replace(face, moment=Moment(sheep.id, index, sheep.time, scene))]
    seen.sort(key=lambda one: (one.judgement.standing is Standing.NOT_JUDGED, -clarity(one)))
    sheep.best = seen[:BEST_FRAMES]


def middle_verdict(sheep: FollowedSheep) -> Face:
    """Of its best frames: one flick of an ear flags no sheep, and one good frame clears none."""
    judged = sorted(_judged(sheep), key=lambda seen: seen.judgement.urgency)
    return judged[(len(judged) - 1) // 2] if judged else sheep.best[0]


class FaceFollower:
    def __init__(self, earlier: Iterable[FollowedSheep] = ()) -> None:
        self.sheep = [replace(sheep) for sheep in earlier]

    def new_shot(self) -> None:
        for sheep in self.sheep:
            sheep.in_view = False

    def identify(self, faces: list[Face], time: float, camera_shift: Array) -> list[FollowedSheep]:
        """The sheep that each face belongs to. `camera_shift` is how far the scene moved since the last call."""
        known = [sheep for sheep in self.sheep if sheep.in_view and time - sheep.time <= _MAX_UNSEEN_SECONDS]
        for sheep in known:
            sheep.box = sheep.box + [*camera_shift, 0, 0]
        costs = np.array([[_cost(face.box, sheep.box) for sheep in known] for face in faces])
        costs = np.minimum(costs, _MAX_COST).reshape(len(faces), len(known))
        pairs = zip(*scipy.optimize.linear_sum_assignment(costs), strict=True)
        owners = {face: known[sheep] for face, sheep in pairs if costs[face, sheep] < _MAX_COST}
        for number, face in enumerate(faces):
            if owner := owners.get(number):
                owner.box, owner.time, owner.sightings = face.box, time, owner.sightings + 1
            else:
                owners[number] = FollowedSheep(len(self.sheep) + 1, face.box, time, [])
                self.sheep.append(owners[number])
        return [owners[number] for number in range(len(faces))]


def _cost(box: Array, other: Array) -> float:
    return float(
        np.linalg.norm(centre(box) - centre(other)) / side(other) + abs(np.log(side(box) / side(other)))
    )
