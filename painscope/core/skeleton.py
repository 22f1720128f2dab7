"""The named points of each species. A dog's left is its own; a sheep face's left is the picture's."""

import json
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from itertools import pairwise


def other_side(name: str) -> str:
    first, _, rest = name.partition("_")
    return {"left": f"right_{rest}", "right": f"left_{rest}"}.get(first, name)


@dataclass(frozen=True)
class Skeleton:
    names: tuple[str, ...]
    labels: tuple[str, ...]
    """What users call each point: a vet's carpus is the data's front knee."""
    bones: tuple[tuple[int, int], ...]

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, name: str) -> int:
        return self.names.index(name)

    def indices(self, *names: str) -> list[int]:
        return [self[name] for name in names]

    @cached_property
    def mirror(self) -> list[int]:
        """The order that exchanges left and right."""
        return [self[other_side(name)] for name in self.names]


def _load(species: str) -> Skeleton:
    entry = json.loads((files("painscope") / "resources/skeletons.json").read_bytes())[species]
    names = tuple(entry["points"])
    bones = [(names.index(a), names.index(b)) for chain in entry["chains"] for a, b in pairwise(chain)]
    return Skeleton(names, tuple(entry["points"].values()), tuple(bones))


DOG = _load("dog")
SHEEP_FACE = _load("sheep_face")

SPINE = DOG.indices("withers", "tail_base")
LEGS = {
    leg: DOG.indices(f"{leg}_elbow", f"{leg}_knee", f"{leg}_paw")
    for leg in ("left_front", "right_front", "left_back", "right_back")
}
