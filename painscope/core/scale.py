"""The sheep pain scale: action units, and the rule that combines them (Mahmoud et al. 2018)."""

import json
from enum import StrEnum
from importlib.resources import files

_SCALE = json.loads((files("painscope") / "resources/sheep_scale.json").read_bytes())

FEATURES = {"left_ear": "ear", "right_ear": "ear", "left_eye": "eye", "right_eye": "eye", "nose": "nose"}
"""Each feature of a face, and the part that it is one of."""
PARTS = ("ear", "eye", "nose")

Scores = dict[str, int | None]
"""By feature; None where it could not be judged."""


class Level(StrEnum):
    NONE = "none"
    MODERATE = "moderate"
    SEVERE = "severe"
    NOT_ASSESSABLE = "not_assessable"


def top_score(part: str) -> int:
    return len(_SCALE["units"][part]) - 1


def unit(feature: str, score: int) -> int:
    return int(_SCALE["units"][FEATURES[feature]][score]["unit"])


def unit_words(feature: str, score: int) -> str:
    return str(_SCALE["units"][FEATURES[feature]][score]["words"])


def part_scores(scores: Scores) -> dict[str, float]:
    """The mean of each part that was judged. One ear or eye stands for its pair."""
    judged: dict[str, list[int]] = {part: [] for part in PARTS}
    for feature, score in scores.items():
        if score is not None:
            judged[FEATURES[feature]].append(score)
    return {part: sum(values) / len(values) for part, values in judged.items() if values}


def combine(scores: Scores) -> tuple[float | None, Level]:
    """A missing part counts as 0, so it can hide pain but never add any: such a face is never `none`."""
    parts = part_scores(scores)
    score = sum(parts.values()) / len(PARTS)
    if score >= _SCALE["moderate_from"]:
        return score, Level.SEVERE if score >= _SCALE["severe_from"] else Level.MODERATE
    return (score, Level.NONE) if len(parts) == len(PARTS) else (None, Level.NOT_ASSESSABLE)
