"""`painscope evaluate gait`: rendered dogs, real clips, and the scored walking cows of Russello et al. 2026."""

from dataclasses import dataclass
from pathlib import Path

from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from painscope.analysis.table import gait_of_table
from painscope.core.tables import read_records
from painscope.evaluation import gait_constructed
from painscope.evaluation.figures import Measured, auc, share
from painscope.evaluation.gait_videos import measure_videos
from painscope.evaluation.ordinary_posture import measure_postures
from painscope.findings.gait.gait import Gait
from painscope.findings.gait.summary import gait_features
from painscope.inference.cards import Figure
from painscope.training.job import Job, log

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
FOLDS = 5


@dataclass(frozen=True)
class Walk:
    path: Path
    cow: str
    lame: bool
    gait: Gait


def walks(data: Path) -> list[Walk]:
    found = []
    for _, row in read_records(data / "cow-gait/scores.csv", "video", "id", "hard_vote"):
        path = data / f"cow-gait/tracks/{row['video']}.csv"
        found.append(Walk(path, row["id"], int(row["hard_vote"]) > 1, gait_of_table(path, 30, COW_NAMES)))
    return found


def measure_classifier() -> Pipeline:
    return make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(C=0.1))


def _cow_figures(data: Path) -> list[Figure]:
    every, folds = walks(data), StratifiedGroupKFold(FOLDS, shuffle=True, random_state=0)
    table, lame, cows = zip(*((gait_features(walk.gait), walk.lame, walk.cow) for walk in every), strict=True)
    logits = cross_val_predict(
        measure_classifier(), table, lame, groups=cows, cv=folds, method="decision_function"
    )
    source = f"cow-gait, {FOLDS} folds by cow"
    return [
        share("Accuracy for lame or sound", source, (logits > 0) == lame, cows),
        auc("AUC for lame or sound", source, lame, logits, cows),
        share("Walks that can be assessed", "cow-gait", [not walk.gait.refusal for walk in every], cows),
    ]


def evaluate(job: Job) -> dict[str, Measured]:
    """`job.steps` cuts it short, to so many clips of each sort and no cows."""
    cases, plot = (
        gait_constructed.cases(job, job.steps or gait_constructed.CLIPS),
        job.checkpoints / "limps.png",
    )
    gait_constructed.plot_detection(cases, plot)
    log.info("wrote %s", plot)
    figures = (
        gait_constructed.figures(cases) + measure_videos(job, job.steps) + measure_postures(job, job.steps)
    )
    return {
        "dog-gait": Measured(figures + ([] if job.steps else _cow_figures(job.data))),
        "dog-legs": Measured(gait_constructed.leg_figures(cases)),
    }
