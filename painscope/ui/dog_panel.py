"""What is known about the selected dog."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from painscope.core.corrections import CaptureRate, LeftOut
from painscope.core.dogs import Dog
from painscope.core.gait import Gait, Verdict
from painscope.core.language import counted, tr
from painscope.core.overlay import LEFT, RIGHT, Colour
from painscope.dog.gait.stride_signs import passes
from painscope.editing.document import Document
from painscope.reports.charts import stride_overlay
from painscope.reports.drawings import paint_dog
from painscope.ui.guides import show_guide
from painscope.ui.pain_section import PainSection
from painscope.ui.timeline import ChartView
from painscope.ui.widgets import STRETCH, choice, column, label, push_button, row, swatch

_MAX_LOOPS = 6


def _key(colour: Colour, text: str) -> list[QWidget]:
    mark = QLabel()
    mark.setPixmap(swatch(colour).pixmap(12))
    return [mark, label(text, scale=0.9, wrap=False)]


def _evidence(gait: Gait) -> list[tuple[str, float, float]]:
    """What can be looped: each sign, then the longest runs of strides."""
    signs = [(sign.name.words, sign.start, sign.end) for sign in gait.signs]
    runs = [(counted(count, "stride", "strides"), start, end) for start, end, count in passes(gait.strides)]
    return (signs + runs)[:_MAX_LOOPS]


class DogDiagram(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("A dog, with its uneven limb marked"))
        self.setFixedHeight(76)
        self.limbs: tuple[str, ...] = ()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_dog(painter, QRectF(self.rect()), self.limbs)


class DogPanel(QWidget):
    loop_wanted = Signal(float, float)
    capture_rate_chosen = Signal(object)

    def __init__(self, filing: QWidget, use_every_stretch: Callable[[], None]) -> None:
        super().__init__()
        self.finding, self.diagram, self.strides = (
            label(),
            DogDiagram(),
            ChartView(tr("Left and right strides, laid over each other")),
        )
        self.strides.setFixedHeight(150)
        self.guide = push_button(tr("How to film a dog"), lambda: show_guide(self, "dog"))
        self.loops: list[QPushButton] = [push_button("", partial(self._loop, n)) for n in range(_MAX_LOOPS)]
        self._evidence: list[tuple[str, float, float]] = []
        self.use_all = push_button(tr("Use the left-out stretches"), use_every_stretch)
        self.rate = choice(
            {tr("as the file says"): None}
            | {tr("{rate} a second").format(rate=rate): float(rate) for rate in (60, 100, 120, 240, 480)},
            tr("Filmed at"),
        )
        self.rate.setToolTip(tr("For slow motion: the frames a second that it was filmed at"))
        self.rate.activated.connect(lambda: self.capture_rate_chosen.emit(self.rate.currentData()))
        self.pain = PainSection()
        self.setLayout(
            column(
                label(tr("Gait"), bold=True),
                self.finding,
                self.diagram,
                self.guide,
                *self.loops,
                self.use_all,
                self.strides,
                row(*_key(LEFT, tr("Its own left")), *_key(RIGHT, tr("Its own right")), STRETCH),
                label(
                    tr("Hollow points and dashed legs are filled in or doubtful, and are not measured."),
                    scale=0.9,
                ),
                row(label(tr("Filmed at"), wrap=False), self.rate),
                filing,
                self.pain,
                STRETCH,
            )
        )

    def _loop(self, number: int) -> None:
        self.loop_wanted.emit(*self._evidence[number][1:])

    def show_dog(self, dog: Dog, document: Document) -> None:
        gait, corrections = dog.gait, document.corrections.values()
        self.finding.setText(gait.in_words())
        self.diagram.limbs = gait.limbs
        self.diagram.update()
        self.strides.show_chart(stride_overlay(gait))
        self.diagram.setVisible(gait.verdict is not Verdict.INCONCLUSIVE)
        self.strides.setVisible(not gait.hindrance)
        self.guide.setVisible(gait.verdict is Verdict.INCONCLUSIVE)
        self._evidence = _evidence(gait)
        for number, loop in enumerate(self.loops):
            loop.setVisible(number < len(self._evidence))
        for loop, (what, start, end) in zip(self.loops, self._evidence, strict=False):
            loop.setText(
                tr("Loop {what}, {start:.1f} to {end:.1f} s").format(what=what, start=start, end=end)
            )
        self.use_all.setVisible(any(isinstance(one, LeftOut) for one in corrections))
        rate = next((one.rate for one in corrections if isinstance(one, CaptureRate)), None)
        if rate and self.rate.findData(rate) < 0:
            self.rate.addItem(tr("{rate} a second").format(rate=f"{rate:g}"), rate)
        in_file = document.prediction and document.prediction.capture_rate
        as_in_file = (
            tr("{rate} (from the file)").format(rate=f"{in_file:g}") if in_file else tr("as the file says")
        )
        self.rate.setItemText(0, as_in_file)
        self.rate.setCurrentIndex(max(0, self.rate.findData(rate)))
        self.pain.show_dog(dog)
