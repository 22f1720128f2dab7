"""The review queue: the animals and frames that most need a person's eye, worst first."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from painscope.core.corrections import Anchor, Label, Mark
from painscope.core.geometry import Array, centre, side
from painscope.core.language import tr
from painscope.core.skeleton import DOG
from painscope.core.tracks import MIN_CONFIDENCE, Dog
from painscope.editing.document import Document
from painscope.editing.subject import anchor_of, as_box

_DISPUTED = 100.0
_SAME_POSE = 0.035
"""In box sides, on average over the points. Such frames are reviewed as one."""
_JUMP = 0.12
_LONG_BONE = 1.6
"""Times the longest that the bone usually appears."""
_REASONS = (
    tr("unsure points"),
    tr("a point jumps"),
    tr("a bone is too long"),
    tr("left and right may be exchanged"),
    tr("two people disagree"),
)


@dataclass(frozen=True)
class Item:
    recording: int
    where: Anchor
    concern: float
    reason: str


def review_queue(documents: Iterable[Document]) -> list[Item]:
    items = []
    for document in documents:
        number = document.recording.id
        for dog in document.result.dogs:
            items += [Item(number, anchor_of(dog, row), *why) for row, why in _dog_concerns(dog).items()]
        for face in document.result.faces:
            label = face.work.label if face.work else None
            where = label.anchor if label else Anchor(face.index, as_box(face.box))
            if label and label.disputed:
                items.append(Item(number, where, _DISPUTED, _REASONS[-1]))
            elif not (label and label.confirmed):
                items.append(Item(number, where, float(unsureness(face.landmarks)), _REASONS[0]))
    return sorted(items, key=lambda item: -item.concern)


def unsureness(points: Array) -> Array:
    """A point that the model is sure is there, or sure is hidden, is rarely the wrong one."""
    return 0.5 * (points[..., 2] * (1 - points[..., 2])).sum(axis=-1)


def _dog_concerns(dog: Dog) -> dict[int, tuple[float, str]]:
    """The worst row of each run of near-identical frames, unless a person has accepted one of the run."""
    track = dog.track
    poses = (track.points[..., :2] - centre(track.boxes)[:, None]) / side(track.boxes)[:, None, None]
    seen = track.points[..., 2] >= MIN_CONFIDENCE
    modelled = seen & (dog.work.marks != Mark.PLACED) if dog.work else seen
    labels: dict[int, Label] = {}
    for frame, (_, label) in (dog.work.labels if dog.work else {}).items():
        if (row := track.row(frame)) is not None:
            labels[row] = label
    signs = np.zeros((len(track), len(_REASONS)))
    signs[:, 0] = unsureness(track.points)
    wobble = np.linalg.norm(poses[1:-1] - (poses[:-2] + poses[2:]) / 2, axis=2)
    signs[1:-1, 1] = ((wobble > _JUMP) & modelled[1:-1] & seen[:-2] & seen[2:]).sum(axis=1)
    signs[:, 2] = _long_bones(poses, seen)
    signs[:, 3] = dog.doubtful.sum(axis=1) / 3
    signs[[row for row, label in labels.items() if label.confirmed]] = 0
    signs[[row for row, label in labels.items() if label.disputed], 4] = _DISPUTED
    totals, worst = signs.sum(axis=1), set(np.flatnonzero(signs[:, 4]).tolist())
    for run in _runs(poses, seen):
        if not any(row in labels and labels[row].confirmed for row in run):
            worst.add(run[int(totals[run.start : run.stop].argmax())])
    return {row: (float(totals[row]), _REASONS[signs[row].argmax()]) for row in sorted(worst)}


def _long_bones(poses: Array, seen: Array) -> Array:
    """A bone can look short from any angle, but never longer than it is."""
    starts, ends = np.array(DOG.bones).T
    lengths = np.linalg.norm(poses[:, starts] - poses[:, ends], axis=2) * (seen[:, starts] & seen[:, ends])
    return (lengths > np.maximum(_LONG_BONE * np.percentile(lengths, 85, axis=0), 0.3)).sum(axis=1)


def _runs(poses: Array, seen: Array) -> list[range]:
    runs, start = [], 0
    while start < len(poses):
        ahead = slice(start, start + 300)
        moved = np.linalg.norm(poses[ahead] - poses[start], axis=2) * (seen[ahead] & seen[start])
        differs = moved.sum(axis=1) > _SAME_POSE * max(1, seen[start].sum())
        length = int(differs.argmax()) if differs.any() else len(differs)
        runs.append(range(start, start + length))
        start += length
    return runs
