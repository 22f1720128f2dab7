"""Reads the plain values out of a pickle's bytes. Nothing that it names is imported, looked up or called."""

import pickletools
from dataclasses import dataclass
from typing import Any

import numpy as np

_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_TUPLES = {"EMPTY_TUPLE": 0, "TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3}
_LITERALS = ("INT", "LONG", "FLOAT", "STRING", "UNICODE", "BYTES")


@dataclass
class _Call:
    """The record of a call that the pickle asks for."""

    name: str
    arguments: Any
    state: Any = None


def plain_values(pickled: bytes) -> Any:
    """Lists, tuples, text and numbers, NumPy's too. Raises ValueError for anything else."""
    try:
        return _walk(pickled)
    except (LookupError, AttributeError, TypeError) as error:
        raise ValueError("it holds a damaged pickle") from error


def _walk(pickled: bytes) -> Any:
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[Any, Any] = {}

    def since(start: int) -> list[Any]:
        items = stack[start:]
        del stack[start:]
        return items

    for opcode, argument, _ in pickletools.genops(pickled):
        match name := opcode.name:
            case "PROTO" | "FRAME" | "STOP":
                pass
            case "MARK":
                marks.append(len(stack))
            case "PUT" | "BINPUT" | "LONG_BINPUT" | "MEMOIZE":
                memo[len(memo) if argument is None else argument] = stack[-1]
            case "GET" | "BINGET" | "LONG_BINGET":
                stack.append(memo[argument])
            case "EMPTY_LIST":
                stack.append([])
            case "LIST" | "TUPLE":
                stack.append(since(marks.pop()))
            case "APPEND" | "APPENDS":
                items = since(marks.pop() if name == "APPENDS" else -1)
                stack[-1].extend(items)
            case "GLOBAL":
                stack.append(str(argument).split()[-1])
            case "STACK_GLOBAL":
                stack.append(since(-2)[1])
            case "REDUCE":
                stack.append(_known(_Call(*since(-2))))
            case "BUILD":
                state = stack.pop()
                stack[-1].state = state
            case _ if name in _CONSTANTS:
                stack.append(_CONSTANTS[name])
            case _ if name in _TUPLES:
                stack.append(since(len(stack) - _TUPLES[name]))
            case _ if any(literal in name for literal in _LITERALS):
                stack.append(argument)
            case _:
                raise ValueError("it holds a pickled Python object, which is never loaded")
    return _object_array(stack[-1]) if isinstance(stack[-1], _Call) else stack[-1]


def _known(call: _Call) -> Any:
    match call:
        case _Call("encode", [str(text), "latin1"]):
            return text.encode("latin1")
        case _Call("scalar", [_Call("dtype", [str(code), *_]), bytes(raw)]) if code[0] in "fiuU":
            return np.frombuffer(raw, f"<{code[0]}{int(code[1:])}")[0].item()
        case _Call("dtype" | "_reconstruct"):
            return call
    raise ValueError("it holds a pickled Python object, which is never loaded")


def _object_array(call: _Call) -> Any:
    _, shape, _, _, items = call.state
    if not all(isinstance(item, str | float | int | None) for item in items):
        raise ValueError("it holds cells that are neither text nor numbers")
    return np.array(list(items), object).reshape(shape)
