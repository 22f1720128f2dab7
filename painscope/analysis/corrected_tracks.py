"""Dogs as corrected: boxes first, then identities, then sides, then points."""

from dataclasses import dataclass, field, fields, replace

import numpy as np

from painscope.core.corrections import (
    Anchor,
    Corrections,
    Label,
    LeftOut,
    Link,
    MainDog,
    Mark,
    NotADog,
    PainLabel,
    Sides,
    Split,
)
from painscope.core.geometry import Array, iou
from painscope.core.labels import MIN_IOU, first_points, joined, with_label
from painscope.core.skeleton import DOG, LEGS
from painscope.core.tracks import OPTIONAL_COLUMNS, Clip, Dog, Evidence, Pain, Track, Work
from painscope.dog.repair import repair
from painscope.findings.clip_pain.calibration import regraded
from painscope.findings.clip_pain.clips import clip_key, plan_clips
from painscope.findings.clip_pain.models import gait_key, why_unscored
from painscope.findings.gait.assess import observe_track
from painscope.findings.gait.gait import Gait
from painscope.findings.gait.pooling import with_gaits

PAIRS = {
    "front": (LEGS["left_front"], LEGS["right_front"]),
    "back": (LEGS["left_back"], LEGS["right_back"]),
    "eyes": (DOG.indices("left_eye"), DOG.indices("right_eye")),
}
RESCORING = "The corrected clips are being scored again."
_ROW = np.dtype(
    [
        ("indices", int),
        ("times", float),
        ("boxes", float, 4),
        ("points", float, (len(DOG), 3)),
    ]
    + [(name, np.float32, shape) for name, shape in OPTIONAL_COLUMNS.items()]
    + [("doubtful", bool, len(DOG)), ("sides_said", bool, 2)]
)
_TRACK_COLUMNS = [column.name for column in fields(Track)]


def side_lines(points: Array, pair: str) -> Array:
    """From the right points to the left ones, in each frame."""
    left, right = PAIRS[pair]
    return (points[:, left, :2] - points[:, right, :2]).mean(axis=1)


@dataclass
class _Tracks:
    """Each track as one array of rows, so that tracks can be cut and joined. Empty ones keep their place."""

    rows: list[Array] = field(default_factory=list)

    def find(self, anchor: Anchor) -> tuple[int, int] | None:
        """The track and row that the anchor means."""
        best, found = MIN_IOU, None
        for number, rows in enumerate(self.rows):
            row = int(np.searchsorted(rows["indices"], anchor.frame))
            if row < len(rows) and rows["indices"][row] == anchor.frame:
                shared = float(iou(rows["boxes"][row], np.array(anchor.box)))
                if shared > best:
                    best, found = shared, (number, row)
        return found

    def add_box(self, label: Label) -> None:
        given = (label.anchor.frame, label.time, label.anchor.box, first_points(label, DOG))
        row = np.array([(*given, *[np.nan] * len(OPTIONAL_COLUMNS), False, False)], _ROW)
        owner = label.joins and self.find(label.joins)
        if owner and label.anchor.frame not in (rows := self.rows[owner[0]])["indices"]:
            self.rows[owner[0]] = np.insert(rows, np.searchsorted(rows["indices"], label.anchor.frame), row)
        else:
            self.rows.append(row)

    def link(self, link: Link) -> None:
        earlier, later = self.find(link.earlier), self.find(link.later)
        if earlier and later and earlier[0] != later[0]:
            first, second = self.rows[earlier[0]], self.rows[later[0]]
            between = (first["indices"] > link.earlier.frame) & (first["indices"] < link.later.frame)
            end = earlier[1] + 1 + between.sum()
            self.rows[earlier[0]] = np.concatenate([first[:end], second[later[1] :]])
            self.rows[later[0]] = np.concatenate([second[: later[1]], first[end:]])

    def split(self, anchor: Anchor) -> None:
        if (found := self.find(anchor)) and found[1]:
            self.rows[found[0]], tail = np.split(self.rows[found[0]], [found[1]])
            self.rows.append(tail)

    def drop(self, anchor: Anchor) -> None:
        if found := self.find(anchor):
            self.rows[found[0]] = self.rows[found[0]][:0]

    def set_sides(self, sides: Sides) -> None:
        if found := self.find(sides.anchor):
            rows = self.rows[found[0]]
            _, mine, theirs = np.intersect1d(rows["indices"], sides.frames, return_indices=True)
            for pair, lines in sides.lines.items():
                left, right = PAIRS[pair]
                agree = (side_lines(rows["points"][mine], pair) * np.array(lines)[theirs]).sum(axis=1)
                wrong = mine[agree < 0, None]
                rows["points"][wrong, left + right] = rows["points"][wrong, right + left]
                rows["doubtful"][mine[:, None], left + right] = False
                rows["sides_said"][mine] |= [pair == "front", pair == "back"]


def _rows_of(dog: Dog) -> Array:
    rows = np.zeros(len(dog.track), _ROW)
    for name in _TRACK_COLUMNS:
        rows[name] = getattr(dog.track, name)
    rows["doubtful"] = dog.doubtful
    return rows


def corrected_dogs(
    dogs: list[Dog],
    corrections: Corrections,
    clips: list[Clip],
    evidence: Evidence,
    capture_rate: float | None,
) -> list[Dog]:
    """`clips` are the scores at hand, with the latest last."""
    tracks = _Tracks([_rows_of(dog) for dog in dogs])
    labels = {key: one for key, one in corrections.items() if isinstance(one, Label) and one.species == "dog"}
    for label in labels.values():
        found = tracks.find(label.anchor)
        # A drawn box is a dog of its own beside one that it overlaps, unless the model has since found it.
        if (
            found
            and label.guess
            and iou(tracks.rows[found[0]]["boxes"][found[1]], np.array(label.anchor.box)) < 0.7
        ):
            found = None
        if not found and not label.deleted:
            tracks.add_box(label)
    for correction in corrections.values():
        match correction:
            case Link():
                tracks.link(correction)
            case Split():
                tracks.split(correction.anchor)
            case NotADog():
                tracks.drop(correction.anchor)
            case Sides():
                tracks.set_sides(correction)
    own_labels: list[dict[int, tuple[str, Label]]] = [{} for _ in tracks.rows]
    own_pain: list[dict[str, PainLabel]] = [{} for _ in tracks.rows]
    for key, correction in corrections.items():
        if isinstance(correction, PainLabel) and (found := tracks.find(correction.anchor)):
            own_pain[found[0]][key] = correction
        elif key in labels and (found := tracks.find(labels[key].anchor)):
            own, frame = own_labels[found[0]], labels[key].anchor.frame
            own[frame] = (key, joined(own[frame][1], labels[key]) if frame in own else labels[key])
    chosen = (tracks.find(one.anchor) for one in reversed(corrections.values()) if isinstance(one, MainDog))
    main, _ = next(filter(None, chosen), (0, 0))
    order = sorted(range(len(tracks.rows)), key=lambda number: number != main)
    kept = [
        n for n in order if len(tracks.rows[n]) > sum(label.deleted for _, label in own_labels[n].values())
    ]
    left_out = [(one.start, one.end) for one in corrections.values() if isinstance(one, LeftOut)]
    finished, observed = [], []
    for number, n in enumerate(kept, start=1):
        dog, sides_said = _corrected(number, tracks.rows[n], own_labels[n], own_pain[n], evidence)
        finished.append(dog)
        observed.append(observe_track(dog.track, dog.doubtful, left_out, capture_rate, sides_said))
    return [_scored(dog, clips) for dog in with_gaits(finished, observed)]


def _corrected(
    number: int,
    rows: Array,
    labels: dict[int, tuple[str, Label]],
    pain_labels: dict[str, PainLabel],
    evidence: Evidence,
) -> tuple[Dog, Array]:
    """Also the frames in which a person said which leg is which."""
    if deleted := [frame for frame, (_, label) in labels.items() if label.deleted]:
        rows = rows[~np.isin(rows["indices"], deleted)]
    track = Track(*(rows[name].copy() for name in _TRACK_COLUMNS))
    marks = np.zeros((len(rows), len(DOG)), np.uint8)
    for frame, (_, label) in labels.items():
        if (row := track.row(frame)) is not None:
            track.points[row], marks[row] = with_label(track.points[row], label, DOG)
            track.boxes[row] = label.box or track.boxes[row]
    repaired, work = repair(track), Work(rows["boxes"], rows["points"], marks, labels, pain_labels)
    doubtful = rows["doubtful"] & (marks != Mark.PLACED)
    placed = [(marks[:, [left[-1], right[-1]]] == Mark.PLACED).all(axis=1) for left, right in PAIRS.values()]
    dog = Dog(number, track, doubtful, repaired, Pain(evidence), Gait(), work)
    return dog, rows["sides_said"] | np.column_stack(placed[:2])


def _scored(dog: Dog, clips: list[Clip]) -> Dog:
    track, repaired = dog.track, dog.repaired
    keys = [clip_key(track, repaired, plan) for plan in plan_clips(track.times, repaired.usable)]
    # Scores of two models do not add up. Those of the model that ran last stand.
    gait_digest = gait_key(dog)
    valid = {
        one.key: one for one in clips if one.model == clips[-1].model and one.gait_key in ("", gait_digest)
    }
    scored = [valid[key] for key in keys if key in valid]
    reason = RESCORING if len(scored) < len(keys) else None if keys else why_unscored(dog)
    return replace(dog, pain=regraded(Pain(dog.pain.evidence, scored, reason)))
