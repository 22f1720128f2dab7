"""The captured dog's 27 joints. Joints are ... x 27 x 3 in millimetres, with z up."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy
from numpy.random import Generator

from painscope.core.geometry import Array
from painscope.core.skeleton import DOG, LEGS

_FORE, _HIND = ("Shoulder", "Arm", "ForeArm", "Hand", "HandEnd"), ("UpLeg", "Leg", "Foot", "FootEnd")
JOINTS = (
    *("Hips", "Spine", "Spine1", "Neck", "Head", "HeadEnd"),
    *(side + name for names in (_FORE, _HIND) for side in ("Left", "Right") for name in names),
    *("Tail", "Tail1", "Tail1End"),
)
HIPS, _, BACK, NECK, HEAD, NOSE = range(6)
TAIL = [24, 25, 26]
LIMBS = dict(zip(LEGS, ([7, 8, 9, 10], [12, 13, 14, 15], [16, 17, 18, 19], [20, 21, 22, 23]), strict=True))
"""From the shoulder or the hip to the paw."""
ROOTS, PAWS = ([chain[end] for chain in LIMBS.values()] for end in (0, -1))
FORE_HALF = list(range(3, 16))
MIRROR = [
    JOINTS.index(name.replace("Left", "Right") if "Left" in name else name.replace("Right", "Left"))
    for name in JOINTS
]
UP = np.array([0.0, 0.0, 1.0])


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def forwards(joints: Array) -> Array:
    """The level direction in which the trunk points."""
    return unit((joints[..., NECK, :] - joints[..., HIPS, :]) * [1, 1, 0])


def turned(vectors: Array, radians: Array | float) -> Array:
    """About the vertical, anticlockwise from above."""
    level = (vectors[..., 0] + 1j * vectors[..., 1]) * np.exp(1j * radians)
    return np.stack([level.real, level.imag, vectors[..., 2] + 0 * level.real], axis=-1)


def wander(rng: Generator, times: Array, seconds: float, *shape: int) -> Array:
    """Smooth noise of spread 1 that changes in about so many seconds: frames x shape."""
    knots = rng.normal(size=(int(np.ptp(times) / seconds) + 4, *shape))
    along = (times - times[0]) / seconds + rng.random()
    weights = np.exp(-((along[:, None] + 0.5 - np.arange(len(knots))) ** 2) / 0.6)
    return np.tensordot(weights / np.linalg.norm(weights, axis=1, keepdims=True), knots, 1)


def keypoints(joints: Array) -> Array:
    """Our 17 points, ... x 17 x 3. The spine's two lie on the coat, above their joints."""
    head, nose = joints[..., HEAD, :], joints[..., NOSE, :]
    left = unit(np.cross(UP, nose - head))
    brow = 0.5 * (head + nose) + 38 * unit(np.cross(nose - head, left))
    places = {"left_eye": brow + 30 * left, "right_eye": brow - 30 * left, "nose": nose}
    places["withers"] = 0.9 * joints[..., NECK, :] + 0.1 * joints[..., BACK, :] + 55 * UP
    places["tail_base"] = joints[..., TAIL[0], :] + 25 * UP
    for limb, chain in LIMBS.items():
        places |= {
            DOG.names[point]: joints[..., at, :] for point, at in zip(LEGS[limb], chain[1:], strict=True)
        }
    return np.stack([places[name] for name in DOG.names], axis=-2)


def spine_length(joints: Array) -> float:
    points = keypoints(joints)
    return float(np.linalg.norm(points[:, DOG["withers"]] - points[:, DOG["tail_base"]], axis=1).mean())


def reach(chain: Array, root: Array, paw: Array, lengths: Array | None = None) -> Array:
    """A leg (frames x 4 x 3) between a new root and paw, with its bones' lengths kept as far as they can be.

    It is solved by FABRIK (Aristidou and Lasenby 2011), so each joint goes on bending as it did.
    """
    lengths = (np.linalg.norm(np.diff(chain, axis=1), axis=2) if lengths is None else lengths)[..., None]
    share = np.linspace(0, 1, 4)[:, None]
    leg = chain + (1 - share) * (root - chain[:, 0])[:, None] + share * (paw - chain[:, 3])[:, None]
    for _ in range(3):
        for joint in (1, 2):
            leg[:, joint] = leg[:, joint - 1] + lengths[:, joint - 1] * unit(
                leg[:, joint] - leg[:, joint - 1]
            )
        for joint in (2, 1):
            leg[:, joint] = leg[:, joint + 1] + lengths[:, joint] * unit(leg[:, joint] - leg[:, joint + 1])
    return leg


def moved(joints: Array, head: Array, withers: Array, pelvis: Array) -> Array:
    """With these parts shifted (frames x 3 each), and every paw where it was."""
    shifts = np.repeat(pelvis[:, None], len(JOINTS), axis=1)
    shifts[:, FORE_HALF] = withers[:, None]
    shifts[:, BACK] = (withers + pelvis) / 2
    shifts[:, [HEAD, NOSE]] = head[:, None]
    result = joints + shifts
    for chain in LIMBS.values():
        result[:, chain] = reach(joints[:, chain], result[:, chain[0]], joints[:, chain[-1]])
    return result


@dataclass(frozen=True)
class Build:
    legs: float = 1.0
    """Their length, against the captured dog's; so too the next four."""
    neck: float = 1.0
    head: float = 1.0
    tail: float = 1.0
    girth: float = 1.0
    neck_raised: float = 0.0
    """Radians, as are the next two."""
    nose_raised: float = 0.0
    tail_raised: float = 0.0

    @classmethod
    def random(cls, rng: Generator) -> Self:
        return cls(
            legs=rng.uniform(0.55, 0.9) if rng.random() < 0.2 else rng.uniform(0.9, 1.3),
            neck=rng.uniform(0.85, 1.2),
            head=rng.uniform(0.95, 1.3),
            tail=rng.uniform(0.6, 1.1),
            girth=rng.uniform(0.85, 1.15),
            neck_raised=rng.uniform(0.1, 0.7),
            nose_raised=rng.uniform(-0.4, 0.05),
            tail_raised=rng.uniform(0, 1.3) ** 2,
        )

    def of(self, joints: Array) -> Array:
        """Shorter legs also cover less ground, so that the paws do not slide."""
        result, ahead = joints.copy(), forwards(joints)
        for chain in LIMBS.values():
            root = joints[:, chain[:1]]
            result[:, chain] = root + self.legs * (joints[:, chain] - root)
        neck, tail = joints[:, HEAD] - joints[:, NECK], joints[:, TAIL[1:]] - joints[:, TAIL[:1]]
        result[:, HEAD] += self.neck * _pitched(neck, ahead, self.neck_raised) - neck
        muzzle = _pitched(joints[:, NOSE] - joints[:, HEAD], ahead, self.nose_raised)
        result[:, NOSE] = result[:, HEAD] + self.head * muzzle
        result[:, TAIL[1:]] += self.tail * _pitched(tail, ahead[:, None], -self.tail_raised) - tail
        trunk = joints[:, ROOTS].mean(axis=1)
        trunk[:, 2] = scipy.ndimage.uniform_filter1d(trunk[:, 2], 15)
        return result + (self.legs - 1) * trunk[:, None]


def _pitched(vectors: Array, ahead: Array, radians: float) -> Array:
    along, height = (vectors * ahead).sum(axis=-1, keepdims=True), vectors[..., 2:]
    change = (along + 1j * height) * (np.exp(1j * radians) - 1)
    return vectors + change.real * ahead + change.imag * UP
