"""Runs ONNX networks on OpenVINO."""

import os
import threading
import timeit
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from queue import LifoQueue
from weakref import WeakValueDictionary

import cv2
import numpy as np
import openvino

from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array
from painscope.core.memory import release
from painscope.inference.shelf import StoredModel

PATCH = 14
"""Pixels along one side of a backbone token."""
_EXTERNAL_DATA = b"\x0a\x08location\x12"
"""How ONNX, in Protocol Buffers, starts to name another file that holds weights."""
_TRY_GPU_AFTER = 100
"""Calls. Compiling for a GPU takes seconds, which only a long job wins back."""
_MOST_STREAMS = 8
"""Python's own share of the work keeps more from helping."""
_threads = 0
_sharing = ContextVar("sharing", default=False)


def limit_threads(most: int) -> None:
    """Cap the cores used by libraries and networks that are loaded from now on; 0 uses them all."""
    global _threads
    _threads = most
    if most:
        os.environ["OMP_NUM_THREADS"] = str(most)
        cv2.setNumThreads(most)


_CORE = openvino.Core()


def gpus() -> list[str]:
    """The runtime lists any OpenCL device, and is made for Intel's. On others it compiles for minutes."""
    found = (device for device in _CORE.available_devices if device.startswith("GPU"))
    return [device for device in found if "Intel" in _CORE.get_property(device, "FULL_DEVICE_NAME")]


def _timed(request: openvino.InferRequest, inputs: tuple[Array, ...]) -> tuple[tuple[Array, ...], float]:
    answer = request.infer(inputs).to_tuple()
    return answer, min(timeit.repeat(lambda: request.infer(inputs), number=1, repeat=3))


def streams() -> int:
    """How many calls can run side by side. Each has two cores or more, and its own copy of the working memory."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min((_threads or cores) // 2, _MOST_STREAMS))


@contextmanager
def side_by_side() -> Iterator[None]:
    """Within it, this thread's calls take a share of the cores and leave the rest to other threads."""
    token = _sharing.set(True)
    try:
        yield
    finally:
        _sharing.reset(token)


class Network:
    """One network, compiled when it is first needed. It may be called from any thread."""

    def __init__(self, load: Callable[[], bytes], name: str = "The model") -> None:
        """`load` gives the ONNX file, which is then not held beside its compiled form."""
        self._load, self._name, self._lock, self._calls = load, name, threading.Lock(), count(1)
        self._idle: dict[int, LifoQueue[openvino.InferRequest]] = {}
        """By the number of streams. A request serves one call at a time."""
        self.device = "CPU"
        self.gpu_trial: threading.Thread | None = None

    def _compiled(self, device: str, streams: int) -> LifoQueue[openvino.InferRequest]:
        # An ONNX file starts with the number of its version. The runtime would also take other formats, which
        # can name further files or libraries.
        if not (onnx := self._load()).startswith(b"\x08") or _EXTERNAL_DATA in onnx:
            raise PainscopeError(
                f"{self._name} is not ONNX with all its weights inside. Export it as one ONNX file."
            )
        # What is not int8 stays float32, so that findings do not depend on the processor having bf16.
        settings: dict[str, object] = {"INFERENCE_PRECISION_HINT": "f32", "NUM_STREAMS": streams}
        if device == "CPU":
            settings |= {
                "INFERENCE_NUM_THREADS": _threads,
                "ENABLE_CPU_PINNING": False,
            }
        compiled, idle = (
            _CORE.compile_model(_CORE.read_model(onnx), device, settings),
            LifoQueue[openvino.InferRequest](),
        )
        for _ in range(streams):
            idle.put(compiled.create_infer_request())
        return idle

    @contextmanager
    def _request(self) -> Iterator[openvino.InferRequest]:
        wanted = streams() if _sharing.get() else 1
        with self._lock:
            try:
                if wanted not in self._idle:
                    self._idle[wanted] = self._compiled("CPU", wanted)
                    release()
                idle = self._idle[wanted]
            except RuntimeError as error:
                cause = str(error).strip().splitlines()[-1]
                raise PainscopeError(
                    f"{self._name} cannot be run ({cause}). Export it as ONNX again."
                ) from error
        request = idle.get()
        try:
            yield request
        finally:
            idle.put(request)

    def input_shape(self) -> list[int | None]:
        """None where any size will do."""
        with self._request() as request:
            shape = request.model_inputs[0].get_partial_shape()
        return [axis.get_length() if axis.is_static else None for axis in shape]

    def __call__(self, *inputs: Array) -> tuple[Array, ...]:
        if not _sharing.get() and next(self._calls) == _TRY_GPU_AFTER:
            self.gpu_trial = threading.Thread(target=self._try_gpus, args=[tuple(map(np.copy, inputs))])
            self.gpu_trial.start()
        with self._request() as request:
            return request.infer(inputs).to_tuple()

    def _try_gpus(self, inputs: tuple[Array, ...]) -> None:
        """Drivers differ, so a GPU takes over only if it gives the processor's answer, and sooner."""
        for device in gpus():
            with suppress(RuntimeError, PainscopeError):
                rivals = self._compiled(device, 1)
                theirs, they_take = _timed(rivals.queue[0], inputs)
                with self._request() as request:
                    ours, we_take = _timed(request, inputs)
                errors = [
                    np.linalg.norm(a - b) / (np.linalg.norm(a) + 1e-6)
                    for a, b in zip(ours, theirs, strict=True)
                ]
                if np.max(errors) < 0.05 and they_take < 0.8 * we_take:
                    self._idle[1], self.device = rivals, device


_networks: WeakValueDictionary[tuple[Path, str], Network] = WeakValueDictionary()
_networks_lock = threading.Lock()


def shared_network(model: StoredModel) -> Network:
    """The one that is in use for these weights, if any is."""
    key = (model.path, model.card.sha256)
    with _networks_lock:
        return _networks.get(key) or _networks.setdefault(key, Network(model.weights, model.path.name))
