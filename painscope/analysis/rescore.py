"""Runs the models on the faces and clips that corrections have changed."""

from itertools import groupby
from pathlib import Path

from painscope.analysis.engine import Engine, default_engine, engine_for
from painscope.analysis.monitor import Monitor
from painscope.analysis.picture import judged
from painscope.core.corrections import Mark
from painscope.core.errors import PainscopeError
from painscope.core.labels import anchor_key
from painscope.core.results import Result
from painscope.core.species import Species
from painscope.findings.clip_pain.clips import clip_key, plan_clips
from painscope.findings.clip_pain.models import score_clips
from painscope.findings.clip_pain.pain import Pain
from painscope.findings.context import Rescored
from painscope.findings.face_scale.derive import face_key
from painscope.findings.face_scale.face import Face, faces_of
from painscope.media.pictures import read_picture
from painscope.media.thumbnails import scene
from painscope.media.video import Video


def missing_landmarks(result: Result) -> dict[str, Rescored]:
    """The points that a person left to the model, in a frame that the prediction has no face in."""
    answers = {}
    for animal in result.flock:
        face, work = animal[Face], animal.work
        if face.stale and face.moment and work and face.label and not face.label.confirmed:
            left = face.landmarks[work.marks[animal.track.row(face.index)] == Mark.MODEL]
            if len(left) and not left[:, 2].any():
                picture = read_picture(Path(result.path), face.index)
                (seen,) = _engine(result, face.species).exact_landmarks(picture, face.box[None])
                answers[anchor_key(face.label.anchor)] = Rescored(landmarks=seen.points)
    return answers


def missing_scores(result: Result, monitor: Monitor) -> dict[str, Rescored]:
    path, answers = Path(result.path), {}
    pending = sorted((face for face in faces_of(result) if face.stale), key=lambda face: face.index)
    for index, faces in groupby(pending, lambda face: face.index):
        picture = read_picture(path, index)
        for face in faces:
            (face,) = judged(picture, [face], _engine(result, face.species), monitor)
            overview = scene(picture) if face.moment else b""
            answers[face_key(face)] = Rescored(
                judgement=face.judgement, portrait=face.portrait, scene=overview
            )
    for dog in result.animals:
        if (pain := dog.get(Pain)) and pain.stale:
            model = default_engine().clip_model
            known = {clip.key for clip in pain.clips if clip.model == model.card.id}
            plans = plan_clips(dog.track.times, dog.repaired.usable)
            plans = [plan for plan in plans if clip_key(dog.track, dog.repaired, plan) not in known]
            with Video(path) as video:
                for clip in score_clips(video, dog, plans, model):
                    monitor.check()
                    answers[clip.key] = Rescored(clip=clip)
    return answers


def _engine(result: Result, species: Species) -> Engine:
    engine = engine_for(result.engine, species.name)
    if engine.species != species:
        raise PainscopeError(
            f"{species.name}.json has changed since {Path(result.path).name} was analysed. Choose Analyse again; "
            "corrections are kept."
        )
    return engine
