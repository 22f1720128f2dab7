"""A grimace scale: where its features lie, their action units, and the rule that combines them."""

from enum import StrEnum, auto
from typing import Annotated, Literal

from msgspec import Meta, Struct

from painscope.core.language import tr

Evidence = Literal["research", "tested"]
"""What a pain model has shown on held-out animals."""
Scores = dict[str, int | None]
"""By feature; None where it could not be judged."""
_Pixels = Annotated[int, Meta(ge=8, le=512)]


class Standing(StrEnum):
    """What to do about an animal, most urgent first. Every list, count and colour follows it."""

    CATCH = auto()
    WATCH = auto()
    NOT_JUDGED = auto()
    NO_SIGNS = auto()

    @property
    def flagged(self) -> bool:
        return self in (Standing.CATCH, Standing.WATCH)

    @property
    def words(self) -> str:
        return _STANDING_WORDS[self]


class Level(StrEnum):
    NONE = "none"
    MODERATE = "moderate"
    SEVERE = "severe"
    NOT_ASSESSABLE = "not_assessable"

    @property
    def words(self) -> str:
        return _LEVELS[self][0]

    @property
    def standing(self) -> Standing:
        """Of an animal about which nothing else is known."""
        return _LEVELS[self][1]


_STANDING_WORDS = {
    Standing.CATCH: tr("Catch"),
    Standing.WATCH: tr("Watch"),
    Standing.NOT_JUDGED: tr("Not judged"),
    Standing.NO_SIGNS: tr("No signs"),
}
_LEVELS = {
    Level.SEVERE: (tr("Severe signs"), Standing.CATCH),
    Level.MODERATE: (tr("Moderate signs"), Standing.WATCH),
    Level.NOT_ASSESSABLE: (tr("Not judged"), Standing.NOT_JUDGED),
    Level.NONE: (tr("No signs"), Standing.NO_SIGNS),
}


class Feature(Struct, frozen=True, forbid_unknown_fields=True):
    part: str
    """Both ears are the part "ear"."""
    at: Annotated[list[str], Meta(min_length=1)]
    """Its crop is centred on the mean of these points."""
    along: tuple[str, str]
    """The line between these two is level in the crop, and is its unit of length."""
    width: Annotated[float, Meta(gt=0, le=20)]
    pixels: tuple[_Pixels, _Pixels] = (84, 84)
    """Columns and rows."""


class Unit(Struct, frozen=True, forbid_unknown_fields=True):
    unit: int
    words: str


class Scale(Struct, frozen=True, forbid_unknown_fields=True):
    features: Annotated[dict[str, Feature], Meta(min_length=1, max_length=50)]
    units: dict[str, Annotated[list[Unit], Meta(min_length=2, max_length=10)]]
    """By part. A unit's place in its list is its score."""
    moderate_from: Annotated[float, Meta(gt=0)]
    severe_from: float
    source: str = ""

    def __post_init__(self) -> None:
        if odd := {feature.part for feature in self.features.values()} ^ set(self.units):
            raise ValueError(f"the part {min(odd)!r} needs both a feature and its units")
        if self.severe_from < self.moderate_from:
            raise ValueError("severe_from is below moderate_from")

    def features_of(self, part: str) -> list[str]:
        return [name for name, feature in self.features.items() if feature.part == part]

    def top_score(self, part: str) -> int:
        return len(self.units[part]) - 1

    def unit(self, feature: str, score: int) -> Unit:
        return self.units[self.features[feature].part][score]

    def part_scores(self, scores: Scores) -> dict[str, float]:
        """The mean of each part that was judged. One ear or eye stands for its pair."""
        judged: dict[str, list[int]] = {part: [] for part in self.units}
        for feature, score in scores.items():
            if score is not None:
                judged[self.features[feature].part].append(score)
        return {part: sum(values) / len(values) for part, values in judged.items() if values}

    def combine(self, scores: Scores) -> tuple[float | None, Level]:
        """A missing part counts as 0, so it can hide pain but never add any: such a face is never `none`."""
        parts = self.part_scores(scores)
        score = sum(parts.values()) / len(self.units)
        if score >= self.moderate_from:
            return score, Level.SEVERE if score >= self.severe_from else Level.MODERATE
        return (score, Level.NONE) if len(parts) == len(self.units) else (None, Level.NOT_ASSESSABLE)
