"""Results as MessagePack, and corrections as JSON."""

from typing import Any, TypeVar

import msgspec
import numpy as np

from painscope.core.corrections import Correction
from painscope.core.results import Result
from painscope.core.skeleton import DOG

Stored = TypeVar("Stored")
_corrections = msgspec.json.Decoder(Correction)


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray):
        return [value.dtype.str, value.shape, value.tobytes()]
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError(type(value))


def _array(_: type, stored: Any) -> object:
    kind, shape, content = stored
    return np.frombuffer(content, kind).reshape(shape)


def pack(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_plain)


def unpack(content: bytes, kind: type[Stored]) -> Stored:
    return msgspec.msgpack.decode(content, type=kind, dec_hook=_array)


def checked(result: Result) -> Result:
    """Arrays are stored as bare bytes, so damage to them passes the decoder."""
    for dog in result.dogs:
        track = dog.track
        shapes = [array.shape for array in (track.times, track.boxes, track.points, dog.doubtful)]
        if shapes != [(len(track), *rest) for rest in ((), (4,), (len(DOG), 3), (len(DOG),))]:
            raise ValueError("a track's columns differ in length")
    tracks = [array for dog in result.dogs for array in (dog.track.times, dog.track.boxes, dog.track.points)]
    if not all((np.abs(array) < 1e9).all() for array in tracks + [face.landmarks for face in result.faces]):
        raise ValueError("a place is not a number")
    return result


def to_json(correction: Correction | None) -> str | None:
    return None if correction is None else msgspec.json.encode(correction, enc_hook=_plain).decode()


def from_json(text: str) -> Correction:
    return _corrections.decode(text)
