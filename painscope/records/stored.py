"""The records that a workspace keeps of a prediction: what was observed, and nothing that can be derived.

They are the format, by field name. Add fields with defaults; for any other change raise `VERSION`, and teach
`codec` the step. A field is copied to and from the runtime class's of the same name.
"""

from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct

from painscope.core.corrections import Ears
from painscope.core.geometry import Array
from painscope.core.results import EngineName
from painscope.core.scale import Evidence, Scores
from painscope.core.species import Species
from painscope.findings.face_scale.follow import TrackRow
from painscope.findings.face_scale.judgement import FaceRefusal

VERSION = 2


class RiskRecord(Struct):
    log_odds: float
    green_below: float
    watch_from: float
    catch_from: float
    doubt: FaceRefusal


class JudgementRecord(Struct):
    scores: Scores
    confidences: dict[str, float] = {}
    probability: float | None = None
    suspect: bool = False
    refusal: FaceRefusal | None = msgspec.field(default=None, name="obstacle")
    heat: Array | None = None
    ears: Ears | None = None
    profile: bool = False
    lamb: bool = False
    with_ears: RiskRecord | None = None
    without_ears: RiskRecord | None = None
    upright_scores: Scores = {}


class MomentRecord(Struct):
    id: int
    index: int
    time: float
    scene: bytes


class FaceRecord(Struct):
    box: Array
    confidence: float
    landmarks: Array
    first_box: Array
    judgement: JudgementRecord
    portrait: bytes = b""
    moment: MomentRecord | None = None
    frame_scores: dict[int, Scores] = {}


class ClipRecord(Struct):
    start: float
    end: float
    short: bool
    times: Array
    score: float
    heat: Array
    key: str
    model: str = ""
    evidence: Evidence = "research"
    gait_key: str = ""
    raw: float | None = None


class PainRecord(Struct):
    evidence: Evidence
    clips: list[ClipRecord] = []


def _unknown() -> Array:
    return np.empty(0)


class TrackRecord(Struct):
    indices: Array
    times: Array
    boxes: Array
    points: Array
    arches: Array = msgspec.field(default_factory=_unknown)
    shifts: Array = msgspec.field(default_factory=_unknown)
    coats: Array = msgspec.field(default_factory=_unknown)
    confidences: Array = msgspec.field(default_factory=_unknown)


class AnimalRecord(Struct):
    id: int
    track: TrackRecord
    doubtful: Array
    species: str = "dog"
    trail: Array | None = None
    pain: PainRecord | None = None
    face: FaceRecord | None = None


class FollowedRecord(Struct):
    id: int
    box: Array
    time: float
    best: list[FaceRecord]
    sightings: int = 1
    in_view: bool = True
    trail: Array | None = None
    held_to: int = 0
    looks: list[TrackRow] = []


class RescoredRecord(Struct):
    clip: ClipRecord | None = None
    judgement: JudgementRecord | None = None
    portrait: bytes = b""
    scene: bytes = b""
    landmarks: Array | None = None


class Header(Struct):
    """Of a prediction of any version, read without the rest."""

    version: int = 1
    stopped: bool = False


class PredictionRecord(Header, kw_only=True):
    status: Literal["ok", "partial", "error"]
    faceless: Array
    message: str | None = None
    species: str | None = None
    width: int | None = None
    height: int | None = None
    frame_count: int | None = None
    scene: bytes = b""
    engine: EngineName = "default"
    capture_rate: float | None = None
    faceless_trails: list[Array] = []
    added_species: Species | None = None
    animals: list[AnimalRecord] = []
    checkpoint: list[FollowedRecord] = msgspec.field(default_factory=list, name="followed")


class SightingV1(Struct):
    index: int
    time: float
    box: Array
    confidence: float
    points: Array
    scores: Scores = {}


class OthersV1(Struct):
    species: Species
    animals: list[SightingV1]


class PredictionV1(PredictionRecord, kw_only=True):
    """It had a list for each kind of animal, and did not follow an added species."""

    dogs: list[AnimalRecord] = []
    faces: list[FaceRecord] = []
    others: OthersV1 | None = None
