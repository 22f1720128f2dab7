"""Named flocks. A check is the photos of one flock that were taken on one day."""

from typing import cast

from painscope.core.corrections import Ears
from painscope.core.errors import PainscopeError
from painscope.core.language import tr
from painscope.records.animals import same_name
from painscope.records.database import Database


class Flocks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> dict[int, str]:
        return dict(self._database.rows("SELECT id, name FROM flocks ORDER BY name"))

    def find(self, name: str) -> int | None:
        """However the name is spaced or capitalised."""
        return next((flock for flock, known in self.all().items() if same_name(known, name)), None)

    def named(self, name: str) -> int:
        query = "INSERT INTO flocks (name) VALUES (?) RETURNING id"
        with self._database.transaction():
            return self.find(name) or int(self._database.rows(query, name.strip())[0][0])

    def rename(self, flock: int, name: str) -> None:
        if self.find(name) not in (None, flock):
            raise PainscopeError(
                tr("There is a flock called {name} already. Move the photos into it.").format(name=name)
            )
        self._database.rows("UPDATE flocks SET name = ? WHERE id = ?", name.strip(), flock)

    def add(self, flock: int, recording: int) -> None:
        self._database.rows("UPDATE recordings SET flock = ? WHERE id = ?", flock, recording)

    def remove_empty(self) -> None:
        self._database.rows("DELETE FROM flocks WHERE id NOT IN (SELECT flock FROM recordings WHERE flock)")

    def ears(self, flock: int | None) -> Ears | None:
        """The kind that a person last set for any of its photos."""
        rows = self._database.rows(
            "SELECT json_extract(value, '$.kind') FROM corrections JOIN recordings ON id = recording "
            "WHERE flock IS ? AND json_extract(value, '$.type') = 'EarKind' ORDER BY key DESC LIMIT 1",
            flock,
        )
        return cast(Ears, rows[0][0]) if rows else None
