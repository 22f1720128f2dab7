"""A dog that goes along on one captured stride, sound or with a constructed fault."""

from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import Self

import numpy as np
import scipy
from numpy.random import Generator

from painscope.core.geometry import Array
from painscope.core.skeleton import LEGS
from painscope.findings.gait.gait import Kind
from painscope.simulation.body import (
    FORE_HALF,
    JOINTS,
    LIMBS,
    TAIL,
    UP,
    Build,
    forwards,
    moved,
    reach,
    spine_length,
    turned,
    wander,
)
from painscope.simulation.capture import Capture, Motion, Stride

_LAGS = {Kind.PACE: (-0.03, 0.07), Kind.WALK: (0.16, 0.3), Kind.TROT: (0.44, 0.54)}
_HIND_HALF = [joint for joint in range(len(JOINTS)) if joint not in FORE_HALF]


class Fault(StrEnum):
    NONE = auto()
    LIMP = auto()
    TOE_TOUCHING = auto()
    CARRIED = auto()
    SKIPPING = auto()
    BUNNY_HOP = auto()
    IRREGULAR = auto()


@dataclass(frozen=True)
class Hold:
    """How a lifted paw is held. Millimetres are from where it would be, on average."""

    height: float = 120
    ahead: float = 0
    swing: float = 0.2
    """The share of its usual swing that it keeps. Below 0 it swings with its twin."""

    @classmethod
    def random(cls, rng: Generator) -> Self:
        return cls(30 * 6 ** rng.random(), rng.uniform(-50, 90), rng.uniform(-0.45, 0.45))


@dataclass(frozen=True)
class Style:
    """A dog's own way of going, against the captured dog's."""

    stance: float = 1.0
    step: float = 1.0
    lift: float = 1.0

    @classmethod
    def random(cls, rng: Generator) -> Self:
        return cls(*np.exp(rng.normal([0, -0.04, 0], [0.08, 0.14, 0.3])).clip(0.5, [1.15, 1.15, 1.8]))


@dataclass(frozen=True)
class Lameness:
    fault: Fault = Fault.NONE
    limb: str | None = None
    size: float = 0.0
    """The once-a-stride rise and fall of the sore end, the head or the pelvis, in spine lengths."""
    lead: float = 0.0
    """Strides by which that end is highest before the middle of the sore limb's stance.

    At 0 only the low points differ, as in supporting lameness; at a quarter only the high points.
    """
    withers: float = 0.3
    """The share of a head nod that the withers take part in."""
    compensation: float = 0.0
    """The other end's rise and fall, as a share of the sore end's."""
    shortened: float = 1.0
    """The sore limb's stance and step, against its twin's."""
    hold: Hold = field(default_factory=Hold)


@dataclass(frozen=True)
class Walker:
    stride: Stride
    kind: Kind
    lag: float
    seconds: float
    build: Build = field(default_factory=Build)
    lameness: Lameness = field(default_factory=Lameness)
    restless: float = 1.0
    """How much its rhythm, path, head and tail vary. At 0 every stride is the same."""
    style: Style = field(default_factory=Style)

    def motion(self, times: Array, rng: Generator) -> Motion:
        fault, limb = self.lameness.fault, self.lameness.limb
        hind = times / self.seconds + rng.random() + 0.04 * self.restless * wander(rng, times, 1.2)
        ends = np.column_stack([hind - self.lag + 0.012 * self.restless * wander(rng, times, 0.7), hind])
        # Each leg's phase in the stride's table, where a right leg stands at a half.
        phases = ends.repeat(2, axis=1)
        if fault is Fault.BUNNY_HOP:
            phases[:, 3] += rng.uniform(0.38, 0.62)
        out_of_time = rng.uniform(0.09, 0.16) if fault is Fault.IRREGULAR else 0.018 * self.restless
        phases += out_of_time * wander(rng, times, 0.8 * self.seconds, 4)
        joints, contacts = self._on_the_spot(ends, phases)
        clocks = np.exp(2j * np.pi * (phases[:, ::2] + phases[:, 1::2]) / 2)
        lifted = np.zeros((len(times), len(LEGS)))
        if limb and fault in (Fault.CARRIED, Fault.SKIPPING):
            lifted[:, list(LEGS).index(limb)] = 1 if fault is Fault.CARRIED else _now_and_then(hind, rng)
        if fault is Fault.IRREGULAR:
            joints = _staggering(joints, times / self.seconds, rng)
        joints = moved(joints, *self._shifts(ends, lifted, spine_length(joints), times, rng))
        joints[:, TAIL[1:], 1] += self.restless * np.outer(wander(rng, times, 0.2), [20, 50])
        heading = 0.05 * self.restless * wander(rng, times, 2.0)
        steps = np.gradient(hind)[:, None] * turned(
            np.array([self.stride.length * self.style.step / self.style.stance, 0, 0]), heading
        )
        joints = turned(joints, heading[:, None]) + steps.cumsum(axis=0)[:, None]
        hopping, irregular = (
            np.full(len(times), float(fault is one)) for one in (Fault.BUNNY_HOP, Fault.IRREGULAR)
        )
        clocks[:, 1] *= 1 - hopping
        kinds = np.full(len(times), self.kind)
        motion = holding_up(
            Motion(joints, clocks, contacts, 0 * lifted, kinds, hopping, irregular),
            lifted,
            self.lameness.hold,
        )
        return replace(motion, joints=self.build.of(motion.joints))

    def _on_the_spot(self, ends: Array, phases: Array) -> tuple[Array, Array]:
        joints = np.empty((len(ends), len(JOINTS), 3))
        for half, phase in zip((FORE_HALF, _HIND_HALF), ends.T, strict=True):
            joints[:, half] = self.stride.at(phase, half)
        contacts = np.empty_like(phases)
        for number, (limb, chain) in enumerate(LIMBS.items()):
            side, half_duty = number % 2 / 2, self.stride.duty[number // 2] / 2
            share = self.lameness.shortened if limb == self.lameness.limb else 1.0
            stance = min(share * self.style.stance, 0.45 / half_duty)
            own = (phases[:, number] - side + 0.5) % 1 - 0.5
            knots = np.array([-0.5, -half_duty, half_duty, 0.5])
            leg = self.stride.at(np.interp(own, knots * [1, stance, stance, 1], knots) + side, chain)
            paw, middle = leg[:, -1].copy(), self.stride.joints[:, chain[-1], 0].mean()
            paw[:, 0] = middle + share * self.style.step * (paw[:, 0] - middle)
            paw[:, 2] += (self.style.lift - 1) * (paw[:, 2] - paw[:, 2].min())
            if self.lameness.fault is Fault.TOE_TOUCHING and limb == self.lameness.limb:
                paw[:, 2] += 22
            joints[:, chain] = reach(leg, joints[:, chain[0]], paw)
            contacts[:, number] = np.abs(own) < stance * half_duty
        return joints, contacts

    def _shifts(
        self, ends: Array, lifted: Array, spine: float, times: Array, rng: Generator
    ) -> tuple[Array, Array, Array]:
        """Of the head, the withers and the pelvis."""
        lameness = self.lameness
        head, pelvis, withers = self.restless * wander(rng, times, 0.6, 3, 3).transpose(1, 0, 2) * [0.3, 1, 1]
        head, withers, pelvis = 9 * head, 1.5 * withers, 1.5 * pelvis
        if lameness.fault is Fault.BUNNY_HOP:
            pelvis = pelvis - np.outer(rng.uniform(8, 35) * np.cos(2 * np.pi * ends[:, 1]), UP)
        if not lameness.limb:
            return head, withers, pelvis
        number = list(LEGS).index(lameness.limb)
        # The head sinks to unload a sore hind leg, and the pelvis rises with a sore foreleg. Which of that end's
        # legs is down at the time, and so looks lame, follows from the gait.
        rise = np.cos(2 * np.pi * (ends[:, number // 2] - number % 2 / 2 + lameness.lead))
        rise *= lifted[:, number] if lameness.fault is Fault.SKIPPING else 1
        sore = np.outer(lameness.size * spine / 2 * rise, UP)
        other = lameness.compensation * sore
        nod, hike = (sore, other) if "front" in lameness.limb else (-other, sore)
        return head + nod, withers + lameness.withers * nod, pelvis + hike


def _now_and_then(strides: Array, rng: Generator) -> Array:
    period, lasting = rng.uniform(3.5, 6), rng.uniform(0.7, 2.4)
    since = (strides - strides[0] + rng.uniform(0, period)) % period
    return np.clip(np.minimum(since, lasting + 0.4 - since) / 0.2, 0, 1)


def _staggering(joints: Array, strides: Array, rng: Generator) -> Array:
    """The paws land wide or cross over, and the trunk reels."""
    for chain in LIMBS.values():
        aside = wander(rng, strides, 0.8, 3) * [30, 45, 0]
        joints[:, chain] = reach(joints[:, chain], joints[:, chain[0]], joints[:, chain[-1]] + aside)
    withers, pelvis = wander(rng, strides, 0.9, 2, 3).transpose(1, 0, 2) * [0, 35, 9]
    return moved(joints, withers / 2, withers / 2, pelvis - 10 * UP)


def holding_up(motion: Motion, lifted: Array, hold: Hold) -> Motion:
    """With paws drawn up under the body by `lifted`, which is frames x limbs and from 0 to 1."""
    joints, ahead = motion.joints.copy(), forwards(motion.joints)
    for number in np.flatnonzero(lifted.any(axis=0)):
        chain, fore = list(LIMBS.values())[number], number < 2
        leg = joints[:, chain]
        hanging = leg[:, -1] - leg[:, 0]
        usual = scipy.ndimage.uniform_filter1d(hanging, 31, axis=0)
        paw = leg[:, 0] + usual + hold.swing * (hanging - usual)
        paw += hold.height * UP + hold.ahead * ahead
        # A carpus folds forwards and a hock backwards, and the joint above each the other way.
        fold = (
            lifted[:, number, None, None]
            * min(1, hold.height / 100)
            * np.array([0, -25, 70, 0] if fore else [0, 45, -45, 0])[:, None]
        )
        bent = reach(leg, leg[:, 0], leg[:, -1] + lifted[:, [number]] * (paw - leg[:, -1]))
        lengths = np.linalg.norm(np.diff(leg, axis=1), axis=2)
        joints[:, chain] = reach(bent + fold * ahead[:, None], bent[:, 0], bent[:, -1], lengths)
    return replace(motion, joints=joints, lifted=lifted, contacts=motion.contacts * (lifted < 0.3))


def random_walker(capture: Capture, rng: Generator, lameness: Lameness, kind: Kind | None = None) -> Walker:
    """A walk is a captured walk, or a pace whose fore half is shifted."""
    kind = kind or list(_LAGS)[rng.integers(len(_LAGS))]
    low, high = {Kind.PACE: (-0.2, 0.12), Kind.WALK: (0, 0.3), Kind.TROT: (0.38, 0.62)}[kind]
    strides = [one for one in capture.strides if low < one.lag < high and one.nose_height > -70]
    stride = strides[rng.integers(len(strides))]
    build = Build.random(rng)
    seconds = stride.seconds * rng.uniform(0.85, 1.2) * build.legs**0.5
    return Walker(
        stride,
        kind,
        rng.uniform(*_LAGS[kind]),
        seconds,
        build,
        lameness,
        rng.uniform(0.3, 1.5),
        Style.random(rng),
    )


def random_lameness(rng: Generator, fault: Fault, head_size: float | None = None) -> Lameness:
    """`head_size` is in spine lengths. The same grade in a hind limb moves the pelvis half as far."""
    if fault in (Fault.NONE, Fault.BUNNY_HOP, Fault.IRREGULAR):
        return Lameness(fault)
    limb = list(LEGS)[rng.integers(len(LEGS))]
    size = head_size or (rng.uniform(0.02, 0.16) if fault is Fault.LIMP else rng.uniform(0.01, 0.25))
    fore = "front" in limb
    return Lameness(
        fault,
        limb,
        size if fore else size * 22 / 45,
        lead=rng.uniform(-0.03, 0.15),
        withers=rng.uniform(0.1, 0.5),
        compensation=rng.uniform(0, 0.2 if fore else 1.3),
        shortened=rng.uniform(0.35, 0.6) if fault is Fault.TOE_TOUCHING else 1 - rng.uniform(0, 1.5) * size,
        hold=Hold.random(rng),
    )
