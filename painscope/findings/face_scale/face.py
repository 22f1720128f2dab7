"""A face in the frame that it is judged in."""

from dataclasses import dataclass, field
from typing import ClassVar

from painscope.core.animals import Animal, Finding, Json
from painscope.core.corrections import Label
from painscope.core.geometry import Array, Crop, rounded, rounded_points
from painscope.core.language import tr
from painscope.core.overlay import GREY, SCORE_COLOURS, WHITE, Dot, Heat, Layer, Outline, Shape, heat_colours
from painscope.core.results import Result
from painscope.core.scale import Scores, Standing
from painscope.core.skeleton import skeleton_of
from painscope.core.species import SHEEP, Species
from painscope.core.tracks import MIN_CONFIDENCE
from painscope.findings.face_scale.crops import face_crop, feature_crops, profile_crops
from painscope.findings.face_scale.judgement import FaceRefusal, Judgement


@dataclass(frozen=True)
class Moment:
    """Where in a video an animal was best seen."""

    id: int
    index: int
    time: float
    scene: bytes
    """A small JPEG of that frame."""


@dataclass(frozen=True)
class Face(Finding):
    title: ClassVar[str] = tr("Face")
    box: Array
    """Takes in the ears."""
    confidence: float
    landmarks: Array
    """Points x (x, y, confidence)."""
    first_box: Array
    """The detector's, before the landmark model refined it."""
    judgement: Judgement
    portrait: bytes = b""
    """A small JPEG of the face, for lists."""
    moment: Moment | None = None
    frame_scores: dict[int, Scores] = field(default_factory=dict)
    """Of an added species in a video: what the model read in each frame."""
    species: Species = field(default_factory=lambda: SHEEP)
    label: Label | None = None
    """All that people have said of it."""

    @property
    def index(self) -> int:
        return self.moment.index if self.moment else 0

    @property
    def crops(self) -> dict[str, Crop]:
        """Where to show each feature."""
        crops = feature_crops(self.landmarks, skeleton_of(self.species), self.judgement.scale)
        return crops | profile_crops(self.box, self.landmarks) if self.judgement.profile else crops

    @property
    def standing(self) -> Standing:
        return self.judgement.standing

    @property
    def headline(self) -> str:
        return self.standing.words

    @property
    def stale(self) -> bool:
        return self.judgement.refusal is FaceRefusal.PENDING

    def in_words(self) -> str:
        return self.judgement.in_words()

    def to_json(self) -> Json:
        judgement, moment = self.judgement, self.moment
        verdict = {"standing": self.standing.value, "summary": self.in_words()}
        if not judgement.of_sheep:
            return verdict
        return {
            **({"id": moment.id, "index": moment.index, "time": rounded(moment.time, 6)} if moment else {}),
            "box": rounded(self.box, 2),
            "confidence": rounded(self.confidence),
            "landmarks": dict(zip(self.species.names, rounded_points(self.landmarks), strict=True)),
            **verdict,
            "ears": judgement.ears,
            "profile": judgement.profile,
            "lamb": judgement.lamb,
            **_scale_json(judgement),
            "worth_a_look": judgement.worth_a_look,
            "pain_probability": rounded(judgement.pain_probability),
        }

    def frame_json(self, index: int) -> Json:
        scale = self.judgement.scale
        scores = self.frame_scores.get(index) or dict.fromkeys(scale.features)
        return _scale_json(self.judgement if index == self.index else Judgement(scores, scale=scale))

    def row(self) -> Json:
        entry = self.to_json() | _scale_json(self.judgement)
        names = ("level", "worth_a_look", "reason", "score", "pain_probability", "standing", "ears", "lamb")
        cells = {name: entry.get(name) for name in names}
        return (
            cells | {"time": entry.get("time")} | self.judgement.scores if self.judgement.of_sheep else cells
        )

    def shapes(self, animal: Animal, index: int, selected: bool | None) -> list[Shape]:
        if index != self.index or selected is False:
            return []
        dots = [] if self.species.chains else landmark_dots(self)
        return dots + feature_shapes(self) if selected else face_heat(self)


def faces_of(result: Result) -> list[Face]:
    """Of any species that has a scale."""
    return [animal[Face] for animal in result.flock]


def _scale_json(judgement: Judgement) -> Json:
    features = {
        name: {"unit": None if score is None else judgement.scale.unit(name, score).unit, "score": score}
        for name, score in judgement.scores.items()
    }
    why = {"reason": judgement.reason_in_words, "cause": judgement.reason.value} if judgement.reason else {}
    return {"features": features, "score": rounded(judgement.score), "level": judgement.level.value, **why}


def landmark_dots(face: Face, which: list[int] | slice = slice(None)) -> list[Shape]:
    return [
        Dot(Layer.POINTS, point[:2], WHITE, hollow=point[2] < MIN_CONFIDENCE)
        for point in face.landmarks[which]
    ]


def face_heat(face: Face) -> list[Shape]:
    if (heat := face.judgement.heat) is None:
        return []
    return [Heat(Layer.HEAT, face_crop(face.box, face.landmarks, len(heat)), heat_colours(heat, False))]


def feature_shapes(face: Face) -> list[Shape]:
    """A box on each judged ear, eye and nose in its score's colour, over the heat of the pain probability."""
    colours = SCORE_COLOURS | ({0: GREY} if face.judgement.standing is Standing.NOT_JUDGED else {})
    return face_heat(face) + [
        Outline(Layer.BOXES, crop.corners, colours[score], weight=0.5)
        for name, crop in face.crops.items()
        if (score := face.judgement.evidence[name]) is not None
    ]
