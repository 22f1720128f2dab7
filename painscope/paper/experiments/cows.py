"""`painscope experiment cows`: the keypoint stream on real tracks with people's lameness scores."""

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from painscope.core.geometry import Array
from painscope.evaluation.figures import auc, share
from painscope.evaluation.gait import COW_NAMES, FOLDS, Walk, measure_classifier, walks
from painscope.exchange.tracks import read_track
from painscope.findings.gait.summary import gait_features
from painscope.paper.training.keypoint_stream import fit_keypoint_stream
from painscope.training.job import Job

_PUBLISHED = "Russello et al. 2026 give 80.1% with gait measures, and 84.6% with an LSTM on the keypoints."


def _poses(walk: Walk) -> Array:
    """Frames x coordinates, from the middle of the spine and in its usual length, as for a dog."""
    frames, points = read_track(walk.path, COW_NAMES.values(), COW_NAMES)
    places = np.stack([points[name] for name in COW_NAMES.values()], axis=1)
    spine = np.nanmedian(np.linalg.norm(points["withers"] - points["tail_base"], axis=1))
    poses = ((places - (points["withers"] + points["tail_base"])[:, None] / 2) / spine).reshape(
        len(frames), -1
    )
    grid = np.arange(frames[0], frames[-1] + 1)
    return np.column_stack(
        [np.interp(grid, frames[~np.isnan(one)], one[~np.isnan(one)]) for one in poses.T]
    ).astype(np.float32)


def experiment(job: Job) -> str:
    every = walks(job.data)
    lame, cows = np.array([walk.lame for walk in every]), [walk.cow for walk in every]
    poses, measures = list(map(_poses, every)), np.array([gait_features(walk.gait) for walk in every])
    logits = np.zeros((2, len(every)))
    splits = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=job.seed).split(lame, lame, cows)
    for number, (training, test) in enumerate(splits, start=1):
        stream = fit_keypoint_stream([poses[n] for n in training], lame[training], job, f"-fold{number}")
        logits[0, test] = [stream(poses[n]) for n in test]
        logits[1, test] = (
            measure_classifier().fit(measures[training], lame[training]).decision_function(measures[test])
        )
    source, lines = f"cow-gait, {FOLDS} folds by cow", [_PUBLISHED]
    for title, own in zip(
        ("keypoint stream", "gait measures", "both, by the sum of their log odds"),
        [*logits, logits.sum(axis=0)],
        strict=True,
    ):
        figures = (
            share(f"Accuracy, {title}", source, (own > 0) == lame, cows),
            auc(f"AUC, {title}", source, lame, own, cows),
        )
        lines += [figure.in_words() for figure in figures]
    return "\n".join(lines)
