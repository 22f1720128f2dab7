"""The named points of each species. A dog's left is its own; a sheep face's left is the picture's."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from painscope.core.species import Species, load_species, mirror_order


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
        return mirror_order(self.names)


def skeleton_of(species: Species) -> Skeleton:
    names = species.names
    bones = [(names.index(a), names.index(b)) for chain in species.chains for a, b in pairwise(chain)]
    return Skeleton(names, tuple(species.points.values()), tuple(bones))


DOG = skeleton_of(load_species("dog"))
SHEEP_FACE = skeleton_of(load_species("sheep"))
CENTRAL = SHEEP_FACE.indices("left_eye", "right_eye", "nose", "mouth")
SPINE = DOG.indices("withers", "tail_base")
LEGS = {
    leg: DOG.indices(f"{leg}_elbow", f"{leg}_knee", f"{leg}_paw")
    for leg in ("left_front", "right_front", "left_back", "right_back")
}
LEG_POINTS = [point for leg in LEGS.values() for point in leg]
PAW_POINTS = [leg[-1] for leg in LEGS.values()]
FACE_POINTS = DOG.indices("left_eye", "right_eye", "nose")
