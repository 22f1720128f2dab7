"""A species is one JSON file: its points and, if it has one, its grimace scale."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, cast

import msgspec
from msgspec import Meta

from painscope.core.errors import PainscopeError
from painscope.core.home import home
from painscope.core.scale import Scale
from painscope.core.tables import read_json

_SHIPPED = Path(__file__).parent.parent / "resources/species"
BUILT_IN = ("dog", "sheep")
"""These two have pipelines of their own."""


class SpeciesFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    points: Annotated[dict[str, str], Meta(min_length=1, max_length=200)]
    """Each point's name in label files, and what users call it. `left_X` and `right_X` are twins."""
    chains: list[list[str]] = []
    """Points to join with lines."""
    category: str = ""
    """What label files call the animal, if not by the file's name."""
    scale: Scale | None = None

    def __post_init__(self) -> None:
        features = self.scale.features.values() if self.scale else ()
        used = {name for chain in self.chains for name in chain}
        used |= {name for feature in features for name in (*feature.at, *feature.along)}
        if unknown := (used | set(map(other_side, self.points))) - set(self.points):
            raise ValueError(f"{min(unknown)!r} is not among its points")

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.points)


def other_side(name: str) -> str:
    first, _, rest = name.partition("_")
    return {"left": f"right_{rest}", "right": f"left_{rest}"}.get(first, name)


def mirror_order(names: Sequence[str]) -> list[int]:
    """The order that exchanges left and right. A point with no twin stays."""
    return [
        names.index(twin) if (twin := other_side(name)) != name and twin in names else n
        for n, name in enumerate(names)
    ]


def species_files() -> dict[str, Path]:
    """By name. The user's own take the place of shipped ones, except of the dog and the sheep."""
    own = {path.stem.lower(): path for path in sorted(home().glob("species/*.[jJ][sS][oO][nN]"))}
    own = {
        name: path for name, path in own.items() if re.fullmatch(r"\w[\w-]*", name) and name not in BUILT_IN
    }
    return {path.stem: path for path in sorted(_SHIPPED.glob("*.json"))} | own


def load_species(name: str) -> SpeciesFile:
    path = _SHIPPED / f"{name}.json" if name in BUILT_IN else species_files().get(name)
    if path is None:
        raise PainscopeError(
            f"There is no species {name!r}. Describe it in {home() / 'species' / name}.json."
        )
    return read_json(path, SpeciesFile, "a species file", "Correct it: the manual shows the form.")


SHEEP_SCALE = cast(Scale, load_species("sheep").scale)
FEATURES = {name: feature.part for name, feature in SHEEP_SCALE.features.items()}
"""Each feature of a sheep's face, and the part that it is one of."""
PARTS = tuple(SHEEP_SCALE.units)
