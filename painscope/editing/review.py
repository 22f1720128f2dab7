"""The review queue: the animals and frames that most need a person's eye, worst first."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from painscope.core.animals import Animal
from painscope.core.corrections import Anchor, Label, Mark
from painscope.core.geometry import Array, centre, side
from painscope.core.language import tr
from painscope.core.skeleton import Skeleton
from painscope.core.tracks import MIN_CONFIDENCE
from painscope.editing.document import Document
from painscope.editing.subject import anchor_of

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
        for animal in document.result.animals:
            concerns = _concerns(animal).items()
            items += [Item(number, _where(animal, row), *why) for row, why in concerns]
    return sorted(items, key=lambda item: -item.concern)


def unsureness(points: Array) -> Array:
    """A point that the model is sure is there, or sure is hidden, is rarely the wrong one."""
    return 0.5 * (points[..., 2] * (1 - points[..., 2])).sum(axis=-1)


def _concerns(animal: Animal) -> dict[int, tuple[float, str]]:
    """The worst row of each run of near-identical frames, unless a person has accepted one of the run."""
    track = animal.track
    poses = (track.points[..., :2] - centre(track.boxes)[:, None]) / side(track.boxes)[:, None, None]
    seen = track.points[..., 2] >= MIN_CONFIDENCE
    modelled = seen & (animal.work.marks != Mark.PLACED) if animal.work else seen
    labels: dict[int, Label] = {}
    for frame, (_, label) in (animal.work.labels if animal.work else {}).items():
        if (row := track.row(frame)) is not None:
            labels[row] = label
    signs = np.zeros((len(track), len(_REASONS)))
    signs[:, 0] = unsureness(track.points)
    wobble = np.linalg.norm(poses[1:-1] - (poses[:-2] + poses[2:]) / 2, axis=2)
    signs[1:-1, 1] = animal.species.every_frame * (
        (wobble > _JUMP) & modelled[1:-1] & seen[:-2] & seen[2:]
    ).sum(axis=1)
    signs[:, 2] = _long_bones(animal.skeleton, poses, seen)
    signs[:, 3] = animal.doubtful.sum(axis=1) / 3
    signs[[row for row, label in labels.items() if label.confirmed]] = 0
    signs[[row for row, label in labels.items() if label.disputed], 4] = _DISPUTED
    totals, worst = signs.sum(axis=1), set(np.flatnonzero(signs[:, 4]).tolist())
    key_row = None if animal.key_frame is None else track.row(animal.key_frame)
    for run in _runs(poses, seen) if key_row is None else [range(key_row, key_row + 1)]:
        if not any(row in labels and labels[row].confirmed for row in run):
            worst.add(run[int(totals[run.start : run.stop].argmax())])
    return {row: (float(totals[row]), _REASONS[signs[row].argmax()]) for row in sorted(worst)}


def _long_bones(skeleton: Skeleton, poses: Array, seen: Array) -> Array:
    """A bone can look short from any angle, but never longer than it is."""
    starts, ends = np.array(skeleton.bones, int).reshape(-1, 2).T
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


def _where(animal: Animal, row: int) -> Anchor:
    labelled = animal.work.labels.get(int(animal.track.indices[row])) if animal.work else None
    return labelled[1].anchor if labelled else anchor_of(animal, row)
