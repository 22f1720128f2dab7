"""Decodes the picture on screen, off the main thread. A newer request replaces one that has not begun."""

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cv2
from PySide6.QtCore import QThread, Signal
from PySide6.QtGui import QImage

from painscope.core.geometry import Array
from painscope.core.language import tr
from painscope.core.log import explain
from painscope.media.files import check_readable, is_video
from painscope.media.photos import read_photo
from painscope.media.recent_frames import RecentFrames
from painscope.reports.painter import to_image

_SMALLEST_LEVEL = 1400
_LARGEST_LEVEL = 8200


@dataclass(frozen=True)
class Picture:
    path: str
    index: int
    pixels: Array
    levels: list[QImage]
    """Each half the size of the one before, so that drawing never has to shrink by much."""
    times: Array | None = None
    """Of all the frames, if it is from a video."""

    @classmethod
    def of(cls, path: str, index: int, pixels: Array, times: Array | None = None) -> Self:
        levels, level = [], pixels
        while True:
            if max(level.shape) <= _LARGEST_LEVEL:
                levels.append(to_image(level))
            if max(level.shape) <= _SMALLEST_LEVEL:
                return cls(path, index, pixels, levels, times)
            half = (max(1, level.shape[1] // 2), max(1, level.shape[0] // 2))
            level = cv2.resize(level, half, interpolation=cv2.INTER_AREA)


class PictureLoader(QThread):
    loaded = Signal(object)
    failed = Signal(str, str)
    """The path, and what to tell the user."""

    def __init__(self) -> None:
        super().__init__()
        self._changed = threading.Condition()
        self._wanted: tuple[str, int] | None = None
        self._stopping = False
        self._video: RecentFrames | None = None
        self._file: tuple[str, int, int] | None = None

    def request(self, path: str, index: int) -> None:
        with self._changed:
            self._wanted = (path, index)
            self._changed.notify()
        self.start()

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self.wait()

    def run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._wanted or self._stopping)
                wanted, self._wanted = self._wanted, None
            if self._stopping or not wanted:
                self._close_video()
                return
            try:
                self.loaded.emit(self._load(*wanted))
            except Exception as error:
                self.failed.emit(
                    wanted[0], explain(error, tr("Showing {name}").format(name=Path(wanted[0]).name))
                )

    def _close_video(self) -> None:
        if self._video:
            self._video.close()
        self._video = None

    def _load(self, path: str, index: int) -> Picture:
        check_readable(Path(path))
        details = Path(path).stat()
        file = (path, details.st_size, details.st_mtime_ns)
        if not self._video or file != self._file:
            self._close_video()
            self._file = file
            if not is_video(path):
                return Picture.of(path, 0, read_photo(Path(path)))
            self._video = RecentFrames(Path(path))
        frame = self._video.frame(index)
        return Picture.of(path, frame.index, frame.pixels(), self._video.video.times)
