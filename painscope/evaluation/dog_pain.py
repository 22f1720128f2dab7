"""Grades a dog pain model on dogs that it has not seen."""

from dataclasses import fields, replace
from typing import cast

import numpy as np

from painscope.evaluation.figures import Measured, share
from painscope.evaluation.pain_calibration import cross_calibrated, score_curve
from painscope.evaluation.pain_table import Scored, background_warning, run_row
from painscope.findings.clip_pain.clips import CROP_PIXELS
from painscope.findings.clip_pain.models import clip_model
from painscope.findings.clip_pain.pain import NO_SIGNS_BELOW, SIGNS_FROM
from painscope.inference.cards import BACKGROUND_CONTROL, Card, at_chance, grade
from painscope.training.backbone import WIDTH
from painscope.training.clip_pain.clips import Example, examples
from painscope.training.clip_pain.labels import PUBLIC, LabelledVideo, labelled_videos, origins
from painscope.training.clip_pain.protocol import LEAST_DOGS, Protocol, Row
from painscope.training.job import Job, fingerprint


def _rotating(protocol: Protocol, clips: list[Example]) -> Protocol:
    in_pain = {clip.dog for clip in clips if clip.in_pain}
    fewest = min(len(in_pain), len({clip.dog for clip in clips} - in_pain))
    return replace(protocol, rotate=True, folds=min(protocol.folds, fewest))


def _cross_validated(card: Card, job: Job) -> tuple[Scored, str]:
    """Each fold is trained as the card says that the model was, on the videos that it learned from."""
    protocol = Protocol(
        **{one.name: card.setting(one.name, getattr(Protocol, one.name)) for one in fields(Protocol)}
    )
    job = replace(job, seed=card.setting("seed", 0), steps=card.setting("steps", 0))
    seen = card.setting("videos", [""])
    clips = examples(job, protocol, LEAST_DOGS, lambda video: video.content[:12] in seen)
    protocol = _rotating(protocol, clips)
    return run_row(
        cast(Row, card.setting("row", "")), clips, protocol, job, strips=0
    ).pooled, f"{protocol.folds} folds by dog"


def evaluate(job: Job) -> dict[str, Measured]:
    """By cross-validation if these are the very videos that it learned from; otherwise on their new dogs."""
    card, videos = job.models.card("dog-pain"), labelled_videos(job.data, LEAST_DOGS)
    seen = set(card.setting("videos", [""]))
    known = {
        one.dog
        for one in videos
        if one.content[:12] in seen or fingerprint(one.dog) in card.setting("dogs", [""])
    }

    def is_new(video: LabelledVideo) -> bool:
        return video.dog not in known

    new = {(one.dog, one.any_pain) for one in videos if is_new(one)}
    enough_new = min(sum(label == in_pain for _, label in new) for in_pain in (True, False)) >= LEAST_DOGS
    if seen <= {one.content[:12] for one in videos} and not (
        enough_new and examples(job, Protocol(), 0, is_new)
    ):
        scored, how = _cross_validated(card, job)
    else:
        clips, model = (
            examples(job, Protocol(pixels=CROP_PIXELS), LEAST_DOGS, is_new),
            clip_model(job.models),
        )
        said = [
            model(one.inputs["crops"], one.inputs["poses"], one.inputs["features"][WIDTH:])[0]
            for one in clips
        ]
        scored, how = Scored(clips, np.array(said)), "dogs that it had not seen"
    return {"dog-pain": measured(scored, how, job)}


def measured(scored: Scored, how: str, job: Job) -> Measured:
    """The figures, grade and calibration that these raw scores of held-out clips earn."""
    public = "own" not in origins(clip.video for clip in scored.clips)
    source = f"{PUBLIC if public else 'own videos'}, {how}"
    by_video = scored.by_video()
    figure = by_video.auc("AUC for a caption of abnormal gait" if public else "Pain AUC by video", source)
    background = run_row("background", scored.clips, _rotating(Protocol(), scored.clips), job)
    control = background.pooled.by_video().auc(BACKGROUND_CONTROL, source)
    labels, dogs = by_video.labels, np.array(by_video.dogs)
    evidence = (
        "research" if public else grade(figure, len(set(dogs[labels])), len(set(dogs[~labels])), [control])
    )
    figures = [figure, control]
    if evidence == "tested":
        scores = cross_calibrated(scored).by_video().scores
        figures += [
            share(
                "Videos in pain shown green", source, scores[labels] < NO_SIGNS_BELOW, dogs[labels].tolist()
            ),
            share("Pain-free videos flagged", source, scores[~labels] >= SIGNS_FROM, dogs[~labels].tolist()),
        ]
    return Measured(
        figures,
        evidence,
        warnings=list(filter(None, [background_warning([background])])),
        score_curve=score_curve(scored) if figure.low > 0.5 and at_chance(control) else [],
    )
