"""The pain probability, levels and units, by cross-validation over groups.

`val` alone has too few sheep in pain. Each fold refits the classifiers and chooses its own cut-offs, and its
held-out crops then go through the whole analysis.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from scipy.stats import spearmanr

from painscope.analysis.engine import Engine, default_engine
from painscope.core.geometry import Array, Crop, area, grown
from painscope.core.scale import Standing
from painscope.core.sheep import Face, Judgement, Obstacle
from painscope.core.species import FEATURES, PARTS
from painscope.evaluation.figures import Measured, auc, balanced_accuracy, resampled, share
from painscope.evaluation.pictures import as_photo
from painscope.inference.cards import FLAGGED_IN_PAIN, FLAGGED_PAIN_FREE, CalibrationPoint, Figure, grade
from painscope.media.crops import cut
from painscope.sheep.follow import turn
from painscope.sheep.judge import LinearJudge
from painscope.sheep.quality import grey_face, sharpness
from painscope.training.augment import with_other_background
from painscope.training.datasets import pixels, read_labels
from painscope.training.job import Job
from painscope.training.sheep_examples import Example, examples
from painscope.training.sheep_pain import FOLDS, fit_classifiers, folds

_SOURCE = f"sheep-pain train and val, {FOLDS} folds by group"
_PAIN_FREE_EVERY = 6


@dataclass(frozen=True)
class _Case:
    example: Example
    engine: Engine
    """Has not seen this case's group."""
    face: Face | None

    @classmethod
    def of(cls, example: Example, engine: Engine, picture: Array) -> "_Case":
        return cls(
            example, engine, max(as_photo(picture, engine).faces, key=lambda f: area(f.box), default=None)
        )

    @property
    def judgement(self) -> Judgement:
        return self.face.judgement if self.face else Judgement(obstacle=Obstacle.UNCERTAIN_FACE)

    @property
    def judged(self) -> bool:
        return self.judgement.standing is not Standing.NOT_JUDGED

    @property
    def flagged(self) -> bool:
        return self.judgement.standing.flagged

    @property
    def in_pain(self) -> bool:
        return self.example.pain == 1

    @property
    def profile(self) -> float:
        return self.example.share("view", "FQP", "P")


def _groups(cases: list[_Case]) -> list[object]:
    return [case.example.photo.group for case in cases]


def _share(name: str, cases: list[_Case], holds: Callable[[_Case], bool], source: str = _SOURCE) -> Figure:
    return share(name, source, [holds(case) for case in cases], _groups(cases))


def _auc(name: str, cases: list[_Case], source: str = _SOURCE) -> Figure:
    judged = [case for case in cases if case.judged]
    scores = [case.judgement.pain_probability or 0 for case in judged]
    return auc(name, source, [case.in_pain for case in judged], scores, _groups(judged))


def measure_pain(job: Job) -> Measured:
    data, models = job.data, job.models
    faces = [one for split in ("train", "val") for one in examples(job, split)]
    cases = []
    for training, held_out in folds(faces, seed=0):
        engine = replace(default_engine(models), judge=LinearJudge(models, fit_classifiers(training, seed=0)))
        cases += [_Case.of(one, engine, pixels(one.photo.path)) for one in held_out if not np.isnan(one.pain)]
    judged = [case for case in cases if case.judged]
    in_pain, pain_free = ([case for case in judged if case.in_pain == label] for label in (True, False))
    pain_auc = _auc("Pain AUC over the faces judged", cases)
    figures = [
        pain_auc,
        _share("Crops judged", cases, lambda case: case.judged),
        _share(FLAGGED_IN_PAIN, in_pain, lambda case: case.flagged),
        _share(FLAGGED_PAIN_FREE, pain_free, lambda case: case.flagged),
        _share("Sheep in pain shown green, of all in pain", [c for c in cases if c.in_pain], _is_green),
        _share(
            "Frontal and three-quarter faces judged", [c for c in cases if c.profile == 0], lambda c: c.judged
        ),
        _share("Profiles not judged", [c for c in cases if c.profile == 1], lambda case: not case.judged),
        *(_units(part, cases) for part in PARTS),
        *_leanings(pain_free),
        *_under_changes(in_pain + pain_free[::_PAIN_FREE_EVERY], data),
    ]
    evidence = grade(pain_auc, len(set(_groups(in_pain))), len(set(_groups(pain_free))))
    return Measured(figures, evidence, _calibration(judged))


def _is_green(case: _Case) -> bool:
    return case.judgement.standing is Standing.NO_SIGNS


def _units(part: str, cases: list[_Case]) -> Figure:
    rows = [
        (truth, score > 0, case.example.photo.group)
        for case in cases
        for feature, score in case.judgement.scores.items()
        if FEATURES[feature] == part and score is not None
        if (truth := case.example.share(feature, "012x", "12")) == 1
        or case.example.share(feature, "012x", "0") == 1
    ]
    name = f"Balanced accuracy of the {part} at zero or above, where both model-labelled passes agree"
    return balanced_accuracy(name, _SOURCE, *zip(*rows, strict=True))


def _leanings(pain_free: list[_Case]) -> list[Figure]:
    """Among pain-free sheep, a score that ignores these has no correlation with them."""
    rows = []
    for case in pain_free:
        assert case.face
        grey = grey_face(pixels(case.example.photo.path), case.face)
        rows.append(
            (case.judgement.pain_probability, turn(case.face), np.median(grey[30:70, 35:63]), sharpness(grey))
        )
    table = np.array(rows, float)

    def leaning(column: int, name: str) -> Figure:
        name = f"Rank correlation of the pain probability with {name}, among the pain-free"
        return resampled(
            name, _SOURCE, lambda rows: spearmanr(*table[rows][:, [0, column]].T)[0], _groups(pain_free)
        )

    return [
        leaning(*item) for item in enumerate(("the turn of the head", "the face's lightness", "sharpness"), 1)
    ]


def _under_changes(cases: list[_Case], data: Path) -> list[Figure]:
    """Whether a verdict crosses between green and flagged when the photo changes and the sheep does not."""
    backdrops = [photo.path for photo in read_labels(data / "scenes/val.json") if not photo.animals]
    source = f"{_SOURCE}; those judged in pain and one in {_PAIN_FREE_EVERY} of the rest"

    def shrunk_to(size: int) -> Callable[[Array, Array, int], Array]:
        def change(picture: Array, box: Array, _: int) -> Array:
            scale = size / box[2:].max()
            return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

        return change

    def blurred_by(part: float) -> Callable[[Array, Array, int], Array]:
        return lambda picture, box, _: cv2.GaussianBlur(picture, (0, 0), part * box[2:].max())

    def elsewhere(picture: Array, box: Array, number: int) -> Array:
        wider = Crop(grown(box, 1.8), *np.round(1.8 * box[2:]).astype(int))
        backdrop = pixels(backdrops[number % len(backdrops)])
        return with_other_background(cut(picture, wider), wider.box_from_picture(grown(box, 1.05)), backdrop)

    changes: dict[str, list[Callable[[Array, Array, int], Array]]] = {
        "mirrored": [lambda picture, *_: picture[:, ::-1]],
        "on another background": [elsewhere],
        "shrunk to 64 pixels": [shrunk_to(64)],
        "shrunk to 128, 90, 64 and 45 pixels": [shrunk_to(size) for size in (128, 90, 64, 45)],
        "blurred in four steps": [blurred_by(part) for part in (0.004, 0.008, 0.012, 0.02)],
    }
    figures = []
    for name, steps in changes.items():
        changed = [
            [
                _Case.of(c.example, c.engine, step(pixels(c.example.photo.path), c.face.box, number))
                for step in steps
            ]
            for number, c in enumerate(cases)
            if c.face
        ]
        crossed = [
            any(other.judged and other.flagged != case.flagged for other in others)
            for case, others in zip(cases, changed, strict=True)
        ]
        figures.append(share(f"Crossed between green and flagged, {name}", source, crossed, _groups(cases)))
        last = [others[-1] for others in changed]
        figures.append(_share(f"Still judged at the end, {name}", last, lambda case: case.judged, source))
        if len(steps) == 1:
            figures.append(_auc(f"Pain AUC, {name}", last, source))
    return figures


def _calibration(judged: list[_Case]) -> list[CalibrationPoint]:
    predicted = np.array([case.judgement.pain_probability for case in judged], float)
    observed, bins = (
        np.array([case.in_pain for case in judged]),
        np.digitize(predicted, [0.01, 0.05, 0.2, 0.5]),
    )
    return [
        CalibrationPoint(
            predicted=predicted[rows].mean().round(4).item(),
            observed=observed[rows].mean().round(4).item(),
            count=int(rows.sum()),
        )
        for rows in (bins == number for number in np.unique(bins))
    ]
