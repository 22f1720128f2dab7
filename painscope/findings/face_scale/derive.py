"""Each face as corrected, with the judgement that goes with it."""

from dataclasses import replace

import numpy as np

from painscope.core.animals import Animal, Work
from painscope.core.corrections import EarKind, of_kind
from painscope.core.geometry import digest
from painscope.core.species import Species
from painscope.core.tracks import MIN_CONFIDENCE
from painscope.findings.context import Context, Rescored
from painscope.findings.face_scale.face import Face, Moment
from painscope.findings.face_scale.judgement import FaceRefusal, Judgement


def fits(species: Species) -> bool:
    return species.scale is not None


def derive(animals: list[Animal], context: Context) -> list[Animal]:
    kinds, derived = of_kind(context.corrections, EarKind), []
    for animal in animals:
        face = _corrected(animal, animal.work, context) if animal.work else animal[Face]
        if kinds:
            face = replace(face, judgement=face.judgement.with_ear_kind(kinds[-1].kind))
        derived.append(animal.with_finding(face))
    return derived


def face_key(face: Face) -> str:
    return digest([face.index], face.box, face.landmarks)


def _corrected(animal: Animal, work: Work, context: Context) -> Face:
    ((frame, (_, label)),), track, scale = work.labels.items(), animal.track, animal.species.scale
    row = track.row(frame)
    assert scale and row is not None
    pending = Judgement(dict.fromkeys(scale.features), refusal=FaceRefusal.PENDING, scale=scale)
    face = work.predicted[Face] if work.predicted else None
    if not face or face.index != frame:
        in_video, anchor = context.prediction.frame_count is not None, work.anchors[row]
        moment = Moment(animal.id, frame, float(track.times[row]), b"") if in_video else None
        read = face.frame_scores | {face.index: face.judgement.scores} if face else {}
        face = Face(anchor, 1.0, work.model_points[row], anchor, pending, b"", moment, read, animal.species)
    box, landmarks = track.boxes[row], track.points[row]
    seen, now = face.landmarks[:, 2] >= MIN_CONFIDENCE, landmarks[:, 2] >= MIN_CONFIDENCE
    moved = (seen != now).any() or not np.allclose(
        [*box, *landmarks[:, :2].flat], [*face.box, *face.landmarks[:, :2].flat], atol=0.01
    )
    face = replace(face, box=box, landmarks=landmarks, label=label)
    if moved or face.stale:
        answer = context.answers.get(face_key(face), Rescored())
        face = replace(
            face,
            judgement=replace(answer.judgement, scale=scale) if answer.judgement else pending,
            portrait=answer.portrait or face.portrait,
            moment=face.moment and replace(face.moment, scene=face.moment.scene or answer.scene),
        )
    if not label.units or face.stale:
        return face
    return replace(face, judgement=face.judgement.scored_by_hand(label.units))
