"""What a clinic records of a patient, besides its videos."""

from dataclasses import astuple, dataclass

from painscope.records.database import Database


@dataclass(frozen=True)
class Details:
    breed: str = ""
    born: str = ""
    """An ISO date."""
    sex: str = ""
    number: str = ""
    """The clinic's own, or the microchip's."""
    owner: str = ""
    weight_kg: float | None = None
    back_mm: float | None = None
    """From the withers to the base of the tail."""


@dataclass(frozen=True)
class Treatment:
    kind: str
    """ "medication" or "therapy"."""
    name: str
    began: str
    ended: str = ""
    """Empty while it goes on."""
    id: int | None = None


@dataclass(frozen=True)
class Still:
    id: int
    recording: int
    caption: str
    picture: bytes
    """A JPEG, with its drawing in it."""


class Clinical:
    def __init__(self, database: Database) -> None:
        self._database = database

    def details(self, animal: int) -> Details:
        rows = self._database.rows("SELECT * FROM patients WHERE animal = ?", animal)
        return Details(*rows[0][1:]) if rows else Details()

    def set_details(self, animal: int, details: Details) -> None:
        query = "INSERT OR REPLACE INTO patients VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        self._database.rows(query, animal, *astuple(details))

    def measurements(self, visit: int) -> dict[str, float]:
        """Scores' totals, goniometry and girths, by name."""
        query = "SELECT name, value FROM measurements WHERE visit = ? ORDER BY rowid"
        return dict(self._database.rows(query, visit))

    def set_measurements(self, visit: int, values: dict[str, float | None]) -> None:
        """None takes one away."""
        with self._database.transaction():
            for name, value in values.items():
                self._database.rows("DELETE FROM measurements WHERE visit = ? AND name = ?", visit, name)
                if value is not None:
                    self._database.rows("INSERT INTO measurements VALUES (?, ?, ?)", visit, name, value)

    def measured_names(self) -> list[str]:
        return [
            name for (name,) in self._database.rows("SELECT DISTINCT name FROM measurements ORDER BY name")
        ]

    def treatments(self, animal: int) -> list[Treatment]:
        query = "SELECT kind, name, began, ended, id FROM treatments WHERE animal = ? ORDER BY began, id"
        return [Treatment(*row) for row in self._database.rows(query, animal)]

    def save_treatment(self, animal: int, treatment: Treatment) -> None:
        query = "INSERT OR REPLACE INTO treatments (animal, kind, name, began, ended, id) VALUES (?, ?, ?, ?, ?, ?)"
        self._database.rows(query, animal, *astuple(treatment))

    def remove_treatment(self, treatment: Treatment) -> None:
        self._database.rows("DELETE FROM treatments WHERE id = ?", treatment.id)

    def stills(self, recording: int) -> list[Still]:
        query = "SELECT * FROM stills WHERE recording = ? ORDER BY id"
        return [Still(*row) for row in self._database.rows(query, recording)]

    def add_still(self, recording: int, caption: str, picture: bytes) -> None:
        query = "INSERT INTO stills (recording, caption, picture) VALUES (?, ?, ?)"
        self._database.rows(query, recording, caption, picture)

    def remove_still(self, still: Still) -> None:
        self._database.rows("DELETE FROM stills WHERE id = ?", still.id)
