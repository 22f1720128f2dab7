"""Tracks as corrected: boxes first, then identities, then sides, then points."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import fields, replace
from itertools import count, zip_longest

import numpy as np
from msgspec import structs

from painscope.core.animals import Animal, Work
from painscope.core.corrections import (
    Anchor,
    Corrections,
    Label,
    Link,
    MainDog,
    Mark,
    NotADog,
    PainLabel,
    Sides,
    Split,
    of_kind,
)
from painscope.core.geometry import Array, iou
from painscope.core.labels import MIN_IOU, anchor_key, first_points, joined, with_label
from painscope.core.skeleton import DOG, LEGS, skeleton_of
from painscope.core.species import Species
from painscope.core.tracks import OPTIONAL_COLUMNS, Track, box_on
from painscope.findings.context import Rescored

PAIRS = {
    "front": (LEGS["left_front"], LEGS["right_front"]),
    "back": (LEGS["left_back"], LEGS["right_back"]),
    "eyes": (DOG.indices("left_eye"), DOG.indices("right_eye")),
}
_DRAWN_IOU = 0.7
"""A drawn box is an animal of its own beside one that it overlaps, unless the model has since found it."""
_TRAIL_SLACK_FRAMES = 15
"""Another analysis may first or last see an animal one sampled frame away."""
_Labels = list[tuple[str, Label]]
_TRACK_COLUMNS = [column.name for column in fields(Track)]


def side_lines(points: Array, pair: str) -> Array:
    """From the right points to the left ones, in each frame."""
    left, right = PAIRS[pair]
    return (points[:, left, :2] - points[:, right, :2]).mean(axis=1)


class _Tracks:
    """Each track as one array of rows, so that tracks can be cut and joined. Empty ones keep their place."""

    def __init__(self, species: Species, animals: list[Animal]) -> None:
        self._species = species
        self._columns = np.dtype(
            [
                ("indices", int),
                ("times", float),
                ("boxes", float, 4),
                ("points", float, (len(species.names), 3)),
            ]
            + [(name, np.float32, shape) for name, shape in OPTIONAL_COLUMNS.items()]
            + [("doubtful", bool, len(species.names)), ("sides_said", bool, 2)]
        )
        self.rows = [np.zeros(len(animal.track), self._columns) for animal in animals]
        self.trails = {
            number: animal.trail for number, animal in enumerate(animals) if animal.trail is not None
        }
        for rows, animal in zip(self.rows, animals, strict=True):
            for name in _TRACK_COLUMNS:
                rows[name] = getattr(animal.track, name)
            rows["doubtful"] = animal.doubtful

    def _row(self, number: int, frame: int) -> int | None:
        indices = self.rows[number]["indices"]
        # NumPy would copy this strided column for each label.
        row = bisect_left(indices, frame)
        return row if row < len(indices) and indices[row] == frame else None

    def _box(self, number: int, frame: int) -> Array | None:
        if (row := self._row(number, frame)) is not None:
            return self.rows[number]["boxes"][row]
        if (trail := self.trails.get(number)) is None:
            return None
        nearest = int(np.clip(frame, trail[0, 0], trail[-1, 0]))
        return box_on(trail, nearest) if abs(nearest - frame) <= _TRAIL_SLACK_FRAMES else None

    def track_of(self, anchor: Anchor, drawn: bool = False) -> int | None:
        boxes = (self._box(number, anchor.frame) for number in range(len(self.rows)))
        fits = [0.0 if box is None else float(iou(box, np.array(anchor.box))) for box in boxes]
        return int(np.argmax(fits)) if max(fits, default=0) > (_DRAWN_IOU if drawn else MIN_IOU) else None

    def find(self, anchor: Anchor) -> tuple[int, int] | None:
        """The track and row that the anchor means."""
        if (number := self.track_of(anchor)) is None or (row := self._row(number, anchor.frame)) is None:
            return None
        return number, row

    def make_room(self, label: Label, answers: Mapping[str, Rescored]) -> None:
        """Gives the label a row, if the prediction has none for it: in its animal's track, or in a new one."""
        frame, number = label.anchor.frame, self.track_of(label.anchor, bool(label.guess))
        if label.deleted if number is None else self._row(number, frame) is not None or not _places(label):
            return
        if number is None and label.joins and not self._species.scale:
            number = self.track_of(label.joins)
        points = answers.get(anchor_key(label.anchor), Rescored()).landmarks
        points = first_points(label, skeleton_of(self._species)) if points is None else points
        given = (frame, label.time, label.anchor.box, points)
        row = np.array([(*given, *[np.nan] * len(OPTIONAL_COLUMNS), False, False)], self._columns)
        if number is None or self._row(number, frame) is not None:
            self.rows.append(row)
        else:
            rows = self.rows[number]
            self.rows[number] = np.insert(rows, np.searchsorted(rows["indices"], frame), row)

    def rearrange(self, corrections: Corrections) -> None:
        self.trails = {}
        for correction in corrections.values():
            match correction:
                case Link():
                    self.link(correction)
                case Split():
                    self.split(correction.anchor)
                case NotADog():
                    self.drop(correction.anchor)
                case Sides() if self._species.every_frame:
                    self.set_sides(correction)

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


def _places(label: Label) -> bool:
    return bool(label.points or label.box)


def corrected(
    species: Species, animals: list[Animal], corrections: Corrections, answers: Mapping[str, Rescored]
) -> list[Animal]:
    """The animals of one species. One that is judged in a key frame stays whole: its track is never cut."""
    tracks = _Tracks(species, animals)
    labels = [
        (key, one)
        for key, one in corrections.items()
        if isinstance(one, Label) and one.species == species.name
    ]
    for _, label in labels:
        tracks.make_room(label, answers)
    if not species.scale:
        tracks.rearrange(corrections)
    own_labels: list[_Labels] = [[] for _ in tracks.rows]
    for key, label in labels:
        if (number := tracks.track_of(label.anchor, bool(label.guess))) is not None:
            own_labels[number].append((key, label))
    if species.scale:
        made = []
        ids = count(1 + max((animal.id for animal in animals), default=0))
        for rows, own, predicted in zip_longest(tracks.rows, own_labels, animals):
            number = predicted.id if predicted else next(ids)
            made.append(_in_key_frame(species, number, rows, own, predicted) if own else predicted)
        return list(filter(None, made))
    own_pain: list[dict[str, PainLabel]] = [{} for _ in tracks.rows]
    for key, correction in corrections.items():
        if isinstance(correction, PainLabel) and (found := tracks.find(correction.anchor)):
            own_pain[found[0]][key] = correction
    chosen = (tracks.find(one.anchor) for one in reversed(of_kind(corrections, MainDog)))
    main, _ = next(filter(None, chosen), (0, 0))
    order = sorted(range(len(tracks.rows)), key=lambda number: number != main)
    return list(
        filter(None, (_labelled(species, 0, tracks.rows[n], own_labels[n], own_pain[n]) for n in order))
    )


def _in_key_frame(
    species: Species, number: int, rows: Array, labels: _Labels, predicted: Animal | None
) -> Animal | None:
    """Each analysis may choose another key frame. Points and a box hold only in their own, so the animal is shown
    there. All else that was said of it goes with it.
    """
    placed = [
        label.anchor.frame for _, label in labels if _places(label) and label.anchor.frame in rows["indices"]
    ]
    frame = placed[-1] if placed else predicted.key_frame if predicted else int(rows["indices"][0])
    (row,) = rows[rows["indices"] == frame]
    blank = Label(
        species.name, Anchor(int(row["indices"]), tuple(row["boxes"].tolist())), float(row["times"])
    )
    carried = ("author", "deleted", "units", "note", "animal", "check")
    moved = [
        (
            key,
            one
            if one.anchor.frame == frame
            else structs.replace(blank, **{n: getattr(one, n) for n in carried}),
        )
        for key, one in labels
    ]
    animal = None if moved[-1][1].deleted else _labelled(species, number, rows, moved, {}, predicted)
    return animal and replace(animal, key_frame=frame, trail=predicted.trail if predicted else None)


def _labelled(
    species: Species,
    number: int,
    rows: Array,
    own: _Labels,
    pain_labels: dict[str, PainLabel],
    predicted: Animal | None = None,
) -> Animal | None:
    """None if no row is left."""
    labels: dict[int, tuple[str, Label]] = {}
    for key, label in own:
        frame = label.anchor.frame
        labels[frame] = (key, joined(labels[frame][1], label) if frame in labels else label)
    if deleted := [frame for frame, (_, label) in labels.items() if label.deleted]:
        rows = rows[~np.isin(rows["indices"], deleted)]
    if not len(rows):
        return None
    track, skeleton = Track(*(rows[name].copy() for name in _TRACK_COLUMNS)), skeleton_of(species)
    marks = np.zeros((len(rows), len(skeleton)), np.uint8)
    for frame, (_, label) in labels.items():
        if (row := track.row(frame)) is not None:
            track.points[row], marks[row] = with_label(track.points[row], label, skeleton)
            track.boxes[row] = label.box or track.boxes[row]
    placed, sides_said = marks == Mark.PLACED, rows["sides_said"]
    if species.every_frame:
        paws = [[left[-1], right[-1]] for left, right in (PAIRS["front"], PAIRS["back"])]
        sides_said = sides_said | placed[:, paws].all(axis=2)
    work = Work(rows["boxes"], rows["points"], marks, sides_said, labels, pain_labels, predicted)
    trail = None if species.every_frame else np.column_stack([track.indices, track.boxes])
    return Animal(species, number, track, doubtful=rows["doubtful"] & ~placed, trail=trail, work=work)
