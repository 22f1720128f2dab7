"""`painscope experiment sheep`: the experiments of Mahmoud et al. 2018, with our default engine beside them."""

from collections.abc import Iterator

import numpy as np

from painscope.analysis.engine import default_engine, engine_for
from painscope.core.species import FEATURES
from painscope.findings.face_scale.face import Face
from painscope.findings.face_scale.judgement import Judgement
from painscope.inference import library
from painscope.paper.experiments.sheep_pipeline import finding, from_marked_boxes, pain
from painscope.paper.experiments.sheep_tables import Faces, tables
from painscope.paper.methods.units import UNCLASSIFIED
from painscope.paper.training.examples import MarkedFace, marked_faces
from painscope.paper.training.units import UNKNOWN, described
from painscope.training.datasets import pixels
from painscope.training.job import Job

_CAVEAT = (
    "The action units here are model-labelled, and count only where two passes agree. The paper's were "
    "labelled by its authors, so its figures are of another truth. AU3, AU6 and AU9 are rare here: mind the counts."
)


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
    for title, engine in engines.items():
        yield "\n  ".join(
            [title, *(figure.in_words() for figure in finding(engine, job) + pain(engine, job))]
        )
    yield "The paper gives 71% for Viola-Jones, and no figure for MMOD. Yang et al. 2016 give 0.058 for TIF."
    yield from_marked_boxes(engines["MMOD"], job).in_words()
    yield _CAVEAT
    for number, table in enumerate(tables(_faces(job)), start=1):
        job.report("Tables", number, 7)
        yield table


def experiment(job: Job) -> str:
    return "\n\n".join(_parts(job))
