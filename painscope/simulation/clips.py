"""Videos of constructed dogs."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from painscope.core.geometry import Array
from painscope.findings.gait.gait import Kind, View
from painscope.media.output import write_video
from painscope.simulation.camera import Camera, Viewpoint
from painscope.simulation.capture import Motion, read_capture
from painscope.simulation.render import Look, render
from painscope.simulation.walker import Lameness, Walker, random_walker

RATE = 30
SIZE = (768, 432)


@dataclass(frozen=True)
class Scene:
    """All that is not given follows from the seed: the build, the coat, the place and the camera."""

    data: Path
    seed: int
    view: View
    lameness: Lameness
    kind: Kind | None = None
    split: str | None = "val"
    """Of the background photos; None is a drawn lawn."""
    strides: tuple[float, float] = (8, 11)

    def _rng(self, part: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, part])

    @cached_property
    def walker(self) -> Walker:
        return random_walker(read_capture(self.data), self._rng(0), self.lameness, self.kind)

    @cached_property
    def times(self) -> Array:
        return np.arange(round(self._rng(1).uniform(*self.strides) * self.walker.seconds * RATE)) / RATE

    @cached_property
    def motion(self) -> Motion:
        return self.walker.motion(self.times, self._rng(2))

    @cached_property
    def camera(self) -> Camera:
        viewpoint = Viewpoint.random(self._rng(3), self.view)
        if self.view is not View.SIDE:
            viewpoint = replace(viewpoint, follows=0.5 + viewpoint.follows / 2)
        return viewpoint.camera(self.motion.joints, self.times, SIZE, self._rng(4))

    def write(self, path: Path) -> None:
        """One clip in three has motion blur."""
        look, joints = Look.random(self.data, self.split, self._rng(5)), self.motion.joints
        camera, blurred = self.camera, self._rng(6).random() < 1 / 3
        if blurred:
            joints = _with_later(joints)
            camera = replace(camera, places=_with_later(camera.places), axes=_with_later(camera.axes))
        pictures = render(joints, camera, look, self.walker.build.girth)
        frames = (cv2.addWeighted(one, 0.5, next(pictures), 0.5, 0) if blurred else one for one in pictures)
        write_video(path, zip(self.times.tolist(), frames, strict=True), *SIZE, RATE)


def _with_later(values: Array) -> Array:
    """Each frame, followed by itself as the shutter closes."""
    later = values + 0.2 * np.gradient(values, axis=0)
    return np.stack([values, later], axis=1).reshape(-1, *values.shape[1:])
