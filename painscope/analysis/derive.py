"""From a prediction and its corrections to the result that every interface shows."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from painscope.analysis.corrected_tracks import corrected
from painscope.core.animals import Animal
from painscope.core.corrections import CaptureRate, Corrections, Label, of_kind
from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array, share_inside
from painscope.core.results import Result
from painscope.core.species import BUILT_IN, SHEEP, Species, load_species
from painscope.dog.repair import repair
from painscope.findings.context import Context, Rescored
from painscope.findings.plugins import plugins_of


def derive(
    prediction: Result, corrections: Corrections | None = None, answers: Mapping[str, Rescored] | None = None
) -> Result:
    """It reads no picture. Where a correction needs a model's answer that `answers` lacks, a finding is `stale`."""
    if rates := of_kind(corrections or {}, CaptureRate):
        prediction = replace(prediction, capture_rate=rates[-1].rate)
    context = Context(prediction, corrections or {}, answers or {})
    by_species = {name: _animals(species, context) for name, species in _species_in(context).items()}
    animals = [animal for own in by_species.values() for animal in own]
    faceless = _still_faceless(prediction.faceless, animals)
    present = (name for name, own in by_species.items() if own or (name == SHEEP.name and len(faceless)))
    return replace(prediction, species=next(present, None), animals=animals, faceless=faceless)


def _species_in(context: Context) -> dict[str, Species]:
    """The file's own first. Labels of a species whose file is gone stay stored, and are not shown."""
    prediction = context.prediction
    known = BUILT_IN | {animal.species.name: animal.species for animal in prediction.animals}
    known |= {prediction.added_species.name: prediction.added_species} if prediction.added_species else {}
    for name in sorted({label.species for label in of_kind(context.corrections, Label)} - set(known)):
        with suppress(PainscopeError):
            known[name] = load_species(name)
    return dict(sorted(known.items(), key=lambda item: item[0] != prediction.species))


def _animals(species: Species, context: Context) -> list[Animal]:
    animals = [animal for animal in context.prediction.animals if animal.species.name == species.name]
    if context.corrections:
        animals = corrected(species, animals, context.corrections, context.answers)
    # A face keeps the number that it was followed under.
    if not species.scale or context.prediction.frame_count is None:
        animals = [replace(animal, id=number) for number, animal in enumerate(animals, start=1)]
    if species.every_frame:
        animals = [replace(animal, repaired=repair(animal.track)) for animal in animals]
    for plugin in plugins_of(species) if animals else ():
        animals = plugin.derive(animals, context)
    return animals


def _still_faceless(bodies: Array, animals: list[Animal]) -> Array:
    """A body in which a person has drawn a face counts once."""
    for animal in animals:
        if animal.species.scale and animal.work and not animal.work.predicted:
            inside = share_inside(animal.work.anchors[0], bodies) > 0.5
            bodies = np.delete(bodies, np.flatnonzero(inside)[:1], axis=0)
    return bodies
