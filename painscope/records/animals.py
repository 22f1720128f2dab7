"""The animals of a workspace, and a patient's visits."""

import re
from dataclasses import astuple, dataclass, replace

from painscope.records.database import Database

NO_LIMB = "none"


@dataclass(frozen=True)
class KnownAnimal:
    id: int
    name: str
    """A dog's name or a sheep's tag. Sightings that were merged before their tag was known have none."""
    species: str
    notes: str = ""

    @property
    def title(self) -> str:
        return self.name or f"Untagged sheep {self.id}"


@dataclass(frozen=True)
class Visit:
    id: int
    animal: int
    date: str
    medication: str = ""
    grade: str = ""
    """The vet's own, as are the note and the limb. Format 1 took any text for it."""
    note: str = ""
    limb: str = ""
    """Empty until the vet has said; `NO_LIMB` if no one limb is lame."""

    @property
    def lameness(self) -> int | None:
        """The grade, if it is one of 0 to 5."""
        found = re.fullmatch(r"([0-5])(/5)?", self.grade.strip())
        return int(found[1]) if found else None

    @property
    def is_lame(self) -> bool:
        """Of a visit with a limb. A limb with grade 0 is one that was lame, and is now sound."""
        return self.limb != NO_LIMB if self.lameness is None else self.lameness > 0


def same_name(a: str, b: str) -> bool:
    return a.casefold().split() == b.casefold().split()


class Animals:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> dict[int, KnownAnimal]:
        return {
            row[0]: KnownAnimal(*row) for row in self._database.rows("SELECT * FROM animals ORDER BY name")
        }

    def add(self, name: str, species: str) -> KnownAnimal:
        query = "INSERT INTO animals (name, species) VALUES (?, ?) RETURNING *"
        return KnownAnimal(*self._database.rows(query, name.strip(), species)[0])

    def find(self, name: str, species: str) -> KnownAnimal | None:
        """However the name is spaced or capitalised."""
        return next(
            (one for one in self.all().values() if one.species == species and same_name(one.name, name)), None
        )

    def named(self, name: str, species: str) -> KnownAnimal:
        with self._database.transaction():
            return self.find(name, species) or self.add(name, species)

    def tagged(self, tag: str, current: int | None) -> int | None:
        """The sheep with this tag. A new tag names the `current` sheep if that has none yet."""
        if not tag.strip():
            return None
        untagged = self.all().get(current or 0)
        if untagged and not untagged.name and not self.find(tag, "sheep"):
            self.update(replace(untagged, name=tag.strip()))
        return self.named(tag, "sheep").id

    def update(self, animal: KnownAnimal) -> None:
        self._database.rows(
            "UPDATE animals SET name = ?, notes = ? WHERE id = ?", animal.name, animal.notes, animal.id
        )

    def remove(self, animal: int) -> None:
        self._database.rows("DELETE FROM animals WHERE id = ?", animal)

    def visits(self, animal: int | None = None) -> list[Visit]:
        """Of one animal or of all, earliest first."""
        query = "SELECT * FROM visits WHERE animal = coalesce(?, animal) ORDER BY date, id"
        return [Visit(*row) for row in self._database.rows(query, animal)]

    def visit(self, number: int) -> Visit | None:
        return next(
            (Visit(*row) for row in self._database.rows("SELECT * FROM visits WHERE id = ?", number)), None
        )

    def visit_on(self, animal: int, date: str) -> Visit:
        with self._database.transaction():
            if found := [visit for visit in self.visits(animal) if visit.date == date]:
                return found[0]
            return Visit(
                *self._database.rows(
                    "INSERT INTO visits (animal, date) VALUES (?, ?) RETURNING *", animal, date
                )[0]
            )

    def update_visit(self, visit: Visit) -> None:
        query = "UPDATE visits SET (date, medication, grade, note, limb) = (?, ?, ?, ?, ?) WHERE id = ?"
        self._database.rows(query, *astuple(visit)[2:], visit.id)

    def amend_visit(self, number: int, **given: str) -> None:
        """Only these fields, so that what another window has saved in the rest stays."""
        with self._database.transaction():
            if visit := self.visit(number):
                self.update_visit(replace(visit, **given))  # type: ignore[arg-type]

    def remove_visit(self, visit: int) -> None:
        self._database.rows("DELETE FROM visits WHERE id = ?", visit)

    def remove_empty_visits(self) -> None:
        """Those with no video, and nothing that a person wrote."""
        self._database.rows(
            "DELETE FROM visits WHERE medication || grade || note || limb = '' "
            "AND NOT EXISTS (SELECT 1 FROM measurements WHERE visit = visits.id) "
            "AND NOT EXISTS (SELECT 1 FROM recordings WHERE visit = visits.id)"
        )
