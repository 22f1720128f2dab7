"""The selected file in the middle of the window, with a video's controls and timeline under it."""

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from painscope.core.dogs import Dog
from painscope.core.geometry import Array, area, contains
from painscope.core.overlay import Layer
from painscope.core.sheep import Face
from painscope.media.files import is_video
from painscope.reports.shapes import Animal, frame_shapes
from painscope.ui.canvas import Canvas
from painscope.ui.loader import Picture
from painscope.ui.player import Player
from painscope.ui.selection import Selection, animals
from painscope.ui.timeline import Timeline
from painscope.ui.widgets import STRETCH, action, button, column, label, row

_LAYER_KEYS = {Layer.BOXES: "B", Layer.POINTS: "K", Layer.HEAT: "H"}


def box_on_frame(animal: Animal, index: int) -> Array | None:
    if isinstance(animal, Face):
        return animal.box if animal.moment is None or animal.moment.index == index else None
    line = animal.track.row(index)
    return None if line is None else animal.track.boxes[line]


class Viewer(QWidget):
    redrawn = Signal()
    layer_toggled = Signal(object, bool)

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self._selection = selection
        self.canvas, self.player, self.timeline = Canvas("The picture"), Player(), Timeline()
        self.notice = label()
        self.layers = {layer: self._layer_action(layer, key) for layer, key in _LAYER_KEYS.items()}
        self.zooms = [
            action(self, "Zoom out", "-", lambda: self.canvas.zoom(1 / 1.5)),
            action(self, "Zoom in", "+", lambda: self.canvas.zoom(1.5)),
            action(self, "Fit", "0", lambda: self.canvas.look_at(None)),
        ]
        self.zooms[1].setShortcuts([QKeySequence("+"), QKeySequence("=")])
        self.steps = [
            action(self, "Previous frame or sheep", "Left", lambda: self._step(-1)),
            action(self, "Next frame or sheep", "Right", lambda: self._step(1)),
        ]
        self.tools = row(*map(button, self.layers.values()), STRETCH, *map(button, self.zooms))
        self.setLayout(column(self.tools, self.notice, self.canvas, self.player, self.timeline, margin=6))
        self.player.shown.connect(self._draw)
        self.player.failed.connect(self.canvas.show_message)
        self.timeline.sought.connect(self.player.seek_time)
        self.canvas.clicked.connect(self._choose_at)
        selection.file_changed.connect(self._open)
        selection.animal_changed.connect(self._go_to_animal)
        selection.updated.connect(self._refresh)

    def _layer_action(self, layer: Layer, key: str) -> QAction:
        def toggle() -> None:
            self.canvas.show_layer(layer, toggler.isChecked())
            self.layer_toggled.emit(layer, toggler.isChecked())

        toggler = action(self, layer.value, key, toggle)
        toggler.setCheckable(True)
        toggler.setChecked(layer is not Layer.HEAT)
        toggle()
        return toggler

    def _open(self) -> None:
        assert self._selection.entry
        self.canvas.show_message("")
        self.player.setVisible(is_video(self._selection.entry.path))
        self.player.open(self._selection.entry.path)

    def _step(self, step: int) -> None:
        (self.player.step if self.player.isVisibleTo(self) else self._selection.move)(step)

    def _go_to_animal(self) -> None:
        animal = self._selection.animal
        if isinstance(animal, Face) and animal.moment:
            self.player.pause()
            self.player.seek(animal.moment.index)
        elif isinstance(animal, Dog) and animal.track.row(self.player.index) is None:
            self.player.seek(int(animal.track.indices[0]))

    def _refresh(self) -> None:
        result = self._selection.result
        self.notice.setText(result.message or "" if result else "")
        self.notice.setVisible(bool(result and result.status == "partial"))
        if self.canvas.picture:
            self._draw(self.canvas.picture)
        self._show_timeline()

    def _show_timeline(self) -> None:
        animal, times = self._selection.animal, self.player.times
        self.timeline.setVisible(times is not None and isinstance(animal, Dog))
        if times is not None and isinstance(animal, Dog):
            self.timeline.show_dog(animal, float(times[-1]))

    def _draw(self, picture: Picture) -> None:
        first, result = self.canvas.picture is None, self._selection.result
        shapes = frame_shapes(result, picture.index, self._selection.animal) if result else []
        self.canvas.show_picture(picture, shapes)
        if first:
            self._show_timeline()
        if picture.times is not None:
            self.timeline.playhead.setValue(picture.times[picture.index])
        self.redrawn.emit()

    def _choose_at(self, place: QPointF) -> None:
        index = self.canvas.picture.index if self.canvas.picture else 0
        boxes = (box_on_frame(animal, index) for animal in animals(self._selection.result))
        point = np.array(place.toTuple())
        hits = [
            (area(box), number)
            for number, box in enumerate(boxes)
            if box is not None and contains(box, point)
        ]
        if hits:
            self._selection.choose(min(hits)[1])
