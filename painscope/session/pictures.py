"""Decodes the picture on screen, and the small pictures of lists."""

from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array, Crop, frame_box
from painscope.core.language import tr
from painscope.core.system.log import explain
from painscope.media.crops import cut
from painscope.media.files import check_readable, is_video
from painscope.media.photos import read_photo
from painscope.media.pictures import read_pictures
from painscope.media.recent_frames import RecentFrames
from painscope.records.recordings import Recording, Recordings
from painscope.session.events import Event
from painscope.session.jobs import JobQueue, Latest, Priority

Prepare = Callable[[Array], Any]
"""Makes RGB pixels ready for the screen. It runs in a job."""
_SMALLEST_LEVEL, _LARGEST_LEVEL = 1400, 8200
_THUMBNAIL_PIXELS = 480
_FRAMES_AT_ONCE = 10
"""Of one video, which is then opened only once."""
_KEPT_THUMBNAILS, _WANTED_THUMBNAILS = 200, 80


@dataclass(frozen=True)
class Picture:
    path: str
    index: int
    pixels: Array
    levels: list[Any]
    """Prepared, each half the size of the one before, so that drawing never has to shrink by much."""
    times: Array | None = None
    """Of all the frames, if it is from a video."""


class PictureLoader:
    """A newer request replaces one that has not begun."""

    def __init__(self, jobs: JobQueue, prepare: Prepare) -> None:
        self.loaded = Event()
        self.failed = Event()
        """With the path, and what to tell the user."""
        self._jobs, self._prepare = jobs, prepare
        self._latest = Latest(jobs, Priority.PICTURE, lambda: self._load, self._show)
        self._wanted: tuple[str, int] | None = None
        self._video: RecentFrames | None = None
        self._file: tuple[str, int, int] | None = None

    def request(self, path: str, index: int) -> None:
        self._wanted = (path, index)
        self._latest.request()

    def close(self) -> None:
        """Nothing more arrives. Unless the queue has stopped, the video is closed by a job."""
        self._wanted = None
        (self._close_video if self._jobs.monitor.cancel.is_set() else self._latest.request)()

    def _show(self, outcome: Picture | tuple[str, str] | None) -> None:
        if self._wanted and isinstance(outcome, Picture):
            self.loaded.emit(outcome)
        elif self._wanted and isinstance(outcome, tuple):
            self.failed.emit(*outcome)

    def _close_video(self) -> None:
        if self._video:
            self._video.close()
        self._video = None

    def _load(self) -> Picture | tuple[str, str] | None:
        if not (wanted := self._wanted):
            self._close_video()
            return None
        try:
            return self._read(*wanted)
        except Exception as error:
            return wanted[0], explain(error, tr("Showing {name}").format(name=Path(wanted[0]).name))

    def _read(self, path: str, index: int) -> Picture:
        check_readable(Path(path))
        details = Path(path).stat()
        file = (path, details.st_size, details.st_mtime_ns)
        if not self._video or file != self._file:
            self._close_video()
            self._file = file
            if not is_video(path):
                return self._picture(path, 0, read_photo(Path(path)))
            self._video = RecentFrames(Path(path))
        frame = self._video.frame(index)
        return self._picture(path, frame.index, frame.pixels(), self._video.video.times)

    def _picture(self, path: str, index: int, pixels: Array, times: Array | None = None) -> Picture:
        levels, level = [], pixels
        while True:
            if max(level.shape) <= _LARGEST_LEVEL:
                levels.append(self._prepare(level))
            if max(level.shape) <= _SMALLEST_LEVEL:
                return Picture(path, index, pixels, levels, times)
            half = (max(1, level.shape[1] // 2), max(1, level.shape[0] // 2))
            level = cv2.resize(level, half, interpolation=cv2.INTER_AREA)


_Key = tuple[int, int, tuple[float, ...]]


class Thumbnails:
    """Cut from the files themselves when they are first asked for, the last asked first."""

    def __init__(self, jobs: JobQueue, recordings: Recordings, prepare: Prepare) -> None:
        self.arrived = Event()
        self._recordings, self._prepare = recordings, prepare
        self._kept: OrderedDict[_Key, Any] = OrderedDict()
        self._wanted: OrderedDict[_Key, Recording] = OrderedDict()
        self._latest = Latest(jobs, Priority.THUMBNAIL, self._plan, self._show)

    def get(self, recording: Recording, index: int = 0, box: Array | None = None) -> Any:
        """Of a frame, or of a box in it. None until it has arrived, and if the file is not as it was."""
        key = (recording.id, index, () if box is None else tuple(box.tolist()))
        if key in self._kept:
            self._kept.move_to_end(key)
            return self._kept[key]
        if key not in self._wanted:
            self._wanted[key] = recording
            if len(self._wanted) > _WANTED_THUMBNAILS:
                self._wanted.popitem(last=False)
            self._latest.request()
        return None

    def _plan(self) -> Callable[[], dict[_Key, Any]]:
        if not self._wanted:
            return dict
        last, recording = next(reversed(self._wanted.items()))
        own = [key for key in reversed(self._wanted) if key[0] == last[0]]
        frames = sorted(list(dict.fromkeys(key[1] for key in own))[:_FRAMES_AT_ONCE])
        keys = [key for key in own if key[1] in frames]

        def work() -> dict[_Key, Any]:
            with suppress(PainscopeError, OSError, IndexError):
                if not self._recordings.is_replaced(recording):
                    pictures = zip(frames, read_pictures(Path(recording.path), frames), strict=True)
                    return {
                        key: self._prepare(_cut(picture, np.array(key[2])))
                        for frame, picture in pictures
                        for key in keys
                        if key[1] == frame
                    }
            return dict.fromkeys(keys)

        return work

    def _show(self, made: dict[_Key, Any]) -> None:
        self._kept |= made
        for key in made:
            self._wanted.pop(key, None)
        while len(self._kept) > _KEPT_THUMBNAILS:
            self._kept.popitem(last=False)
        if self._wanted:
            self._latest.request()
        self.arrived.emit()


def moved_inside(box: Array, whole: Array) -> Array:
    """Cut down to the picture's size if it is larger."""
    size = np.minimum(box[2:], whole[2:])
    return np.concatenate([np.clip(box[:2] + (box[2:] - size) / 2, 0, whole[2:] - size), size])


def _cut(picture: Array, box: Array) -> Array:
    box = moved_inside(box, frame_box(picture)) if len(box) else frame_box(picture)
    scale = min(2.0, _THUMBNAIL_PIXELS / max(box[2:].max(), 1))
    return cut(picture, Crop(box, *np.maximum(np.round(box[2:] * scale), 1).astype(int)))
