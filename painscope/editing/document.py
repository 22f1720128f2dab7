"""One recording's prediction and corrections, and the result that they add up to."""

from dataclasses import dataclass, replace
from functools import cached_property

from painscope.analysis.derive import derive
from painscope.analysis.monitor import Monitor
from painscope.analysis.rescore import missing_landmarks, missing_scores
from painscope.core.corrections import Corrections
from painscope.core.results import Result
from painscope.findings.context import Rescored
from painscope.media.files import is_video
from painscope.records.recordings import Recording
from painscope.records.workspace import Change, Workspace


@dataclass(frozen=True, eq=False)
class Document:
    """Never changed, so any thread may read it."""

    recording: Recording
    prediction: Result | None
    corrections: Corrections
    rescored: dict[str, Rescored]

    @classmethod
    def load(cls, workspace: Workspace, recording: Recording) -> "Document":
        number = recording.id
        return cls(
            recording,
            workspace.prediction(recording),
            workspace.corrections(number),
            workspace.rescored(number),
        )

    def after(self, changes: list[Change]) -> "Document":
        corrections = dict(self.corrections)
        for change in changes:
            if change.recording == self.recording.id:
                corrections.pop(change.key, None)
                corrections |= {change.key: change.after} if change.after else {}
        return replace(self, corrections=dict(sorted(corrections.items())))

    def with_answers(self, answers: dict[str, Rescored]) -> "Document":
        earlier = {key: answer for key, answer in self.rescored.items() if key not in answers}
        return replace(self, rescored=earlier | answers)

    @cached_property
    def result(self) -> Result:
        path, advice = self.recording.path, "It has no predictions. Choose Analyse again."
        blank = Result(path, "partial", advice, frame_count=0 if is_video(path) else None)
        return derive(self.prediction or blank, self.corrections, self.rescored)

    @property
    def stale(self) -> bool:
        """Whether a model must run for the result to follow the corrections."""
        finished = self.prediction and not self.prediction.stopped and self.corrections
        return bool(finished) and any(one.stale for animal in self.result.animals for one in animal.findings)

    def rescore(self, monitor: Monitor) -> dict[str, Rescored]:
        """The answers that a stale result lacks."""
        landmarks = missing_landmarks(self.result)
        return landmarks | missing_scores(
            (self.with_answers(landmarks) if landmarks else self).result, monitor
        )
