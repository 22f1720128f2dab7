"""Predictions as MessagePack records, and corrections as JSON."""

from dataclasses import replace
from itertools import groupby
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec import structs

from painscope.core.animals import Animal
from painscope.core.corrections import Correction
from painscope.core.results import Result
from painscope.core.species import BUILT_IN, SHEEP, Species
from painscope.core.tracks import OPTIONAL_COLUMNS, Track
from painscope.findings.clip_pain.pain import Clip, Pain
from painscope.findings.context import Rescored
from painscope.findings.face_scale.face import Face, Moment
from painscope.findings.face_scale.follow import Followed, Follower, TrackRow, animal_of, keep, pooled
from painscope.findings.face_scale.judgement import Judgement, Risk
from painscope.records.stored import (
    VERSION,
    AnimalRecord,
    ClipRecord,
    FaceRecord,
    FollowedRecord,
    Header,
    JudgementRecord,
    MomentRecord,
    PainRecord,
    PredictionRecord,
    PredictionV1,
    RescoredRecord,
    RiskRecord,
    TrackRecord,
)

UNREADABLE = (msgspec.DecodeError, ValueError, TypeError, IndexError)
"""What decoding damaged content raises."""
Stored = TypeVar("Stored")
_corrections = msgspec.json.Decoder(Correction)
_RECORDS: dict[type, type] = {
    Track: TrackRecord,
    Clip: ClipRecord,
    Pain: PainRecord,
    Risk: RiskRecord,
    Judgement: JudgementRecord,
    Moment: MomentRecord,
    Face: FaceRecord,
    Followed: FollowedRecord,
    Rescored: RescoredRecord,
}
_RUNTIME = {record: kind for kind, record in _RECORDS.items()}
_RESULT_FIELDS = [name for name in PredictionRecord.__struct_fields__ if name not in ("version", "animals")]


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray):
        return [value.dtype.str, value.shape, value.tobytes()]
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError(type(value))


def _array(_: type, stored: Any) -> object:
    kind, shape, content = stored
    return np.frombuffer(content, kind).reshape(shape)


def pack(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_plain)


def unpack(content: bytes, kind: type[Stored]) -> Stored:
    return msgspec.msgpack.decode(content, type=kind, dec_hook=_array)


def _copied(value: Any, kinds: dict[type, type], species: Species = SHEEP) -> Any:
    """A record as its runtime class or the reverse, with all that it holds."""
    if isinstance(value, list):
        return [_copied(one, kinds, species) for one in value]
    if (kind := kinds.get(type(value))) is None:
        return value
    names = getattr(kind, "__struct_fields__", None) or value.__struct_fields__
    given = {name: _copied(getattr(value, name), kinds, species) for name in names}
    if kind is Face:
        given["species"] = species
    if kind is Judgement and species.scale:
        given["scale"] = species.scale
    return kind(**given)


def pack_rescored(answer: Rescored) -> bytes:
    return pack(_copied(answer, _RECORDS))


def unpack_rescored(content: bytes) -> Rescored:
    return _copied(unpack(content, RescoredRecord), _RUNTIME)


def pack_result(result: Result) -> bytes:
    animals = [
        AnimalRecord(
            one.id,
            _copied(one.track, _RECORDS),
            one.doubtful,
            one.species.name,
            one.trail,
            pain=_copied(one.get(Pain), _RECORDS),
            face=_copied(one.get(Face), _RECORDS),
        )
        for one in result.animals
    ]
    given = {name: _copied(getattr(result, name), _RECORDS) for name in _RESULT_FIELDS}
    return pack(PredictionRecord(version=VERSION, animals=animals, **given))


def unpack_result(content: bytes, path: str) -> Result:
    """A prediction. Its findings are derived afresh, so that none is read by other rules than those that made it."""
    stored = unpack(content, PredictionV1 if unpack(content, Header).version == 1 else PredictionRecord)
    if isinstance(stored, PredictionV1) and stored.others:
        stored.added_species = structs.replace(stored.others.species, name=stored.species or "")
    sampled = stored.added_species or SHEEP
    result = Result(
        path, **{name: _copied(getattr(stored, name), _RUNTIME, sampled) for name in _RESULT_FIELDS}
    )
    if isinstance(stored, PredictionV1):
        animals = _animals_of_v1(stored, sampled)
    else:
        animals = [_animal(one, BUILT_IN.get(one.species, sampled)) for one in stored.animals]
    for animal in animals:
        _check_arrays(animal)
    return replace(result, animals=animals)


def _animal(stored: AnimalRecord, species: Species) -> Animal:
    track, pain, face = _copied([stored.track, stored.pain, stored.face], _RUNTIME, species)
    if track.points.shape[1:] != (len(species.names), 3) or bool(face) != bool(species.scale):
        raise ValueError("an animal does not fit its species")
    findings, key_frame = tuple(filter(None, (pain, face))), face.index if face else None
    return Animal(
        species, stored.id, track, findings, stored.doubtful, key_frame=key_frame, trail=stored.trail
    )


def _animals_of_v1(stored: PredictionV1, sampled: Species) -> list[Animal]:
    animals = [_animal(dog, BUILT_IN["dog"]) for dog in stored.dogs]
    for number, face in enumerate(_copied(stored.faces, _RUNTIME), start=1):
        animals.append(animal_of(face, face.moment.id if face.moment else number))
    follower = Follower()
    for (index, time), group in groupby(
        stored.others.animals if stored.others else (), lambda one: (one.index, one.time)
    ):
        seen = list(group)
        for owner, one in zip(
            follower.identify(np.array([one.box for one in seen]), index, time, np.zeros(2)),
            seen,
            strict=True,
        ):
            judgement = Judgement(one.scores, scale=sampled.scale) if sampled.scale else Judgement()
            face = Face(one.box, one.confidence, one.points, one.box, judgement, species=sampled)
            keep(owner, face, index, b"")
            owner.looks.append(TrackRow.at(face, index, time))
        follower.hold(index)
    in_video = stored.frame_count is not None
    for followed in follower.animals:
        face = pooled(followed)
        animals.append(
            animal_of(
                face if in_video else replace(face, moment=None), followed.id, followed if in_video else None
            )
        )
    return animals


def _check_arrays(animal: Animal) -> None:
    """Arrays are stored as bare bytes, so damage to them passes the decoder."""
    track, points, face = animal.track, len(animal.species.names), animal.get(Face)
    columns = {"times": (), "boxes": (4,), "points": (points, 3)} | OPTIONAL_COLUMNS
    shapes = [(getattr(track, name).shape, (len(track), *rest)) for name, rest in columns.items()]
    if any(shape != wanted for shape, wanted in [*shapes, (animal.doubtful.shape, (len(track), points))]):
        raise ValueError("a track's columns differ in length")
    if face and (track.row(face.index) is None or face.landmarks.shape != (points, 3)):
        raise ValueError("a face is not on its track")
    places = (track.times, track.boxes, track.points, *([face.landmarks] if face else []))
    if not all((np.abs(array) < 1e9).all() for array in places):
        raise ValueError("a place is not a number")


def to_json(correction: Correction | None) -> str | None:
    return None if correction is None else msgspec.json.encode(correction, enc_hook=_plain).decode()


def from_json(text: str) -> Correction:
    return _corrections.decode(text)
