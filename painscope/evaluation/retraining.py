"""`painscope retrain`: learns from corrections, and sets old beside new on corrections that were held out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from painscope.analysis.engine import default_engine
from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array, side
from painscope.evaluation.figures import share
from painscope.evaluation.pictures import as_photo, best_match
from painscope.findings.face_scale.face import Face
from painscope.findings.face_scale.judgement import Judgement
from painscope.inference.folder import ModelFolder
from painscope.inference.points import HeatmapModel
from painscope.inference.stored_model import StoredModel
from painscope.media.files import is_video
from painscope.media.pictures import read_picture
from painscope.sheep.classifiers import Classifiers
from painscope.training.job import Job
from painscope.training.refit.boxes import Scene, fit_scores, scene_tokens, scenes
from painscope.training.refit.next_frames import frames_to_label
from painscope.training.refit.points import fit_refit, views
from painscope.training.refit.samples import Sample, has_points, held_out, samples
from painscope.training.refit.units import described, fit_units

_NEAR = {"dog-pose": 0.1, "sheep-landmarks": 0.05}
"""A point this near, in box sides, is right."""
_SPECIES = {"dog-pose": "dog", "sheep-landmarks": "sheep", "sheep-pain": "sheep"}
Learner = Callable[[Array, str], bytes]
"""Fits to the corrections that a mask selects."""


def _point_model(name: str, models: ModelFolder) -> HeatmapModel:
    engine = default_engine(models)
    model = engine.quick_pose if name == "dog-pose" else engine.exact_landmarks
    assert isinstance(model, HeatmapModel)
    return model


def _right(name: str, models: ModelFolder, sample: Sample) -> list[bool]:
    """For each thing that the person placed or scored. A unit that is not judged counts as wrong."""
    if name == "sheep-pain":
        scores = (
            default_engine(models)
            .judge(sample.picture, Face(sample.box, 1, sample.points, sample.box, Judgement()))
            .scores
        )
        return [scores[feature] == score for feature, score in sample.units.items()]
    of_photo = name == "dog-pose" and not is_video(sample.file)
    model = default_engine(models).exact_pose if of_photo else _point_model(name, models)
    (seen,) = model(sample.picture, sample.box[None])
    errors = np.linalg.norm((seen.points - sample.points)[sample.placed, :2], axis=1)
    return list(errors <= _NEAR[name] * side(sample.box))


def _boxes_right(models: ModelFolder, scene: Scene) -> list[bool]:
    """The picture is analysed as a photo: each drawn animal must be found in it, and each deleted one not."""
    animals = as_photo(read_picture(Path(scene.file), scene.frame), default_engine(models)).animals

    def is_found(species: str, box: Array) -> bool:
        boxes = [one.track.boxes[0] for one in animals if one.species.name == species]
        return best_match(box, boxes) is not None

    return [is_found(*one) for one in scene.drawn] + [not is_found(*one) for one in scene.deleted]


def _box_learner(job: Job, corrected: list[Scene], untouched: list[Scene]) -> Learner:
    tokens = scene_tokens(job, corrected + untouched)
    return lambda used, stage: fit_scores(
        tokens, np.append(used, np.ones(len(untouched), bool)), job, stage
    ).to_bytes()


def _point_learner(job: Job, corrected: list[Sample], untouched: list[Sample]) -> Learner:
    model = _point_model(job.name, job.models)
    taught, held = (
        views(model, corrected, job),
        views(model, untouched, job, share=0.5) if untouched else None,
    )
    return lambda used, stage: fit_refit(
        taught, np.flatnonzero(used[taught["owners"]]), held, job, stage
    ).to_bytes()


def _unit_learner(job: Job, corrected: list[Sample], untouched: list[Sample]) -> Learner:
    old, everyone, descriptions = (
        Classifiers.from_bytes(job.models.weights(job.name)),
        corrected + untouched,
        [],
    )
    for number, sample in enumerate(everyone):
        job.report("Looking at the faces", number, len(everyone))
        descriptions.append(described(job.models, sample))

    def learn(used: Array, _: str) -> bytes:
        kept = [*used, *[True] * len(untouched)]
        return fit_units(old, list(compress(everyone, kept)), list(compress(descriptions, kept))).to_bytes()

    return learn


@dataclass(frozen=True)
class _Lesson:
    """What one model has to learn from a workspace."""

    files: list[str]
    """Of each correction."""
    learner: Callable[[], Learner]
    right: Callable[[ModelFolder, int], list[bool]]
    """For each thing that is tested in a correction."""
    measure: str
    testable: list[bool]


def _lesson(job: Job) -> _Lesson:
    name, of_units = job.name, job.name == "sheep-pain"
    if name == "detector":
        marked, plain = scenes(job)
        return _Lesson(
            [scene.file for scene in marked],
            partial(_box_learner, job, marked, plain),
            lambda models, number: _boxes_right(models, marked[number]),
            "drawn animals found and deleted ones not",
            [True] * len(marked),
        )
    corrected, untouched = samples(
        job, _SPECIES[name], (lambda label: bool(label.units)) if of_units else has_points
    )
    return _Lesson(
        [sample.file for sample in corrected],
        partial(_unit_learner if of_units else _point_learner, job, corrected, untouched),
        lambda models, number: _right(name, models, corrected[number]),
        "units right" if of_units else f"points within {_NEAR[name]} of the box",
        [of_units or bool(sample.placed.any()) for sample in corrected],
    )


def retrained(job: Job) -> tuple[StoredModel, str]:
    """The new model, which has learned from all the corrections, and how it compares, in words."""
    name, in_use, of_units = job.name, job.models, job.name == "sheep-pain"
    if of_units:
        # An earlier refit has seen the corrections that are to be held out, so each starts from the shipped weights.
        job = replace(job, given=in_use.using(ModelFolder(in_use.path).model(name)))
    lesson = _lesson(job)
    tested, source = held_out(lesson.files)
    if not any(compress(lesson.testable, tested)):
        raise PainscopeError(
            f"{job.data.name} has too few placed points to test on. Correct more frames or photos."
        )
    learn, base = lesson.learner(), job.models.base(name).card

    def publish(job: Job, weights: bytes, **fields: Any) -> StoredModel:
        return job.publish(
            weights,
            f"{base.id}, retrained on {len(tested)} corrections. The figures are of a fit without those held out.",
            [source.name for source in base.trained_on if source.name != "own"] + ["own"],
            file="-retrained.safetensors",
            needs=("backbone", "sheep-features") if of_units else (name,),
            command=f"painscope retrain {name} --workspace WORKSPACE --seed {job.seed}",
            evidence="research" if of_units else None,
            **fields,
        )

    with TemporaryDirectory() as scratch:
        trial = publish(
            replace(job, out=Path(scratch), given=job.models), learn(~tested, "Learning, to be tested")
        )
        figures = []
        for title, models in (("Old", job.models.using(job.models.base(name))), ("New", in_use.using(trial))):
            rows = [
                (right, number)
                for number in np.flatnonzero(tested).tolist()
                for right in lesson.right(models, number)
            ]
            figures.append(share(f"{title}: {lesson.measure}", source, *zip(*rows, strict=True)))
    old, new = figures
    verdict = "better" if new.low > old.value else "perhaps better" if new.value > old.value else "no better"
    words = [f"{one.name}: {one.value:.0%} ({one.low:.0%} to {one.high:.0%})" for one in figures]
    made = publish(job, learn(np.ones_like(tested), "Learning from all"), figures=figures)
    if verdict != "better" and (frames := frames_to_label(job.data, _SPECIES.get(name), of_units)):
        words += ["To tell old from new, label these next:", *(f"  {frame}" for frame in frames)]
    return made, "\n".join([f"The new model is {verdict} on {source}.", *words])
