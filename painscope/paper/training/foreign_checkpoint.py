"""Reads the weights in another tool's torch checkpoint, and runs none of the code that it names."""

import zipfile
from collections import OrderedDict
from pathlib import Path

import torch
from torch import Tensor
from torch._weights_only_unpickler import get_globals_in_pkl

_PICKLES = 4
"""A checkpoint that is no ZIP starts with a magic number, a protocol, facts of the system, and the object."""


class _Inert:
    """Stands in for whatever else a checkpoint holds, such as its training log."""

    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, _: object) -> None:
        pass


class _PlainDict:
    """Stands in for a kind of dictionary, such as mmengine's ConfigDict: torch fills only the plain kinds."""

    def __new__(cls, *_: object) -> OrderedDict[object, object]:  # type: ignore[misc]
        return OrderedDict()


def _names_in(path: Path) -> set[str]:
    """Of the classes and functions that unpickling would call. torch's public way lists them only in a ZIP."""
    if zipfile.is_zipfile(path):
        return set(torch.serialization.get_unsafe_globals_in_checkpoint(path))
    with path.open("rb") as file:
        return {name for _ in range(_PICKLES) for name in get_globals_in_pkl(file)}


def read_weights(path: Path) -> dict[str, Tensor]:
    stand_ins = [
        (type("StandIn", (_PlainDict if name.lower().endswith("dict") else _Inert,), {}), name)
        for name in _names_in(path)
    ]
    with torch.serialization.safe_globals(list(stand_ins)):
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    weights = checkpoint.get("state_dict", checkpoint)
    # Training on several GPUs wraps the network in a module.
    return {name.removeprefix("module."): weight for name, weight in weights.items()}
