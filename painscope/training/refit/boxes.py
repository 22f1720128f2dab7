"""Fits the detector's `ScoreRefit` to drawn and deleted boxes. Elsewhere it is held to the old scores."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.random import Generator

from painscope.core.animals import Animal
from painscope.core.corrections import Anchor, Label, NotADog, of_kind
from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array, box_around, centre, contains, frame_box, intersection, iou
from painscope.core.labels import MIN_IOU
from painscope.editing.document import Document
from painscope.inference.detector import CELL, KINDS, DenseDetector, look_at
from painscope.inference.refit import ScoreRefit, scores_by_token
from painscope.media.crops import cut
from painscope.media.pictures import read_pictures
from painscope.records.workspace import Workspace
from painscope.training.clip_pain.labels import refuse
from painscope.training.job import Job
from painscope.training.refit.descent import descend
from painscope.training.refit.samples import recordings_to_learn_from, spread, too_few

STEPS = 600
_KINDS = {"dog": KINDS.index("dog"), "sheep": KINDS.index("sheep_face")}
_MOST_MARKED, _MOST_UNTOUCHED, _FRAMES_OF_A_TRACK = 300, 150, 5
_LOOKS, _UNTOUCHED_LOOKS = 4, 2
_TOKENS_OF_EACH_SORT = 48
_HIDDEN, _BATCH = 128, 512
_CHANGED = 0.05
Tokens = dict[str, Array]


@dataclass(frozen=True)
class Scene:
    """One picture. Each box comes with its species."""

    file: str
    frame: int
    drawn: list[tuple[str, Array]] = field(default_factory=list)
    deleted: list[tuple[str, Array]] = field(default_factory=list)
    kept: list[tuple[str, Array]] = field(default_factory=list)


def _found_at(animals: list[Animal], anchor: Anchor) -> Animal | None:
    boxes = [animal.box_at(anchor.frame) for animal in animals]
    fits = [0.0 if box is None else float(iou(box, np.array(anchor.box))) for box in boxes]
    return animals[int(np.argmax(fits))] if max(fits, default=0) > MIN_IOU else None


def _scenes_of(document: Document) -> list[Scene]:
    """Its pictures with drawn or deleted boxes, or else a few that the model was left to."""
    predicted = document.prediction.animals if document.prediction else []
    drawn, deleted = defaultdict(list), defaultdict(list)
    for label in of_kind(document.corrections, Label):
        found = _found_at(predicted, label.anchor)
        if label.species not in _KINDS:
            continue
        if label.deleted and found and not label.guess:
            deleted[label.anchor.frame].append((label.species, np.array(label.anchor.box)))
        elif label.box and not label.deleted and (label.guess or not found):
            drawn[label.anchor.frame].append((label.species, np.array(label.box)))
    for correction in of_kind(document.corrections, NotADog):
        if (found := _found_at(predicted, correction.anchor)) and found.species.name in _KINDS:
            for row in spread(list(range(len(found.track))), _FRAMES_OF_A_TRACK):
                deleted[int(found.track.indices[row])].append((found.species.name, found.track.boxes[row]))
    shown = [animal for animal in document.result.animals if animal.species.name in _KINDS]
    # A picture in which nothing was found may hold the very animal that is to be learned.
    with_animals = sorted({frame for animal in shown for frame in animal.track.indices.tolist()})
    scenes = []
    for frame in sorted({*drawn, *deleted}) or spread(with_animals, _FRAMES_OF_A_TRACK):
        kept = [(one.species.name, box) for one in shown if (box := one.box_at(frame)) is not None]
        # A box that was deleted to be drawn again, or as a double, was of an animal.
        gone = [
            one
            for one in deleted[frame]
            if not any(one[0] == name and iou(one[1], box) > MIN_IOU for name, box in kept)
        ]
        scenes.append(Scene(document.recording.path, frame, drawn[frame], gone, kept))
    return scenes


def scenes(job: Job) -> tuple[list[Scene], list[Scene]]:
    """Those with drawn or deleted boxes, in the order of their files and frames, and the untouched."""
    problems, found = [], []
    with Workspace(job.data) as workspace:
        for recording in recordings_to_learn_from(workspace):
            own = _scenes_of(Document.load(workspace, recording))
            try:
                if own:
                    workspace.recordings.check_content(recording)
                found += own
            except PainscopeError as error:
                problems += [str(error)] if any(one.drawn or one.deleted for one in own) else []
    marked = spread([one for one in found if one.drawn or one.deleted], _MOST_MARKED)
    refuse(job.data, problems + too_few(len(marked)))
    return marked, spread([one for one in found if not (one.drawn or one.deleted)], _MOST_UNTOUCHED)


def _look(detector: DenseDetector, scene: Scene, picture: Array, number: int, rng: Generator) -> Tokens:
    """The whole picture first, as analysis looks, and then closer and closer at one box."""
    region, share = frame_box(picture), 1.0
    if number and (boxes := scene.drawn + scene.deleted or scene.kept):
        box = boxes[rng.integers(len(boxes))][1]
        size = box[2:].max() * (rng.uniform(3, 8) if number % 2 == 0 else rng.uniform(1.4, 2))
        region = box_around(centre(box) + size * rng.uniform(-0.1, 0.1, 2), np.full(2, size))
        region, share = (intersection(region, frame_box(picture)), 1.0) if number % 2 == 0 else (region, 0.5)
    crop = replace(look_at(region, share), mirrored=number > 1)
    grid, old, found = detector.before_refit(cut(picture, crop))
    cells, wanted = np.indices(old.shape[:0:-1]).T + 0.5, old.copy()
    for species, box in scene.deleted:
        kind, in_cells = _KINDS[species], crop.box_from_picture(box) / CELL
        wrong = contains(in_cells, cells) | (iou(found[kind], in_cells) > MIN_IOU)
        for _, other in scene.kept:
            wrong &= iou(found[kind], crop.box_from_picture(other) / CELL) <= iou(found[kind], in_cells)
        wanted[kind, wrong] = 0
    for species, box in scene.drawn:
        # The bell that the detector was trained to give.
        in_cells = crop.box_from_picture(box) / CELL
        bell = np.exp(
            -(((cells - centre(in_cells)) / np.maximum(in_cells[2:] / 5.5, 0.65)) ** 2).sum(axis=2) / 2
        )
        wanted[_KINDS[species]] = np.maximum(wanted[_KINDS[species]], bell)
    old, wanted = scores_by_token(old), scores_by_token(wanted)
    # Most tokens are background, so those that are to change, and those of animals, are drawn as often.
    sorts = np.abs(wanted - old).max(axis=1) > _CHANGED, old.max(axis=1) > _CHANGED, np.ones(len(old), bool)
    rows = np.concatenate(
        [rng.choice(np.flatnonzero(sort), _TOKENS_OF_EACH_SORT) for sort in sorts if sort.any()]
    )
    return {
        "tokens": grid.reshape(len(old), -1)[rows].astype(np.float16),
        "old": old[rows],
        "wanted": wanted[rows],
    }


def scene_tokens(job: Job, scenes: list[Scene]) -> Tokens:
    """Some tokens of some looks at each scene; "owners" says whose each is."""
    detector, rng, made = DenseDetector(job.models), np.random.default_rng(job.seed), []
    for file, group in groupby(enumerate(scenes), lambda one: one[1].file):
        own = list(group)
        pictures = read_pictures(Path(file), [scene.frame for _, scene in own])
        for (owner, scene), picture in zip(own, pictures, strict=True):
            job.report("Looking at the pictures", owner, len(scenes))
            for number in range(_LOOKS if scene.drawn or scene.deleted else _UNTOUCHED_LOOKS):
                look = _look(detector, scene, picture, number, rng)
                made.append(look | {"owners": np.full(len(look["old"]), owner)})
    return {name: np.concatenate([look[name] for look in made]) for name in made[0]}


def fit_scores(tokens: Tokens, used: Array, job: Job, stage: str) -> ScoreRefit:
    """By cross-entropy, on the scenes that are `used`. It starts as no change at all."""
    rng, rows = np.random.default_rng(job.seed), np.flatnonzero(used[tokens["owners"]])
    usual = tokens["tokens"][rng.choice(rows, 4000)].astype(np.float32)
    inputs = usual.shape[1] + 1
    first = rng.normal(0, inputs**-0.5, (inputs, _HIDDEN)).astype(np.float32)
    second = np.zeros((_HIDDEN, tokens["old"].shape[1]), np.float32)
    refit = ScoreRefit(usual.mean(axis=0), usual.std(axis=0) + 1e-3, first, second)

    def gradients() -> tuple[float, list[Array]]:
        batch = rng.choice(rows, _BATCH)
        standard, hidden, scores = refit.run(tokens["tokens"][batch].astype(np.float32), tokens["old"][batch])
        by_output = scores - tokens["wanted"][batch]
        by_hidden = by_output @ refit.second.T * (hidden > 0)
        return float(np.abs(by_output).sum(axis=1).mean()), [standard.T @ by_hidden, hidden.T @ by_output]

    descend(refit, gradients, job.steps or STEPS, job, stage)
    return refit
