"""Each dog's gait, pooled over its tracks."""

from dataclasses import replace

from painscope.core.animals import Animal
from painscope.core.corrections import LeftOut, of_kind
from painscope.core.species import Species
from painscope.findings.context import Context
from painscope.findings.gait.assess import observe_track
from painscope.findings.gait.gait import Gait
from painscope.findings.gait.pooling import with_gaits


def fits(species: Species) -> bool:
    return species.every_frame


def derive(animals: list[Animal], context: Context) -> list[Animal]:
    left_out = [(one.start, one.end) for one in of_kind(context.corrections, LeftOut)]
    rate = context.prediction.capture_rate
    observed = [
        observe_track(dog.track, dog.doubtful, left_out, rate, dog.work.sides_said if dog.work else None)
        for dog in animals
    ]
    dogs = with_gaits(animals, observed)
    if context.prediction.frame_count is None:
        return [dog.with_finding(replace(dog[Gait], of_photo=True)) for dog in dogs]
    return dogs
