"""Follows sheep faces through a video, and judges each sheep on its best frames."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from painscope.core.geometry import Array, centre, side
from painscope.core.sheep import Face, Moment, Standing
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


@dataclass
class FollowedSheep:
    id: int
    box: Array
    time: float
    best: list[Face]
    sightings: int = 1

    def wants(self, face: Face) -> bool:
        """Whether judging this sighting could change the verdict."""
        judged = [seen for seen in self.best if seen.judgement.standing is not Standing.NOT_JUDGED]
        return len(judged) < BEST_FRAMES or clarity(face) > clarity(judged[-1])

    def keep(self, face: Face, index: int, scene: bytes) -> None:
        self.best.append(replace(face, moment=Moment(self.id, index, self.time, scene)))
        self.best.sort(key=lambda seen: (seen.judgement.standing is Standing.NOT_JUDGED, -clarity(seen)))
        del self.best[BEST_FRAMES:]

    def verdict(self) -> Face:
        """The middle one of its best frames: one flick of an ear flags no sheep, and one good frame clears none."""
        judged = [seen for seen in self.best if seen.judgement.standing is not Standing.NOT_JUDGED]
        judged.sort(key=lambda seen: seen.judgement.urgency)
        return judged[(len(judged) - 1) // 2] if judged else self.best[0]


class FaceFollower:
    def __init__(self) -> None:
        self.sheep: list[FollowedSheep] = []
        self._in_view: list[FollowedSheep] = []

    def new_shot(self) -> None:
        self._in_view = []

    def identify(self, faces: list[Face], time: float, camera_shift: Array) -> list[FollowedSheep]:
        """The sheep that each face belongs to. `camera_shift` is how far the scene moved since the last call."""
        known = self._in_view = [sheep for sheep in self._in_view if time - sheep.time <= _MAX_UNSEEN_SECONDS]
        for sheep in known:
            sheep.box = sheep.box + [*camera_shift, 0, 0]
        costs = np.array([[_cost(face.box, sheep.box) for sheep in known] for face in faces])
        costs = np.minimum(costs, _MAX_COST).reshape(len(faces), len(known))
        pairs = zip(*linear_sum_assignment(costs), strict=True)
        owners = {face: known[sheep] for face, sheep in pairs if costs[face, sheep] < _MAX_COST}
        for number, face in enumerate(faces):
            if owner := owners.get(number):
                owner.box, owner.time, owner.sightings = face.box, time, owner.sightings + 1
            else:
                owners[number] = FollowedSheep(len(self.sheep) + 1, face.box, time, [])
                self.sheep.append(owners[number])
                self._in_view.append(owners[number])
        return [owners[number] for number in range(len(faces))]


def _cost(box: Array, other: Array) -> float:
    return float(
        np.linalg.norm(centre(box) - centre(other)) / side(other) + abs(np.log(side(box) / side(other)))
    )
