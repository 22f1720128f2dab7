"""AdamW, in NumPy."""

from collections.abc import Callable

import numpy as np

from painscope.core.geometry import Array
from painscope.inference.refit import Layers
from painscope.training.job import Job

_RATE, _DECAY = 2e-3, 0.3


def descend(
    refit: Layers, gradients: Callable[[], tuple[float, list[Array]]], steps: int, job: Job, stage: str
) -> None:
    """Changes the layers in place. `gradients` draws a batch, and gives its loss and each layer's gradient."""
    layers, recent = (refit.first, refit.second), []
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    for step in range(1, steps + 1):
        loss, by_layer = gradients()
        rate = _RATE * min(step / 30, 1, 2 * (1 - step / (steps + 1)))
        for layer, gradient, (mean, square) in zip(layers, by_layer, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            layer -= rate * (mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-6) + _DECAY * layer)
        recent.append(loss)
        if step % 20 == 0:
            job.report(stage, step, steps, {"training loss": float(np.mean(recent[-20:]))})
