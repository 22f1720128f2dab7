"""Figures with 95% intervals, from resampling whole animals or groups."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike
from scipy.stats import binomtest, mannwhitneyu

from painscope.core.geometry import Array
from painscope.core.scale import Evidence
from painscope.inference.cards import CalibrationPoint, Card, Figure, ScoreCurve

_RESAMPLES = 1000


@dataclass(frozen=True)
class Measured:
    """What one evaluation has to say about one model."""

    figures: list[Figure]
    evidence: Evidence | None = None
    calibration: list[CalibrationPoint] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    score_curve: ScoreCurve = field(default_factory=list)

    def in_words(self) -> str:
        lines = [f"WARNING: {warning}" for warning in self.warnings] + [
            one.in_words() for one in self.figures
        ]
        lines += [one.in_words() for one in self.calibration]
        return "\n  ".join([f" ({self.evidence})" if self.evidence else "", *lines])

    def on(self, card: Card) -> Card:
        """The card with these in place of its earlier figures of the same names and data."""
        new = {(figure.name, figure.data) for figure in self.figures}
        kept = [figure for figure in card.figures if (figure.name, figure.data) not in new]
        return structs.replace(
            card,
            figures=kept + self.figures,
            evidence=self.evidence or card.evidence,
            calibration=self.calibration or card.calibration,
            warnings=self.warnings,
            score_curve=self.score_curve,
        )


def resampled(name: str, data: str, statistic: Callable[[Array], float], groups: Sequence[object]) -> Figure:
    """`statistic` takes row numbers, and gives NaN for rows that do not define it."""
    labels = np.unique([str(group) for group in groups], return_inverse=True)[1]
    members = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    draws = np.random.default_rng(0).integers(len(members), size=(_RESAMPLES, len(members)))
    values = [statistic(np.concatenate([members[group] for group in draw])) for draw in draws]
    value, low, high = np.round(
        [statistic(np.arange(len(labels))), *np.nanpercentile(values, [2.5, 97.5])], 4
    ).tolist()
    return Figure(name=name, value=value, low=low, high=high, count=len(labels), data=data)


def mean(name: str, data: str, values: ArrayLike, groups: Sequence[object]) -> Figure:
    numbers = np.asarray(values, float)
    return resampled(name, data, lambda rows: numbers[rows].mean(), groups)


def share(name: str, data: str, values: ArrayLike, groups: Sequence[object]) -> Figure:
    """Resampling gives no interval around 0 or 1, so it is never narrower than Wilson's."""
    figure = mean(name, data, values, groups)
    wilson = binomtest(int(np.sum(values)), figure.count).proportion_ci(method="wilson")
    low, high = np.round([wilson.low, wilson.high], 4).tolist()
    return structs.replace(figure, low=min(figure.low, low), high=max(figure.high, high))


def area_under_curve(labels: Array, scores: Array) -> float:
    """By SciPy, since retraining must run without scikit-learn."""
    if not (pairs := labels.sum() * (~labels).sum()):
        return float("nan")
    return float(mannwhitneyu(scores[labels], scores[~labels], method="asymptotic").statistic / pairs)


def auc(name: str, data: str, labels: ArrayLike, scores: ArrayLike, groups: Sequence[object]) -> Figure:
    truth, ranks = np.asarray(labels, bool), np.asarray(scores, float)
    return resampled(name, data, lambda rows: area_under_curve(truth[rows], ranks[rows]), groups)


def balanced_accuracy(
    name: str, data: str, labels: ArrayLike, said: ArrayLike, groups: Sequence[object]
) -> Figure:
    # For answers of yes or no, the area under the curve is the mean of the two recalls.
    return auc(name, data, labels, said, groups)
