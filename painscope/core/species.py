"""A species is one JSON file: its points, its grimace scale if it has one, and the findings that apply."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, cast

import msgspec
from msgspec import Meta

from painscope.core.errors import PainscopeError
from painscope.core.scale import Scale
from painscope.core.system.bundled import RESOURCES
from painscope.core.system.home import home
from painscope.core.tables import read_json

_SHIPPED = RESOURCES / "species"
_RECOGNISED = ("dog", "sheep")
"""Their models come with Painscope, and tell them apart."""
_OPPOSITES = {"left": "right", "right": "left", "l": "r", "r": "l"}
# Not the left of "cleft", nor the right of "upright".
_SIDE_WORD = re.compile(r"(?<![a-z])(?:left|right)|Left|Right|(?<![A-Z])(?:LEFT|RIGHT)")
_SIDE_LETTER = re.compile(r"(?<![^\W\d_])[lrLR](?![^\W\d_])")
_POSSIBLE_SIDE = re.compile(r"(?i:left|right)|[LR]|(?<![a-z])[lr]|[lr](?![a-z])")


class Species(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    points: Annotated[dict[str, str], Meta(min_length=1, max_length=200)]
    """Each point's name in label files, and what users call it. `left_X` and `right_X` are twins."""
    chains: list[list[str]] = []
    """Points to join with lines."""
    category: str = ""
    """What label files call the animal, if not by the file's name."""
    scale: Scale | None = None
    findings: list[Annotated[str, Meta(pattern=r"^[a-z]\w*\Z")]] = []
    """Folders of `painscope.findings`, in the order that they are derived. A scale brings `face_scale` with it."""
    every_frame: bool = False
    """Its points are measured in every frame of a video, and not only three times a second."""
    name: str = ""
    """That of its file."""

    def __post_init__(self) -> None:
        features = self.scale.features.values() if self.scale else ()
        used = {name for chain in self.chains for name in chain}
        used |= {name for feature in features for name in (*feature.at, *feature.along)}
        for name in self.points:
            side, _, rest = name.partition("_")
            if side in ("left", "right"):
                used.add(f"{_OPPOSITES[side]}_{rest}")
        if unknown := used - set(self.points):
            raise ValueError(f"{min(unknown)!r} is not among its points")

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.points)

    @property
    def kind(self) -> str:
        return self.category or self.name


def _opposite(side: re.Match[str]) -> str:
    word = _OPPOSITES[side[0].lower()]
    return word.upper() if side[0].isupper() else word.title() if side[0].istitle() else word


def other_side(name: str) -> str:
    """For a name that plainly states its side: `left_eye`, `front_left_paw`, `earLeft`, `L_F_Paw`."""
    if _SIDE_WORD.search(name):
        return _SIDE_WORD.sub(_opposite, name)
    return _SIDE_LETTER.sub(_opposite, name) if len(_SIDE_LETTER.findall(name)) == 1 else name


def twins(names: Sequence[str]) -> dict[str, str]:
    """Each name's twin, where that is among the names. That it is there shows the L of `LFHoof` to be a side."""
    known = {name.lower(): name for name in names}
    pairs: dict[str, str] = {}
    for name in names:
        sides = _POSSIBLE_SIDE.finditer(name)
        guesses = (name[: side.start()] + _opposite(side) + name[side.end() :] for side in sides)
        for guess in (other_side(name), *guesses):
            twin = known.get(guess.lower(), name)
            if twin != name and name not in pairs and twin not in pairs:
                pairs |= {name: twin, twin: name}
    return pairs


def mirror_order(names: Sequence[str]) -> list[int]:
    """The order that exchanges left and right. A point with no twin stays."""
    pairs = twins(names)
    return [names.index(pairs[name]) if name in pairs else n for n, name in enumerate(names)]


def species_files() -> dict[str, Path]:
    """By name. The user's own take the place of shipped ones, except of the dog and the sheep."""
    own = {path.stem.lower(): path for path in sorted(home().glob("species/*.[jJ][sS][oO][nN]"))}
    own = {
        name: path for name, path in own.items() if re.fullmatch(r"\w[\w-]*", name) and name not in BUILT_IN
    }
    return {path.stem: path for path in sorted(_SHIPPED.glob("*.json"))} | own


def _read(name: str, path: Path) -> Species:
    species = read_json(path, Species, "a species file", "Correct it: the manual shows the form.")
    if species.every_frame and name not in _RECOGNISED:
        raise PainscopeError(
            f"{path.name} asks for every_frame, which only the dog's models can do. Remove it."
        )
    return msgspec.structs.replace(species, name=name)


def load_species(name: str) -> Species:
    if name in BUILT_IN:
        return BUILT_IN[name]
    if (path := species_files().get(name)) is None:
        raise PainscopeError(
            f"There is no species {name!r}. Describe it in {home() / 'species' / name}.json."
        )
    return _read(name, path)


BUILT_IN = {name: _read(name, _SHIPPED / f"{name}.json") for name in _RECOGNISED}
SHEEP = BUILT_IN["sheep"]
SHEEP_SCALE = cast(Scale, SHEEP.scale)
FEATURES = {name: feature.part for name, feature in SHEEP_SCALE.features.items()}
"""Each feature of a sheep's face, and the part that it is one of."""
PARTS = tuple(SHEEP_SCALE.units)
