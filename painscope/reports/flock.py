"""A flock's photos as one ranked list of sightings, with totals that say what they count."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import cv2
import numpy as np

from painscope.core.geometry import Array, overlap
from painscope.core.language import counted, tr
from painscope.core.results import Json, Result
from painscope.core.scale import Standing
from painscope.core.sheep import Face
from painscope.inference.cards import FLAGGED_IN_FLOCKS, Card
from painscope.media.thumbnails import from_jpeg
from painscope.reports.flock_comparison import FlockNorm, flock_norms

LAMENESS_NOTE = tr("Green does not rule out lameness: a face does not show every kind of pain.")
CATCH_COLUMNS = (
    "rank",
    "path",
    "sheep",
    "time",
    "x",
    "y",
    "w",
    "h",
    "standing",
    "reason",
    "pain_probability",
    "tag",
    "looked_at",
)
_SAME_SCENE, _SAME_FACE = 0.95, 0.85
"""Correlations."""


@dataclass(frozen=True)
class FlockSighting:
    result: Result
    number: int
    """From 1, as on the photo's overlay."""
    repeats: int = 1
    """The sightings that it stands for: of a burst, or of a sheep that a person has identified."""
    tag: str = ""
    check: str | None = None
    norm: FlockNorm | None = None

    @property
    def face(self) -> Face:
        return self.result.faces[self.number - 1]

    @property
    def standing(self) -> Standing:
        return self.face.judgement.standing

    @property
    def reason(self) -> str:
        judgement = self.face.judgement
        return f"{judgement.in_words()} {self.norm.in_words(judgement) if self.norm else ''}".strip()

    @property
    def urgency(self) -> tuple[float, ...]:
        """Where there are several flocks, a sheep that stands out from its own comes sooner."""
        *rank, risk = self.face.judgement.urgency
        return *rank, -self.norm.above_usual(self.face.judgement) if self.norm else risk

    @property
    def place(self) -> str:
        when = tr(" at {time:.1f} s").format(time=self.face.moment.time) if self.face.moment else ""
        others = (
            tr(" (and {sightings})").format(
                sightings=counted(self.repeats - 1, "other sighting", "other sightings")
            )
            if self.repeats > 1
            else ""
        )
        return tr("Sheep {number} in {name}{when}{others}").format(
            number=self.number, name=Path(self.result.path).name, when=when, others=others
        )

    @property
    def title(self) -> str:
        return ", ".join(filter(None, (self.standing.words, self.tag, self.check)))


@dataclass(frozen=True)
class Flock:
    sightings: list[FlockSighting]
    """Worst first."""
    faceless: int = 0
    files: int = 0
    repeated_photos: int = 0
    unread_files: int = 0

    @cached_property
    def counts(self) -> Counter[Standing]:
        return Counter(sighting.standing for sighting in self.sightings)

    @cached_property
    def flagged(self) -> list[FlockSighting]:
        return [sighting for sighting in self.sightings if sighting.standing.flagged]

    @property
    def judged(self) -> int:
        return len(self.sightings) - self.counts[Standing.NOT_JUDGED]

    def totals(self) -> str:
        seen = len(self.sightings) + self.faceless
        text = tr(
            "{sightings} of sheep in {files}: {judged:,} judged, {count:,} to look at. "
            "{unjudged:,} could not be judged"
        ).format(
            sightings=counted(seen, "sighting", "sightings"),
            files=counted(self.files, "file", "files"),
            judged=self.judged,
            count=len(self.flagged),
            unjudged=seen - self.judged,
        )
        text += (
            tr(", {faceless:,} of them with no face in sight.").format(faceless=self.faceless)
            if self.faceless
            else "."
        )
        text += tr(" A sheep in five photos is five sightings, unless you merge or tag them.")
        if self.repeated_photos:
            text += tr(" Bursts count once ({photos}).").format(
                photos=counted(self.repeated_photos, "near-identical photo", "near-identical photos")
            )
        if self.unread_files:
            text += tr(" Not analysed, or only in part: {files}.").format(
                files=counted(self.unread_files, "file", "files")
            )
        norms = dict.fromkeys(sighting.norm for sighting in self.sightings)
        return " ".join([text, *(norm.warning for norm in norms if norm and norm.warning)])

    def catch_rows(self) -> Iterable[Json]:
        for rank, sighting in enumerate(self.flagged, start=1):
            face, judgement = sighting.face, sighting.face.judgement
            values = (
                *(rank, sighting.result.path, sighting.number, face.moment and round(face.moment.time, 2)),
                *face.box.round().astype(int).tolist(),
                *(
                    sighting.standing.words,
                    sighting.reason,
                    judgement.pain_probability and round(judgement.pain_probability, 3),
                ),
                *(sighting.tag, sighting.check),
            )
            yield dict(zip(CATCH_COLUMNS, values, strict=True))


def gather(results: Iterable[Result], tags: Mapping[int, str] | None = None) -> Flock:
    """`results` are in the order that the photos were taken. `tags` are those of the identified sheep."""
    identified: dict[int, int] = {}
    sightings: list[FlockSighting] = []
    last: Result | None = None
    places: list[int] = []
    faceless = faceless_in_burst = files = repeated = unread = 0
    for result in results:
        unread += result.status != "ok"
        if not result.sheep_seen:
            continue
        burst = last is not None and _same_scene(last, result)
        earlier = dict(zip(places, last.faces, strict=True)) if last and burst else {}
        places = []
        for number, face in enumerate(result.faces, start=1):
            animal, check = (face.work.label.animal or 0, face.work.label.check) if face.work else (0, None)
            sighting = FlockSighting(result, number, 1, (tags or {}).get(animal, ""), check)
            twins = (
                at
                for at, other in earlier.items()
                if _same_face(face, other) and not (animal and sightings[at].tag)
            )
            place = identified[animal] if animal in identified else next(twins, len(sightings))
            earlier.pop(place, None)
            places.append(place)
            identified |= {animal: place} if animal else {}
            if place == len(sightings):
                sightings.append(sighting)
            else:
                old = sightings[place]
                kept = min(old, sighting, key=_concern)
                sightings[place] = replace(
                    kept, repeats=old.repeats + 1, tag=sighting.tag or old.tag, check=check or old.check
                )
        faceless_in_burst *= burst
        faceless += max(0, len(result.faceless) - faceless_in_burst)
        faceless_in_burst = max(faceless_in_burst, len(result.faceless))
        files, repeated, last = files + 1, repeated + burst, result
    norms = flock_norms((one.result.path, one.face.judgement) for one in sightings)
    sightings = [replace(one, norm=norms.get(Path(one.result.path).parent)) for one in sightings]
    sightings.sort(key=lambda sighting: sighting.urgency)
    return Flock(sightings, faceless, files, repeated, unread)


def _concern(sighting: FlockSighting) -> tuple[bool, tuple[float, ...]]:
    """Among sightings of one sheep, a flag outranks a green face, and either outranks a face that was not judged."""
    return sighting.standing is Standing.NOT_JUDGED, sighting.face.judgement.urgency


def _same_scene(a: Result, b: Result) -> bool:
    comparable = all(result.scene and result.frame_count is None for result in (a, b))
    return (
        comparable and (a.width, a.height) == (b.width, b.height) and _alike(a.scene, b.scene) > _SAME_SCENE
    )


def _same_face(a: Face, b: Face) -> bool:
    # The next sheep through a race stands in the same place, so the face itself must match as well.
    return bool(overlap(a.box, b.box) > 0.6) and _alike(a.portrait, b.portrait) > _SAME_FACE


def _alike(jpeg: bytes, other: bytes) -> float:
    return float(_fingerprint(jpeg) @ _fingerprint(other))


@lru_cache(maxsize=50_000)
def _fingerprint(jpeg: bytes) -> Array:
    grey = cv2.cvtColor(from_jpeg(jpeg), cv2.COLOR_RGB2GRAY)
    small = cv2.resize(grey, (20, 20), interpolation=cv2.INTER_AREA).astype(np.float32).ravel()
    small -= small.mean()
    return small / max(float(np.linalg.norm(small)), 1e-6)


def false_flags_note(judged: int, card: Card) -> str:
    rate = next((figure.value for figure in card.figures if figure.name == FLAGGED_IN_FLOCKS), None)
    if rate is None:
        return tr("This model has not been evaluated, so it is not known how many flags are false.")
    return tr(
        "In ordinary flocks {rate:.0%} of the sheep judged are flagged, so among these {judged:,} expect about "
        "{count:,} flagged even if all are well."
    ).format(rate=rate, judged=judged, count=round(rate * judged))
