"""The selected animal, on the right of the window."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from painscope.core.dogs import Dog
from painscope.core.language import tr
from painscope.core.sheep import Face
from painscope.editing import track_edits
from painscope.editing.document import Document
from painscope.ui.corrector import Corrector
from painscope.ui.dog_panel import DogPanel
from painscope.ui.filing import PatientFiling, SheepFiling
from painscope.ui.library import Library
from painscope.ui.selection import Selection, face_number
from painscope.ui.sheep_panel import SheepPanel
from painscope.ui.widgets import STRETCH, action, button, column, label, row


class AnimalPanel(QScrollArea):
    def __init__(
        self, library: Library, selection: Selection, corrector: Corrector, editing: QWidget
    ) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(250)
        self._selection = selection
        self.previous = action(self, tr("Previous animal"), "[", lambda: selection.move(-1))
        self.following = action(self, tr("Next animal"), "]", lambda: selection.move(1))
        self.title, self.nothing = label(scale=1.25, bold=True, wrap=False), label()
        self.nothing.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.patient, self.tag = PatientFiling(library, selection), SheepFiling(library, selection, corrector)
        self.dog = DogPanel(self.patient, lambda: corrector.do(track_edits.use_every_stretch(self._document)))
        self.dog.capture_rate_chosen.connect(
            lambda rate: corrector.do(track_edits.set_capture_rate(self._document, rate))
        )
        self.sheep = SheepPanel(self.tag)
        heading = row(self.title, STRETCH, button(self.previous, "◀"), button(self.following, "▶"))
        body = QWidget()
        body.setLayout(column(heading, editing, self.nothing, self.dog, self.sheep, margin=8))
        self.setWidget(body)
        selection.updated.connect(self._refresh)
        self._refresh()

    @property
    def _document(self) -> Document:
        assert self._selection.entry and self._selection.entry.document
        return self._selection.entry.document

    def _refresh(self) -> None:
        animal, entry, result = self._selection.animal, self._selection.entry, self._selection.result
        self.nothing.setVisible(animal is None)
        self.dog.setVisible(isinstance(animal, Dog))
        self.sheep.setVisible(isinstance(animal, Face))
        if result and isinstance(animal, Dog):
            self.title.setText(tr("Dog {id} of {count}").format(id=animal.id, count=len(result.dogs)))
            self.dog.show_dog(animal, self._document)
        elif result and isinstance(animal, Face):
            self.title.setText(
                tr("Sheep {number} of {count}").format(
                    number=face_number(result, animal), count=len(result.faces)
                )
            )
            self.sheep.show_face(animal)
        else:
            self.title.clear()
            advice = (
                tr(" No face is in sight. Take the photo from the front.")
                if result and result.sheep_seen
                else ""
            )
            self.nothing.setText((f"{entry.state}." if advice else entry.state) + advice if entry else "")
