"""Results as MessagePack, and corrections as JSON."""

from typing import Any, TypeVar

import msgspec
import numpy as np

from painscope.core.corrections import Correction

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


def to_json(correction: Correction | None) -> str | None:
    return None if correction is None else msgspec.json.encode(correction, enc_hook=_plain).decode()


def from_json(text: str) -> Correction:
    return _corrections.decode(text)
