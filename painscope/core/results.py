"""The result of analysing one file, and its JSON."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from painscope.core.geometry import Array
from painscope.core.language import tr
from painscope.core.others import UNJUDGED, OtherAnimal, Others
from painscope.core.scale import Level, Scale, Scores, Standing
from painscope.core.skeleton import DOG, LEGS, SHEEP_FACE
from painscope.core.species import SHEEP_SCALE
from painscope.core.tracks import Dog
from painscope.findings.face_scale.judgement import Face, Followed, box_on
from painscope.findings.gait.gait import LIMB_MEASURES, MEASURES, Gait
from painscope.findings.gait.signs import SignName

JSON_FORMAT = 1
DISCLAIMER = tr("Painscope is a screening aid, not a diagnosis.")

EngineName = Literal["default", "paper"]
Json = dict[str, Any]


@dataclass(frozen=True)
class Result:
    path: str
    status: Literal["ok", "partial", "error"] = "ok"
    message: str | None = None
    species: str | None = None
    width: int | None = None
    height: int | None = None
    dogs: list[Dog] = field(default_factory=list)
    faces: list[Face] = field(default_factory=list)
    faceless: Array = field(default_factory=lambda: np.empty((0, 4)))
    """The boxes of sheep whose face is not in sight."""
    frame_count: int | None = None
    """The frames that were analysed; None for a photo."""
    scene: bytes = b""
    """A small JPEG of a photo that has sheep."""
    stopped: bool = False
    """The analysis has not reached the end, and can go on from here."""
    followed: list[Followed] = field(default_factory=list)
    """What a stopped video of sheep needs to go on."""
    engine: EngineName = "default"
    others: Others | None = None
    """Animals of a species that a species file describes."""
    capture_rate: float | None = None
    """The frames a second that a video was filmed at, if it does not play at life's pace."""
    faceless_trails: list[Array] = field(default_factory=list)
    """In a video, where sheep showed no face. Each is like a face's trail."""

    def faceless_at(self, index: int) -> list[Array]:
        if self.frame_count is None:
            return list(self.faceless)
        return [box for trail in self.faceless_trails if (box := box_on(trail, index)) is not None]

    @property
    def animals(self) -> list[Dog | Face]:
        """Those of the file's own species first."""
        return [*self.faces, *self.dogs] if self.species == "sheep" else [*self.dogs, *self.faces]

    def main_dog_at(self, time: float) -> tuple[Dog, int]:
        """Of all the main dog's tracks, the one and its row that are nearest to this time."""
        own = [dog for dog in self.dogs if self.dogs[0].id in (dog.id, dog.same_as)]
        dog = min(own, key=lambda dog: np.abs(dog.track.times - time).min())
        return dog, int(np.abs(dog.track.times - time).argmin())

    @property
    def sheep_seen(self) -> int:
        return len(self.faces) + len(self.faceless)

    @property
    def sheep_judged(self) -> int:
        return sum(face.judgement.standing is not Standing.NOT_JUDGED for face in self.faces)

    def json_text(self) -> str:
        """`to_json` as text. An hour's frames would take half a gigabyte as objects, so they go in parts."""
        # Inside a JSON string a quotation mark follows a backslash, so only a real key can match.
        start, *after = json.dumps(self.to_json(with_frames=False), allow_nan=False).split(', "frames": []')
        for dog, rest in zip(self.dogs, after, strict=True):
            parts = (_frames(dog, slice(row, row + 1000)) for row in range(0, len(dog.track), 1000))
            start += (
                f', "frames": [{", ".join(json.dumps(part, allow_nan=False)[1:-1] for part in parts)}]{rest}'
            )
        return start

    def to_json(self, with_frames: bool = True) -> Json:
        """One entry of the command line's `results`."""
        return {
            "path": self.path,
            "status": self.status,
            **_given(message=self.message),
            "species": self.species,
            "width": self.width,
            "height": self.height,
            **_given(frame_count=self.frame_count, capture_rate=self.capture_rate),
            "sheep_seen": self.sheep_seen,
            "sheep_judged": self.sheep_judged,
            "dogs": [_dog(dog, with_frames) for dog in self.dogs],
            "faces": [_face(face) for face in self.faces],
            **({"animals": [_other(self.others, one) for one in self.others.animals]} if self.others else {}),
            **({"engine": self.engine} if self.engine != "default" else {}),
        }


def _given(**values: object) -> Json:
    return {name: value for name, value in values.items() if value is not None}


def _rounded(values: Array | float | None, digits: int = 4) -> Any:
    return None if values is None else np.round(np.asarray(values, float), digits).tolist()


def _points(points: Array) -> Any:
    return np.concatenate(
        [np.round(points[..., :2].astype(float), 2), _rounded(points[..., 2:], 3)], -1
    ).tolist()


def _frames(dog: Dog, rows: slice) -> list[Json]:
    track = dog.track
    columns = (
        track.indices[rows].tolist(),
        _rounded(track.times[rows], 6),
        _rounded(track.boxes[rows], 2),
        _points(track.points[rows]),
    )
    frames = [
        {"index": index, "time": time, "box": box, "keypoints": dict(zip(DOG.names, points, strict=True))}
        for index, time, box, points in zip(*columns, strict=True)
    ]
    for row, point in np.argwhere(dog.doubtful[rows]):
        frames[row].setdefault("side_doubtful", []).append(DOG.names[point])
    return frames


def _dog(dog: Dog, with_frames: bool) -> Json:
    pain = dog.pain
    clips = [
        {"start": _rounded(c.start), "end": _rounded(c.end), "score": _rounded(c.score), "short": c.short}
        for c in pain.clips
    ]
    return {
        "id": dog.id,
        **_given(same_as=dog.same_as),
        "frames": _frames(dog, slice(None)) if with_frames else [],
        "pain": {
            "evidence": pain.evidence,
            "score": _rounded(pain.score),
            "level": pain.level.value if pain.level else None,
            "clips": clips,
            **_given(reason=pain.reason),
        },
        "gait": gait_json(dog.gait),
    }


def gait_json(gait: Gait) -> Json:
    finding = {
        "verdict": gait.verdict.value,
        "uneven_limb": gait.uneven_limb,
        "candidate_limbs": gait.candidate_limbs,
        "summary": gait.in_words(),
        "view": gait.view and gait.view.value,
        "signs": [
            {"sign": sign.name.value, "limb": sign.limb}
            | {name: _rounded(getattr(sign, name), 3) for name in ("start", "end", "size")}
            for sign in gait.signs
        ],
        "smallest_limp": {part: _rounded(size) for part, size in gait.smallest_limp.items()},
        "other_gaits": [gait_json(other) for other in gait.other_gaits],
    }
    if gait.refusal:
        why = {"reason": gait.refusal.advice, "cause": gait.refusal.value}
        return {"status": "not_assessable", **why, "strides": 0, "stride_seconds": None, **finding}
    carried = [sign.limb for sign in gait.signs if sign.name is SignName.CARRIED]

    def measure(name: str) -> Json | None:
        found = gait.measures.get(name)
        return {key: round(value, 4) for key, value in asdict(found).items()} if found else None

    def spans(start: str, end: str) -> Any:
        both = np.column_stack([gait.strides[start], gait.strides[end]])
        return _rounded(both[~np.isnan(both[:, 0])], 3)

    return {
        "status": "ok",
        "strides": gait.count,
        "stride_seconds": round(gait.measures["stride_seconds"].mean, 4),
        **finding,
        "kind": gait.kind,
        "stride_spans": spans("start", "end"),
        "measures": {name: measure(name) for name in MEASURES},
        "limbs": {
            limb: {name: measure(f"{limb}_{name}") for name in LIMB_MEASURES}
            | {"carried": limb in carried, "footfalls": spans(f"{limb}_down", f"{limb}_up")}
            for limb in LEGS
        },
    }


def _features(scale: Scale, scores: Scores) -> Json:
    return {
        name: {"unit": None if score is None else scale.unit(name, score).unit, "score": score}
        for name, score in scores.items()
    }


def _other(others: Others, animal: OtherAnimal) -> Json:
    entry = {
        "index": animal.index,
        "time": _rounded(animal.time, 6),
        "box": _rounded(animal.box, 2),
        "confidence": _rounded(animal.confidence),
        "keypoints": dict(zip(others.species.names, _points(animal.points), strict=True)),
    }
    score, level = others.verdict(animal)
    if level and (scale := others.species.scale):
        entry |= {"features": _features(scale, animal.scores), "score": _rounded(score), "level": level.value}
    return entry | ({"reason": UNJUDGED} if level is Level.NOT_ASSESSABLE else {})


def _face(face: Face) -> Json:
    judgement, moment = face.judgement, face.moment
    return {
        **({"id": moment.id, "index": moment.index, "time": _rounded(moment.time, 6)} if moment else {}),
        "box": _rounded(face.box, 2),
        "confidence": _rounded(face.confidence),
        "landmarks": dict(zip(SHEEP_FACE.names, _points(face.landmarks), strict=True)),
        "standing": judgement.standing.value,
        "summary": judgement.in_words(),
        "ears": judgement.ears,
        "profile": judgement.profile,
        "lamb": judgement.lamb,
        "features": _features(SHEEP_SCALE, judgement.scores),
        "score": _rounded(judgement.score),
        "level": judgement.level.value,
        **({"reason": judgement.reason.advice, "cause": judgement.reason.value} if judgement.reason else {}),
        "worth_a_look": judgement.worth_a_look,
        "pain_probability": _rounded(judgement.pain_probability),
    }
