"""Describes a result's overlay for one frame."""

import numpy as np

from painscope.core.corrections import DONE
from painscope.core.geometry import Crop, grown
from painscope.core.others import OtherAnimal, Others
from painscope.core.overlay import (
    BLACK,
    GREY,
    SCORE_COLOURS,
    STANDING_COLOURS,
    STANDING_SYMBOLS,
    WHITE,
    Caption,
    Dot,
    Heat,
    Layer,
    Outline,
    Shape,
    box_outline,
    heat_colours,
    side_colour,
)
from painscope.core.results import Result
from painscope.core.scale import Standing
from painscope.core.skeleton import DOG, skeleton_of
from painscope.core.tracks import MIN_CONFIDENCE, PAIN_CROP_GROWTH, Dog, Origin, by_frame
from painscope.findings.face_scale.crops import face_crop, feature_crops
from painscope.findings.face_scale.judgement import Face
from painscope.reports.flock import CHECK_WORDS

Animal = Dog | Face


def frame_shapes(
    result: Result, index: int, selected: Animal | None = None, without_selected: bool = False
) -> list[Shape]:
    """In drawing order."""
    shapes: list[Shape] = []
    shapes += [box_outline(box, WHITE, weight=0.5, dashed=True) for box in result.faceless_at(index)]
    for dog in result.dogs:
        if not (without_selected and dog is selected):
            shapes += dog_shapes(dog, index, dog is selected)
    for number, face in enumerate(result.faces, start=1):
        if not (without_selected and face is selected and face.index == index):
            shapes += face_shapes(face, number, index, face is selected)
            if face.index == index and (face is selected or selected is None):
                shapes += feature_shapes(face) if selected else face_heat(face)
    if others := result.others:
        shapes += [
            shape for one in others.animals if one.index == index for shape in other_shapes(others, one)
        ]
    return sorted(shapes, key=lambda shape: (Heat, Outline, Dot, Caption).index(type(shape)))


def dog_shapes(dog: Dog, index: int, selected: bool) -> list[Shape]:
    row = dog.track.row(index)
    if row is None:
        return []
    box, points, origins = dog.track.boxes[row], dog.repaired.points[row], dog.repaired.origins[row]
    level = dog.pain.level
    shapes: list[Shape] = [
        box_outline(box, STANDING_COLOURS[level.standing] if level else WHITE, weight=1 if selected else 0.5),
        Caption(
            Layer.BOXES,
            box[:2],
            f"Dog {dog.id}: {level.words}",
            STANDING_COLOURS[level.standing],
            STANDING_SYMBOLS[level.standing],
        )
        if level
        else Caption(Layer.BOXES, box[:2], f"Dog {dog.id}", BLACK),
    ]
    sure = (origins == Origin.MEASURED) & ~dog.doubtful[row]
    for start, end in DOG.bones:
        if origins[start] and origins[end]:
            colour = side_colour(DOG.names[end], DOG.names[start])
            dashed = not (sure[start] and sure[end])
            shapes.append(Outline(Layer.POINTS, points[[start, end]], colour, closed=False, dashed=dashed))
    for point, origin, colour in zip(points, origins, map(side_colour, DOG.names), strict=True):
        if origin:
            shapes.append(Dot(Layer.POINTS, point, colour, hollow=origin != Origin.MEASURED))
    if clip := dog.pain.clip_at(time := dog.track.times[row]):
        heat = by_frame(clip.heat)[np.abs(clip.times - time).argmin()]
        crop = Crop(grown(box, PAIN_CROP_GROWTH), heat.shape[1], heat.shape[0])
        shapes.append(Heat(Layer.HEAT, crop, heat_colours(heat, dog.pain.evidence == "tested")))
        if dog.pain.evidence == "research":
            shapes.append(Caption(Layer.HEAT, box[:2] + [box[2], 0], "Heatmap: research", BLACK))
    return shapes


def other_shapes(others: Others, animal: OtherAnimal) -> list[Shape]:
    skeleton, level, seen = (
        skeleton_of(others.species),
        others.verdict(animal)[1],
        animal.points[:, 2] >= MIN_CONFIDENCE,
    )
    colour = STANDING_COLOURS[level.standing] if level else WHITE
    shapes: list[Shape] = [box_outline(animal.box, colour)]
    shapes += (
        [Caption(Layer.BOXES, animal.box[:2], level.words, colour, STANDING_SYMBOLS[level.standing])]
        if level
        else []
    )
    for bone in (list(bone) for bone in skeleton.bones if seen[list(bone)].all()):
        colour = side_colour(*(skeleton.names[end] for end in reversed(bone)))
        shapes.append(Outline(Layer.POINTS, animal.points[bone, :2], colour, closed=False))
    return shapes + [
        Dot(Layer.POINTS, animal.points[n, :2], side_colour(skeleton.names[n])) for n in np.flatnonzero(seen)
    ]


def face_shapes(face: Face, number: int, index: int, selected: bool) -> list[Shape]:
    box = face.box_at(index)
    if box is None:
        return []
    standing = face.judgement.standing
    colour = STANDING_COLOURS[standing]
    # In a crowd, words on every face would cover the sheep; the symbol says the same.
    text = f"{number} {standing.words}" if selected or standing.flagged else str(number)
    label = Caption(Layer.BOXES, box[:2], text, colour, STANDING_SYMBOLS[standing])
    if face.work and (check := face.work.label.check) and check in DONE:
        colour, label = WHITE, Caption(Layer.BOXES, box[:2], f"{number} {CHECK_WORDS[check]}", BLACK)
    return [
        box_outline(box, colour, 2 if selected else 1, dashed=standing is Standing.NOT_JUDGED),
        label,
        *(landmark_dots(face) if selected and index == face.index else []),
    ]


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
        for name, crop in feature_crops(face.landmarks).items()
        if (score := face.judgement.evidence[name]) is not None
    ]
