"""The classification experiments of Mahmoud et al. 2018, on our model-labelled units."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import GroupKFold, KFold

from painscope.core.animals import Json
from painscope.core.geometry import Array
from painscope.core.scale import Level, Scores
from painscope.core.species import FEATURES, SHEEP_SCALE
from painscope.paper.methods.units import UNCLASSIFIED
from painscope.paper.training.units import UNKNOWN, machine
from painscope.reports.tables import text_table

_FOLDS = 10
_ORDER = ("left_ear", "right_ear", "nose", "left_eye", "right_eye")
_CLASSES = {"ear": (0, 1, 2), "nose": (0, 1, 2), "eye": (0, UNCLASSIFIED, 1)}
_LEVELS = (Level.NONE, Level.MODERATE, Level.SEVERE, Level.NOT_ASSESSABLE)
# Recall in percent, feature by feature in `_ORDER`, from its tables 9.1 to 9.4.
_PAPER = {
    "linear": (80, 61, 83, 85, 65, 72, 64, 49, 63, 72, 82, 50, 77, 88, 20),
    "rbf": (96, 60, 80, 94, 58, 76, 58, 71, 59, 91, 68, 10, 93, 85, 0),
    "sigmoid": (96, 55, 88, 97, 35, 82, 47, 64, 36, 85, 60, 30, 82, 60, 10),
    "relabelled": (83, None, 87, 83, None, 84),
    "excluded": (84, None, 98, 86, None, 98),
    "rebalanced": (85, 53, 73, 84, 60, 76, 66, 51, 74),
    "web": (65, 63, 62, 77, 43, 63, 54, 65, 31, 60, 39, 0, 37, 10, 67),
}
_PAPER_LEVELS = {
    "rule": ((35, 27, 18), (3, 12, 11), (1, 1, 9)),
    "joined, farm": ((94, 19, 27), (30, 67, 53), (3, 7, 40)),
    "joined, web": ((43, 43, 5), (17, 9, 0), (5, 4, 2)),
}
Answers = dict[str, Array]
"""By feature, a class for each face."""
Splits = list[tuple[Array, Array]]


@dataclass(frozen=True)
class Faces:
    values: dict[str, Array]
    truth: Answers
    ours: Answers
    """The default engine's; `UNKNOWN` where it had learned from the face's labels or gave no score."""
    on_farm: Array
    groups: Array
    seen_by_ours: Array


def _predicted(
    values: Array, truth: Array, splits: Splits, kernel: str = "linear", rebalance: bool = False
) -> Array:
    said, rng = np.full(len(truth), UNKNOWN), np.random.default_rng(0)
    for training, test in splits:
        training = training[truth[training] != UNKNOWN]
        classes, counts = np.unique(truth[training], return_counts=True)
        if rebalance:
            training = np.concatenate(
                [rng.permutation(training[truth[training] == one])[: counts.min()] for one in classes]
            )
        voted = kernel == "majority" or len(classes) < 2
        said[test] = (
            classes[counts.argmax()]
            if voted
            else machine(kernel).fit(values[training], truth[training]).predict(values[test])
        )
    return said


def _columns(features: tuple[str, ...]) -> list[tuple[str, int, str]]:
    return [
        (
            name,
            one,
            f"{name[0].upper() * ('_' in name)}{8 if one == UNCLASSIFIED else SHEEP_SCALE.unit(name, one).unit}",
        )
        for name in features
        for one in _CLASSES[FEATURES[name]]
    ]


def _row(title: str, recalls: tuple[float | None, ...], features: tuple[str, ...]) -> Json:
    cells = {
        label: None if value is None else round(value)
        for (*_, label), value in zip(_columns(features), recalls, strict=True)
    }
    return {
        "AU": title,
        **cells,
        "mean": round(np.mean([value for value in recalls if value is not None] or 0)),
    }


def _recalls(title: str, truth: Answers, said: Answers, rows: Array) -> Json:
    cases = [said[name][rows & (truth[name] == one)] == one for name, one, _ in _columns(tuple(truth))]
    return _row(title, tuple(100 * float(case.mean()) if len(case) else None for case in cases), tuple(truth))


def _sizes(truth: Answers, rows: Array, title: str = "faces") -> Json:
    return {
        "AU": title,
        **{label: int((truth[name][rows] == one).sum()) for name, one, label in _columns(tuple(truth))},
        "mean": None,
    }


def _levels(classes: Answers) -> Array:
    def level(scores: Scores) -> int:
        return _LEVELS.index(SHEEP_SCALE.combine(scores)[1])

    rows = zip(*classes.values(), strict=True)
    return np.array(
        [
            level({name: int(one) if one >= 0 else None for name, one in zip(classes, row, strict=True)})
            for row in rows
        ]
    )


def _confusion(title: str, truth: Array, said: dict[str, tuple[Array, Array]], paper: str) -> str:
    rows: list[Json] = [{"truth": level.value} for level in _LEVELS[:3]]
    for name, (levels, tested) in said.items():
        counts = confusion_matrix(truth[tested], levels[tested], labels=range(len(_LEVELS)))
        for row, own in zip(rows, counts, strict=False):
            row[name] = "".join(f"{count:4}" for count in own)
    for row, theirs in zip(rows, _PAPER_LEVELS[paper], strict=True):
        row["paper"] = "".join(f"{count:4}" for count in theirs)
    return f"{title}. Counts of none, moderate, severe and not assessable.\n{text_table(rows)}"


def tables(faces: Faces) -> Iterator[str]:
    farm, web, truth = faces.on_farm, ~faces.on_farm, {name: faces.truth[name] for name in _ORDER}
    places, fresh = np.flatnonzero(farm), ~faces.seen_by_ours
    folds: dict[str, Splits] = {
        title: [(places[training], places[test]) for training, test in splitter]
        for title, splitter in (
            ("plain folds", KFold(_FOLDS, shuffle=True, random_state=0).split(places)),
            (
                "folds by group",
                GroupKFold(min(_FOLDS, len(set(faces.groups[farm])))).split(
                    places, groups=faces.groups[farm]
                ),
            ),
        )
    }

    def answers(truth: Answers, splits: Splits, kernel: str = "linear", rebalance: bool = False) -> Answers:
        return {
            name: _predicted(faces.values[name], own, splits, kernel, rebalance)
            for name, own in truth.items()
        }

    def compared(
        title: str, paper: str, truth: Answers, kernel: str = "linear", rebalance: bool = False
    ) -> list[Json]:
        rows = [
            _recalls(f"{title}, {name}", truth, answers(truth, own, kernel, rebalance), farm)
            for name, own in folds.items()
        ]
        return [*rows, _row(f"{title}, paper", _PAPER[paper], tuple(truth))]

    def ours(rows: Array) -> list[Json]:
        return [
            _sizes(truth, rows & fresh, "faces of val"),
            _recalls("default engine, val", truth, faces.ours, rows & fresh),
        ]

    rows = [
        _sizes(truth, farm),
        _recalls("majority vote", truth, answers(truth, folds["plain folds"], "majority"), farm),
    ]
    rows += [
        row for kernel in ("linear", "rbf", "sigmoid") for row in compared(kernel, kernel, truth, kernel)
    ]
    yield f"Table 9.1. Percent recall on the farm; L and R are the sides.\n{text_table(rows + ours(farm))}"

    ears = {name: truth[name] for name in _ORDER[:2]}
    # The paper looked at each AU2 again. Here one goes with the other ear: to AU1 if that is flat, else to AU3.
    relabelled = {
        name: np.where(own == 1, 2 * (other != 0), own)
        for (name, own), other in zip(ears.items(), reversed(ears.values()), strict=True)
    }
    excluded = {name: np.where(own == 1, UNKNOWN, own) for name, own in ears.items()}
    rows = compared("AU2 relabelled", "relabelled", relabelled) + compared(
        "AU2 excluded", "excluded", excluded
    )
    yield f"Table 9.2. Two classes for the ears.\n{text_table(rows)}"

    rows = compared("rebalanced", "rebalanced", {name: truth[name] for name in _ORDER[:3]}, rebalance=True)
    yield f"Table 9.3. Every class cut to the size of the smallest.\n{text_table(rows)}"

    across = [(places, np.flatnonzero(web))]
    on_web = answers(truth, across)
    rows = [
        _sizes(truth, web),
        _recalls("linear", truth, on_web, web),
        _row("linear, paper", _PAPER["web"], _ORDER),
    ]
    yield f"Table 9.4. Trained on the farm, tested on the web.\n{text_table(rows + ours(web))}"

    levels = _levels(truth)
    said = {"its method": (_levels(on_web), web), "default engine, val": (_levels(faces.ours), web & fresh)}
    yield _confusion("Table 9.5. Levels by the rule, farm to web", levels, said, "rule")

    joined, known = np.hstack([faces.values[name] for name in _ORDER]), np.where(levels < 3, levels, UNKNOWN)
    said = {name: (_predicted(joined, known, own), farm) for name, own in folds.items()}
    said["default engine, val"] = (_levels(faces.ours), farm & fresh)
    yield _confusion(
        "Table 9.6. One SVM on the joined descriptors, on the farm", levels, said, "joined, farm"
    )
    yield _confusion(
        "Table 9.6. The same, farm to web",
        levels,
        {"its method": (_predicted(joined, known, across), web)},
        "joined, web",
    )
