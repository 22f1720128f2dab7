"""What a model was trained on, and how well it does on data that it has not seen."""

from typing import Literal

from pydantic import BaseModel

Evidence = Literal["research", "tested"]

FLAGGED_IN_PAIN = "Sheep in pain flagged, among those judged"
FLAGGED_PAIN_FREE = "Pain-free sheep flagged, among those judged"
"""The names of the figures that the catch list quotes."""


class Figure(BaseModel):
    """One held-out measurement with its 95% interval."""

    name: str
    value: float
    low: float
    high: float
    count: int
    data: str


class CalibrationPoint(BaseModel):
    """Among `count` held-out animals given about this probability, the share that were in pain."""

    predicted: float
    observed: float
    count: int


class Source(BaseModel):
    name: str
    credit: str
    terms: str


class Card(BaseModel):
    name: str
    description: str
    file: str
    sha256: str
    command: str
    """Rebuilds the weights."""
    licence: str
    trained_on: list[Source]
    evidence: Evidence | None = None
    """Pain models only. This and all below are written by `painscope evaluate`."""
    figures: list[Figure] = []
    calibration: list[CalibrationPoint] = []


def grade(auc: Figure, animals_in_pain: int, animals_pain_free: int) -> Evidence:
    return "tested" if auc.low > 0.6 and min(animals_in_pain, animals_pain_free) >= 20 else "research"
