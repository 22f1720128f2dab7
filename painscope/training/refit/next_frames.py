"""The pictures whose labels would teach a model most."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from painscope.core.corrections import Label, of_kind
from painscope.editing.document import Document
from painscope.editing.frame_states import FrameState, frame_states
from painscope.editing.review import review_queue
from painscope.media.files import is_video
from painscope.records.workspace import Workspace
from painscope.training.refit.samples import has_points, recordings_to_learn_from

_COUNT = 8
_APART_FRAMES = 15
"""Nearer frames are too alike to teach more than one does."""


def frames_to_label(path: Path, species: str | None, of_units: bool = False) -> list[str]:
    """In words: the head of the review queue or, with no species, where no animal was found.

    Every file gives its best before any gives a second.
    """
    ranked: list[tuple[int, float, str]] = []
    with Workspace(path) as workspace:
        for recording in recordings_to_learn_from(workspace):
            document, name = Document.load(workspace, recording), Path(recording.path).name
            if species and document.result.species != species:
                continue
            labels = of_kind(document.corrections, Label)
            done = [
                one.anchor.frame
                for one in labels
                if (one.units if of_units else has_points(one) or one.deleted)
            ]
            turn = 0
            for frame, worth in _doubtful(document) if species else _empty(document):
                if turn < _COUNT and all(abs(frame - other) >= _APART_FRAMES for other in done):
                    ranked.append((turn, -worth, f"{name}, frame {frame}" if is_video(name) else name))
                    done.append(frame)
                    turn += 1
    return [words for *_, words in sorted(ranked)[:_COUNT]]


def _doubtful(document: Document) -> Iterator[tuple[int, float]]:
    return ((item.where.frame, item.concern) for item in review_queue([document]))


def _empty(document: Document) -> Iterator[tuple[int, float]]:
    """The middle of each stretch without an animal, the longest first."""
    if document.result.frame_count and any(one.key_frame is not None for one in document.result.animals):
        # Faces are labelled in one frame each, so the others say nothing.
        return
    empty = frame_states(document) == FrameState.EMPTY
    stretches = np.flatnonzero(np.diff(empty, prepend=False, append=False)).reshape(-1, 2).tolist()
    for start, stop in sorted(stretches, key=lambda one: one[0] - one[1]):
        yield (start + stop) // 2, stop - start
