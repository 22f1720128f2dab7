"""The gait measures against people's lameness scores, on the walking cows of Russello et al. 2026."""

from pathlib import Path

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from painscope.analysis.engine import default_engine
from painscope.analysis.table import gait_of_table
from painscope.core.gait import Gait
from painscope.core.tables import read_rows
from painscope.dog.gait.summary import gait_features
from painscope.evaluation.figures import Measured, auc, share
from painscope.evaluation.gait_videos import measure_videos
from painscope.training.job import Job

COW_NAMES = {
    "Nose": "nose",
    "HeadTop": "head_top",
    "Spine1": "withers",
    "Spine2": "tail_base",
    "Spine3": "mid_back",
}
COW_NAMES |= {
    f"{short}{theirs}": f"{limb}_{ours}"
    for short, limb in (
        ("LF", "left_front"),
        ("RF", "right_front"),
        ("LH", "left_back"),
        ("RH", "right_back"),
    )
    for theirs, ours in (("Hoof", "paw"), ("Ankle", "knee"), ("Knee", "elbow"))
}
_FOLDS = 5


def walks(data: Path) -> tuple[list[Gait], np.ndarray, list[str]]:
    """Each walk's gait, whether people scored it as lame, and its cow."""
    header, *rows = read_rows(data / "cow-gait/scores.csv", lambda cells: "hard_vote" in cells, "hard_vote")
    video, cow, vote = (header.cells.index(name) for name in ("Video", "ID", "hard_vote"))
    gaits = [gait_of_table(data / f"cow-gait/tracks/{row[video]}.csv", 30, COW_NAMES) for row in rows]
    return gaits, np.array([row.number(vote) > 1 for row in rows]), [row[cow] for row in rows]


def evaluate(job: Job) -> dict[str, Measured]:
    data, models = job.data, job.models
    gaits, lame, cows = walks(data)
    classifier = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(C=0.1))
    folds = StratifiedGroupKFold(_FOLDS, shuffle=True, random_state=0)
    table = [gait_features(gait) for gait in gaits]
    odds = cross_val_predict(classifier, table, lame, groups=cows, cv=folds, method="decision_function")
    source = f"cow-gait, {_FOLDS} folds by cow"
    figures = [
        share("Accuracy for lame or sound", source, (odds > 0) == lame, cows),
        auc("AUC for lame or sound", source, lame, odds, cows),
        share("Walks that can be assessed", "cow-gait", [not gait.hindrance for gait in gaits], cows),
    ]
    return {"gait": Measured(figures + measure_videos(data, default_engine(models)))}
