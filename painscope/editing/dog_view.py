"""Dogs as corrected: boxes first, then identities, then sides, then points."""

from dataclasses import dataclass, field, replace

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
from painscope.core.dogs import Clip, Dog, DogWork, Evidence, Pain, Track
from painscope.core.geometry import Array, overlap
from painscope.core.skeleton import DOG, LEGS
from painscope.dog.calibration import regraded
from painscope.dog.clips import clip_key, plan_clips
from painscope.dog.gait.assess import gait_of_track
from painscope.dog.pain import gait_key, why_unscored
from painscope.dog.repair import repair
from painscope.editing.points import MIN_OVERLAP, first_points, joined, with_label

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
    + [("arch_by_frame", float), ("doubtful", bool, len(DOG))]
)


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
        best, found = MIN_OVERLAP, None
        for number, rows in enumerate(self.rows):
            row = int(np.searchsorted(rows["indices"], anchor.frame))
            if row < len(rows) and rows["indices"][row] == anchor.frame:
                shared = float(overlap(rows["boxes"][row], np.array(anchor.box)))
                if shared > best:
                    best, found = shared, (number, row)
        return found

    def add_box(self, label: Label) -> None:
        row = np.array(
            [(label.anchor.frame, label.time, label.anchor.box, first_points(label, DOG), np.nan, False)],
            _ROW,
        )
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


def _rows_of(dog: Dog) -> Array:
    rows = np.empty(len(dog.track), _ROW)
    for name in _ROW.names or ():
        rows[name] = getattr(dog if name == "doubtful" else dog.track, name)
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
            and overlap(tracks.rows[found[0]]["boxes"][found[1]], np.array(label.anchor.box)) < 0.7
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
    finished = (
        _finished(tracks.rows[n], own_labels[n], own_pain[n], corrections, clips, evidence, capture_rate)
        for n in order
    )
    return [replace(dog, id=number) for number, dog in enumerate(filter(None, finished), start=1)]


def _finished(
    rows: Array,
    labels: dict[int, tuple[str, Label]],
    pain_labels: dict[str, PainLabel],
    corrections: Corrections,
    clips: list[Clip],
    evidence: Evidence,
    capture_rate: float | None,
) -> Dog | None:
    if deleted := [frame for frame, (_, label) in labels.items() if label.deleted]:
        rows = rows[~np.isin(rows["indices"], deleted)]
    if not len(rows):
        return None
    track = Track(*(rows[name].copy() for name in ("indices", "times", "boxes", "points", "arch_by_frame")))
    marks = np.zeros((len(rows), len(DOG)), np.uint8)
    for frame, (_, label) in labels.items():
        if (row := track.row(frame)) is not None:
            track.points[row], marks[row] = with_label(track.points[row], label, DOG)
            track.boxes[row] = label.box or track.boxes[row]
    repaired, work = repair(track), DogWork(rows["boxes"], rows["points"], marks, labels, pain_labels)
    doubtful = rows["doubtful"] & (marks != Mark.PLACED)
    left_out = [(one.start, one.end) for one in corrections.values() if isinstance(one, LeftOut)]
    gait = gait_of_track(track, doubtful, left_out, capture_rate)
    dog = Dog(0, track, doubtful, repaired, Pain(evidence), gait, work)
    keys = [clip_key(track, repaired, plan) for plan in plan_clips(track.times, repaired.usable)]
    # Scores of two models do not add up. Those of the model that ran last stand.
    gait_digest = gait_key(dog)
    valid = {
        one.key: one for one in clips if one.model == clips[-1].model and one.gait_key in ("", gait_digest)
    }
    scored = [valid[key] for key in keys if key in valid]
    reason = RESCORING if len(scored) < len(keys) else None if keys else why_unscored(dog)
    return replace(dog, pain=regraded(Pain(evidence, scored, reason)))
