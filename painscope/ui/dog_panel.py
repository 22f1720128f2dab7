"""What is known about the selected dog."""

from PySide6.QtWidgets import QLabel, QWidget

from painscope.core.dogs import Dog
from painscope.core.overlay import LEFT, RIGHT, Colour
from painscope.core.summary import counted
from painscope.ui.widgets import STRETCH, column, label, row, swatch

_RESEARCH = (
    "This model has not been tested against vets' judgements of pain. Its score and heatmap show what it "
    "reacts to, and say nothing about this dog's health."
)


def _key(colour: Colour, text: str) -> QWidget:
    mark, widget = QLabel(), QWidget()
    mark.setPixmap(swatch(colour).pixmap(14))
    widget.setLayout(row(mark, label(text, wrap=False), STRETCH))
    return widget


class DogPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.seen, self.heading, self.score, self.caveat = label(), label(bold=True), label(), label()
        self.setLayout(
            column(
                self.seen,
                label(),
                self.heading,
                self.score,
                self.caveat,
                STRETCH,
                _key(LEFT, "The dog's own left"),
                _key(RIGHT, "The dog's own right"),
                label(
                    "Hollow points were not seen, and are filled in. Dashed legs are filled in, or may be "
                    "of the other side."
                ),
            )
        )

    def show_dog(self, dog: Dog) -> None:
        times, pain = dog.track.times, dog.pain
        span = f"In view from {times[0]:.1f} to {times[-1]:.1f} s, in {counted(len(times), 'frame')}."
        self.seen.setText(span if len(times) > 1 else "")
        research = pain.evidence == "research"
        self.heading.setText("Pain score: research" if research else "Pain score")
        if pain.score is None:
            self.score.setText(pain.reason or "Scored when the whole video has been read.")
        else:
            clips = "1 short clip" if pain.clips[0].short else counted(len(pain.clips), "clip")
            self.score.setText(f"{pain.score:.2f} of 1, the mean of {clips}.")
        self.caveat.setText(_RESEARCH if research and pain.score is not None else "")
