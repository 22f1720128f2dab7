"""Runs a video of sheep: a few frames a second, and one verdict for each sheep."""

from dataclasses import replace

import numpy as np

from painscope.analysis.engine import Engine
from painscope.analysis.picture import find_animals, judged
from painscope.analysis.watch import Watch
from painscope.core.results import Result
from painscope.core.sheep import Standing
from painscope.media.shots import CameraShift, CutFinder
from painscope.media.thumbnails import scene
from painscope.media.video import Video
from painscope.sheep.follow import FaceFollower

_EVERY_SECONDS = 1 / 3


class SheepVideoRun:
    def __init__(self, video: Video, blank: Result, engine: Engine) -> None:
        self._video, self._blank, self._engine = video, blank, engine
        self._follower = FaceFollower()
        self._frames_done = self._looks = 0
        self._fullest = np.empty((0, 4))
        """Every sheep of the frame that had most, those with no face first."""

    def so_far(self) -> Result:
        verdicts = [(sheep.sightings, sheep.verdict()) for sheep in self._follower.sheep if sheep.best]
        # A face glimpsed once and too poorly to judge is more often a slip of the detector than a sheep.
        faces = [
            face
            for sightings, face in verdicts
            if sightings > 1 or self._looks == 1 or face.judgement.standing is not Standing.NOT_JUDGED
        ]
        faceless = self._fullest[: max(0, len(self._fullest) - len(faces))]
        result = replace(self._blank, faces=faces, faceless=faceless, frame_count=self._frames_done)
        return replace(result, species="sheep" if result.sheep_seen else None)

    def run(self, watch: Watch) -> None:
        cuts, camera, due = CutFinder(), CameraShift(), 0.0
        for frame in self._video.frames():
            picture = frame.pixels()
            if cuts.starts_shot(picture):
                self._follower.new_shot()
            if frame.time >= due:
                due = frame.time + _EVERY_SECONDS - 1e-3
                found = find_animals(picture, self._engine, "sheep", watch, self._engine.quick_pose)
                owners = self._follower.identify(found.faces, frame.time, camera.since_last(picture))
                wanted = [
                    (sheep, face)
                    for sheep, face in zip(owners, found.faces, strict=True)
                    if sheep.wants(face)
                ]
                faces = judged(picture, [face for _, face in wanted], self._engine, watch)
                overview = scene(picture)
                for (sheep, _), face in zip(wanted, faces, strict=True):
                    sheep.keep(face, frame.index, overview)
                everyone = np.vstack([found.faceless, *(face.box for face in found.faces)])
                self._fullest = max(self._fullest, everyone, key=len)
                self._looks += 1
            self._frames_done = frame.index + 1
            watch.report(self._frames_done / len(self._video), self.so_far)
