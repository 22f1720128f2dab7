"""A dog's pain score, and the pain labels that people gave it."""

from PySide6.QtWidgets import QWidget

from painscope.core.corrections import PainLabel
from painscope.core.language import counted, tr
from painscope.core.tracks import Dog, Pain
from painscope.ui.kit.widgets import Text, column

_RESEARCH = tr(
    "Not tested against vets' judgements: it says nothing about this dog's health. 0.5 is even odds."
)


def _score_in_words(pain: Pain) -> str:
    if pain.score is None or pain.reason:
        return pain.reason or tr("Scored when the whole video has been read.")
    clips = tr("1 short clip") if pain.clips[0].short else counted(len(pain.clips), "clip", "clips")
    score = tr("{score:.2f} of 1, over {clips}.").format(score=pain.score, clips=clips)
    return f"{score} {_RESEARCH}" if pain.evidence == "research" else score


def _label_in_words(one: PainLabel) -> str:
    when = tr(", {start:.1f} to {end:.1f} s").format(start=one.span[0], end=one.span[1]) if one.span else ""
    return tr("Labelled {label}{when} by {author}. {note}").format(
        label=tr("in pain") if one.in_pain else tr("not in pain"), when=when, author=one.author, note=one.note
    )


class PainSection(QWidget):
    """A research model's score shows only in the research view."""

    def __init__(self) -> None:
        super().__init__()
        self.heading = Text(style="strong")
        self.score = Text(tone="muted")
        self.labels = Text(tone="muted")
        self._dog: Dog | None = None
        self._research_view = False
        self.setLayout(column(self.heading, self.score, self.labels))

    def set_research_view(self, opened: bool) -> None:
        self._research_view = opened
        if self._dog:
            self.show_dog(self._dog)

    def show_dog(self, dog: Dog) -> None:
        self._dog = dog
        pain, research = dog.pain, dog.pain.evidence == "research"
        shown = self._research_view or not research
        verdict = tr("research") if research else pain.level.words.lower() if pain.level else tr("none yet")
        self.heading.setText(tr("Pain score: {verdict}").format(verdict=verdict) if shown else "")
        self.score.setText(_score_in_words(pain) if shown else "")
        self.labels.setText(
            "\n".join(map(_label_in_words, dog.work.pain_labels.values() if dog.work else ()))
        )
        for text in (self.heading, self.score, self.labels):
            text.setVisible(bool(text.text()))
        self.setVisible(shown or bool(self.labels.text()))
