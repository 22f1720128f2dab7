"""Trains the Viola-Jones cascade, with the sheep paper's augmentation."""

from collections.abc import Iterator
from itertools import cycle, islice

import cv2
import numpy as np
from numpy.random import Generator
from skimage.feature import haar_like_feature_coord
from sklearn.ensemble import GradientBoostingClassifier

from painscope.core.geometry import Array, Crop, grown
from painscope.inference.stored_model import StoredModel
from painscope.media.crops import cut
from painscope.paper.methods.cascade import COLUMNS, CORNERS, ROWS, Cascade, ScanWindows, Stage, pyramid
from painscope.paper.training.examples import (
    MarkedFace,
    earless_box,
    faceless_pictures,
    jittered,
    marked_faces,
)
from painscope.training.augment import with_other_background
from painscope.training.job import Job

STUMPS = (8, 16, *range(30, 170, 10))
"""In each stage."""
_POSITIVES = 5000
_NEGATIVES = 3000
_FEATURES_A_STAGE = 2500
_KEPT_A_STAGE = 0.985
_MOST_FROM_A_LEVEL = 6


def _positive(face: MarkedFace, background: Array, rng: Generator) -> Array:
    """Turned, made lighter or darker, and laid on another picture."""
    picture, landmarks = face.view(1.6, 2 * ROWS, rng.normal(0, 0.1), rng.random() < 0.5)
    box = earless_box(landmarks)
    picture = cv2.convertScaleAbs(picture, alpha=rng.uniform(0.7, 1.2), beta=rng.uniform(0, 25))
    picture = with_other_background(picture, grown(box, 1.1), background)
    return cv2.cvtColor(cut(picture, Crop(jittered(box, 0.02, rng), COLUMNS, ROWS)), cv2.COLOR_RGB2GRAY)


def _negatives(levels: Iterator[Array], stages: list[Stage], rng: Generator) -> Iterator[Array]:
    """Windows that the stages so far take for faces."""
    for grey in levels:
        grey = np.ascontiguousarray(grey[:, ::-1]) if rng.random() < 0.5 else grey
        passed = ScanWindows.of(grey, stride=2).passing(stages).top_left
        for left, top in rng.permutation(passed)[:_MOST_FROM_A_LEVEL]:
            yield grey[top : top + ROWS, left : left + COLUMNS]


def corners_of(rectangles: list[list[tuple[int, int]]]) -> Array:
    """scikit-image's feature, whose rectangles count minus and plus in turn, as corners of the integral picture."""
    factors = np.zeros((ROWS + 1, COLUMNS + 1), np.int16)
    for number, ((top, left), (bottom, right)) in enumerate(rectangles):
        factors[np.ix_([top, bottom + 1], [left, right + 1])] += (1 if number % 2 else -1) * np.array(
            [[1, -1], [-1, 1]]
        )
    corners = np.column_stack([np.argwhere(factors), factors[factors != 0]]).astype(np.int16)
    return np.pad(corners, [(0, CORNERS - len(corners)), (0, 0)])


def _boosted(
    patches: list[Array], is_face: Array, corners: Array, stumps: int, seed: int
) -> tuple[Stage, Array]:
    """A stage, and which of the patches it passes."""
    values = ScanWindows.of(np.vstack(patches), stride=ROWS).values(corners).astype(np.float32)
    # With the exponential loss this is AdaBoost with real-valued votes, as OpenCV's trainer used.
    boosted = GradientBoostingClassifier(
        loss="exponential",
        learning_rate=0.6,
        n_estimators=stumps,
        subsample=0.35,
        max_depth=1,
        max_features=400,
        random_state=seed,
    )
    trees = [estimator.tree_ for (estimator,) in boosted.fit(values, is_face).estimators_]
    chosen = [tree.feature[0] for tree in trees]
    parts = (
        corners[chosen],
        np.array([tree.threshold[0] for tree in trees]),
        np.array([tree.value[1:, 0, 0] for tree in trees]),
    )
    scores = Stage(*parts, np.zeros(1)).scores(values[:, chosen])
    least = np.quantile(scores[is_face], [1 - _KEPT_A_STAGE], method="lower") - 1e-6
    return Stage(*parts, least), scores >= least


def train(job: Job) -> StoredModel:
    """A step is a stage."""
    rng = np.random.default_rng(job.seed)
    faces, backgrounds = marked_faces(job.data, "train"), faceless_pictures(job.data, rng)
    faces = [face for face in faces if face.box[3] >= ROWS]
    positives = [
        _positive(face, backgrounds[rng.integers(len(backgrounds))], rng)
        for face in islice(cycle(faces), _POSITIVES)
    ]
    greys = [grey for picture in backgrounds for _, grey in pyramid(picture, max(picture.shape) / 12)]
    levels = cycle(greys[index] for index in rng.permutation(len(greys)))
    pool, _ = haar_like_feature_coord(COLUMNS, ROWS)
    stages: list[Stage] = []
    negatives: list[Array] = []
    for stumps in (plan := STUMPS[: job.steps]):
        mined = _negatives(islice(levels, len(greys)), stages, rng)
        negatives += islice(mined, _NEGATIVES - len(negatives))
        if len(negatives) < _NEGATIVES / 10:
            break
        patches, is_face = positives + negatives, np.arange(len(positives) + len(negatives)) < len(positives)
        corners = np.array([corners_of(pool[index]) for index in rng.choice(len(pool), _FEATURES_A_STAGE)])
        stage, passed = _boosted(patches, is_face, corners, stumps, job.seed)
        stages.append(stage)
        positives, negatives = (
            [patches[n] for n in np.flatnonzero(passed & kind)] for kind in (is_face, ~is_face)
        )
        job.report("stages", len(stages), len(plan), {"negatives passed": float(passed[~is_face].mean())})
    return job.publish(
        Cascade(stages).to_bytes(),
        "The sheep paper's first face detector: a Viola-Jones cascade with a window of 32 by 24.",
        ["sheep-faces", "scenes", "flocks", "dog-stanford"],
        job.steps,
        name="paper-faces",
        file="-cascade.safetensors",
        needs=(),
    )
