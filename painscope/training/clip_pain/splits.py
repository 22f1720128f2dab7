"""Splits clips by dog. No dog is ever on two sides."""

from dataclasses import dataclass, replace

import numpy as np

from painscope.training.clip_pain.clips import Example
from painscope.training.clip_pain.protocol import Protocol

_TEST_SHARE = 0.13


@dataclass(frozen=True)
class DataSplit:
    training: list[Example]
    stopping: list[Example]
    """For early stopping."""
    test: list[Example]


def _by_class(clips: list[Example], seed: int) -> list[list[str]]:
    """The dogs that are ever in pain, and the others, each in a random order."""
    in_pain, rng = {clip.dog for clip in clips if clip.in_pain}, np.random.default_rng(seed)
    return [
        rng.permutation(sorted(dogs)).tolist() for dogs in (in_pain, {clip.dog for clip in clips} - in_pain)
    ]


def _split(clips: list[Example], stopping: set[str], test: set[str]) -> DataSplit:
    sides = ({clip.dog for clip in clips} - stopping - test, stopping, test)
    return DataSplit(*([clip for clip in clips if clip.dog in dogs] for dogs in sides))


def splits(clips: list[Example], protocol: Protocol, seed: int) -> list[DataSplit]:
    classes = _by_class(clips, seed)
    held = (
        set()
        if protocol.rotate
        else {dog for dogs in classes for dog in dogs[: max(1, round(_TEST_SHARE * len(dogs)))]}
    )
    dealt = [dog for dogs in classes for dog in dogs if dog not in held]
    folds = [set(dealt[number :: protocol.folds]) for number in range(protocol.folds)]
    return [_split(clips, fold, held or folds[number - 1]) for number, fold in enumerate(folds)]


def untested_split(clips: list[Example], protocol: Protocol, seed: int) -> DataSplit:
    """For the model that is kept."""
    return _split(clips, {dog for dogs in _by_class(clips, seed) for dog in dogs[:: protocol.folds]}, set())


def with_shuffled_labels(clips: list[Example], seed: int) -> list[Example]:
    """Each dog takes another's label, so nothing is left to learn."""
    in_pain, others = _by_class(clips, seed)
    chosen = set(np.random.default_rng([seed, 1]).permutation(in_pain + others)[: len(in_pain)])
    return [replace(clip, in_pain=clip.dog in chosen, kind="") for clip in clips]
