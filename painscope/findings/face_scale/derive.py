"""Sheep as corrected."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce

import numpy as np
from msgspec import structs

from painscope.core.corrections import Anchor, Corrections, EarKind, Ears, Label, Mark
from painscope.core.geometry import Array, digest, iou, share_inside
from painscope.core.labels import MIN_IOU, first_points, joined, with_label
from painscope.core.results import Result
from painscope.core.skeleton import SHEEP_FACE
from painscope.core.tracks import MIN_CONFIDENCE
from painscope.findings.face_scale.judgement import Face, FaceRefusal, FaceWork, Judgement, Moment
from painscope.records.workspace import Rescored

_TRAIL_SLACK_FRAMES = 15
"""Another analysis may first or last see a sheep one sampled frame away."""


def face_key(face: Face) -> str:
    return digest([face.index], face.box, face.landmarks)


def anchor_key(anchor: Anchor) -> str:
    return digest([anchor.frame], np.array(anchor.box))


def corrected_sheep(
    result: Result, corrections: Corrections, rescored: Mapping[str, Rescored]
) -> tuple[list[Face], Array]:
    """The faces, and the bodies that still have none."""
    faces, faceless = list(result.faces), result.faceless
    labels: dict[int, dict[str, Label]] = {}
    for key, label in corrections.items():
        if not isinstance(label, Label) or label.species != "sheep":
            continue
        box, frame = np.array(label.anchor.box), label.anchor.frame
        shared = [_overlap_at(face, frame, box) for face in faces]
        if max(shared, default=0) > (0.7 if label.guess else MIN_IOU):
            number = int(np.argmax(shared))
        elif label.deleted:
            continue
        else:
            number = len(faces)
            next_id = 1 + max((face.moment.id for face in faces if face.moment), default=0)
            faces.append(_unpredicted(label, None if result.frame_count is None else next_id, rescored))
            faceless = np.delete(faceless, np.flatnonzero(share_inside(box, faceless) > 0.5)[:1], axis=0)
        labels.setdefault(number, {})[key] = label
    corrected = (
        _with_labels(face, labels[number], rescored) if number in labels else face
        for number, face in enumerate(faces)
    )
    kinds = (one.kind for one in reversed(corrections.values()) if isinstance(one, EarKind))
    return with_ear_kind([face for face in corrected if face], next(kinds, None)), faceless


def with_ear_kind(faces: list[Face], kind: Ears | None) -> list[Face]:
    """None leaves each face the kind that was recognised."""
    return [replace(face, judgement=face.judgement.with_ear_kind(kind)) if kind else face for face in faces]


def _overlap_at(face: Face, frame: int, box: Array) -> float:
    if frame != face.index and face.trail is not None:
        nearest = int(np.clip(frame, face.trail[0, 0], face.trail[-1, 0]))
        frame = nearest if abs(nearest - frame) <= _TRAIL_SLACK_FRAMES else frame
    own = face.box_at(frame)
    return 0.0 if own is None else float(iou(own, box))


def _unpredicted(label: Label, sheep: int | None, rescored: Mapping[str, Rescored]) -> Face:
    """The face in the label's own frame, where the prediction has none. `sheep` is its id in a video."""
    box, found = np.array(label.anchor.box), rescored.get(anchor_key(label.anchor), Rescored()).landmarks
    landmarks = first_points(label, SHEEP_FACE) if found is None else found
    moment = None if sheep is None else Moment(sheep, label.anchor.frame, label.time, b"")
    return Face(box, 1.0, landmarks, box, Judgement(refusal=FaceRefusal.PENDING), moment=moment)


def lacks_landmarks(face: Face) -> bool:
    """Whether the model has yet to find the points that a person left to it, in a video's other frame."""
    if not (face.moment and face.work) or face.work.label.confirmed:
        return False
    left = face.landmarks[face.work.marks == Mark.MODEL]
    return bool(len(left)) and not left[:, 2].any()


def _with_labels(face: Face, labels: dict[str, Label], rescored: Mapping[str, Rescored]) -> Face | None:
    """Each analysis may show a video's sheep in another frame. Points and a box hold only in their own, so the
    sheep is shown there. All else that was said of it goes with it.
    """
    placed = [label for label in labels.values() if label.points or label.box]
    if face.moment and placed and placed[-1].anchor.frame != face.index:
        face = replace(_unpredicted(placed[-1], face.moment.id, rescored), trail=face.trail)
    label = reduce(joined, (_in_frame_of(face, one) for one in labels.values()))
    return None if label.deleted else _labelled(face, list(labels)[-1], label, rescored)


def _in_frame_of(face: Face, label: Label) -> Label:
    if not face.moment or label.anchor.frame == face.index:
        return label
    anchor = Anchor(face.index, tuple(face.box.tolist()))
    return structs.replace(
        label,
        anchor=anchor,
        time=face.moment.time,
        box=None,
        points={},
        guess=[],
        disputed={},
        confirmed=False,
    )


def _labelled(face: Face, key: str, label: Label, rescored: Mapping[str, Rescored]) -> Face:
    landmarks, marks = with_label(face.landmarks, label, SHEEP_FACE)
    box, work = np.array(label.box or face.box), FaceWork(face.box, marks, label, key)
    seen, now = face.landmarks[:, 2] >= MIN_CONFIDENCE, landmarks[:, 2] >= MIN_CONFIDENCE
    moved = (seen != now).any() or not np.allclose(
        [*box, *landmarks[:, :2].flat], [*face.box, *face.landmarks[:, :2].flat], atol=0.01
    )
    face = replace(face, box=box, landmarks=landmarks, work=work)
    if moved or face.judgement.refusal is FaceRefusal.PENDING:
        answer = rescored.get(face_key(face), Rescored())
        face = replace(
            face,
            judgement=answer.judgement or Judgement(refusal=FaceRefusal.PENDING),
            portrait=answer.portrait or face.portrait,
            moment=face.moment and replace(face.moment, scene=face.moment.scene or answer.scene),
        )
    if not label.units or face.judgement.refusal is FaceRefusal.PENDING:
        return face
    return replace(face, judgement=face.judgement.scored_by_hand(label.units))
