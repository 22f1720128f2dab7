"""Measures a species' models on a label file that they were not trained on."""

import numpy as np

from painscope.analysis.added_species import SpeciesModels
from painscope.analysis.engine import engine_for
from painscope.analysis.monitor import Monitor
from painscope.analysis.picture import judged
from painscope.core.errors import PainscopeError
from painscope.core.geometry import side
from painscope.core.scale import Level
from painscope.core.skeleton import skeleton_of
from painscope.evaluation.figures import Measured, share
from painscope.evaluation.pictures import best_match
from painscope.media.photos import read_photo
from painscope.training.job import Job
from painscope.training.species_labels import read_species


def evaluate(job: Job, name: str) -> dict[str, Measured]:
    """A missed animal's points count as wrong."""
    models = SpeciesModels.load(name, job.models)
    engine = engine_for("default", name, job.models)
    kind, photos = read_species(job.data, name, models.species)
    answers: dict[tuple[str, str], list[tuple[bool, str]]] = {}

    def note(model: str, figure: str, holds: object) -> None:
        answers.setdefault((f"{name}-{model}", figure), []).append((bool(holds), photo.group))

    if not any(photo.all(kind) for photo in photos):
        raise PainscopeError(
            f"{job.data.name} marks no animal of the category {kind!r}. Choose another label file."
        )
    for photo in photos:
        picture = read_photo(photo.path)
        found = judged(picture, models.find(picture), engine, Monitor())
        if not photo.all(kind):
            note("detector", "Photos without one in which one is found", found)
        for true in photo.all(kind):
            match, points = (
                best_match(true.box, [one.box for one in found]),
                true.in_order(skeleton_of(models.species)),
            )
            note("detector", "Found, overlap 0.5", match is not None)
            errors = np.linalg.norm(
                points - (np.inf if match is None else found[match].landmarks[:, :2]), axis=1
            )
            for error in errors[~np.isnan(points[:, 0])]:
                note("points", "PCK@0.1", error <= 0.1 * side(true.box))
            if match is not None and (scale := models.species.scale):
                truth = {
                    feature: int(said[0])
                    for feature, said in true.units.items()
                    if said[0] != "x" and feature in scale.features
                }
                for feature, score in truth.items():
                    note(
                        "units",
                        "Features judged",
                        (given := found[match].judgement.scores[feature]) is not None,
                    )
                    if given is not None:
                        note("units", "Units right, among those judged", given == score)
                if scale.combine({**truth})[1] in (Level.MODERATE, Level.SEVERE):
                    note(
                        "units",
                        "Animals with signs shown green",
                        scale.combine(found[match].judgement.scores)[1] is Level.NONE,
                    )
    measured: dict[str, Measured] = {}
    for (model, figure), rows in answers.items():
        measured.setdefault(model, Measured([])).figures.append(
            share(figure, job.data.name, *zip(*rows, strict=True))
        )
    return measured
