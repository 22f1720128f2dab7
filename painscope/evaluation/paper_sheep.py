"""`painscope experiment sheep`: the experiments of Mahmoud et al. 2018, with our default engine beside them."""

from collections.abc import Iterator

import numpy as np

from painscope.analysis.engine import Engine, default_engine, engine_for
from painscope.core.geometry import area, centre, contains, overlap, side
from painscope.core.results import Json
from painscope.core.sheep import Face, Judgement, Standing
from painscope.core.species import FEATURES
from painscope.evaluation.figures import auc, mean, share
from painscope.evaluation.paper_tables import Faces, tables
from painscope.evaluation.pictures import analysed, photos_without
from painscope.inference import library
from painscope.inference.cards import Figure
from painscope.paper.units import UNCLASSIFIED
from painscope.reports.tables import text_table
from painscope.training.datasets import pixels, read_pain_crops
from painscope.training.job import Job
from painscope.training.paper_examples import MarkedFace, marked_faces
from painscope.training.paper_units import UNKNOWN, described

_CAVEAT = (
    "The action units here are model-labelled, and count only where two passes agree. The paper's were "
    "labelled by its authors, so its figures are of another truth. AU3, AU6 and AU9 are rare here: mind the counts."
)


def _percent(figure: Figure) -> str:
    return f"{100 * figure.value:.0f} ({100 * figure.low:.0f} to {100 * figure.high:.0f})"


def _decimal(figure: Figure) -> str:
    return f"{figure.value:.3f} ({figure.low:.3f} to {figure.high:.3f})"


def _error(found: np.ndarray, true: MarkedFace) -> float:
    return float(np.linalg.norm(found[:, :2] - true.landmarks, axis=1).mean() / side(true.animal.box))


def _finding(title: str, engine: Engine, job: Job) -> Json:
    """The paper's boxes are of one shape, so a hit is a box around the face's middle that overlaps it by 0.3."""
    faces, errors, groups = marked_faces(job.data, "val"), [], []
    for number, true in enumerate(faces):
        job.report(title, number, len(faces))
        found = [
            one for one in analysed(true.photo.path, engine).faces if contains(one.box, centre(true.box))
        ]
        best = max(found, key=lambda one: float(overlap(one.box, true.animal.box)), default=None)
        errors.append(
            _error(best.landmarks, true) if best and overlap(best.box, true.animal.box) >= 0.3 else np.nan
        )
        groups.append(true.photo.group)
    others, hit = photos_without("sheep", job.data), ~np.isnan(errors)
    alarms = [bool(analysed(photo.path, engine).faces) for photo in others]
    large = np.array([true.box[3] >= 80 for true in faces])
    return {
        "detector": title,
        f"hits of {len(faces)}, %": _percent(share("", "", hit, groups)),
        f"of {large.sum()} over 80 pixels": _percent(
            share("", "", hit[large], np.array(groups)[large].tolist())
        ),
        f"false alarms in {len(others)} photos, %": _percent(share("", "", alarms, range(len(others)))),
        "landmark error": _decimal(mean("", "", np.array(errors)[hit], np.array(groups)[hit].tolist()))
        if hit.any()
        else None,
    }


def _from_true_boxes(engine: Engine, job: Job) -> str:
    faces, errors = marked_faces(job.data, "val"), []
    for true in faces:
        picture = pixels(true.photo.path)
        (first,) = engine.quick_landmarks(picture, true.box[None])
        errors.append(_error(engine.exact_landmarks(picture, first.box[None])[0].points, true))
    figure = mean("", "", errors, [true.photo.group for true in faces])
    return f"Landmark error of the trees and TIF from marked boxes: {_decimal(figure)}. Yang et al. 2016 give 0.058."


def _pain(title: str, engine: Engine, job: Job) -> Json:
    photos = read_pain_crops(job.data / "sheep-pain/val.csv")
    faces = [
        max(analysed(photo.path, engine).faces, key=lambda one: area(one.box), default=None)
        for photo in photos
    ]
    cases = [
        (face.judgement, photo)
        for face, photo in zip(faces, photos, strict=True)
        if face and face.judgement.standing is not Standing.NOT_JUDGED
    ]
    in_pain, groups = (
        np.array([photo.details["pain"] == "1" for _, photo in cases], bool),
        [photo.group for _, photo in cases],
    )
    flagged = np.array([judgement.standing.flagged for judgement, _ in cases], bool)
    both = in_pain.any() and not in_pain.all()
    return {
        "engine": title,
        "judged": f"{len(cases)} of {len(photos)}",
        "pain-free flagged": f"{flagged[~in_pain].sum()} of {(~in_pain).sum()}",
        "in pain shown green": f"{(~flagged[in_pain]).sum()} of {in_pain.sum()}",
        "AUC": _decimal(auc("", "", in_pain, [one.pain_probability or 0 for one, _ in cases], groups))
        if both
        else None,
    }


def _faces(job: Job) -> Faces:
    training, val = marked_faces(job.data, "train"), marked_faces(job.data, "val")
    faces, engine = training + val, default_engine(job.models)

    def our_scores(true: MarkedFace) -> list[int]:
        picture = pixels(true.photo.path)
        (seen,) = engine.exact_landmarks(picture, true.animal.box[None])
        scores = engine.judge(picture, Face(seen.box, 1, seen.points, seen.box, Judgement())).scores
        return [UNCLASSIFIED if score is None else score for score in scores.values()]

    ours, by_feature = (
        np.array([[UNKNOWN] * len(FEATURES)] * len(training) + list(map(our_scores, val))),
        described(faces),
    )
    return Faces(
        {name: values for name, (values, _) in by_feature.items()},
        {name: classes for name, (_, classes) in by_feature.items()},
        dict(zip(FEATURES, ours.T, strict=True)),
        np.array([face.photo.details["subset"] == "farm" for face in faces]),
        np.array([face.photo.group for face in faces]),
        np.arange(len(faces)) < len(training),
    )


def _parts(job: Job) -> Iterator[str]:
    engines = {
        "Viola-Jones": engine_for("paper", "sheep", job.models.using(library.find("paper-faces-cascade"))),
        "MMOD": engine_for("paper", "sheep", job.models),
        "default engine": default_engine(job.models),
    }
    rows = [_finding(title, engine, job) for title, engine in engines.items()]
    yield f"Faces of sheep-faces val. The paper gives 71% for Viola-Jones, and none for MMOD.\n{text_table(rows)}"
    yield _from_true_boxes(engines["MMOD"], job)
    rows = [_pain(title, engine, job) for title, engine in engines.items()]
    yield f"The whole pipeline on sheep-pain val, whose labels are people's.\n{text_table(rows)}"
    yield _CAVEAT
    for number, table in enumerate(tables(_faces(job)), start=1):
        job.report("Tables", number, 7)
        yield table


def experiment(job: Job) -> str:
    return "\n\n".join(_parts(job))
