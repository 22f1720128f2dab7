"""Fits the sheep's unit classifiers to corrections, without torch. Elsewhere they are held to the old answers."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from painscope.core.geometry import Array, sigmoid
from painscope.core.species import FEATURES
from painscope.inference.folder import ModelFolder
from painscope.sheep.classifiers import Classifiers
from painscope.sheep.describe import describe
from painscope.training.refit.samples import Sample

_STIFFNESS = 30.0
"""The price of moving a coefficient, on standardised values, against one example's cross-entropy."""


def described(models: ModelFolder, sample: Sample) -> dict[str, Array]:
    description = describe(models, sample.picture, sample.box, sample.points)
    return {feature: description.of_feature(feature) for feature in FEATURES}


def _answer(question: str, score: int | None) -> float | None:
    if question == "hidden" or score is None:
        return float(score is None) if question == "hidden" else None
    return float(score > 0) if question == "raised" else float(score == 2) if score else None


def _moved(weights: Array, values: Array, answers: Array, cut: float) -> Array:
    """`answers` is NaN where the old answer stands. A logit is judged against its cut-off, not against zero."""
    old, mean, spread = (
        values @ weights[:-1] + weights[-1] - cut,
        values.mean(axis=0),
        values.std(axis=0) + 1e-3,
    )
    inputs, wanted = (
        np.column_stack([(values - mean) / spread, np.ones(len(values))]),
        np.where(np.isnan(answers), sigmoid(old), answers),
    )

    def cost(change: Array) -> tuple[float, Array]:
        logits = old + inputs @ change
        price = (np.logaddexp(0, logits) - wanted * logits).sum() + _STIFFNESS * change @ change / 2
        return price, inputs.T @ (sigmoid(logits) - wanted) + _STIFFNESS * change

    change = minimize(cost, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B").x
    return weights + np.append(change[:-1] / spread, change[-1] - change[:-1] @ (mean / spread))


def fit_units(old: Classifiers, samples: list[Sample], descriptions: list[dict[str, Array]]) -> Classifiers:
    """All but the units stays as it is."""
    weights = dict(old.weights)
    for name in (name for name in weights if "." in name):
        part, question = name.split(".")
        cases = [
            (one, own, feature)
            for one, own in zip(samples, descriptions, strict=True)
            for feature in FEATURES
            if FEATURES[feature] == part
        ]
        answers = np.array(
            [
                _answer(question, one.units[feature]) if feature in one.units else None
                for one, _, feature in cases
            ],
            float,
        )
        cut = {"hidden": old.cuts.hidden, "raised": getattr(old.cuts, part), "top": 0.0}[question]
        weights[name] = _moved(
            weights[name], np.array([own[feature] for _, own, feature in cases]), answers, cut
        )
    return replace(old, weights=weights)
