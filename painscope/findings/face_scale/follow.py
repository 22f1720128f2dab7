"""Follows sheep faces through a video, and pools each sheep's best frames."""

from collections.abc import Iterable
from dataclasses import astuple, replace
from statistics import mode

import numpy as np
import scipy

from painscope.core.geometry import Array, centre, side
from painscope.core.skeleton import SHEEP_FACE
from painscope.findings.face_scale.judgement import Face, FaceRefusal, Followed, Moment, Risk

BEST_FRAMES = 5
_CLEARER = 1.05
"""A frame that is hardly clearer than those kept is not worth the time of judging it."""
_MOST_SAY = 6.0
"""In log odds, for one frame."""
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


def _was_read(face: Face) -> bool:
    return face.judgement.refusal in (None, FaceRefusal.NOT_A_SHEEP)


def worth_judging(sheep: Followed, face: Face) -> bool:
    """Whether this sighting could change the sheep's verdict."""
    read = list(filter(_was_read, sheep.best))
    return len(read) < BEST_FRAMES or clarity(face) > _CLEARER * clarity(read[-1])


def keep(sheep: Followed, face: Face, index: int, scene: bytes) -> None:
    seen = [*sheep.best, replace(face, moment=Moment(sheep.id, index, sheep.time, scene))]
    seen.sort(key=lambda one: (not _was_read(one), -clarity(one)))
    sheep.best = seen[:BEST_FRAMES]


def pooled(sheep: Followed) -> Face:
    """One verdict from its best frames: one flick of an ear flags no sheep, and one good frame clears none.

    It is shown on the frame whose own verdict is the middle one.
    """
    read = list(filter(_was_read, sheep.best))
    faces = [face for face in read if not face.judgement.refusal]
    trail = trail_of(sheep)
    if 2 * len(faces) <= len(read):
        return replace(next(face for face in sheep.best if face.judgement.refusal), trail=trail)
    # A video that an older version began has frames with no risks.
    faces = [face for face in faces if face.judgement.risk] or faces
    judgements = [face.judgement for face in faces]
    if kind := mode(one.ears for one in judgements):
        judgements = [one.with_ear_kind(kind) for one in judgements]
    order = sorted(range(len(faces)), key=lambda number: judgements[number].urgency)
    middle = order[(len(order) - 1) // 2]
    judgement = replace(
        judgements[middle],
        lamb=mode(one.lamb for one in judgements),
        with_ears=_pooled_risk([one.with_ears for one in judgements if one.with_ears]),
        without_ears=_pooled_risk([one.without_ears for one in judgements if one.without_ears]),
    )
    return replace(faces[middle], judgement=judgement, trail=trail)


def trail_of(sheep: Followed) -> Array | None:
    """Up to the look that last missed it. A video that an older version began may have none."""
    if sheep.trail is None:
        return None
    rows = sheep.trail[sheep.trail[:, 0] <= max(sheep.held_to, sheep.trail[0, 0])]
    return np.vstack([rows, [sheep.held_to, *rows[-1, 1:]]]) if sheep.held_to > rows[-1, 0] else rows


def _pooled_risk(risks: list[Risk]) -> Risk | None:
    """Each frame counts by its distance from its own cut-offs, since the head turns between frames."""
    if not risks:
        return None
    rows = np.array([astuple(risk)[:4] for risk in risks])
    rows[:, 1:] = np.clip(rows[:, 1:] - rows[:, :1], -_MOST_SAY, _MOST_SAY)
    log_odds, *distances = np.sort(rows, axis=0)[slice(1, -1) if len(rows) > 2 else slice(None)].mean(axis=0)
    green, watch, catch = (float(log_odds + distance) for distance in distances)
    return Risk(float(log_odds), green, watch, catch, mode(risk.doubt for risk in risks))


class Follower:
    def __init__(self, earlier: Iterable[Followed] = (), patience: float = _MAX_UNSEEN_SECONDS) -> None:
        """Follows faces, or bodies. `patience` is the seconds for which one may go unseen."""
        self._patience = patience
        self.sheep = [replace(sheep) for sheep in earlier]
        self._in_last_look: list[Followed] = []

    def new_shot(self) -> None:
        for sheep in self.sheep:
            sheep.in_view = False
        self._in_last_look = []

    def hold(self, index: int) -> None:
        """Until the next look, a sheep is taken to be where it was."""
        for sheep in self._in_last_look:
            sheep.held_to = index

    def identify(self, boxes: Array, index: int, time: float, camera_shift: Array) -> list[Followed]:
        """The sheep that each box belongs to. `camera_shift` is how far the scene moved since the last call."""
        known = [sheep for sheep in self.sheep if sheep.in_view and time - sheep.time <= self._patience]
        for sheep in known:
            sheep.box = sheep.box + [*camera_shift, 0, 0]
        costs = np.array([[_cost(box, sheep.box) for sheep in known] for box in boxes])
        costs = np.minimum(costs, _MAX_COST).reshape(len(boxes), len(known))
        pairs = zip(*scipy.optimize.linear_sum_assignment(costs), strict=True)
        owners = {box: known[sheep] for box, sheep in pairs if costs[box, sheep] < _MAX_COST}
        for number, box in enumerate(boxes):
            if owner := owners.get(number):
                owner.box, owner.time, owner.sightings = box, time, owner.sightings + 1
            else:
                owners[number] = Followed(len(self.sheep) + 1, box, time, [])
                self.sheep.append(owners[number])
        # One that was missed moves with the scene, in case it is seen again.
        for sheep in {one.id: one for one in (*known, *owners.values())}.values():
            place = np.array([[index, *sheep.box]])
            sheep.trail = place if sheep.trail is None else np.vstack([sheep.trail, place])
        self._in_last_look = [owners[number] for number in range(len(boxes))]
        return self._in_last_look


def _cost(box: Array, other: Array) -> float:
    return float(
        np.linalg.norm(centre(box) - centre(other)) / side(other) + abs(np.log(side(box) / side(other)))
    )
