"""Table 3 of Zhu et al. 2022, with our row and two controls."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from sklearn.metrics import f1_score

from painscope.core.geometry import Array
from painscope.evaluation.figures import area_under_curve, auc
from painscope.inference.cards import Figure, at_chance
from painscope.training.clip_pain.clips import Example
from painscope.training.clip_pain.protocol import Protocol, Row
from painscope.training.clip_pain.rows import fit_row
from painscope.training.clip_pain.splits import splits, with_shuffled_labels
from painscope.training.job import Job

METRICS = ("F1", "accuracy", "AUC")
_STRIPS = 3
"""Of hits, and of misses."""


@dataclass(frozen=True)
class Scored:
    """Held-out clips or videos."""

    clips: list[Example]
    scores: Array

    @property
    def labels(self) -> Array:
        return np.array([clip.in_pain for clip in self.clips], bool)

    @property
    def dogs(self) -> list[object]:
        return [clip.dog for clip in self.clips]

    def by_video(self) -> "Scored":
        """A video with clips of both labels counts once for each."""
        rows: dict[tuple[str, bool], list[int]] = {}
        for row, clip in enumerate(self.clips):
            rows.setdefault((clip.video, clip.in_pain), []).append(row)
        return Scored(
            [self.clips[own[0]] for own in rows.values()],
            np.array([self.scores[own].mean() for own in rows.values()]),
        )

    def only(self, rows: Array) -> "Scored":
        return Scored([self.clips[row] for row in rows], self.scores[rows])

    def of_kind(self, kind: str) -> "Scored":
        """One kind of pain against the pain-free; with no kind, all."""
        return self.only(
            np.flatnonzero([not kind or not clip.in_pain or clip.kind == kind for clip in self.clips])
        )

    def metrics(self) -> list[float]:
        """F1 is the mean of both classes', so calling every dog in pain earns little. NaN with one class only."""
        labels, said = self.labels, self.scores >= 0.5
        if labels.all() or not labels.any():
            return [np.nan] * len(METRICS)
        return [
            f1_score(labels, said, average="macro"),
            float((labels == said).mean()),
            area_under_curve(labels, self.scores),
        ]

    def auc(self, name: str, data: str) -> Figure:
        return auc(name, data, self.labels, self.scores, self.dogs)


@dataclass(frozen=True)
class Strip:
    clip: Example
    score: float
    heat: Array

    @property
    def hit(self) -> bool:
        return (self.score >= 0.5) == self.clip.in_pain


@dataclass
class Outcome:
    row: Row
    parameters: int = 0
    folds: list[Scored] = field(default_factory=list)
    curves: list[list[tuple[float, float]]] = field(default_factory=list)
    strips: list[Strip] = field(default_factory=list)

    @property
    def pooled(self) -> Scored:
        return Scored(
            [clip for fold in self.folds for clip in fold.clips],
            np.concatenate([fold.scores for fold in self.folds]),
        )


def run_row(row: Row, clips: list[Example], protocol: Protocol, job: Job, strips: int = _STRIPS) -> Outcome:
    outcome = Outcome(row)
    clips = with_shuffled_labels(clips, job.seed) if row == "shuffled" else clips
    for number, split in enumerate(splits(clips, protocol, job.seed), start=1):
        fitted = fit_row(row, split, protocol, job, f"-fold{number}")
        scored = Scored(split.test, fitted.score(split.test))
        outcome.parameters = fitted.parameters
        outcome.folds.append(scored)
        outcome.curves += [fitted.curve] if fitted.curve else []
        if fitted.heat:
            # Grad-CAM shows what speaks for pain, so the highest scores have most to show.
            surest = np.argsort(-scored.scores)
            for hit in (True, False):
                rows = surest[((scored.scores >= 0.5) == scored.labels)[surest] == hit][:strips]
                outcome.strips += [
                    Strip(split.test[n], scored.scores[n], fitted.heat(split.test[n])) for n in rows
                ]
    return outcome


def background_warning(outcomes: Iterable[Outcome]) -> str | None:
    for outcome in outcomes:
        if outcome.row == "background" and not at_chance(found := outcome.pooled.by_video().auc("", "")):
            verdict = (
                "THE BACKGROUND PREDICTS THE LABEL"
                if found.low > 0.5
                else "THE BACKGROUND MAY PREDICT THE LABEL"
            )
            return (
                f"{verdict}: with the dog masked out, the AUC is {found.value:.2f} ({found.low:.2f} to "
                f"{found.high:.2f}). A model may have learned the room and not the pain. Film dogs with and without "
                "pain in the same places."
            )
    return None
