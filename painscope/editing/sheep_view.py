"""Sheep as corrected."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from painscope.core.corrections import Corrections, Label
from painscope.core.dogs import MIN_CONFIDENCE
from painscope.core.geometry import Array, digest, overlap, share_inside
from painscope.core.results import Result
from painscope.core.sheep import Face, FaceWork, Judgement, Moment, Obstacle
from painscope.core.skeleton import SHEEP_FACE
from painscope.editing.points import MIN_OVERLAP, first_points, joined, with_label
from painscope.records.workspace import Rescored


def face_key(face: Face) -> str:
    return digest([face.index], face.box, face.landmarks)


def corrected_sheep(
    result: Result, corrections: Corrections, rescored: Mapping[str, Rescored]
) -> tuple[list[Face], Array]:
    """The faces, and the bodies that still have none."""
    faces, faceless = list(result.faces), result.faceless
    labels: dict[int, tuple[str, Label]] = {}
    for key, label in corrections.items():
        if not isinstance(label, Label) or label.species != "sheep":
            continue
        box, frame = np.array(label.anchor.box), label.anchor.frame
        shared = [overlap(face.box, box) * (face.index == frame) for face in faces]
        if max(shared, default=0) > (0.7 if label.guess else MIN_OVERLAP):
            number = int(np.argmax(shared))
        elif label.deleted:
            continue
        else:
            number, next_id = (
                len(faces),
                1 + max((face.moment.id for face in faces if face.moment), default=0),
            )
            moment = None if result.frame_count is None else Moment(next_id, frame, label.time, b"")
            pending = Judgement(obstacle=Obstacle.PENDING)
            faces.append(Face(box, 1.0, first_points(label, SHEEP_FACE), box, pending, moment=moment))
            faceless = np.delete(faceless, np.flatnonzero(share_inside(box, faceless) > 0.5)[:1], axis=0)
        labels[number] = (key, joined(labels[number][1], label) if number in labels else label)
    kept = [(face, labels.get(number)) for number, face in enumerate(faces)]
    return [
        _labelled(face, *own, rescored) if own else face for face, own in kept if not (own and own[1].deleted)
    ], faceless


def _labelled(face: Face, key: str, label: Label, rescored: Mapping[str, Rescored]) -> Face:
    landmarks, marks = with_label(face.landmarks, label, SHEEP_FACE)
    box, work = np.array(label.box or face.box), FaceWork(face.box, marks, label, key)
    seen, now = face.landmarks[:, 2] >= MIN_CONFIDENCE, landmarks[:, 2] >= MIN_CONFIDENCE
    moved = (seen != now).any() or not np.allclose(
        [*box, *landmarks[:, :2].flat], [*face.box, *face.landmarks[:, :2].flat], atol=0.01
    )
    face = replace(face, box=box, landmarks=landmarks, work=work)
    if moved or face.judgement.obstacle is Obstacle.PENDING:
        answer = rescored.get(face_key(face), Rescored())
        face = replace(
            face,
            judgement=answer.judgement or Judgement(obstacle=Obstacle.PENDING),
            portrait=answer.portrait or face.portrait,
            moment=face.moment and replace(face.moment, scene=face.moment.scene or answer.scene),
        )
    if not label.units or face.judgement.obstacle is Obstacle.PENDING:
        return face
    return replace(face, judgement=face.judgement.scored_by_hand(label.units))
