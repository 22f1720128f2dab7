"""The selected sheep, enlarged, with what each ear, eye and the nose shows."""

from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from painscope.core.geometry import grown
from painscope.core.language import tr
from painscope.core.overlay import SCORE_COLOURS
from painscope.core.sheep import EAR_WORDS, FEATURE_TITLES, Face, Judgement
from painscope.core.species import FEATURES, SHEEP_SCALE
from painscope.reports.shapes import feature_shapes
from painscope.ui.canvas import Canvas
from painscope.ui.loader import Picture
from painscope.ui.widgets import STRETCH, column, label, row, standing_icon, swatch


def feature_details(judgement: Judgement, feature: str) -> str:
    score = judgement.scores[feature]
    if score is None:
        return tr("Not judged")
    sure = (
        tr(", {share:.0%} sure").format(share=judgement.confidences[feature])
        if feature in judgement.confidences
        else ""
    )
    return tr("AU{unit}, score {score}{sure}").format(
        unit=SHEEP_SCALE.unit(feature, score).unit, score=score, sure=sure
    )


def _percent(probability: float) -> str:
    return (
        tr("under 1%")
        if probability < 0.01
        else tr("over 99%")
        if probability > 0.99
        else f"{probability:.0%}"
    )


class SheepPanel(QWidget):
    def __init__(self, filing: QWidget) -> None:
        super().__init__()
        self.close_up = Canvas(tr("The selected sheep's face"))
        self.close_up.setFixedHeight(210)
        self.symbol, self.standing, self.words = QLabel(), label(scale=1.25, bold=True, wrap=False), label()
        self.probability = label()
        self.features = {feature: (QLabel(), label()) for feature in FEATURES}
        table = QGridLayout()
        table.setColumnStretch(2, 1)
        for line, (feature, (mark, words)) in enumerate(self.features.items()):
            for place, widget in enumerate((mark, label(FEATURE_TITLES[feature], wrap=False), words)):
                table.addWidget(widget, line, place)
        sides = label(tr("Left and right are as in the picture."), scale=0.9)
        heading = row(self.symbol, self.standing, STRETCH)
        self.setLayout(
            column(self.close_up, heading, self.words, table, sides, self.probability, filing, STRETCH)
        )

    def show_face(self, face: Face) -> None:
        judgement = face.judgement
        self.close_up.show_message("")
        self.symbol.setPixmap(standing_icon(judgement.standing).pixmap(20))
        self.standing.setText(judgement.standing.words)
        self.words.setText(judgement.in_words())
        for feature, (mark, words) in self.features.items():
            score = judgement.scores[feature]
            mark.setPixmap(swatch(SCORE_COLOURS[score]).pixmap(14))
            by_hand = tr(" (set by hand)") if face.work and feature in face.work.label.units else ""
            words.setText(
                (tr("not judged") if score is None else SHEEP_SCALE.unit(feature, score).words) + by_hand
            )
            words.setToolTip(feature_details(judgement, feature))
        probability = judgement.pain_probability
        lines = [
            tr("Kind of ears: {kind}").format(kind=EAR_WORDS[judgement.ears]) if judgement.ears else "",
            tr("Published scale: {level}").format(level=judgement.level.words.lower()),
            ""
            if probability is None
            else tr("Pain probability: {percent}").format(percent=_percent(probability)),
            face.work.label.note if face.work else "",
        ]
        self.probability.setText("\n".join(filter(None, lines)))

    def show_close_up(self, face: Face, picture: Picture) -> None:
        self.close_up.show_picture(picture, feature_shapes(face))
        self.close_up.look_at(grown(face.box, 1.2))
