"""The review queue: the single points that most need a person's eye, worst first."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from painscope.core.animals import Animal
from painscope.core.corrections import Anchor, Label, Mark
from painscope.core.geometry import Array, centre, side
from painscope.core.language import tr
from painscope.core.skeleton import DOG, Skeleton
from painscope.core.tracks import MIN_CONFIDENCE, Track
from painscope.editing.document import Document
from painscope.editing.subject import anchor_of

_WORTH_CHECKING = 0.3
"""The concern of a leg's point with a confidence of 0.87."""
_HEAD, _HEAD_WEIGHT = DOG.indices("left_eye", "right_eye", "nose"), 0.3
"""A dog's eyes and nose are seldom misplaced. Chosen, with the curve of `unsureness`, on every second photo of
`dog-stanford` val."""
_DISPUTED = 100.0
_SAME_POSE = 0.035
"""In box sides, on average over the points. Such frames are reviewed as one."""
_JUMP = 0.12
_LONG_BONE = 1.6
"""Times the longest that the bone usually appears."""
_REASONS = (
    tr("the model is unsure of it"),
    tr("it jumps"),
    tr("its bone is too long"),
    tr("left and right may be exchanged"),
    tr("two people disagree"),
)


@dataclass(frozen=True)
class Item:
    recording: int
    where: Anchor
    point: int
    """Its place in the skeleton."""
    concern: float
    reason: str

    @property
    def doubtful(self) -> bool:
        """If not, it is only the least sure point of an animal that nobody has accepted."""
        return self.concern >= _WORTH_CHECKING


def review_queue(documents: Iterable[Document]) -> list[Item]:
    items = []
    for document in documents:
        for animal in document.result.animals:
            items += _items(document.recording.id, animal)
    return sorted(items, key=lambda item: -item.concern)


def unsureness(points: Array, skeleton: Skeleton) -> Array:
    """Of each point, from 0 to 1. One that the model is sure is there, or sure is hidden, is rarely wrong."""
    confidence = points[..., 2].clip(0, 1)
    unsure = 2.6 * np.sqrt(confidence) * (1 - confidence)
    if skeleton == DOG:
        unsure[..., _HEAD] *= _HEAD_WEIGHT
    return unsure


def point_concerns(animal: Animal) -> Array:
    """Rows x points x reasons. A point that a person placed or hid has none, unless it is disputed."""
    track, skeleton, work = animal.track, animal.skeleton, animal.work
    poses, seen = _poses(track), track.points[..., 2] >= MIN_CONFIDENCE
    signs = np.zeros((*seen.shape, len(_REASONS)))
    signs[..., 0] = unsureness(work.model_points if work else track.points, skeleton)
    wobble = np.linalg.norm(poses[1:-1] - (poses[:-2] + poses[2:]) / 2, axis=2)
    jumps = (wobble > _JUMP) & seen[1:-1] & seen[:-2] & seen[2:]
    signs[1:-1, :, 1] = animal.species.every_frame * jumps * np.minimum(wobble / _JUMP, 3)
    signs[..., 2] = _long_bones(skeleton, poses, seen)
    signs[..., 3] = animal.doubtful / 2
    if work:
        signs[np.isin(work.marks, (Mark.PLACED, Mark.HIDDEN))] = 0
    for row, label in _labels(animal).items():
        if label.confirmed:
            signs[row] = 0
        if label.disputed:
            # A disputed point that our skeleton lacks is queued under the first.
            known = [skeleton[name] for name in label.disputed if name in skeleton.names]
            signs[row, known or 0, 4] = _DISPUTED
    return signs


def _items(recording: int, animal: Animal) -> list[Item]:
    """Of each run of near-identical frames that a person has accepted none of: each doubtful point where it is
    worst, or else the least sure one.
    """
    track, signs, labels = animal.track, point_concerns(animal), _labels(animal)
    totals, queued = signs.sum(axis=2), signs[..., 4] > 0
    key_row = None if animal.key_frame is None else track.row(animal.key_frame)
    seen = track.points[..., 2] >= MIN_CONFIDENCE
    for run in _runs(_poses(track), seen) if key_row is None else [range(key_row, key_row + 1)]:
        if not any(row in labels and labels[row].confirmed for row in run):
            own = totals[run.start : run.stop]
            worst = own.max(axis=0)
            points = (
                np.flatnonzero(worst >= _WORTH_CHECKING) if worst.max() >= _WORTH_CHECKING else worst.argmax()
            )
            queued[run.start + own.argmax(axis=0)[points], points] = True
    rows, points = np.nonzero(queued)
    anchors = {
        row: labels[row].anchor if row in labels else anchor_of(animal, row) for row in set(rows.tolist())
    }
    columns = rows, points, totals[queued], signs[queued].argmax(axis=1)
    return [
        Item(recording, anchors[row], point, concern, _REASONS[reason])
        for row, point, concern, reason in zip(*(column.tolist() for column in columns), strict=True)
    ]


def _labels(animal: Animal) -> dict[int, Label]:
    """By row."""
    labels = animal.work.labels if animal.work else {}
    return {
        row: label for frame, (_, label) in labels.items() if (row := animal.track.row(frame)) is not None
    }


def _poses(track: Track) -> Array:
    return (track.points[..., :2] - centre(track.boxes)[:, None]) / side(track.boxes)[:, None, None]


def _long_bones(skeleton: Skeleton, poses: Array, seen: Array) -> Array:
    """At each bone's far end. A bone can look short from any angle, but never longer than it is."""
    starts, ends = np.array(skeleton.bones, int).reshape(-1, 2).T
    lengths = np.linalg.norm(poses[:, starts] - poses[:, ends], axis=2) * (seen[:, starts] & seen[:, ends])
    too_long = lengths > np.maximum(_LONG_BONE * np.percentile(lengths, 85, axis=0), 0.3)
    return (too_long @ np.eye(len(skeleton))[ends]).clip(max=1)


def _runs(poses: Array, seen: Array) -> list[range]:
    runs, start = [], 0
    while start < len(poses):
        # Most runs of a moving animal end at once, and then the long look ahead is saved.
        for reach in (8, 300):
            ahead = slice(start, start + reach)
            moved = np.linalg.norm(poses[ahead] - poses[start], axis=2) * (seen[ahead] & seen[start])
            differs = moved.sum(axis=1) > _SAME_POSE * max(1, seen[start].sum())
            if differs.any():
                break
        length = int(differs.argmax()) if differs.any() else len(differs)
        runs.append(range(start, start + length))
        start += length
    return runs
