"""Results as MessagePack, and corrections as JSON."""

from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import msgspec
import numpy as np

from painscope.core.corrections import Correction
from painscope.core.geometry import Array
from painscope.core.results import Result
from painscope.core.skeleton import DOG
from painscope.core.tracks import OPTIONAL_COLUMNS, Dog, Pain, Track
from painscope.dog.findings import with_gait_of_tracks
from painscope.dog.repair import repair
from painscope.findings.clip_pain.calibration import regraded
from painscope.findings.gait.gait import Gait

UNREADABLE = (msgspec.DecodeError, ValueError, TypeError)
"""What decoding damaged content raises."""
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


@dataclass(frozen=True)
class _StoredDog:
    """What was observed. Format 1 stored the gait and the repaired poses too; they are passed over."""

    id: int
    track: Track
    doubtful: Array
    pain: Pain


@dataclass(frozen=True)
class _StoredResult(Result):
    dogs: list[_StoredDog] = field(default_factory=list)  # type: ignore[assignment]


@dataclass(frozen=True)
class Progress:
    """Of a stored result, read without the rest."""

    stopped: bool = False


def pack_result(result: Result) -> bytes:
    dogs = [_StoredDog(dog.id, dog.track, dog.doubtful, dog.pain) for dog in result.dogs]
    return pack(vars(result) | {"path": "", "dogs": dogs})


def unpack_result(content: bytes, path: str) -> Result:
    """With its findings derived afresh, so that none is ever read by other rules than those that made it."""
    stored = unpack(content, _StoredResult)
    _check_arrays(stored)
    dogs = [
        Dog(one.id, one.track, one.doubtful, repair(one.track), regraded(one.pain), Gait())
        for one in stored.dogs
    ]
    dogs = with_gait_of_tracks(dogs, stored.capture_rate)
    return replace(Result(**vars(stored)), path=path, dogs=dogs)


def _check_arrays(result: _StoredResult) -> None:
    """Arrays are stored as bare bytes, so damage to them passes the decoder."""
    for dog in result.dogs:
        track = dog.track
        shapes = [array.shape for array in (track.times, track.boxes, track.points, dog.doubtful)]
        shapes += [getattr(track, name).shape for name in OPTIONAL_COLUMNS]
        if shapes != [
            (len(track), *rest) for rest in ((), (4,), (len(DOG), 3), (len(DOG),), *OPTIONAL_COLUMNS.values())
        ]:
            raise ValueError("a track's columns differ in length")
    tracks = [array for dog in result.dogs for array in (dog.track.times, dog.track.boxes, dog.track.points)]
    if not all((np.abs(array) < 1e9).all() for array in tracks + [face.landmarks for face in result.faces]):
        raise ValueError("a place is not a number")


def to_json(correction: Correction | None) -> str | None:
    return None if correction is None else msgspec.json.encode(correction, enc_hook=_plain).decode()


def from_json(text: str) -> Correction:
    return _corrections.decode(text)
