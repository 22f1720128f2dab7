"""One recording's prediction and corrections, and the result that they add up to."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from painscope.analysis.corrected_tracks import RESCORING, corrected_dogs
from painscope.analysis.engine import engine_for
from painscope.analysis.monitor import Monitor
from painscope.analysis.picture import judged
from painscope.core.corrections import CaptureRate, Corrections
from painscope.core.results import Result
from painscope.findings.clip_pain.clips import clip_key, plan_clips
from painscope.findings.clip_pain.models import score_clips
from painscope.findings.face_scale.derive import anchor_key, corrected_sheep, face_key, lacks_landmarks
from painscope.findings.face_scale.judgement import FaceRefusal
from painscope.media.files import is_video
from painscope.media.pictures import read_picture
from painscope.media.thumbnails import scene
from painscope.media.video import Video
from painscope.records.recordings import Recording
from painscope.records.workspace import Change, Rescored, Workspace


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
        path = self.recording.path
        base = self.prediction or Result(
            path,
            "partial",
            "It has no predictions. Choose Analyse again.",
            frame_count=0 if is_video(path) else None,
        )
        if not self.corrections:
            return base
        clips = [clip for dog in base.dogs for clip in dog.pain.clips]
        clips += [answer.clip for answer in self.rescored.values() if answer.clip]
        evidence = base.dogs[0].pain.evidence if base.dogs else "research"
        rates = (one.rate for one in reversed(self.corrections.values()) if isinstance(one, CaptureRate))
        base = replace(base, capture_rate=next(rates, base.capture_rate))
        dogs = corrected_dogs(base.dogs, self.corrections, clips, evidence, base.capture_rate)
        faces, faceless = corrected_sheep(base, self.corrections, self.rescored)
        present = [name for name, found in (("dog", dogs), ("sheep", faces or len(faceless))) if found]
        species = (
            base.species
            if base.species in present or base.others
            else "dog"
            if dogs
            else "sheep"
            if present
            else None
        )
        return replace(base, species=species, dogs=dogs, faces=faces, faceless=faceless)

    @property
    def stale(self) -> bool:
        """Whether a model must run for the result to follow the corrections."""
        return bool(self.prediction and not self.prediction.stopped and self.corrections) and (
            any(dog.pain.reason == RESCORING for dog in self.result.dogs)
            or any(face.judgement.refusal is FaceRefusal.PENDING for face in self.result.faces)
        )

    def rescore(self, monitor: Monitor) -> dict[str, Rescored]:
        """The answers that a stale result lacks."""
        path, answers = Path(self.recording.path), {}
        engine = engine_for(self.result.engine, "sheep")
        pending = [face for face in self.result.faces if face.judgement.refusal is FaceRefusal.PENDING]
        for face in pending:
            if face.work and lacks_landmarks(face):
                anchor = face.work.label.anchor
                (seen,) = engine.exact_landmarks(read_picture(path, face.index), face.box[None])
                answers[anchor_key(anchor)] = Rescored(landmarks=seen.points)
        if answers.keys() - self.rescored.keys():
            return answers | self.with_answers(answers).rescore(monitor)
        for index in {face.index for face in pending}:
            picture = read_picture(path, index)
            for face in judged(picture, [face for face in pending if face.index == index], engine, monitor):
                overview = scene(picture) if face.moment else b""
                answers[face_key(face)] = Rescored(
                    judgement=face.judgement, portrait=face.portrait, scene=overview
                )
        for dog in self.result.dogs:
            if dog.pain.reason == RESCORING:
                known, plans = (
                    {clip.key for clip in dog.pain.clips if clip.model == engine.clip_model.card.id},
                    plan_clips(dog.track.times, dog.repaired.usable),
                )
                plans = [plan for plan in plans if clip_key(dog.track, dog.repaired, plan) not in known]
                with Video(path) as video:
                    for clip in score_clips(video, dog, plans, engine.clip_model):
                        monitor.check()
                        answers[clip.key] = Rescored(clip=clip)
        return answers
