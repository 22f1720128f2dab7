"""A hand-held camera on a dog."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy
from numpy.random import Generator

from painscope.core.geometry import Array, bounding_box, box_around, centre
from painscope.findings.gait.gait import View
from painscope.simulation.body import BACK, HEAD, HIPS, UP, forwards, turned, unit, wander

_DEGREES = {View.FRONT: (0, 14), View.SIDE: (76, 104), View.BEHIND: (166, 180)}


@dataclass(frozen=True)
class Camera:
    places: Array
    """Frames x 3."""
    axes: Array
    """Frames x (right, down, forwards) x 3."""
    focal: float
    """In pixels."""
    size: tuple[int, int]

    def __getitem__(self, frames: Array | list[int]) -> Self:
        return replace(self, places=self.places[frames], axes=self.axes[frames])

    def millimetres_a_pixel(self, joints: Array) -> Array:
        return self.seen(joints.mean(axis=1, keepdims=True))[:, 0, 2] / self.focal

    def box_of(self, joints: Array) -> Array:
        """Each frame's box, with room for the ears and the coat."""
        boxes, scale = bounding_box(self.project(joints)), self.millimetres_a_pixel(joints)[:, None]
        return box_around(centre(boxes) - [0, 45] / scale, boxes[:, 2:] + [110, 130] / scale)

    def seen(self, points: Array) -> Array:
        """Frames x points x 3, in the camera's axes."""
        return (points - self.places[:, None]) @ self.axes.transpose(0, 2, 1)

    def project(self, points: Array) -> Array:
        seen = self.seen(points)
        return self.focal * seen[..., :2] / seen[..., 2:] + np.array(self.size) / 2

    def bearings(self, joints: Array) -> Array:
        """Where it stands, as exp(i angle) from the dog's heading: 1 is in front, and i on its left."""
        towards, ahead = self.places - joints[:, BACK], forwards(joints)
        return np.exp(1j * (np.arctan2(towards[:, 1], towards[:, 0]) - np.arctan2(ahead[:, 1], ahead[:, 0])))


@dataclass(frozen=True)
class Viewpoint:
    bearing: float
    """Radians from the dog's heading, towards its left, in the middle of the clip."""
    elevation: float
    distance: float
    follows: float = 1.0
    """The share of the dog's way that the camera goes along; it pans for the rest."""
    shake: float = 0.0
    """Millimetres, at the dog."""
    roll: float = 0.0
    fill: float = 0.5
    """The share of the picture's width that the dog would take from the side."""

    @classmethod
    def random(cls, rng: Generator, view: View | None = None) -> Self:
        if view is View.OBLIQUE:
            degrees = rng.uniform(35, 60) + 85 * int(rng.integers(2))
        else:
            degrees = rng.uniform(*_DEGREES[view]) if view else rng.uniform(0, 180)
        steep = view is None and rng.random() < 0.25
        return cls(
            np.radians(degrees) * rng.choice([-1, 1]),
            np.radians(rng.uniform(20, 55) if steep else rng.uniform(1, 22)),
            rng.uniform(1500, 3000) if steep else rng.uniform(2500, 6000),
            1.0 if view is None else rng.uniform(0.55, 1),
            rng.uniform(0, 14),
            rng.normal(0, 0.035),
            rng.uniform(0.25, 0.5),
        )

    def camera(self, joints: Array, times: Array, size: tuple[int, int], rng: Generator) -> Camera:
        middle = joints[:, [HIPS, HEAD]].mean(axis=1)
        middle[:, 2] = 0.68 * middle[:, 2].mean()
        course = np.polynomial.polynomial.polyvander(times - times.mean(), 1)
        line = course @ np.linalg.lstsq(course, middle)[0]
        middle = line + scipy.ndimage.uniform_filter1d(
            middle - line, max(1, int(1 / np.diff(times).mean())), 0
        )
        ahead = unit(forwards(joints).mean(axis=0))
        away = np.cos(self.elevation) * turned(ahead, self.bearing) + np.sin(self.elevation) * UP
        places = middle.mean(axis=0) + self.follows * (middle - middle.mean(axis=0)) + self.distance * away
        places += self.shake * wander(rng, times, 0.3, 3)
        aim = middle + self.shake * (wander(rng, times, 0.25, 3) + 3 * wander(rng, times, 1.0, 3))
        forward = unit(aim - places)
        right = unit(np.cross(forward, UP))
        down = np.cross(forward, right)
        roll = (self.roll + self.shake / 2000 * wander(rng, times, 0.6))[:, None]
        axes = [
            np.cos(roll) * right + np.sin(roll) * down,
            np.cos(roll) * down - np.sin(roll) * right,
            forward,
        ]
        nearest = np.linalg.norm(places - middle, axis=1).min()
        return Camera(places, np.stack(axes, axis=1), self.fill * size[0] * nearest / 1000, size)
