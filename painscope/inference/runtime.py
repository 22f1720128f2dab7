"""Runs ONNX networks on OpenVINO."""

import hashlib
import logging
import os
import threading
import time
from contextlib import suppress
from weakref import WeakValueDictionary

import cv2
import numpy as np
import openvino

from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array

PATCH = 14
"""Pixels along one side of a backbone token."""
_EXTERNAL_DATA = b"\x0a\x08location\x12"
"""How ONNX, in Protocol Buffers, starts to name another file that holds weights."""
_TRY_GPU_AFTER = 100
"""Calls. Compiling for a GPU takes seconds, which only a long job wins back."""
_threads = 0


def limit_threads(count: int) -> None:
    """Cap the cores used by libraries and networks that are loaded from now on; 0 uses them all."""
    global _threads
    _threads = count
    if count:
        os.environ["OMP_NUM_THREADS"] = str(count)
        cv2.setNumThreads(count)


_CORE = openvino.Core()


def gpus() -> list[str]:
    return [device for device in _CORE.available_devices if device.startswith("GPU")]


def _seconds(request: openvino.InferRequest, inputs: tuple[Array, ...]) -> float:
    start = time.perf_counter()
    request.infer(inputs)
    return time.perf_counter() - start


class Network:
    """One network, compiled when it is first needed. Calls from several threads take turns."""

    def __init__(self, onnx: bytes, name: str = "The model") -> None:
        # An ONNX file starts with the number of its version. The runtime would also take other formats, which
        # can name further files or libraries.
        if not onnx.startswith(b"\x08") or _EXTERNAL_DATA in onnx:
            raise PainscopeError(
                f"{name} is not ONNX with all its weights inside. Export it as one ONNX file."
            )
        self._onnx, self._name, self._lock, self._calls = onnx, name, threading.Lock(), 0
        self._ready: openvino.InferRequest | None = None
        self.device = "CPU"
        self.gpu_trial: threading.Thread | None = None

    def _compiled(self, device: str) -> openvino.InferRequest:
        # What is not int8 stays float32, so that findings do not depend on the processor having bf16.
        settings: dict[str, object] = {"INFERENCE_PRECISION_HINT": "f32"}
        if device == "CPU":
            settings |= {"INFERENCE_NUM_THREADS": _threads, "ENABLE_CPU_PINNING": False}
        return _CORE.compile_model(_CORE.read_model(self._onnx), device, settings).create_infer_request()

    @property
    def _request(self) -> openvino.InferRequest:
        """Under the lock. Python 3.11's `cached_property` would make every network wait for any that compiles."""
        try:
            self._ready = self._ready or self._compiled("CPU")
        except RuntimeError as error:
            cause = str(error).strip().splitlines()[-1]
            raise PainscopeError(f"{self._name} cannot be run ({cause}). Export it as ONNX again.") from error
        return self._ready

    def input_shape(self) -> list[int | None]:
        """None where any size will do."""
        with self._lock:
            shape = self._request.model_inputs[0].get_partial_shape()
        return [axis.get_length() if axis.is_static else None for axis in shape]

    def __call__(self, *inputs: Array) -> tuple[Array, ...]:
        with self._lock:
            self._calls += 1
            if self._calls == _TRY_GPU_AFTER:
                self.gpu_trial = threading.Thread(target=self._try_gpus, args=[tuple(map(np.copy, inputs))])
                self.gpu_trial.start()
            return self._request.infer(inputs, share_inputs=True).to_tuple()

    def _try_gpus(self, inputs: tuple[Array, ...]) -> None:
        """Drivers differ, so a GPU takes over only if it gives the processor's answer, and sooner."""
        for device in gpus():
            with suppress(RuntimeError):
                rival = self._compiled(device)
                theirs = rival.infer(inputs).to_tuple()
                with self._lock:
                    ours = self._request.infer(inputs).to_tuple()
                    errors = [
                        np.linalg.norm(a - b) / (np.linalg.norm(a) + 1e-6)
                        for a, b in zip(ours, theirs, strict=True)
                    ]
                    ours_take, theirs_take = (
                        min(_seconds(one, inputs) for _ in range(3)) for one in (self._request, rival)
                    )
                    if np.max(errors) < 0.05 and theirs_take < 0.8 * ours_take:
                        self._ready, self.device = rival, device
                        logging.getLogger("painscope").info("%s runs on %s", self._name, device)


_networks: WeakValueDictionary[bytes, Network] = WeakValueDictionary()
_networks_lock = threading.Lock()


def shared_network(onnx: bytes, name: str) -> Network:
    """The one that is in use for these weights, if any is."""
    key = hashlib.sha256(onnx).digest()
    with _networks_lock:
        return _networks.get(key) or _networks.setdefault(key, Network(onnx, name))
