"""Names a checkpoint or a cache by everything that it is made from."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import ModuleType

import numpy as np

import painscope
from painscope.records.recordings import content_hash


def _source_files(module: ModuleType) -> list[Path]:
    """The packaged app has none. There the version stands for them."""
    path = Path(module.__file__ or "")
    return sorted(
        path.parent.rglob("*.py") if path.stem == "__init__" else path.parent.glob(f"{path.stem}.py")
    )


def _pieces(value: object, files: dict[Path, str]) -> Iterator[bytes]:
    parts: object
    if isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}".encode()
        yield repr(value.tolist()).encode() if value.dtype.hasobject else value.tobytes()
        return
    if isinstance(value, Path):
        if value not in files:
            files[value] = content_hash(value) if value.is_file() else str(value)
        parts = files[value]
    elif isinstance(value, ModuleType):
        parts = _source_files(value)
    elif is_dataclass(value):
        parts = [getattr(value, field.name) for field in fields(value)]
    elif isinstance(value, Mapping):
        parts = list(value.items())
    else:
        parts = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
    if isinstance(parts, list | tuple):
        yield f"[{len(parts)}".encode()
        for part in parts:
            yield from _pieces(part, files)
    else:
        yield repr(parts).encode(errors="replace") + b"\0"


def key_of(*ingredients: object) -> str:
    """A digest of these and of Painscope's version, the same in every process.

    Arrays, dataclasses and containers count by all that they hold, a file by its content and not its name, and
    a module or package by its source.
    """
    digest = hashlib.sha256(painscope.__version__.encode())
    for piece in _pieces(ingredients, {}):
        digest.update(piece)
    return digest.hexdigest()[:16]
