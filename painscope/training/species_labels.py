"""Reads a species' labels, and checks them against its file before any work starts."""

from dataclasses import replace
from pathlib import Path

from painscope.core.errors import PainscopeError
from painscope.core.scale import Scale
from painscope.core.skeleton import skeleton_of
from painscope.core.species import Species
from painscope.media.files import check_readable
from painscope.training.clip_pain.labels import refuse
from painscope.training.datasets import LabelledAnimal, Photo, read_labels

_LEAST_ANIMALS = 10


def read_species(path: Path, name: str, species: Species) -> tuple[str, list[Photo]]:
    """The species' category in the file, and the photos, with their points named as in the species file."""
    photos, kind = read_labels(path, skeleton_of(species)), (species.category or name).lower()
    if len({animal.kind for photo in photos for animal in photo.animals}) > 1:
        return kind, photos
    # DeepLabCut's tables name no category.
    return kind, [
        replace(photo, animals=[replace(one, kind=kind) for one in photo.animals]) for photo in photos
    ]


def species_labels(path: Path, name: str, species: Species) -> tuple[str, list[Photo]]:
    kind, photos = read_species(path, name, species)
    animals, problems = [animal for photo in photos for animal in photo.all(kind)], []
    for photo in photos:
        try:
            check_readable(photo.path)
        except PainscopeError as error:
            problems.append(str(error))
    if len(animals) < _LEAST_ANIMALS:
        problems.append(
            f"It marks {len(animals)} animals of the category {kind!r}, and this needs {_LEAST_ANIMALS}. Label more."
        )
    if unmarked := [
        point for point in species.names if not any(point in animal.points for animal in animals)
    ]:
        problems.append(
            f"No animal has the points {', '.join(unmarked)}. Label them, or take them out of {name}.json."
        )
    refuse(path, problems + (_unit_problems(animals, species.scale) if species.scale else []))
    return kind, photos


def _unit_problems(animals: list[LabelledAnimal], scale: Scale) -> list[str]:
    problems = []
    for feature, about in scale.features.items():
        placed = [
            one for one in animals if feature in one.units and {*about.at, *about.along} <= set(one.points)
        ]
        scores, known = (
            {one.units[feature][0] for one in placed},
            {"x", *map(str, range(len(scale.units[about.part])))},
        )
        if scores - known:
            problems.append(
                f"The feature {feature} has the score {min(scores - known)}, which its scale lacks. Correct either."
            )
        elif len(scores - {"x"}) < 2:
            problems.append(f"The feature {feature} needs examples of at least two scores. Label more.")
    return problems
