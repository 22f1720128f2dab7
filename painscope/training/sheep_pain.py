"""Fits the view, the action units and the pain probability, and calibrates their cut-offs."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold

from painscope.core.geometry import Array
from painscope.core.scale import Standing
from painscope.core.species import FEATURES, PARTS, SHEEP_SCALE
from painscope.inference.shelf import StoredModel
from painscope.sheep.judge import Classifiers
from painscope.sheep.verdict import CutOffs, Odds, verdict
from painscope.training.backbone import WIDTH
from painscope.training.job import Job, log
from painscope.training.sheep_examples import Example, examples

FOLDS = 5
_STEADINESS = 10.0
"""How much dearer it is for a score to move with the photo's quality than with the face."""
_POSE_PENALTY = 30.0
_QUESTIONS = {"hidden": ("012x", "x"), "raised": ("012", "12"), "top": ("12", "2")}
"""The labels that count for each question, and those that answer it with yes."""
_CHOICES = {
    "hidden": [1.0, 1.5, 2.0, 2.5, 3.0],
    "pain": [-3.0, -2.75, -2.5, -2.25],
    **{part: [-1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0] for part in PARTS},
    "ear": [-1.0, -0.5, 0.0],
}
"""With so few sheep in pain, a lax cut-off on the two strongest signs can win by chance. Those are left out."""


@dataclass(frozen=True)
class _Space:
    """Standardised descriptions, with the directions in which versions of one face differ shrunk."""

    mean: Array
    transform: Array

    @classmethod
    def of(cls, versions: Array, nuisance: Array | None = None) -> "_Space":
        """`versions` is faces x versions x values. `nuisance` is one more direction to shrink."""
        mean, spread = versions[:, 0].mean(axis=0), versions[:, 0].std(axis=0) + 1e-4
        # The few values of shape, after the tokens' hundreds, would hardly count otherwise.
        spread[len(spread) // WIDTH * WIDTH :] /= 2.5
        changes = ((versions - versions.mean(axis=1, keepdims=True)) / spread).reshape(-1, len(mean))
        penalty = np.eye(len(mean), dtype=np.float32) + _STEADINESS * changes.T @ changes / len(changes)
        if nuisance is not None:
            penalty += _POSE_PENALTY * np.outer(nuisance / spread, nuisance / spread)
        return cls(mean, np.linalg.inv(np.linalg.cholesky(penalty)).T / spread[:, None])

    def line(self, versions: Array, truth: Array, strength: float, weights: Array | float = 1.0) -> Array:
        """A logistic regression on the known faces. `truth` may lie between 0 and 1, where passes differ."""
        weighted = np.stack([(1 - truth) * weights, truth * weights])
        label, row = np.nonzero(weighted > 0)
        inputs = (versions[row] - self.mean).reshape(-1, len(self.mean)) @ self.transform
        count = versions.shape[1]
        fitted = LogisticRegression(C=strength / count, tol=1e-3, max_iter=300)
        fitted.fit(inputs, label.repeat(count), weighted[label, row].repeat(count))
        coefficients = self.transform @ fitted.coef_[0]
        return np.append(coefficients, fitted.intercept_[0] - coefficients @ self.mean)


def _balanced(truth: Array, strata: Array) -> Array:
    """Weights that make yes as common as no within each stratum, so the stratum says nothing of the label."""
    weights = np.ones(len(truth))
    for stratum in np.unique(strata):
        yes, no = ((strata == stratum) & (truth == label) for label in (1, 0))
        weights[yes] = no.sum() / max(yes.sum(), 1)
    return weights


def _lines(faces: list[Example]) -> Classifiers:
    whole = np.array([one.face for one in faces])
    space = _Space.of(whole)
    profile, turned = (
        space.line(whole, np.array([one.share("view", "FQP", views) for one in faces]), strength=0.05)
        for views in ("P", "QP")
    )
    # In the public data most sheep in pain are turned away. Both the weights and the penalty keep the
    # pain score from learning that.
    side_on, turn = (whole[:, 0] @ line[:-1] + line[-1] for line in (profile, turned))
    pain = np.array([one.pain for one in faces])
    calm = (pain == 0) & (side_on < 0)
    with_turn = (turn[calm] - turn[calm].mean()) / turn[calm].std() @ whole[calm, 0] / calm.sum()
    weights = _balanced(pain, np.where(side_on > 0, 2, turn > 0))
    lines = {"profile": profile, "pain": _Space.of(whole, with_turn).line(whole, pain, 0.003, weights)}
    for part in PARTS:
        cases = [(one, feature) for one in faces for feature in FEATURES if FEATURES[feature] == part]
        versions = np.array([one.features[feature] for one, feature in cases])
        space = _Space.of(versions)
        for question, labels in _QUESTIONS.items():
            if question != "top" or SHEEP_SCALE.top_score(part) == 2:
                truth = np.array([one.share(feature, *labels) for one, feature in cases])
                lines[f"{part}.{question}"] = space.line(versions, truth, strength=0.02)
    return Classifiers(lines, whole[calm, 0].mean(axis=0), CutOffs())


def folds(faces: list[Example], seed: int) -> list[tuple[list[Example], list[Example]]]:
    """Training and held-out faces. No group is on both sides."""
    strata = np.nan_to_num([one.pain for one in faces], nan=2)
    splitter = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
    splits = splitter.split(strata, strata, [one.photo.group for one in faces])
    return [([faces[i] for i in train], [faces[i] for i in test]) for train, test in splits]


def fit_classifiers(faces: list[Example], seed: int) -> Classifiers:
    """The probability's calibration and the cut-offs are chosen on out-of-fold answers."""
    answers: list[tuple[Example, dict[str, float]]] = []
    for training, held_out in folds(faces, seed):
        fold = _lines(training)
        for one in held_out:
            odds = fold.odds(one.face[0], {name: versions[0] for name, versions in one.features.items()})
            if not np.isnan(one.pain) and odds["profile"] <= fold.cuts.profile and one.good_picture:
                answers.append((one, odds))
    platt = LogisticRegression(C=100).fit(
        [[odds["pain"]] for _, odds in answers], [one.pain for one, _ in answers]
    )
    slope, shift = platt.coef_[0, 0], platt.intercept_[0]
    cuts = _best_cuts([(one, odds | {"pain": slope * odds["pain"] + shift}) for one, odds in answers])
    fitted = _lines(faces)
    fitted.lines["pain"] *= slope
    fitted.lines["pain"][-1] += shift
    return replace(fitted, cuts=cuts)


def _best_cuts(answers: list[tuple[Example, Odds]]) -> CutOffs:
    in_pain = np.array([one.pain == 1 for one, _ in answers])
    units: dict[str, Array] = {}
    for part in PARTS:
        features = [feature for feature in FEATURES if FEATURES[feature] == part]
        pairs = [
            (one.share(name, *_QUESTIONS["raised"]), odds[f"{name}.raised"])
            for one, odds in answers
            for name in features
        ]
        units[part] = np.array(pairs).T

    def unit_error(part: str, cut: float) -> float:
        truth, odds = units[part]
        return float(np.mean(odds[truth == 1] <= cut) + np.mean(odds[truth == 0] > cut)) / 2

    def cost(cuts: CutOffs) -> float:
        standings = np.array([verdict(odds, cuts, one.out_of_sight).standing for one, odds in answers])
        green, unjudged = standings == Standing.NO_SIGNS, standings == Standing.NOT_JUDGED
        false_flags = (~green & ~unjudged)[~in_pain & ~unjudged].mean()
        errors = {part: unit_error(part, getattr(cuts, part)) for part in PARTS}
        # First the targets, with room to spare; then few sheep in pain that are green or unjudged; then
        # units that agree with their labels.
        beyond = max(0, false_flags - 0.07) + max(0, unjudged.mean() - 0.15) + max(0, errors["ear"] - 0.15)
        missed = green[in_pain].mean() + 0.3 * unjudged[in_pain].mean()
        return float(10 * beyond + missed + false_flags + 0.1 * sum(errors.values()) + 0.01 * cuts.hidden)

    best = CutOffs()
    for _ in range(2):
        for name, values in _CHOICES.items():
            best = min((replace(best, **{name: value}) for value in values), key=cost)
    log.info("%s", best)
    return best


def train(job: Job) -> StoredModel:
    faces = examples(job, "train")
    return job.publish(
        fit_classifiers(faces, job.seed).to_bytes(),
        "A sheep face's view, the action unit of each ear, eye and nose, and its pain probability. Views and "
        "units were learned from model-labelled faces; pain from faces that people sorted by expression.",
        ["dinov2-small", "sheep-pain", "sheep-faces", "scenes"],
        file=".safetensors",
        needs=("backbone", "sheep-features"),
        evidence="research",
    )
