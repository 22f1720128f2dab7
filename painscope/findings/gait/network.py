"""The temporal network: what each frame of a sequence of keypoints shows, read from the seconds around it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from painscope.core.geometry import Array, sigmoid
from painscope.core.skeleton import DOG, SPINE
from painscope.findings.gait.gait import Kind
from painscope.inference.folder import ModelFolder
from painscope.inference.runtime import Network

RATE = 30
"""Frames a second."""
FEATURES = 5 * len(DOG)
_WIDTHS = {
    "clocks": 4,
    "steps": 4,
    "contacts": 4,
    "lifted": 4,
    "kinds": len(Kind),
    "hopping": 1,
    "irregular": 1,
}
_WIDTHS |= {"bearing": 2, "elevation": 1, "spine": 1, "posture": 4}
OUTPUTS = {
    name: slice(end - width, end)
    for (name, width), end in zip(_WIDTHS.items(), np.cumsum(list(_WIDTHS.values())).tolist(), strict=True)
}
WIDTH = sum(_WIDTHS.values())
_BLOCK, _CONTEXT = 512, 64


@dataclass(frozen=True)
class SequenceReading:
    """Every array's first axis is frames. Pairs are fore and hind, and limbs are in the order of `LEGS`."""

    clocks: Array
    """exp(2 pi i phase) with phase 0 in the middle of the left leg's stance. It shrinks as it grows unsure."""
    steps: Array
    """Its square, which turns once a step and so needs no knowledge of left and right."""
    contacts: Array
    lifted: Array
    """The probability that a paw is held clear of the ground."""
    kinds: Array
    hopping: Array
    irregular: Array
    bearing: Array
    """Where the camera stands: 1 is in front of the dog, and i on its left."""
    elevation: Array
    """The sine of the angle by which it looks down."""
    spine: Array
    """The pixels that the spine would span if it lay across the picture."""
    posture: Array
    """The heights of the withers and the pelvis as shares of those when standing; the nose's height over the
    withers in spine lengths; and its height over the ground as a share of the withers'."""


def bridged(values: Array) -> Array:
    """Frames x ..., with NaN filled in along time. A column with no value stays NaN."""
    columns, rows = values.reshape(len(values), -1).copy(), np.arange(len(values))
    missing = np.isnan(columns)
    for column in np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0)):
        known = ~missing[:, column]
        columns[:, column] = np.interp(rows, rows[known], columns[known, column])
    return columns.reshape(values.shape)


def features(points: Array) -> tuple[Array, Array]:
    """Frames x `FEATURES`, and each frame's unit of length in pixels.

    `points` is frames x 17 x (x, y, confidence), with NaN for the place of a point that is missing.
    """
    places, known = points[..., :2], ~np.isnan(points[..., :1])
    relative = bridged(places - bridged(places[:, SPINE]).mean(axis=1, keepdims=True))
    ever = ~np.isnan(relative[0, :, 0])
    relative -= relative[:, ever].mean(axis=1, keepdims=True)
    usual = scipy.ndimage.uniform_filter1d(relative, RATE + 1, axis=0)
    radius = np.sqrt((relative[:, ever] ** 2).sum(axis=2).mean(axis=1))
    unit = np.maximum(scipy.ndimage.uniform_filter1d(radius, RATE + 1), 1e-6)
    scaled = np.concatenate([relative, 3 * (relative - usual)], axis=2) / unit[:, None, None]
    table = np.where(known, np.concatenate([scaled.clip(-4, 4), points[..., 2:]], axis=2), 0)
    return table.reshape(len(points), -1).astype(np.float32), unit


def mirrored_features(table: Array) -> Array:
    by_point = table.reshape(*table.shape[:-1], len(DOG), -1)
    return (by_point[..., DOG.mirror, :] * np.array([-1, 1, -1, 1, 1], np.float32)).reshape(table.shape)


def mirrored_outputs(outputs: Array) -> Array:
    mirrored = outputs.copy()
    mirrored[..., OUTPUTS["clocks"]] *= -1
    mirrored[..., OUTPUTS["bearing"]] *= [1, -1]
    for name in ("contacts", "lifted"):
        mirrored[..., OUTPUTS[name]] = outputs[..., OUTPUTS[name]][..., [1, 0, 3, 2]]
    return mirrored


@lru_cache(maxsize=96)
def _block(network: Network, content: bytes) -> Array:
    """Kept, so that a correction in a long video has only its own seconds read again."""
    table = np.frombuffer(content, np.float32).reshape(-1, FEATURES)
    ((plain, mirrored),) = network(np.stack([table, mirrored_features(table)]))
    return ((plain + mirrored_outputs(mirrored)) / 2)[_CONTEXT:-_CONTEXT]


def read(points: Array, models: ModelFolder) -> SequenceReading:
    """`points` is as for `features`, at `RATE`. Mirrored points give exactly the mirrored reading."""
    table, unit = features(points)
    padded, network = np.pad(table, ((_CONTEXT, _CONTEXT), (0, 0))), models.network("dog-gait")
    blocks = (padded[start : start + _BLOCK + 2 * _CONTEXT] for start in range(0, len(table), _BLOCK))
    outputs = np.concatenate([_block(network, block.tobytes()) for block in blocks]).astype(float)
    raw = {name: outputs[:, columns] for name, columns in OUTPUTS.items()}
    clocks, steps, bearing = (
        raw[name][:, ::2] + 1j * raw[name][:, 1::2] for name in ("clocks", "steps", "bearing")
    )
    return SequenceReading(
        clocks,
        steps,
        sigmoid(raw["contacts"]),
        sigmoid(raw["lifted"]),
        scipy.special.softmax(raw["kinds"], axis=1),
        sigmoid(raw["hopping"][:, 0]),
        sigmoid(raw["irregular"][:, 0]),
        bearing[:, 0],
        raw["elevation"][:, 0].clip(0, 0.9),
        unit * np.exp(raw["spine"][:, 0]),
        raw["posture"],
    )
