"""`painscope retrain`: learns from corrections, and sets old beside new on corrections that were held out."""

from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from painscope.analysis.engine import default_engine
from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array, side
from painscope.evaluation.figures import share
from painscope.findings.face_scale.face import Face
from painscope.findings.face_scale.judgement import Judgement
from painscope.inference.folder import ModelFolder
from painscope.inference.points import HeatmapModel
from painscope.inference.stored_model import StoredModel
from painscope.sheep.classifiers import Classifiers
from painscope.training.job import Job
from painscope.training.refit.points import fit_refit, views
from painscope.training.refit.samples import Sample, has_points, held_out, samples
from painscope.training.refit.units import described, fit_units

_NEAR = {"dog-pose": 0.1, "sheep-landmarks": 0.05}
"""A point this near, in box sides, is right."""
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
    (seen,) = _point_model(name, models)(sample.picture, sample.box[None])
    errors = np.linalg.norm((seen.points - sample.points)[sample.placed, :2], axis=1)
    return list(errors <= _NEAR[name] * side(sample.box))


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


def retrained(job: Job) -> tuple[StoredModel, str]:
    """The new model, which has learned from all the corrections, and how it compares, in words."""
    name, in_use, of_units = job.name, job.models, job.name == "sheep-pain"
    if of_units:
        # An earlier refit has seen the corrections that are to be held out, so each starts from the shipped weights.
        job = replace(job, given=in_use.using(ModelFolder(in_use.path).model(name)))
    corrected, untouched = samples(
        job,
        "dog" if name == "dog-pose" else "sheep",
        (lambda label: bool(label.units)) if of_units else has_points,
    )
    tested, source = held_out(corrected)
    if not (of_units or any(sample.placed.any() for sample in compress(corrected, tested))):
        raise PainscopeError(
            f"{job.data.name} has too few placed points to test on. Correct more frames or photos."
        )
    learn, base = (
        (_unit_learner if of_units else _point_learner)(job, corrected, untouched),
        job.models.base(name).card,
    )

    def publish(job: Job, weights: bytes, **fields: Any) -> StoredModel:
        return job.publish(
            weights,
            f"{base.id}, retrained on {len(corrected)} corrections. The figures are of a fit without those held out.",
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
                for number, sample in enumerate(compress(corrected, tested))
                for right in _right(name, models, sample)
            ]
            what = "units right" if of_units else f"points within {_NEAR[name]} of the box"
            figures.append(share(f"{title}: {what}", source, *zip(*rows, strict=True)))
    old, new = figures
    verdict = "better" if new.low > old.value else "perhaps better" if new.value > old.value else "no better"
    words = [f"{one.name}: {one.value:.0%} ({one.low:.0%} to {one.high:.0%})" for one in figures]
    made = publish(job, learn(np.ones(len(corrected), bool), "Learning from all"), figures=figures)
    return made, "\n".join([f"The new model is {verdict} on {source}.", *words])
