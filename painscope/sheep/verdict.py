"""From what the classifiers say about a face to its units, and to whether it may be shown green."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product

from painscope.core.geometry import sigmoid
from painscope.core.scale import Level
from painscope.core.sheep import Judgement, Obstacle
from painscope.core.species import FEATURES, SHEEP_SCALE, other_side

MARGIN = 0.7
"""In log odds: about how far another photo of the same moment moves them."""

Odds = Mapping[str, float]
"""Log odds of "profile" and "pain", and of "FEATURE.hidden", "FEATURE.raised" and "FEATURE.top"."""


@dataclass(frozen=True)
class CutOffs:
    """In log odds."""

    profile: float = -1.0
    pain: float = -2.0
    hidden: float = 2.5
    ear: float = 0.0
    eye: float = 0.0
    nose: float = 2.0


def verdict(odds: Odds, cuts: CutOffs, out_of_sight: Mapping[str, bool]) -> Judgement:
    """A face is green, or flagged, only if it stays so when every cut-off moves a little either way.

    That leaves a band of `not_assessable` between the two, so that noise cannot carry a face across.
    """
    if odds["profile"] > cuts.profile:
        return Judgement(obstacle=Obstacle.TURNED_AWAY)

    def most_hidden(feature: str) -> float:
        """The clearer of a pair gets the benefit of the doubt. A hidden twin scored as 0 would dilute it."""
        twin = other_side(feature)
        clearer = twin in out_of_sight or odds[f"{feature}.hidden"] <= odds[f"{twin}.hidden"]
        return cuts.hidden if clearer else 0.0

    def scores(harsher: int = 0, stricter: int = 0) -> dict[str, int | None]:
        found: dict[str, int | None] = dict.fromkeys(FEATURES)
        for feature, part in FEATURES.items():
            if feature not in out_of_sight and odds[f"{feature}.hidden"] + stricter * MARGIN <= most_hidden(
                feature
            ):
                raised = odds[f"{feature}.raised"] + harsher * MARGIN > getattr(cuts, part)
                found[feature] = raised * (1 + (odds.get(f"{feature}.top", -99) + harsher * MARGIN > 0))
        return found

    def flagged(harsher: int, stricter: int) -> bool:
        level = SHEEP_SCALE.combine(scores(harsher, stricter))[1]
        return level in (Level.MODERATE, Level.SEVERE) or odds["pain"] + harsher * MARGIN > cuts.pain

    units = scores()
    confidences = {name: _confidence(odds, name, score) for name, score in units.items() if score is not None}
    judgement = Judgement(units, confidences, float(sigmoid(odds["pain"])), odds["pain"] > cuts.pain)
    if judgement.level is Level.NOT_ASSESSABLE:
        cut_off = any(
            edge and FEATURES[name] not in SHEEP_SCALE.part_scores(units)
            for name, edge in out_of_sight.items()
        )
        return replace(judgement, obstacle=Obstacle.CUT_OFF if cut_off else None)
    if any(flagged(*moved) != judgement.standing.flagged for moved in product((-1, 1), repeat=2)):
        return Judgement(obstacle=Obstacle.BORDERLINE)
    return judgement


def _confidence(odds: Odds, feature: str, score: int) -> float:
    raised, top = sigmoid(odds[f"{feature}.raised"]), sigmoid(odds.get(f"{feature}.top", -99))
    return float((1 - raised, raised * (1 - top), raised * top)[score])
