"""Keeps the frames just before the one on screen. Decoding one of them anew would start from its key frame."""

import threading
from contextlib import suppress
from itertools import islice
from pathlib import Path

from painscope.core.errors import PainscopeError
from painscope.media.video import Frame, Video

_PIXELS = 70_000_000
"""For all the kept frames together."""
_MOST = 90
_REST_SECONDS = 0.12
"""While the user scrubs, both cores are needed for the frames that are asked for."""


class RecentFrames:
    """A video whose frames can be stepped through backwards as quickly as forwards."""

    def __init__(self, path: Path) -> None:
        self.video = Video(path)
        self._capacity = max(2, min(_MOST, _PIXELS // (self.video.width * self.video.height)))
        self._frames: dict[int, Frame] = {}
        self._changed = threading.Condition()
        self._at, self._closed = 0, False
        self._filler = threading.Thread(target=self._fill, name="Earlier frames", daemon=True)
        self._filler.start()

    def frame(self, index: int) -> Frame:
        frame = self._frames.get(index) or self.video.frame(index)
        self._at = index
        self._keep(frame)
        return frame

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._filler.join()
        self.video.close()

    def _keep(self, frame: Frame) -> None:
        with self._changed:
            self._frames[frame.index] = frame
            if len(self._frames) > self._capacity:
                del self._frames[
                    max(self._frames, key=lambda index: abs(index - self._at + self._capacity // 3))
                ]
            self._changed.notify()

    def _lacking(self) -> list[int]:
        """Nothing until half of the stock is used, so that each run from a key frame brings many."""
        lacking = [
            index
            for index in range(max(0, self._at - self._capacity * 3 // 4), self._at)
            if index not in self._frames
        ]
        return lacking if lacking and self._at - lacking[-1] <= self._capacity // 2 else []

    def _next_gap(self, tried: int) -> tuple[int, list[int]]:
        """Waits until frames are lacking at a new place, and the user has come to rest there."""
        with self._changed:
            while True:
                self._changed.wait_for(lambda: self._closed or (self._at != tried and self._lacking()))
                at = self._at
                if at - 1 not in self._frames:
                    self._changed.wait(_REST_SECONDS)
                self._check_open()
                if abs(self._at - at) <= 1 and (lacking := self._lacking()):
                    return self._at, lacking

    def _fill(self) -> None:
        with suppress(PainscopeError), Video(self.video.path, self._check_open) as video:
            at = -1
            while True:
                at, lacking = self._next_gap(at)
                for frame in islice(video.frames(lacking[0]), lacking[-1] - lacking[0] + 1):
                    self._check_open()
                    if abs(self._at - at) > self._capacity:
                        break
                    self._keep(frame)

    def _check_open(self) -> None:
        if self._closed:
            raise PainscopeError("The video was closed.")
