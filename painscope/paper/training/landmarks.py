"""Trains the cascade of ferns on triplet-interpolated features, for the 8 landmarks."""

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from painscope.core.geometry import Array
from painscope.core.skeleton import CENTRAL, SHEEP_FACE
from painscope.inference.stored_model import StoredModel
from painscope.paper.methods.landmarks import refined_box
from painscope.paper.methods.tif import ShapeRegressor, features, grey_patch, leaves
from painscope.paper.training.examples import MarkedFace, earless_box, jittered, marked_faces
from painscope.training.job import Job

STEPS = 80
_FERNS, _DEPTH, _FEATURES = 15, 5, 300
_VIEWS, _STARTS = 20, 4
"""Of each face, and of each view."""
_RESTARTS = 15
_SHRINKAGE = 200
"""A leaf with this many examples moves by half their mean error."""


def _example(face: MarkedFace, rng: Generator) -> tuple[Array, Array]:
    picture, landmarks = face.view(3.4, 64, rng.normal(0, 0.15), rng.random() < 0.5)
    box = jittered(refined_box(earless_box(landmarks), landmarks[CENTRAL]), 0.03, rng)
    return grey_patch(picture, box), (landmarks - box[:2]) / box[2:]


def _triplets(rng: Generator) -> Array:
    """y_i + a (y_j - y_i) + b (y_k - y_i). Half of them lie close to y_i."""
    chosen = rng.random((_FEATURES, len(SHEEP_FACE))).argsort(axis=1)[:, :3]
    shares = rng.uniform(-0.35, 0.6, (_FEATURES, 2)) * rng.choice([0.4, 1], (_FEATURES, 1))
    mixes = np.zeros((_FEATURES, len(SHEEP_FACE)), np.float32)
    np.put_along_axis(mixes, chosen, np.column_stack([1 - shares.sum(axis=1), shares]), axis=1)
    return mixes


def _fern(values: Array, spreads: Array, errors: Array, rng: Generator) -> tuple[Array, Array, Array]:
    """Each comparison is of the two features whose difference best follows a random view of the errors."""
    views = errors @ rng.normal(size=(errors.shape[1], _DEPTH)).astype(np.float32)
    together = (views - views.mean(axis=0)).T @ values
    correlations = (together[:, :, None] - together[:, None]) / spreads
    pairs = np.column_stack(np.divmod(correlations.reshape(_DEPTH, -1).argmax(axis=1), _FEATURES))
    differences = values[:, pairs[:, 0]] - values[:, pairs[:, 1]]
    cuts = (differences.mean(axis=0) + differences.std(axis=0) * rng.uniform(-0.5, 0.5, _DEPTH)).astype(
        np.float32
    )
    reached = leaves(values, pairs, cuts)
    members = csr_array(
        (np.ones(len(reached)), (reached, np.arange(len(reached)))), (1 << _DEPTH, len(reached))
    )
    moves = (members @ errors / (members.sum(axis=1)[:, None] + _SHRINKAGE)).astype(np.float16)
    errors -= moves[reached]
    return pairs.astype(np.int16), cuts, moves.reshape(len(moves), -1, 2)


def train(job: Job) -> StoredModel:
    """A step is a stage."""
    rng, steps = np.random.default_rng(job.seed), job.steps or STEPS
    examples = [_example(face, rng) for face in marked_faces(job.data, "train") * _VIEWS]
    patches, truths = (
        np.array([patch for patch, _ in examples]),
        np.array([shape for _, shape in examples], np.float32),
    )
    owners = np.arange(len(truths)).repeat(_STARTS)
    errors = (truths[owners] - rng.choice(truths, len(owners))).reshape(len(owners), -1)
    stages = []
    for step in range(1, steps + 1):
        mixes = _triplets(rng)
        values = np.asfortranarray(
            features(patches, owners, truths[owners] - errors.reshape(len(owners), -1, 2), mixes)
        )
        covariance = np.cov(values.T, dtype=np.float32)
        spreads = np.sqrt(
            np.maximum(np.add.outer(covariance.diagonal(), covariance.diagonal()) - 2 * covariance, 1)
        )
        ferns = [_fern(values, spreads, errors, rng) for _ in range(_FERNS)]
        stages.append((mixes, *map(np.array, zip(*ferns, strict=True))))
        job.report(
            "stages", step, steps, {"error": float(np.linalg.norm(errors.reshape(-1, 2), axis=1).mean())}
        )
    regressor = ShapeRegressor(rng.choice(truths, _RESTARTS), *map(np.array, zip(*stages, strict=True)))
    return job.publish(
        regressor.to_bytes(),
        "The sheep paper's 8 landmarks, by cascaded pose regression on triplet-interpolated features.",
        ["sheep-faces"],
        job.steps,
        file=".safetensors",
        needs=(),
    )
