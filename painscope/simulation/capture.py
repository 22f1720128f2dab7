"""The takes of `dog-motion` (Zhang, Starke, Komura and Saito 2018), and the even strides made from them."""

from dataclasses import dataclass, fields, replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import scipy

from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array
from painscope.findings.gait.gait import Kind, kind_of_lag
from painscope.simulation.body import (
    BACK,
    FORE_HALF,
    HEAD,
    HIPS,
    JOINTS,
    MIRROR,
    NECK,
    NOSE,
    PAWS,
    ROOTS,
    forwards,
    turned,
)

RATE = 60
_PHASES = 48
_RUNNING = 2300
"""Millimetres a second: above the captured dog's fastest trot."""


@dataclass(frozen=True)
class Motion:
    """What a dog did, with the truth about it. Every array's first axis is frames."""

    joints: Array
    clocks: Array
    """For the fore and the hind legs, exp(2 pi i phase), with phase 0 in the middle of the left leg's stance.

    It is 0 where that end takes no alternating steps.
    """
    contacts: Array
    """Frames x limbs, as is `lifted`: 1 where the paw is held clear of the ground."""
    lifted: Array
    kinds: Array
    """Of `Kind`; `UNKNOWN` where the dog does not go along."""
    hopping: Array
    irregular: Array

    def __getitem__(self, frames: Array) -> Self:
        return replace(self, **{one.name: getattr(self, one.name)[frames] for one in fields(self)})


@dataclass(frozen=True)
class Stride:
    """One captured stride on the spot, heading along x, averaged with its mirror image to make it even."""

    joints: Array
    """Phases x joints x 3. Each half of the dog starts in the middle of its left leg's stance."""
    seconds: float
    length: float
    lag: float
    """How long the left foreleg follows the left hind, as a share of the stride."""
    duty: tuple[float, float]
    """The share of the stride that a fore and a hind paw are down."""

    def at(self, phases: Array, joints: list[int]) -> Array:
        rows, beyond = np.divmod(phases % 1 * _PHASES, 1)
        own, rows, beyond = self.joints[:, joints], rows.astype(int), beyond[:, None, None]
        return (1 - beyond) * own[rows % _PHASES] + beyond * own[(rows + 1) % _PHASES]

    @property
    def nose_height(self) -> float:
        return float((self.joints[:, NOSE, 2] - self.joints[:, NECK, 2]).mean())


@dataclass(frozen=True)
class Capture:
    takes: list[Motion]
    strides: list[Stride]


@cache
def read_capture(data: Path) -> Capture:
    paths = sorted((data / "dog-motion/takes").glob("*.npz"))
    if not paths:
        raise PainscopeError(f"{data} has no dog-motion/takes. Give the folder of the public data sets.")
    takes, strides = [], []
    for path in paths:
        with np.load(path) as file:
            joints = file["millimetres"][:, [list(file["joints"]).index(name) for name in JOINTS]]
        takes.append(_labelled(joints.astype(float)))
        strides += _even_strides(takes[-1])
    return Capture(takes, strides)


def _speeds(places: Array, frames: float) -> Array:
    return RATE * np.linalg.norm(scipy.ndimage.gaussian_filter1d(places[..., :2], frames, 0, 1), axis=-1)


def _labelled(joints: Array) -> Motion:
    speed = _speeds(joints[:, BACK], 8)
    slow = _speeds(joints[:, PAWS], 1) < np.maximum(200, 0.5 * speed)[:, None]
    contacts = scipy.ndimage.median_filter((slow & (joints[:, PAWS, 2] < 75)).astype(np.uint8), (3, 1))
    middles = [
        np.array([(span.start + span.stop - 1) / 2 for (span,) in scipy.ndimage.find_objects(stances)])
        for stances, _ in map(scipy.ndimage.label, contacts.T)
    ]
    clocks = np.column_stack([_clock(middles[left], middles[left + 1], len(joints)) for left in (0, 2)])
    clocks[(speed < 180) | (speed > _RUNNING)] = 0
    lags = np.angle(clocks[:, 1] * clocks[:, 0].conj()) / (2 * np.pi)
    kinds = np.where(clocks.all(axis=1), kind_of_lag(lags), np.where(speed > 1700, Kind.RUN, Kind.UNKNOWN))
    clocks[kinds == Kind.RUN] = 0
    none = np.zeros(len(joints))
    return Motion(joints, clocks, contacts.astype(float), 0.0 * contacts, kinds, none, none)


def _clock(left: Array, right: Array, frames: int) -> Array:
    clock = np.zeros(frames, complex)
    for start, end in pairwise(left):
        between = (right[(right > start) & (right < end)] - start) / (end - start)
        if 15 < end - start < 90 and len(between) == 1 and abs(between[0] - 0.5) < 0.16:
            rows = np.arange(int(start), int(end) + 1)
            clock[rows] = np.exp(2j * np.pi * (rows - start) / (end - start))
    return clock


def _even_strides(take: Motion) -> list[Stride]:
    strides, phases = [], np.angle(take.clocks[:, 1])
    for start, end in pairwise(np.flatnonzero((phases[:-1] < 0) & (phases[1:] >= 0)) + 1):
        joints = take.joints[start : end + 1]
        travel = joints[-1, ROOTS].mean(axis=0) - joints[0, ROOTS].mean(axis=0)
        length, ahead = float(np.hypot(*travel[:2])), forwards(joints)
        steady = np.abs(joints[-1] - joints[0] - travel)[[HIPS, NECK, HEAD, *PAWS]].max() < 95
        if (
            take.clocks[start:end].all()
            and length > 400
            and steady
            and (ahead @ travel).min() > 0.94 * length
        ):
            apart = (take.clocks[start:end, 1] * take.clocks[start:end, 0].conj()).mean()
            lag = float(np.angle(apart) / (2 * np.pi) + 0.2) % 1 - 0.2
            level = turned(joints - joints[0, BACK] * [1, 1, 0], -np.arctan2(travel[1], travel[0]))
            fore, hind = take.contacts[start:end].reshape(-1, 2, 2).mean(axis=(0, 2))
            strides.append(Stride(_even(level, lag), (end - start) / RATE, length, lag, (fore, hind)))
    return strides


def _even(joints: Array, lag: float) -> Array:
    """Closed into a loop, and without the captured dog's own unevenness."""
    drift = np.linspace(-0.5, 0.5, len(joints))[:, None, None] * (joints[-1] - joints[0])
    spectrum = np.fft.rfft((joints - drift)[:-1], axis=0, norm="forward")[:9]
    spectrum[:, FORE_HALF] *= np.exp(2j * np.pi * lag * np.arange(len(spectrum)))[:, None, None]
    loop = np.fft.irfft(spectrum, _PHASES, axis=0, norm="forward")
    loop[..., 0] -= loop[:, BACK, 0].mean()
    return (loop + np.roll(loop[:, MIRROR], _PHASES // 2, axis=0) * [1, -1, 1]) / 2
