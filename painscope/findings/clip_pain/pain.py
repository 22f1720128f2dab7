"""A dog's pain score, and the clips that it is the mean of."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import ClassVar

import numpy as np

from painscope.core.animals import Animal, Finding, Json
from painscope.core.charts import Chart, Lane, Series, bars
from painscope.core.geometry import Array, Crop, grown, rounded
from painscope.core.language import counted, tr
from painscope.core.overlay import BLACK, Caption, Heat, Layer, Shape, heat_colours
from painscope.core.scale import Evidence, Level, Standing

NO_SIGNS_BELOW, SIGNS_FROM, STRONG_SIGNS_FROM = 0.35, 0.5, 0.8
"""A tested model's score. Between the first two it is too close to call."""
PAIN_CROP_GROWTH = 1.1
"""The pain network sees the dog's box grown by this factor, and its heatmap covers the same."""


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


class ClipRefusal(StrEnum):
    """Why there is no score."""

    TOO_SHORT = auto()
    OUT_OF_SIGHT = auto()
    PENDING = auto()


_ADVICE = {
    ClipRefusal.TOO_SHORT: tr("A pain score needs a video with the dog in view for 2 seconds or more."),
    ClipRefusal.OUT_OF_SIGHT: tr(
        "Too little of the dog's back and legs is in sight. Film the whole dog from the side."
    ),
    ClipRefusal.PENDING: tr("The corrected clips are being scored again."),
}
_RESEARCH = tr(
    "Not tested against vets' judgements: it says nothing about this dog's health. 0.5 is even odds."
)


@dataclass(frozen=True)
class Pain(Finding):
    title: ClassVar[str] = tr("Pain")
    evidence: Evidence
    clips: list[Clip] = field(default_factory=list)
    refusal: ClipRefusal | None = None

    @property
    def reason(self) -> str | None:
        return _ADVICE[self.refusal] if self.refusal else None

    @property
    def stale(self) -> bool:
        return self.refusal is ClipRefusal.PENDING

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

    @property
    def standing(self) -> Standing | None:
        return self.level.standing if self.level else None

    @property
    def headline(self) -> str:
        return self.level.words if self.level else ""

    def in_words(self) -> str:
        if self.score is None or self.reason:
            return self.reason or tr("Scored when the whole video has been read.")
        clips = tr("1 short clip") if self.clips[0].short else counted(len(self.clips), "clip", "clips")
        score = tr("{score:.2f} of 1, over {clips}.").format(score=self.score, clips=clips)
        return f"{score} {_RESEARCH}" if self.evidence == "research" else score

    def to_json(self) -> Json:
        clips = [
            {
                "start": rounded(one.start),
                "end": rounded(one.end),
                "score": rounded(one.score),
                "short": one.short,
            }
            for one in self.clips
        ]
        level = self.level.value if self.level else None
        entry = {"evidence": self.evidence, "score": rounded(self.score), "level": level, "clips": clips}
        return {"pain": entry | ({"reason": self.reason} if self.reason else {})}

    def row(self) -> Json:
        score = rounded(self.score) if self.evidence == "tested" else None
        return {"pain_evidence": self.evidence, "pain_score": score, "level": self.level and self.level.value}

    def chart(self, animal: Animal) -> Chart:
        """Its lane is as tall as two of the gait's, so that they can be stacked."""
        tested = self.evidence == "tested"
        starts, ends, scores = np.reshape([(one.start, one.end, one.score) for one in self.clips], (-1, 3)).T
        tone = "watch" if tested else "muted"
        series = [
            bars("clips", starts, ends, 2 * scores, tone, 1),
            Series("pain", (starts + ends) / 2, 2 * scores, tone, 2, True),
        ]
        lane = Lane(1, self.title, "" if tested else tr("research"), "text")
        return Chart((0, max(ends, default=1)), (-0.4, 2.8), [(0.0, "0"), (2.0, "1")], series, lanes=[lane])

    def shapes(self, animal: Animal, index: int, selected: bool | None) -> list[Shape]:
        if (row := animal.track.row(index)) is None or not (clip := self.clip_at(animal.track.times[row])):
            return []
        box, tested = animal.track.boxes[row], self.evidence == "tested"
        heat = by_frame(clip.heat)[np.abs(clip.times - animal.track.times[row]).argmin()]
        crop = Crop(grown(box, PAIN_CROP_GROWTH), heat.shape[1], heat.shape[0])
        warning = Caption(Layer.HEAT, box[:2] + [box[2], 0], "Heatmap: research", BLACK)
        return [Heat(Layer.HEAT, crop, heat_colours(heat, tested)), *[warning] * (not tested)]
