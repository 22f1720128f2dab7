"""Runs a video of dogs: tracks on every frame, then a score for each clip."""

from contextlib import closing
from dataclasses import replace

from painscope.analysis.engine import Engine
from painscope.analysis.monitor import Monitor
from painscope.core.results import Result
from painscope.core.tracks import Dog
from painscope.dog.findings import dogs_from
from painscope.dog.track import Tracker
from painscope.findings.clip_pain.clips import plan_clips
from painscope.findings.clip_pain.crop_cache import CropCache
from painscope.findings.clip_pain.models import score_clips, why_unscored
from painscope.media.video import Video

_TRACKING_SHARE = 0.88


class DogVideoRun:
    def __init__(self, video: Video, start: Result, engine: Engine) -> None:
        """`start` is blank, or what a stopped run had found."""
        self._video, self._start, self._engine = video, start, engine
        self._evidence = engine.evidence
        self._tracker = Tracker(
            engine.detector, engine.first_pose, engine.quick_pose, engine.detects_everywhere
        )
        self._frames_done = start.frame_count or 0
        if self._frames_done:
            self._tracker.restore([dog.track for dog in start.dogs], video, self._frames_done)
        self._dogs: list[Dog] | None = None

    def so_far(self) -> Result:
        dogs = self._tracked_dogs() if self._dogs is None else list(self._dogs)
        return replace(self._start, species="dog" if dogs else None, dogs=dogs, frame_count=self._frames_done)

    def track(self, monitor: Monitor, crops: CropCache | None = None) -> list[Dog]:
        with self._video.pictures(self._frames_done) as pictures:
            for frame, picture in pictures:
                self._tracker.step(frame, picture)
                if crops:
                    for box, first_seen in self._tracker.in_frame(frame.index):
                        crops.offer(frame.index, picture, box, first_seen)
                self._frames_done = frame.index + 1
                monitor.report(_TRACKING_SHARE * self._frames_done / len(self._video), self.so_far)
        return self._tracked_dogs()

    def _tracked_dogs(self) -> list[Dog]:
        return dogs_from(self._tracker.tracks(), self._evidence, self._start.capture_rate)

    def run(self, monitor: Monitor) -> None:
        with closing(CropCache(self._video.times)) as crops:
            self._dogs = self.track(monitor, crops)
            self._score(self._dogs, crops, monitor)

    def _score(self, dogs: list[Dog], crops: CropCache, monitor: Monitor) -> None:
        plans = [plan_clips(dog.track.times, dog.repaired.usable) for dog in dogs]
        done, total = 0, sum(map(len, plans))
        for number, (dog, its_plans) in enumerate(zip(list(dogs), plans, strict=True)):
            if not its_plans:
                dogs[number] = replace(dog, pain=replace(dog.pain, reason=why_unscored(dog)))
            for clip in score_clips(self._video, dog, its_plans, self._engine.clip_model, crops.get):
                dogs[number] = replace(dog, pain=replace(dog.pain, clips=[*dogs[number].pain.clips, clip]))
                done += 1
                monitor.report(_TRACKING_SHARE + (1 - _TRACKING_SHARE) * done / total, self.so_far)
