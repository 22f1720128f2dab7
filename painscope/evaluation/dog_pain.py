"""Grades the dog pain network by cross-validation over dogs."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from painscope.analysis.engine import default_engine
from painscope.analysis.run import analyse
from painscope.dog.pain import TwoStreamModel
from painscope.evaluation.figures import Measured, auc
from painscope.inference.cards import grade
from painscope.inference.folder import ModelFolder
from painscope.training.dog_pain import fit_two_stream, folds, recordings
from painscope.training.job import Job

_FOLDS = 3


def evaluate(data: Path, models: ModelFolder) -> dict[str, Measured]:
    scored = []
    for training, held_out in folds(recordings(data, models), _FOLDS, seed=0):
        with TemporaryDirectory() as scratch:
            job = Job("dog-pain", data, ModelFolder(Path(scratch)), Path(scratch))
            job.publish(fit_two_stream(training, job), "One fold.", [])
            engine = replace(default_engine(models), clip_model=TwoStreamModel(job.models))
            scored += [(one, analyse(one.path, "dog", engine=engine).dogs[0].pain.score) for one in held_out]
    labels, dogs = [one.abnormal for one, _ in scored], [one.dog for one, _ in scored]
    source = f"dog-videos, {_FOLDS} folds by dog"
    figure = auc("AUC for a caption of abnormal gait", source, labels, [s or 0.0 for _, s in scored], dogs)
    animals = [len({one.dog for one, _ in scored if one.abnormal == label}) for label in (True, False)]
    return {"dog-pain": Measured([figure], grade(figure, *animals))}
