"""What is found about a sheep."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto, unique
from functools import cached_property

from painscope.core.corrections import Label
from painscope.core.geometry import Array
from painscope.core.language import tr
from painscope.core.scale import Level, Scores
from painscope.core.species import FEATURES, PARTS, SHEEP_SCALE


class Obstacle(StrEnum):
    """Why a face has no level."""

    TOO_SMALL = auto()
    DARK = auto()
    BLURRED = auto()
    TURNED_AWAY = auto()
    CUT_OFF = auto()
    NO_EAR = auto()
    NO_EYE = auto()
    NO_NOSE = auto()
    BORDERLINE = auto()
    UNCERTAIN_FACE = auto()
    PENDING = auto()

    @property
    def advice(self) -> str:
        return _ADVICE[self]


_ADVICE = {
    Obstacle.TOO_SMALL: tr("The face is too small. Go closer or zoom in."),
    Obstacle.DARK: tr("The face is too dark. Take the photo in daylight, with the light behind you."),
    Obstacle.BLURRED: tr("The face is blurred. Hold still, and tap the face to focus."),
    Obstacle.TURNED_AWAY: tr("The face is turned away. Take the photo when the sheep looks at you."),
    Obstacle.CUT_OFF: tr(
        "The edge of the photo cuts off the face or its ears. Step back to get all of it in."
    ),
    Obstacle.NO_EAR: tr("Neither ear can be judged. Take the photo from the front, with both ears in sight."),
    Obstacle.NO_EYE: tr(
        "Neither eye can be judged. Take the photo from the front, closer and in good light."
    ),
    Obstacle.NO_NOSE: tr(
        "The nose cannot be judged. Take the photo from the front, at the height of the head."
    ),
    Obstacle.BORDERLINE: tr("The signs are too close to call. Take another photo, or look at this sheep."),
    Obstacle.UNCERTAIN_FACE: tr(
        "This may not be a sheep's face, or much of it is hidden. Take another photo."
    ),
    Obstacle.PENDING: tr("This face was corrected, and is being judged again."),
}
FEATURE_TITLES = {
    "left_ear": tr("Left ear"),
    "right_ear": tr("Right ear"),
    "left_eye": tr("Left eye"),
    "right_eye": tr("Right eye"),
    "nose": tr("Nose"),
}
_MISSING = dict(zip(PARTS, (Obstacle.NO_EAR, Obstacle.NO_EYE, Obstacle.NO_NOSE), strict=True))


@unique
class Standing(Enum):
    """What a user is told about a face, worst first."""

    SEVERE = tr("Severe signs")
    MODERATE = tr("Moderate signs")
    WORTH_A_LOOK = tr("Worth a look")
    NOT_JUDGED = tr("Not judged")
    NO_SIGNS = tr("No signs")

    @property
    def flagged(self) -> bool:
        return self not in (Standing.NOT_JUDGED, Standing.NO_SIGNS)

    @property
    def level(self) -> Level:
        return (
            Level.NOT_ASSESSABLE
            if self is Standing.NOT_JUDGED
            else Level.__members__.get(self.name, Level.NONE)
        )


@dataclass(frozen=True)
class Judgement:
    """What was read from a face. The score and level follow from it by the published rule."""

    scores: Scores = field(default_factory=lambda: dict.fromkeys(FEATURES))
    confidences: dict[str, float] = field(default_factory=dict)
    """The probability of each judged feature's score."""
    probability: float | None = None
    suspect: bool = False
    """The pain probability is high."""
    obstacle: Obstacle | None = None
    """Set when the face must have no level, whatever its features add up to."""
    heat: Array | None = None
    """How much each part of the aligned face raised the pain probability, from 0 to 1."""

    @cached_property
    def level(self) -> Level:
        return Level.NOT_ASSESSABLE if self.obstacle else SHEEP_SCALE.combine(self.scores)[1]

    @property
    def score(self) -> float | None:
        return None if self.obstacle else SHEEP_SCALE.combine(self.scores)[0]

    @cached_property
    def pain_probability(self) -> float | None:
        return None if self.level is Level.NOT_ASSESSABLE else self.probability

    @property
    def reason(self) -> Obstacle | None:
        if self.obstacle or self.level is not Level.NOT_ASSESSABLE:
            return self.obstacle
        return next(
            obstacle
            for part, obstacle in _MISSING.items()
            if part not in SHEEP_SCALE.part_scores(self.scores)
        )

    @cached_property
    def standing(self) -> Standing:
        return {
            Level.SEVERE: Standing.SEVERE,
            Level.MODERATE: Standing.MODERATE,
            Level.NOT_ASSESSABLE: Standing.NOT_JUDGED,
            Level.NONE: Standing.WORTH_A_LOOK if self.suspect else Standing.NO_SIGNS,
        }[self.level]

    @property
    def urgency(self) -> tuple[int, float]:
        """Sorts the worst first: flagged faces by their pain probability, then the unjudged, then the rest."""
        group = 0 if self.standing.flagged else 1 if self.standing is Standing.NOT_JUDGED else 2
        return group, -(self.pain_probability or 0)

    def in_words(self) -> str:
        if self.reason:
            return self.reason.advice
        if self.standing is Standing.NO_SIGNS:
            return tr("Ears, eyes and nose add up to no signs of pain.")
        if self.standing is Standing.WORTH_A_LOOK:
            return tr("Ears, eyes and nose score low, but the face as a whole looks like one in pain.")
        signs = []
        for part in PARTS:
            raised = {name: score for name, score in self.scores.items() if FEATURES[name] == part and score}
            if raised:
                subject = part if part == "nose" else f"{part}s" if len(raised) == 2 else f"one {part}"
                signs.append(
                    f"{subject} {SHEEP_SCALE.unit(*max(raised.items(), key=lambda item: item[1])).words}"
                )
        sentence = ", ".join(signs)
        return f"{sentence[0].upper()}{sentence[1:]}."


@dataclass(frozen=True)
class Moment:
    """Where in a video a sheep was best seen."""

    id: int
    index: int
    time: float
    scene: bytes
    """A small JPEG of that frame."""


@dataclass(frozen=True)
class FaceWork:
    """What a person has done to a face."""

    anchor: Array
    """Its box before any correction."""
    marks: Array
    """The `Mark` of each landmark."""
    label: Label
    key: str
    """Of the label."""


@dataclass(frozen=True)
class Face:
    box: Array
    """Takes in the ears."""
    confidence: float
    landmarks: Array
    """8 x (x, y, confidence)."""
    first_box: Array
    """The detector's, before the landmark model refined it."""
    judgement: Judgement
    portrait: bytes = b""
    """A small JPEG of the face, for lists."""
    moment: Moment | None = None
    work: FaceWork | None = None

    @property
    def index(self) -> int:
        return self.moment.index if self.moment else 0


@dataclass
class FollowedSheep:
    """One sheep of a video, while it is being followed."""

    id: int
    box: Array
    time: float
    best: list[Face]
    sightings: int = 1
    in_view: bool = True
