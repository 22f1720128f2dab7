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
from painscope.core.gait import LIMB_MEASURES, Gait
from painscope.core.tables import read_rows
from painscope.evaluation.figures import Measured, auc, share
from painscope.evaluation.gait_videos import measure_videos
from painscope.inference.folder import ModelFolder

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


def features(gait: Gait) -> dict[str, float]:
    """The reported measures, with the side taken out: a score says how lame, not where."""

    def mean(name: str) -> float:
        return gait.measures[name].mean if name in gait.measures else np.nan

    row = {
        name: mean(name) for name in ("stride_seconds", "speed", "head_carriage", "back_arch", "back_slope")
    }
    oversteps = mean("left_overstep"), mean("right_overstep")
    row |= {"stride_length": mean("stride_length"), "head_bob": np.log(mean("head_bob"))}
    row |= {"least_overstep": min(oversteps), "most_overstep": max(oversteps)}
    for part in ("head", "pelvis"):
        row[part] = np.log(np.hypot(mean(f"{part}_min_diff"), mean(f"{part}_max_diff")) + 0.01)
    for end in ("front", "back"):
        for name in LIMB_MEASURES:
            row[f"{end}_{name}"] = (mean(f"left_{end}_{name}") + mean(f"right_{end}_{name}")) / 2
            row[f"{end}_{name}_index"] = np.log(abs(mean(f"{end}_{name}_index")) + 2)
    return row


def walks(data: Path) -> tuple[list[Gait], np.ndarray, list[str]]:
    """Each walk's gait, whether people scored it as lame, and its cow."""
    header, *rows = read_rows(data / "cow-gait/scores.csv", lambda cells: "hard_vote" in cells, "hard_vote")
    video, cow, vote = (header.cells.index(name) for name in ("Video", "ID", "hard_vote"))
    gaits = [gait_of_table(data / f"cow-gait/tracks/{row[video]}.csv", 30, COW_NAMES) for row in rows]
    return gaits, np.array([row.number(vote) > 1 for row in rows]), [row[cow] for row in rows]


def evaluate(data: Path, models: ModelFolder) -> dict[str, Measured]:
    gaits, lame, cows = walks(data)
    classifier = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(C=0.1))
    folds = StratifiedGroupKFold(_FOLDS, shuffle=True, random_state=0)
    table = [list(features(gait).values()) for gait in gaits]
    odds = cross_val_predict(classifier, table, lame, groups=cows, cv=folds, method="decision_function")
    source = f"cow-gait, {_FOLDS} folds by cow"
    figures = [
        share("Accuracy for lame or sound", source, (odds > 0) == lame, cows),
        auc("AUC for lame or sound", source, lame, odds, cows),
        share("Walks that can be assessed", "cow-gait", [not gait.hindrance for gait in gaits], cows),
    ]
    return {"gait": Measured(figures + measure_videos(data, default_engine(models)))}
