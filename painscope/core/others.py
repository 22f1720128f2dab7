"""What is found about an animal of a species that a species file describes."""

from dataclasses import dataclass, field

from painscope.core.geometry import Array
from painscope.core.scale import Level, Scores
from painscope.core.species import Species

UNJUDGED = "Not every feature can be judged. Take the photo closer, from the front and in good light."


@dataclass(frozen=True)
class OtherAnimal:
    index: int
    time: float
    box: Array
    confidence: float
    points: Array
    scores: Scores = field(default_factory=dict)


@dataclass(frozen=True)
class Others:
    """With their species as it was described then, so that they mean the same whatever becomes of its file."""

    species: Species
    animals: list[OtherAnimal]

    def verdict(self, animal: OtherAnimal) -> tuple[float | None, Level | None]:
        """A species with no scale has no level."""
        return self.species.scale.combine(animal.scores) if self.species.scale else (None, None)
