"""Runs a video of sheep: a few frames a second, and one verdict for each sheep."""

from dataclasses import replace

import numpy as np

from painscope.analysis.engine import Engine
from painscope.analysis.monitor import Monitor
from painscope.analysis.picture import find_animals, judged
from painscope.core.results import Result
from painscope.findings.face_scale.follow import Follower, keep, pooled, trail_of, worth_judging
from painscope.media.shots import CameraShift, CutFinder
from painscope.media.thumbnails import scene
from painscope.media.video import Video
from painscope.sheep.detect import boxes_of

_EVERY_SECONDS = 1 / 3


class SampledVideoRun:
    def __init__(self, video: Video, start: Result, engine: Engine) -> None:
        """`start` is blank, or what a stopped run had found."""
        self._video, self._start, self._engine = video, start, engine
        self._follower = Follower(start.followed)
        self._bodies = Follower(patience=2.5 * _EVERY_SECONDS)
        self._frames_done = start.frame_count or 0
        self._fullest = np.vstack([start.faceless, *(face.box for face in start.faces)])
        """Every sheep of the frame that had most, those with no face first."""

    def so_far(self) -> Result:
        verdicts = [(sheep.sightings, pooled(sheep)) for sheep in self._follower.sheep if sheep.best]
        # A face glimpsed once is more often a slip of the detector than a sheep. Only a flag is worth keeping.
        faces = [
            face
            for sightings, face in verdicts
            if sightings > 1 or self._video.duration <= _EVERY_SECONDS or face.judgement.standing.flagged
        ]
        faceless = self._fullest[: max(0, len(self._fullest) - len(faces))]
        trails = [trail_of(body) for body in self._bodies.sheep]
        result = replace(
            self._start,
            followed=[replace(sheep) for sheep in self._follower.sheep],
            faces=faces,
            faceless=faceless,
            faceless_trails=[*self._start.faceless_trails, *(trail for trail in trails if trail is not None)],
            frame_count=self._frames_done,
        )
        return replace(result, species="sheep" if result.sheep_seen else None)

    def run(self, monitor: Monitor) -> None:
        cuts, camera, due = CutFinder(), CameraShift(), 0.0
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
                found = find_animals(picture, self._engine, "sheep", monitor, self._engine.quick_pose)
                look = (frame.index, frame.time, camera.since_last(picture))
                owners = self._follower.identify(boxes_of(found.faces), *look)
                self._bodies.identify(found.faceless, *look)
                wanted = [
                    (sheep, face)
                    for sheep, face in zip(owners, found.faces, strict=True)
                    if worth_judging(sheep, face)
                ]
                faces = judged(picture, [face for _, face in wanted], self._engine, monitor)
                overview = scene(picture)
                for (sheep, _), face in zip(wanted, faces, strict=True):
                    keep(sheep, face, frame.index, overview)
                everyone = np.vstack([found.faceless, *(face.box for face in found.faces)])
                self._fullest = max(self._fullest, everyone, key=len)
            self._follower.hold(frame.index)
            self._bodies.hold(frame.index)
            self._frames_done = frame.index + 1
            monitor.report(self._frames_done / len(self._video), self.so_far)
