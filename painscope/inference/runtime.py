"""Runs ONNX networks on OpenVINO."""

import threading
from functools import cache

import openvino

from painscope.core.geometry import Array

PATCH = 14
"""Pixels along one side of a backbone token."""

_threads = 0


def limit_threads(count: int) -> None:
    """Cap the cores used by networks loaded from now on; 0 uses them all."""
    global _threads
    _threads = count


@cache
def _core() -> openvino.Core:
    return openvino.Core()


class Network:
    """One compiled network. Calls from several threads take turns."""

    def __init__(self, onnx: bytes) -> None:
        settings = {
            # What is not int8 stays float32, so that findings do not depend on the processor having bf16.
            "INFERENCE_PRECISION_HINT": "f32",
            "INFERENCE_NUM_THREADS": _threads,
            "ENABLE_CPU_PINNING": False,
        }
        compiled = _core().compile_model(_core().read_model(onnx), "CPU", settings)
        self._request = compiled.create_infer_request()
        self._lock = threading.Lock()

    def __call__(self, *inputs: Array) -> tuple[Array, ...]:
        with self._lock:
            return self._request.infer(inputs).to_tuple()
