"""The selected file in the middle of the window, with a video's controls and timeline under it."""

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from painscope.core.corrections import LeftOut
from painscope.core.dogs import Dog
from painscope.core.geometry import Array, area, contains
from painscope.core.language import tr
from painscope.core.overlay import Layer
from painscope.core.sheep import Face
from painscope.media.files import is_video
from painscope.reports.charts import timeline
from painscope.reports.shapes import Animal, frame_shapes
from painscope.ui.edit_canvas import EditCanvas
from painscope.ui.loader import Picture
from painscope.ui.player import Player
from painscope.ui.selection import Selection
from painscope.ui.timeline import Timeline
from painscope.ui.widgets import STRETCH, action, button, column, label, row

WHOSE_LEFT = {
    "dog": tr("Left (blue) is the dog's own left"),
    "sheep": tr("Left (blue) is the picture's left"),
}
_PAGE_SECONDS = 20.0
"""The timeline of a long video shows about this much at a time, so that footfalls can be told apart."""
_LAYER_KEYS = {Layer.BOXES: "B", Layer.POINTS: "K", Layer.HEAT: "H"}


def box_on_frame(animal: Animal, index: int) -> Array | None:
    if isinstance(animal, Face):
        return animal.box if animal.index == index else None
    line = animal.track.row(index)
    return None if line is None else animal.track.boxes[line]


class Viewer(QWidget):
    redrawn = Signal()
    layer_toggled = Signal(object, bool)

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self._selection = selection
        self.canvas, self.player, self.timeline = EditCanvas(), Player(), Timeline()
        self.notice, self.whose_left = label(), label(bold=True)
        self._editing = False
        self.span: tuple[int, int] | None = None
        """The first and last of the frames that the user has marked."""
        self._charted: tuple[object, ...] = ()
        self.marks = [
            action(
                self,
                tr("Start a span here"),
                "I",
                lambda: self._mark(self.player.index, self.span[1] if self.span else 0),
            ),
            action(
                self,
                tr("End the span here"),
                "O",
                lambda: self._mark(self.span[0] if self.span else 0, self.player.index),
            ),
            action(self, tr("Clear the span"), "U", self.clear_span),
        ]
        self.layers = {layer: self._layer_action(layer, key) for layer, key in _LAYER_KEYS.items()}
        self.research = action(
            self,
            tr("Research view"),
            "R",
            self._switch_research_view,
            tr("The score, clip curve and heatmap of a dog pain model that is not tested."),
        )
        self.research.setCheckable(True)
        self.zooms = [
            action(self, tr("Zoom out"), "-", lambda: self.canvas.zoom(1 / 1.5)),
            action(self, tr("Zoom in"), "+", lambda: self.canvas.zoom(1.5)),
            action(self, tr("Fit"), "0", lambda: self.canvas.look_at(None)),
        ]
        self.zooms[1].setShortcuts([QKeySequence("+"), QKeySequence("=")])
        self.steps = [
            action(self, tr("Previous frame or sheep"), "Left", lambda: self._step(-1)),
            action(self, tr("Next frame or sheep"), "Right", lambda: self._step(1)),
        ]
        self.tools = row(
            *map(button, self.layers.values()),
            STRETCH,
            *map(button, self.zooms, ("\N{MINUS SIGN}", "+", tr("Fit"))),
        )
        self.setLayout(
            column(
                self.tools, self.whose_left, self.notice, self.canvas, self.player, self.timeline, margin=6
            )
        )
        self.player.hide()
        self.timeline.hide()
        self.notice.hide()
        self.whose_left.hide()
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

    def _switch_research_view(self) -> None:
        if self.layers[Layer.HEAT].isChecked() != self.research.isChecked():
            self.layers[Layer.HEAT].trigger()
        self._charted = ()
        self._show_timeline()

    def _open(self) -> None:
        path = self._selection.entry.path if self._selection.entry else ""
        self.canvas.show_message("")
        self.clear_span()
        self.player.setVisible(is_video(path))
        self.player.open(path)

    def set_editing(self, editing: bool) -> None:
        self._editing = editing
        self._refresh()

    def _mark(self, first: int, last: int) -> None:
        if (times := self.player.times) is not None:
            self.span = (first, last) if first <= last else (self.player.index, self.player.index)
            self.timeline.marked.setRegion(times[list(self.span)])
            self.timeline.marked.show()

    def clear_span(self) -> None:
        self.span = None
        self.timeline.marked.hide()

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
        entry, result = self._selection.entry, self._selection.result
        notice = (
            (entry.problem or result.message)
            if entry and entry.finished and entry.document and result
            else None
        )
        self.notice.setText(notice or "")
        self.notice.setVisible(bool(notice))
        species = "dog" if isinstance(self._selection.animal, Dog) else "sheep"
        self.whose_left.setText(WHOSE_LEFT[species] if self._editing and self._selection.animal else "")
        self.whose_left.setVisible(self._editing)
        self._show_timeline()
        if self.canvas.picture:
            self._draw(self.canvas.picture)

    def _show_timeline(self) -> None:
        entry, dog, times = self._selection.entry, self._selection.animal, self.player.times
        self.timeline.setVisible(times is not None and isinstance(dog, Dog))
        if times is None or not isinstance(dog, Dog) or not (entry and entry.document):
            return
        pages = max(1, round(times[-1] / _PAGE_SECONDS))
        length = max(times[-1] / pages, 0.1)
        page = min(times[min(self.player.index, len(times) - 1)] // length, pages - 1)
        if not (self._charted and self._charted[0] is dog and self._charted[1] == page):
            self._charted = (dog, page)
            left_out = [
                (one.start, one.end)
                for one in entry.document.corrections.values()
                if isinstance(one, LeftOut)
            ]
            with_pain = dog.pain.evidence == "tested" or self.research.isChecked()
            self.timeline.show_chart(timeline(dog, (page * length, (page + 1) * length), left_out, with_pain))

    def _draw(self, picture: Picture) -> None:
        entry, result = self._selection.entry, self._selection.result
        # A file that is not the one that was analysed must not be shown with that one's findings.
        trusted = entry and not entry.problem
        shapes = (
            frame_shapes(result, picture.index, self._selection.animal, self._editing)
            if result and trusted
            else []
        )
        self.canvas.show_picture(picture, shapes)
        self._show_timeline()
        if picture.times is not None:
            self.timeline.playhead.setValue(picture.times[picture.index])
        self.redrawn.emit()

    def _choose_at(self, place: QPointF) -> None:
        index = self.canvas.picture.index if self.canvas.picture else 0
        boxes = (box_on_frame(animal, index) for animal in self._selection.animals)
        point = np.array(place.toTuple())
        hits = [
            (area(box), number)
            for number, box in enumerate(boxes)
            if box is not None and contains(box, point)
        ]
        if hits:
            self._selection.choose(min(hits)[1])
