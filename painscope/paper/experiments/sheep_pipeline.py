"""The sheep paper's pipeline on `val`, by measures that also suit our own."""

import numpy as np

from painscope.analysis.engine import Engine, engine_for
from painscope.core.geometry import Array, area, centre, contains, iou, side
from painscope.core.scale import Standing
from painscope.evaluation.figures import Measured, auc, mean, share
from painscope.evaluation.pictures import analysed, photos_without
from painscope.findings.face_scale.face import faces_of
from painscope.inference.cards import FLAGGED_IN_PAIN, FLAGGED_PAIN_FREE, Figure
from painscope.paper.training.examples import MarkedFace, marked_faces
from painscope.training.datasets import pixels, read_pain_crops
from painscope.training.job import Job

_FACES = "sheep-faces val"


def _error(found: Array, true: MarkedFace) -> float:
    return float(np.linalg.norm(found[:, :2] - true.landmarks, axis=1).mean() / side(true.animal.box))


def finding(engine: Engine, job: Job) -> list[Figure]:
    """The paper's boxes are of one shape, so a hit is a box around the face's middle that overlaps it by 0.3."""
    faces, errors = marked_faces(job.data, "val"), []
    for number, true in enumerate(faces):
        job.report("Finding faces", number, len(faces))
        found = [
            one for one in faces_of(analysed(true.photo.path, engine)) if contains(one.box, centre(true.box))
        ]
        best = max(found, key=lambda one: float(iou(one.box, true.animal.box)), default=None)
        errors.append(
            _error(best.landmarks, true) if best and iou(best.box, true.animal.box) >= 0.3 else np.nan
        )
    others, hit, groups = (
        photos_without("sheep", job.data),
        ~np.isnan(errors),
        np.array([true.photo.group for true in faces]),
    )
    alarms = [bool(faces_of(analysed(photo.path, engine))) for photo in others]
    return [
        share("Faces found", _FACES, hit, groups.tolist()),
        share(
            "Photos with no sheep in which a face is found",
            "scenes and animal-pose val",
            alarms,
            range(len(others)),
        ),
        mean("Landmark error of the faces found", _FACES, np.array(errors)[hit], groups[hit].tolist()),
    ]


def from_marked_boxes(engine: Engine, job: Job) -> Figure:
    faces, errors = marked_faces(job.data, "val"), []
    for true in faces:
        picture = pixels(true.photo.path)
        (first,) = engine.quick_landmarks(picture, true.box[None])
        errors.append(_error(engine.exact_landmarks(picture, first.box[None])[0].points, true))
    return mean(
        "Landmark error of the trees and then TIF, from marked boxes",
        _FACES,
        errors,
        [one.photo.group for one in faces],
    )


def pain(engine: Engine, job: Job, source: str = "sheep-pain val") -> list[Figure]:
    photos = read_pain_crops(job.data / "sheep-pain/val.csv")
    faces = [
        max(faces_of(analysed(photo.path, engine)), key=lambda one: area(one.box), default=None)
        for photo in photos
    ]
    standings = [face.judgement.standing if face else Standing.NOT_JUDGED for face in faces]
    judged, flagged = np.array([(one is not Standing.NOT_JUDGED, one.flagged) for one in standings]).T
    in_pain, groups = (
        np.array([photo.details["pain"] == "1" for photo in photos]),
        np.array([photo.group for photo in photos]),
    )
    figures = [share("Crops judged", source, judged, groups.tolist())]
    for name, rows in ((FLAGGED_IN_PAIN, judged & in_pain), (FLAGGED_PAIN_FREE, judged & ~in_pain)):
        figures += [share(name, source, flagged[rows], groups[rows].tolist())] if rows.any() else []
    if len(figures) == 3:
        scores = np.array([(face and face.judgement.pain_probability) or 0 for face in faces])
        figures.append(
            auc(
                "Pain AUC over the faces judged",
                source,
                in_pain[judged],
                scores[judged],
                groups[judged].tolist(),
            )
        )
    return figures


def evaluate(job: Job) -> dict[str, Measured]:
    engine = engine_for("paper", "sheep", job.models)
    landmarks, source = (
        Measured([from_marked_boxes(engine, job)]),
        f"sheep-pain val, found by {job.models.card('paper-faces').id}",
    )
    return {
        "paper-faces": Measured(finding(engine, job)),
        "paper-centre": landmarks,
        "paper-landmarks": landmarks,
        "paper-units": Measured(pain(engine, job, source)),
    }
