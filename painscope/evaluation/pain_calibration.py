"""Fits the curve from a pain model's raw scores to probabilities, on held-out clips (Platt 1999)."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from painscope.core.geometry import Array
from painscope.evaluation.pain_table import Scored
from painscope.findings.clip_pain.calibration import calibrated
from painscope.inference.cards import ScoreCurve
from painscope.training.clip_pain.rows import balanced_weights

_KNOTS = 21
_FOLDS = 10


def score_curve(scored: Scored) -> ScoreCurve:
    """At even odds. It ends where the held-out scores end, so that no stranger score gets a surer answer.

    As in Platt's method the targets fall short of 0 and 1, the more so the fewer the dogs.
    """
    scores, labels = scored.scores, scored.labels
    dogs = [len(set(np.array(scored.dogs)[labels == label])) for label in (False, True)]
    targets = np.where(labels, (dogs[1] + 1) / (dogs[1] + 2), 1 / (dogs[0] + 2))
    weights = sum(dogs) * balanced_weights(scored.clips)

    def standardised(raw: Array) -> Array:
        return ((raw - scores.mean()) / max(scores.std(), 1e-9))[:, None]

    fitted = LogisticRegression(C=10).fit(
        standardised(np.tile(scores, 2)),
        np.repeat([True, False], len(scores)),
        np.concatenate([weights * targets, weights * (1 - targets)]),
    )
    knots = np.linspace(scores.min(), scores.max(), _KNOTS)
    probabilities = fitted.predict_proba(standardised(knots))[:, 1].clip(0.01, 0.99)
    return list(zip(knots.tolist(), probabilities.round(4).tolist(), strict=True))


def cross_calibrated(scored: Scored) -> Scored:
    """Each dog's clips by a curve that was fitted without that dog."""
    in_pain = {clip.dog for clip in scored.clips if clip.in_pain}
    order = sorted({clip.dog for clip in scored.clips}, key=lambda dog: (dog in in_pain, dog))
    folds = np.array([order.index(clip.dog) % _FOLDS for clip in scored.clips])
    scores = np.empty(len(folds))
    for fold in set(folds):
        curve = score_curve(scored.only(np.flatnonzero(folds != fold)))
        scores[folds == fold] = [calibrated(raw, "tested", curve) for raw in scored.scores[folds == fold]]
    return Scored(scored.clips, scores)
