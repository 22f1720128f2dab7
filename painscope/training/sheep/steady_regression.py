"""Logistic regressions that are penalised for moving between versions of one face."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import solve_triangular
from sklearn.linear_model import LogisticRegression

from painscope.core.geometry import Array

_STEADINESS = 2.0
"""How much dearer it is for a score to move with the photo's quality than with the face."""


@dataclass(frozen=True)
class Space:
    """Standardised descriptions, with the directions in which versions of one face differ shrunk."""

    inputs: Array
    """Rows x values."""
    mean: Array
    transform: Array
    columns: Array

    @classmethod
    def of(cls, values: Array, emphasis: Array, owners: Array, alike: Array) -> Self:
        """`emphasis` scales each column, and 0 leaves it out. The `alike` rows of one owner should score alike."""
        columns = np.flatnonzero(emphasis)
        values = values[:, columns]
        mean = values.mean(axis=0)
        spread = ((values.std(axis=0) + 1e-4) / emphasis[columns]).astype(np.float32)
        standard = (values - mean) / spread
        _, starts, counts = np.unique(owners[alike], return_index=True, return_counts=True)
        centres = np.add.reduceat(standard[alike], starts) / counts[:, None].astype(np.float32)
        changes = standard[alike] - centres.repeat(counts, axis=0)
        identity = np.eye(len(mean), dtype=np.float32)
        penalty = identity + _STEADINESS / len(changes) * (changes.T @ changes)
        whitening = solve_triangular(np.linalg.cholesky(penalty), identity, lower=True).T
        return cls(standard @ whitening, mean, whitening / spread[:, None], columns)

    def fit(self, truth: Array, weights: Array, strength: float) -> Array:
        """Coefficients for `inputs`, then the intercept. `truth` is from 0 to 1, or NaN where unknown."""
        weighted = np.nan_to_num([(1 - truth) * weights, truth * weights])
        label, row = np.nonzero(weighted > 0)
        fitted = LogisticRegression(C=strength, tol=1e-3, max_iter=300)
        fitted.fit(self.inputs[row], label, weighted[label, row])
        return np.append(fitted.coef_[0], fitted.intercept_[0]).astype(np.float32)

    def cross_validated(
        self, truth: Array, weights: Array, strength: float, folds: Array
    ) -> tuple[Array, Array]:
        """Coefficients for the values, and each row's log odds by a fit that left its fold out."""
        logits = np.zeros(len(truth))
        for fold in np.unique(folds):
            fitted = self.fit(truth, weights * (folds != fold), strength)
            logits[folds == fold] = self.inputs[folds == fold] @ fitted[:-1] + fitted[-1]
        fitted, regression = self.fit(truth, weights, strength), np.zeros(self.columns[-1] + 2)
        regression[self.columns] = coefficients = self.transform @ fitted[:-1]
        regression[-1] = fitted[-1] - coefficients @ self.mean
        return regression, logits
