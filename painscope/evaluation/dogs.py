"""Dogs found, and the rows of Table 2 of Zhu et al. 2022. A missed dog's points count as wrong."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from painscope.analysis.engine import Engine, default_engine
from painscope.core.animals import Animal
from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array, box_around, side
from painscope.core.results import Result
from painscope.core.skeleton import DOG, LEGS, SPINE
from painscope.core.tracks import MIN_CONFIDENCE
from painscope.editing.review import point_concerns
from painscope.evaluation.figures import Measured, resampled, share
from painscope.evaluation.pictures import as_photo, as_video, best_match, photos_without
from painscope.inference.cards import Figure
from painscope.media.photos import read_photo
from painscope.training.augment import occlude
from painscope.training.datasets import LabelledAnimal, Photo, read_labels
from painscope.training.job import Job

_ROWS = {
    "head": DOG.indices("left_eye", "right_eye", "nose"),
    "spine": SPINE,
    "legs": [joint for joints in LEGS.values() for joint in joints],
    "all": list(range(len(DOG))),
}
_THRESHOLD = 0.1
_MOST_CLIPS = 170


def evaluate(job: Job) -> dict[str, Measured]:
    data, engine = job.data, default_engine(job.models)
    if data.is_file():
        sets = {data.name: read_labels(data)}
    else:
        sets = {
            f"{name} val": read_labels(data / name / "val.json") for name in ("dog-stanford", "animal-pose")
        }
    found, points = [], []
    for name, photos in sets.items():
        if not (photos := [photo for photo in photos if photo.all("dog")]):
            raise PainscopeError(f"{name} marks no animal of the category 'dog'. Name the dogs' category so.")
        some = photos[:: math.ceil(len(photos) / _MOST_CLIPS)]
        for form, run, own in (("photos", as_photo, photos), ("constructed clips", as_video, some)):
            dogs, *table = _table(own, engine, run, f"{name}, as {form}")
            found.append(dogs)
            points += table
    if data.is_dir():
        others = photos_without("dog", data)
        wrong = [bool(as_photo(read_photo(photo.path), engine).dogs) for photo in others]
        source = "scenes and animal-pose val"
        found.append(
            share("Photos with no dog in which one is found", source, wrong, [p.group for p in others])
        )
        found.append(_other_animals(others, engine))
        points.append(_hidden_paws(sets["dog-stanford val"][::3], engine))
    return {"detector": Measured(found), "dog-pose": Measured(points)}


def _other_animals(dogless: list[Photo], engine: Engine) -> Figure:
    photos = [photo for photo in dogless if any(animal.points for animal in photo.animals)]
    followed = [bool(as_video(read_photo(photo.path), engine).dogs) for photo in photos]
    source = "animal-pose val, as constructed clips"
    return share("Other animals followed as dogs", source, followed, [photo.group for photo in photos])


def _matched(dog: LabelledAnimal, result: Result) -> Animal | None:
    """In a clip, on its last frame."""
    found = [one for one in result.dogs if one.track.indices[-1] == (result.frame_count or 1) - 1]
    match = best_match(dog.box, [one.track.boxes[-1] for one in found])
    return None if match is None else found[match]


def _predicted(dog: LabelledAnimal, result: Result) -> Array | None:
    return matched.track.points[-1] if (matched := _matched(dog, result)) else None


def _table(
    photos: list[Photo], engine: Engine, run: Callable[[Array, Engine], Result], source: str
) -> list[Figure]:
    found, dog_groups, queue = [], [], []
    rows: list[tuple[int, int, object, object]] = []
    for number, photo in enumerate(photos):
        result = run(read_photo(photo.path), engine)
        for dog in photo.all("dog"):
            predicted = _predicted(dog, result)
            found.append(predicted is not None)
            dog_groups.append(number)
            concerns = point_concerns(matched)[-1].sum(axis=1) if (matched := _matched(dog, result)) else None
            for index, name in enumerate(DOG.names):
                if name in dog.points:
                    x, y, confidence = (np.inf, np.inf, 0) if predicted is None else predicted[index]
                    right = np.linalg.norm([x, y] - dog.points[name]) <= _THRESHOLD * side(dog.box)
                    rows.append((number, index, right, confidence > MIN_CONFIDENCE))
                    queue += [] if concerns is None else [(concerns[index], not right, number)]
    groups, indices, hits, sure = np.array(rows, int).reshape(-1, 4).T
    subsets = {f"PCK@0.1, {row}": np.isin(indices, members) for row, members in _ROWS.items()}
    subsets[f"Right among the points above confidence {MIN_CONFIDENCE}"] = sure > 0
    return [
        share("Dogs found, overlap 0.5", source, found, dog_groups),
        *(
            share(name, source, hits[kept], groups[kept].tolist())
            for name, kept in subsets.items()
            if kept.any()
        ),
        *([_queue_head(np.array(queue), source)] if sum(wrong for _, wrong, _ in queue) >= 10 else []),
    ]


def _queue_head(queue: Array, source: str) -> Figure:
    """`queue` has a row for each labelled point of the dogs found: its concern, if it is wrong, and its photo."""

    def held(rows: Array) -> float:
        wrong = queue[rows[np.argsort(-queue[rows, 0], kind="stable")], 1]
        return float(wrong[: round(len(rows) / 5)].sum() / max(wrong.sum(), 1))

    return resampled(
        "Wrong points in the first fifth of the review queue", source, held, queue[:, 2].tolist()
    )


def _hidden_paws(photos: list[Photo], engine: Engine) -> Figure:
    """Covers one labelled paw of each dog with a piece of the photo before it."""
    rng, low = np.random.default_rng(0), []
    for before, photo in pairwise(photos):
        dog = photo.animals[0]
        if paws := [name for name in dog.points if name.endswith("paw")]:
            picture, paw = read_photo(photo.path).copy(), paws[rng.integers(len(paws))]
            occlude(picture, box_around(dog.points[paw], 0.25 * side(dog.box)), read_photo(before.path), rng)
            if (predicted := _predicted(dog, as_photo(picture, engine))) is not None:
                low.append(predicted[DOG[paw], 2] < MIN_CONFIDENCE)
    name = f"Covered paws with a confidence under {MIN_CONFIDENCE}"
    return share(name, "a third of dog-stanford val, with pasted occluders", low, range(len(low)))
