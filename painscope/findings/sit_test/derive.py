"""Each dog that is seen to sit, lie down or get up gets this finding. It follows the gait in a species' file."""

from painscope.core.animals import Animal
from painscope.core.species import Species
from painscope.findings.context import Context
from painscope.findings.gait.gait import Gait
from painscope.findings.sit_test.transitions import SitTest, transitions


def fits(species: Species) -> bool:
    return "gait" in species.findings


def derive(animals: list[Animal], context: Context) -> list[Animal]:
    found = [transitions(gait.observations.moments) if (gait := one.get(Gait)) else [] for one in animals]
    return [
        one.with_finding(SitTest(seen)) if seen else one for one, seen in zip(animals, found, strict=True)
    ]
