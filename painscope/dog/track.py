"""Follows each dog from frame to frame.

Every frame's points are measured in that frame, in the box that the dog's motion predicts. The detector runs
on key frames only, to find new dogs and lost ones.
"""

from collections import deque
from dataclasses import dataclass, field

import cv2
import numpy as np
import scipy

from painscope.core.geometry import (
    Array,
    Crop,
    box_around,
    centre,
    frame_box,
    grown,
    iou,
    share_inside,
    side,
)
from painscope.core.tracks import OPTIONAL_COLUMNS, Track
from painscope.dog.detect import checked_score, confirm, same_dog, score_at, without_duplicates
from painscope.dog.flow import part_shifts
from painscope.dog.topline import back_arch
from painscope.inference.detector import Boxes, Detector, joint_confidence
from painscope.inference.points import PointModel, Sighting
from painscope.media.crops import cut
from painscope.media.shots import CutFinder
from painscope.media.video import Frame, Video

KEY_FRAME_EVERY = 20
SEARCH_EVERY = 4
"""Frames between key frames while no dog is in view, or one has just been lost."""
COAST_SECONDS = 1.0
"""How long a hidden dog is expected to go on as it went."""
MIN_PRESENCE = 0.2
_ARCH_EVERY = 4
_KEPT_PIXELS = 32_000_000
"""Of the frames that a new dog is followed back through."""
_REMEMBERED = 40
"""Dogs of one shot that may come back."""
_MIN_TRACK_CONFIDENCE = 0.56
"""Set between rendered dogs and moving photos of the other animals of `animal-pose` val."""
_MIN_FRAMES = 5
_MAX_COST = 1.6
_MOTION_SECONDS = 0.4


@dataclass
class _Trail:
    """A track that is still growing."""

    coat: Array
    indices: list[int] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    boxes: list[Array] = field(default_factory=list)
    points: list[Array] = field(default_factory=list)
    arches: list[float] = field(default_factory=list)
    shifts: list[Array] = field(default_factory=list)
    coats: list[Array] = field(default_factory=list)
    presence: float = 0.0
    """Summed over the frames."""
    support: list[float] = field(default_factory=list)
    """The detector's score for it on each key frame. The pose model alone can follow a handler's legs."""
    velocity: Array = field(default_factory=lambda: np.zeros(2))
    anchor: tuple[float, Array] = (0.0, np.zeros(4))
    """The time and box from which the next box is predicted."""
    window: Array = field(default_factory=lambda: np.zeros(4))

    def add(self, frame: Frame, dog: Sighting, picture: Array, before: Array | None) -> None:
        """`before` is the picture of the frame before."""
        self.arches.append(back_arch(picture, dog.points) if frame.index % _ARCH_EVERY == 0 else np.nan)
        self.coats.append(_middle(picture, dog.box).mean(axis=(0, 1), dtype=np.float32))
        if before is not None and self.indices[-1:] == [frame.index - 1]:
            shifts = part_shifts(before, picture, self.boxes[-1], self.points[-1], dog.points)
        else:
            shifts = np.full(OPTIONAL_COLUMNS["shifts"], np.nan)
        self.shifts.append(shifts.astype(np.float32))
        self.indices.append(frame.index)
        self.times.append(frame.time)
        self.boxes.append(dog.box.astype(np.float32))
        self.points.append(dog.points.astype(np.float32))
        self.presence += dog.presence

    def learn(self, coat: Array, crowded: bool) -> None:
        """Beside another dog, a box or a coat may be partly the other's, so little is learned from it."""
        time, box = self.times[-1], self.boxes[-1].astype(float)
        if crowded and len(self.times) > 1:
            self.anchor = (time, 0.7 * self.expected(time) + 0.3 * box)
            return
        self.anchor = (time, box)
        self.coat = 0.9 * self.coat + 0.1 * coat
        recent = len(self.times) - 1
        while recent and time - self.times[recent - 1] <= _MOTION_SECONDS:
            recent -= 1
        if time > self.times[recent]:
            self.velocity = (centre(box) - centre(self.boxes[recent])) / (time - self.times[recent])

    def expected(self, time: float) -> Array:
        since, box = self.anchor
        return box_around(centre(box) + self.velocity * min(time - since, COAST_SECONDS), box[2:])

    def look_at(self, time: float) -> Array:
        """Where to crop. It stays put while the dog does, so that resampling adds no jitter."""
        expected = self.expected(time)
        if iou(expected, self.window) < 0.9:
            self.window = expected
        return self.window

    def cost(self, time: float, dog: Sighting, coat: Array) -> float:
        expected, hidden = self.expected(time), time - self.times[-1]
        distance = np.linalg.norm(centre(expected) - centre(dog.box)) / side(expected)
        resized = abs(np.log(side(dog.box) / side(expected)))
        # The longer a dog has been out of sight, the less its place says and the more its coat must.
        doubt = 1 + 4 * hidden
        return float((1.2 * distance + 0.6 * resized) / doubt + 2.5 * _difference(coat, self.coat))

    def is_confirmed(self, frames_read: int) -> bool:
        count = len(self.indices)
        support = float(np.mean(self.support)) if self.support else 1.0
        is_dog = (
            self.presence / count >= 0.5
            and joint_confidence(support, self.presence / count) >= _MIN_TRACK_CONFIDENCE
        )
        return count >= min(_MIN_FRAMES, frames_read / 2) and is_dog

    def track(self) -> Track:
        columns = (self.indices, self.times, self.boxes, self.points, self.arches, self.shifts, self.coats)
        return Track(*(np.array(column) for column in columns))


def _still_there(dog: Sighting) -> bool:
    """A dog can look like a cat for some frames. Whether it is a dog is decided over its whole track."""
    return dog.presence >= MIN_PRESENCE or bool(dog.points[:, 2].mean() >= 0.55)


def _middle(picture: Array, box: Array) -> Array:
    return cut(picture, Crop(grown(box, 0.55), 24, 24))


def _coat(picture: Array, box: Array) -> Array:
    """The shares of colours in the middle of the box."""
    counts = cv2.calcHist([_middle(picture, box)], [0, 1, 2], None, [4, 4, 4], [0, 256] * 3).ravel()
    return counts / counts.sum()


def _difference(coat: Array, other: Array) -> float:
    return float(np.sqrt(max(0, 1 - np.sqrt(coat * other).sum())))


class Tracker:
    def __init__(
        self, detector: Detector, first: PointModel, pose: PointModel, every_frame: bool = False
    ) -> None:
        """With `every_frame` the detector finds each box, as in the paper, and the pose model carries none."""
        self._detector, self._first, self._pose, self._every_frame = detector, first, pose, every_frame
        self._cuts = CutFinder()
        self._trails: list[_Trail] = []
        self._in_shot: list[_Trail] = []
        self._since_key: deque[Frame] = deque()
        self._frames_since_key = 0
        self._frames_read = 0
        self._before: Array | None = None

    def tracks(self) -> list[Track]:
        """So far, in order of first appearance."""
        return [trail.track() for trail in self._trails if trail.is_confirmed(self._frames_read)]

    def restore(self, tracks: list[Track], video: Video, frames_read: int) -> None:
        """Go on from an earlier run's tracks. Those that it had lost for longer than a moment stay ended."""
        for track in sorted(tracks, key=lambda track: track.times[-1]):
            columns = track.indices.tolist(), track.times.tolist(), list(track.boxes), list(track.points)
            others = list(track.arches), list(track.shifts), list(track.coats)
            trail = _Trail(np.zeros(0), *columns, *others, presence=len(track))
            self._trails.append(trail)
            if video.times[frames_read - 1] - track.times[-1] <= COAST_SECONDS:
                trail.coat = _coat(video.frame(trail.indices[-1]).pixels(), trail.boxes[-1])
                trail.learn(trail.coat, crowded=False)
                self._in_shot.append(trail)
        self._frames_read = frames_read
        self._before = video.frame(frames_read - 1).pixels()
        self._cuts.starts_shot(self._before)

    def in_frame(self, index: int) -> list[tuple[Array, float]]:
        """Of the frame that was last stepped to: each dog's box, and when it was first seen."""
        return [(trail.boxes[-1], trail.times[0]) for trail in self._in_shot if trail.indices[-1] == index]

    def step(self, frame: Frame, picture: Array) -> None:
        new_shot = self._cuts.starts_shot(picture)
        if new_shot:
            self._in_shot = []
            self._since_key.clear()
        self._frames_read += 1
        recent = [trail for trail in self._in_shot if frame.time - trail.times[-1] <= COAST_SECONDS]
        windows = np.array([trail.look_at(frame.time) for trail in recent if not self._every_frame]).reshape(
            -1, 4
        )
        windows = windows[share_inside(windows, frame_box(picture)) > 0.2]
        dogs = without_duplicates(picture, [d for d in self._pose(picture, windows) if _still_there(d)])
        followed = len(dogs)
        settled = followed and followed >= len(recent)
        key = (
            new_shot
            or self._every_frame
            or self._frames_since_key + 1 >= (KEY_FRAME_EVERY if settled else SEARCH_EVERY)
        )
        if key:
            found = self._detector(picture, frame_box(picture))
            candidates = found["dog"]
            if not dogs and "sheep" in found:
                # A pale dog can look like a sheep to the detector. The pose model has to be sure of it.
                bodies = found["sheep"].boxes[:2]
                candidates = Boxes.joined([candidates, Boxes(bodies, np.zeros(len(bodies)))])
            dogs += self._newcomers(picture, candidates, dogs)
        coats = [_coat(picture, dog.box) for dog in dogs]
        owners = self._assign(frame.time, dogs, coats)
        expected = [(trail, trail.expected(frame.time)) for trail in recent]
        for number, (dog, coat) in enumerate(zip(dogs, coats, strict=True)):
            trail = owners.get(number) or (self._start(dog, coat) if number >= followed else None)
            if trail:
                trail.add(frame, dog, picture, self._before)
                if key:
                    score = score_at(dog.box, candidates)
                    trail.support.append(checked_score(picture, dog, score, self._detector))
                others = [box for other, box in expected if other is not trail]
                trail.learn(coat, crowded=any(iou(box, dog.box) > 0.15 for box in others))
        self._frames_since_key = 0 if key else self._frames_since_key + 1
        self._before = picture
        self._since_key.append(frame)
        while len(self._since_key) > min(
            self._frames_since_key, _KEPT_PIXELS // picture[..., 0].size + SEARCH_EVERY
        ):
            self._since_key.popleft()

    def _newcomers(self, picture: Array, candidates: Boxes, known: list[Sighting]) -> list[Sighting]:
        for dog in known:
            candidates = candidates[iou(candidates.boxes, dog.box) < 0.5]
        return confirm(picture, candidates, self._detector, self._first, self._pose, known)

    def _assign(self, time: float, dogs: list[Sighting], coats: list[Array]) -> dict[int, _Trail]:
        pairs = list(zip(dogs, coats, strict=True))
        costs = np.array([[trail.cost(time, *pair) for trail in self._in_shot] for pair in pairs])
        costs = np.minimum(costs, _MAX_COST).reshape(len(dogs), len(self._in_shot))
        matches = zip(*scipy.optimize.linear_sum_assignment(costs), strict=True)
        return {dog: self._in_shot[trail] for dog, trail in matches if costs[dog, trail] < _MAX_COST}

    def _start(self, dog: Sighting, coat: Array) -> _Trail:
        """A new trail, followed back through the frames since the last key frame to where the dog came in."""
        earlier = []
        for frame in reversed(self._since_key):
            picture = frame.pixels()
            before = without_duplicates(picture, self._pose(picture, dog.box[None]))
            if not before or not _still_there(before[0]) or self._taken(frame.index, before[0]):
                break
            dog = before[0]
            earlier.append((frame, dog))
        trail = _Trail(coat)
        picture_before = None
        for frame, dog in reversed(earlier):
            picture = frame.pixels()
            trail.add(frame, dog, picture, picture_before)
            picture_before = picture
        self._trails.append(trail)
        self._in_shot = [*sorted(self._in_shot, key=lambda one: one.times[-1])[-_REMEMBERED:], trail]
        return trail

    def _taken(self, index: int, dog: Sighting) -> bool:
        tail = slice(-KEY_FRAME_EVERY - 1, None)
        return any(
            seen == index and same_dog(dog, Sighting(box, points, 1))
            for trail in self._in_shot
            for seen, box, points in zip(
                trail.indices[tail], trail.boxes[tail], trail.points[tail], strict=True
            )
        )
