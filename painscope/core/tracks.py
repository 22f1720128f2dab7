"""What is found about a dog."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

import numpy as np

from painscope.core.corrections import Label, PainLabel
from painscope.core.geometry import Array
from painscope.core.scale import Level
from painscope.findings.gait.gait import Gait

Evidence = Literal["research", "tested"]
NO_SIGNS_BELOW, SIGNS_FROM, STRONG_SIGNS_FROM = 0.35, 0.5, 0.8
"""A tested model's score. Between the first two it is too close to call."""
MIN_CONFIDENCE = 0.3
"""A point under this is missing."""
PAIN_CROP_GROWTH = 1.1
"""The pain network sees the dog's box grown by this factor, and its heatmap covers the same."""
OPTIONAL_COLUMNS = {"arches": (), "shifts": (4, 2), "coats": (3,)}
"""The shape of one row of each."""


class Origin(IntEnum):
    """Where a repaired pose's point comes from."""

    MISSING = 0
    MEASURED = 1
    INTERPOLATED = 2
    FROM_ITS_LEG = 3
    FROM_ANOTHER_LEG = 4


@dataclass(frozen=True)
class RepairedPoses:
    points: Array
    """Frames x 17 x 2; NaN where a point is still missing."""
    origins: Array
    usable: Array
    """The frames that the pain model may see."""


@dataclass(frozen=True)
class Track:
    """One dog through one shot. Row `n` of every array belongs to the video's frame `indices[n]`."""

    indices: Array
    times: Array
    boxes: Array
    points: Array
    """Frames x 17 x (x, y, confidence)."""
    arches: Array = field(default_factory=lambda: np.empty(0))
    """The back's arch. It and the next two are NaN where unknown, as in a track that was stored without."""
    shifts: Array = field(default_factory=lambda: np.empty(0))
    """Frames x (head, withers, pelvis, ground) x 2: the pixels that each has moved since the frame before."""
    coats: Array = field(default_factory=lambda: np.empty(0))
    """The mean RGB of the middle of the box."""

    def __post_init__(self) -> None:
        for name, shape in OPTIONAL_COLUMNS.items():
            if not len(getattr(self, name)):
                object.__setattr__(self, name, np.full((len(self), *shape), np.nan, np.float32))

    def __len__(self) -> int:
        return len(self.indices)

    def row(self, index: int) -> int | None:
        row = int(np.searchsorted(self.indices, index))
        return row if row < len(self) and self.indices[row] == index else None


@dataclass(frozen=True)
class Clip:
    start: float
    end: float
    short: bool
    times: Array
    """Of its 8 frames."""
    score: float
    """Calibrated: the probability of pain, starting from even odds."""
    heat: Array
    """Grad-CAM, one map for each of its frames, scaled so that the clip's highest value is 1."""
    key: str
    """A digest of what it was scored from. After a correction, a clip with the same key needs no model."""
    model: str = ""
    evidence: Evidence = "research"
    gait_key: str = ""
    """A digest of the dog's gait, if the model read that too."""
    raw: float | None = None
    """The model's own answer. None in a clip that was stored with that answer as its `score`."""


def by_frame(heat: Array) -> Array:
    """A clip's Grad-CAM (frames, rows, columns) for showing: in each frame 0 is its median and 1 its peak.

    The network gives its last frames a hundred times the weight of its first, spread almost evenly over the
    crop. On one scale most frames would be blank, and the rest a wash. A frame in which nothing speaks for pain
    shows the sum over the clip.
    """
    maps = heat.astype(np.float32)
    maps[np.ptp(maps, axis=(1, 2)) == 0] = maps.sum(axis=0)
    above = np.maximum(maps - np.median(maps, axis=(1, 2), keepdims=True), 0)
    return above / np.maximum(above.max(axis=(1, 2), keepdims=True), 1e-12)


@dataclass(frozen=True)
class Pain:
    evidence: Evidence
    clips: list[Clip] = field(default_factory=list)
    reason: str | None = None
    """Why there is no score."""

    @property
    def score(self) -> float | None:
        return float(np.mean([clip.score for clip in self.clips])) if self.clips else None

    @property
    def level(self) -> Level | None:
        """Only a tested model sets one, and only once every clip is scored."""
        if self.evidence != "tested" or self.reason or (score := self.score) is None:
            return None
        if score < SIGNS_FROM:
            return Level.NONE if score < NO_SIGNS_BELOW else Level.NOT_ASSESSABLE
        return Level.MODERATE if score < STRONG_SIGNS_FROM else Level.SEVERE

    def clip_at(self, time: float) -> Clip | None:
        return next((clip for clip in reversed(self.clips) if clip.start <= time < clip.end), None)


@dataclass(frozen=True)
class Work:
    """What a person has done to a dog."""

    anchors: Array
    """Its boxes before any was corrected."""
    model_points: Array
    """Its points before any was corrected, with their sides as corrected."""
    marks: Array
    """Frames x 17: each point's `Mark`."""
    labels: dict[int, tuple[str, Label]]
    """By frame index: the label's key, and the label."""
    pain_labels: dict[str, PainLabel]


@dataclass(frozen=True)
class Dog:
    id: int
    track: Track
    doubtful: Array
    """Frames x 17: leg points that may belong to the other side."""
    repaired: RepairedPoses
    pain: Pain
    gait: Gait
    """Pooled over all the tracks of this dog."""
    work: Work | None = None
    same_as: int | None = None
    """The first track of the dog that this is a further track of."""
