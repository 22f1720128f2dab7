"""Runs a video of sheep or of an added species: a few frames a second, and one verdict for each animal."""

from dataclasses import replace

import numpy as np

from painscope.analysis.engine import Engine
from painscope.analysis.monitor import Monitor
from painscope.analysis.picture import find_animals, judged
from painscope.core.geometry import Array
from painscope.core.results import Result
from painscope.findings.face_scale.face import faces_of
from painscope.findings.face_scale.follow import (
    Follower,
    TrackRow,
    animal_of,
    keep,
    pooled,
    trail_of,
    worth_judging,
)
from painscope.media.shots import CameraShift, CutFinder
from painscope.media.thumbnails import scene
from painscope.media.video import Frame, Video
from painscope.sheep.detect import boxes_of

_EVERY_SECONDS = 1 / 3


class SampledVideoRun:
    def __init__(self, video: Video, start: Result, engine: Engine) -> None:
        """`start` is blank, or what a stopped run had found."""
        self._video, self._start, self._engine = video, start, engine
        self._follower = Follower(start.checkpoint)
        self._bodies = Follower(patience=2.5 * _EVERY_SECONDS)
        self._frames_done = start.frame_count or 0
        self._fullest = np.vstack([start.faceless, *(face.box for face in faces_of(start))])
        """Every animal of the frame that had most, those with no face first."""

    def so_far(self) -> Result:
        followed = [one for one in self._follower.animals if one.best]
        # A sheep glimpsed once is more often a slip of the detector, which looks hard. Only a flag is worth keeping.
        keeps_all = self._engine.finder or self._video.duration <= _EVERY_SECONDS
        animals = [
            animal_of(face, one.id, one)
            for one, face in zip(followed, map(pooled, followed), strict=True)
            if one.sightings > 1 or keeps_all or face.standing.flagged
        ]
        faceless = self._fullest[: max(0, len(self._fullest) - len(animals))]
        trails = [trail_of(body) for body in self._bodies.animals]
        return replace(
            self._start,
            species=self._engine.species.name if animals or len(faceless) else None,
            animals=animals,
            checkpoint=[replace(one) for one in self._follower.animals],
            faceless=faceless,
            faceless_trails=[*self._start.faceless_trails, *(trail for trail in trails if trail is not None)],
            frame_count=self._frames_done,
        )

    def run(self, monitor: Monitor) -> None:
        cuts, camera = CutFinder(), CameraShift()
        due = max((one.time + _EVERY_SECONDS - 1e-3 for one in self._follower.animals), default=0.0)
        if self._frames_done:
            cuts.starts_shot(self._video.frame(self._frames_done - 1).pixels())
        for frame in self._video.frames(self._frames_done):
            picture = frame.pixels()
            if cuts.starts_shot(picture):
                self._follower.new_shot()
                self._bodies.new_shot()
                due = 0.0
            if frame.time >= due:
                due = frame.time + _EVERY_SECONDS - 1e-3
                self._look(frame, picture, camera.since_last(picture), monitor)
            self._follower.hold(frame.index)
            self._bodies.hold(frame.index)
            self._frames_done = frame.index + 1
            monitor.report(self._frames_done / len(self._video), self.so_far)

    def _look(self, frame: Frame, picture: Array, camera_shift: Array, monitor: Monitor) -> None:
        engine = self._engine
        found = find_animals(picture, engine, engine.species.name, monitor, engine.quick_pose)
        owners = self._follower.identify(boxes_of(found.faces), frame.index, frame.time, camera_shift)
        self._bodies.identify(found.faceless, frame.index, frame.time, camera_shift)
        overview = scene(picture)
        for owner, face in zip(owners, found.faces, strict=True):
            # The JSON gives an added species' scores in every frame.
            if engine.finder or worth_judging(owner, face):
                (face,) = judged(picture, [face], engine, monitor)
                keep(owner, face, frame.index, overview)
            owner.looks = [*owner.looks, TrackRow.at(face, frame.index, frame.time)]
        self._fullest = max(self._fullest, np.vstack([found.faceless, boxes_of(found.faces)]), key=len)
