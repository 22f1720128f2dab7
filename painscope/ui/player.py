"""Plays, steps and scrubs through the file on screen."""

import time

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSlider, QWidget

from painscope.core.geometry import Array
from painscope.core.language import tr
from painscope.ui.loader import Picture, PictureLoader
from painscope.ui.widgets import action, button, label, row

_SLOW = 0.25


def clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{seconds % 60:05.2f}"


class Player(QWidget):
    """It keeps to the video's own time: when decoding falls behind, frames are left out."""

    shown = Signal(object)
    """A picture of the open file; pictures of files that were open before never arrive."""
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.loader = PictureLoader()
        self.loader.loaded.connect(self._arrived)
        self.loader.failed.connect(self._failed)
        self._path = ""
        self.times: Array | None = None
        self.index = 0
        """The frame that was last asked for."""
        self._zero = 0.0
        self._loop: tuple[float, float] | None = None
        self._timer = QTimer(self, interval=5, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self.play_action = action(self, tr("Play"), "Space", self.toggle)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName(tr("Frame"))
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.slider.valueChanged.connect(self.seek)
        self.position = label(wrap=False)
        back = button(action(self, tr("Previous frame"), "", lambda: self.step(-1)), "◀")
        forward = button(action(self, tr("Next frame"), "", lambda: self.step(1)), "▶")
        play = button(self.play_action)
        play.setMinimumWidth(60)
        self.setLayout(row(play, back, forward, self.slider, self.position))

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def open(self, path: str) -> None:
        self.pause()
        self._path, self.times, self.index = path, None, 0
        if path:
            self.loader.request(path, 0)

    def seek(self, index: int) -> None:
        if self.times is not None:
            index = min(max(index, 0), len(self.times) - 1)
            self._zero, self._loop = time.monotonic() - self.times[index], None
        self._go_to(index)

    def seek_time(self, seconds: float) -> None:
        self.seek(self._frame_at(seconds))

    def step(self, frames: int) -> None:
        self.step_to(self.index + frames)

    def step_to(self, index: int) -> None:
        self.pause()
        self.seek(index)

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        elif self.times is not None:
            self.seek(self.index % max(1, len(self.times) - 1))
            self._timer.start()
            self.play_action.setText(tr("Pause"))

    def loop(self, start: float, end: float) -> None:
        """In slow motion, until the user pauses or seeks."""
        self.pause()
        self.toggle()
        self._zero, self._loop = time.monotonic(), (start, end)

    def pause(self) -> None:
        self._timer.stop()
        self.play_action.setText(tr("Play"))

    def _frame_at(self, seconds: float) -> int:
        return 0 if self.times is None else max(0, int(np.searchsorted(self.times, seconds + 1e-6)) - 1)

    def _go_to(self, index: int) -> None:
        if index != self.index:
            self.index = index
            self.loader.request(self._path, index)
        self._move_slider()

    def _move_slider(self) -> None:
        self.slider.blockSignals(True)
        self.slider.setMaximum(0 if self.times is None else len(self.times) - 1)
        self.slider.setValue(self.index)
        self.slider.blockSignals(False)

    def _tick(self) -> None:
        seconds = time.monotonic() - self._zero
        if self._loop:
            seconds = self._loop[0] + seconds * _SLOW % (self._loop[1] - self._loop[0])
        self._go_to(self._frame_at(seconds))
        if self.times is None or (self.index == len(self.times) - 1 and not self._loop):
            self.pause()

    def _arrived(self, picture: Picture) -> None:
        if picture.path == self._path:
            self.times = picture.times
            self._move_slider()
            if self.times is not None:
                now, end = clock(self.times[picture.index]), clock(self.times[-1])
                self.position.setText(
                    tr("{now} / {end}   frame {index}").format(now=now, end=end, index=picture.index)
                )
            self.shown.emit(picture)

    def _failed(self, path: str, message: str) -> None:
        if path == self._path:
            self.pause()
            self.failed.emit(message)
