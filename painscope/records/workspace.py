"""One file that keeps animals, recordings, predictions, corrections and findings."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from painscope.core.corrections import Correction, Corrections
from painscope.core.errors import PainscopeError
from painscope.core.merge import merged
from painscope.core.results import Result
from painscope.core.system.home import home
from painscope.findings.context import Rescored
from painscope.records.animals import Animals
from painscope.records.clinical import Clinical
from painscope.records.codec import (
    UNREADABLE,
    from_json,
    pack_rescored,
    pack_result,
    to_json,
    unpack,
    unpack_rescored,
    unpack_result,
)
from painscope.records.copies import merge_conflicted_copies
from painscope.records.database import Database
from painscope.records.flocks import Flocks
from painscope.records.recordings import Recording, Recordings
from painscope.records.stored import Header

SUFFIX = ".painscope"


def default_workspace() -> Path:
    return Path(os.environ.get("PAINSCOPE_WORKSPACE") or home() / f"workspace{SUFFIX}")


@dataclass(frozen=True)
class Change:
    """One correction before and after an edit; None where it does not exist."""

    recording: int
    key: str
    before: Correction | None
    after: Correction | None

    @property
    def inverse(self) -> "Change":
        return replace(self, before=self.after, after=self.before)


class Workspace:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.database = Database(Path(path))
        merge_conflicted_copies(self.database)
        self.recordings, self.animals = Recordings(self.database), Animals(self.database)
        self.flocks = Flocks(self.database)
        self.clinical = Clinical(self.database)

    @property
    def path(self) -> Path:
        return self.database.path

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    @contextmanager
    def _undamaged(self, what: str, remedy: str) -> Iterator[None]:
        try:
            yield
        except UNREADABLE as error:
            raise PainscopeError(f"{what} in {self.path.name} is damaged ({error}). {remedy}") from error

    def outside_version(self) -> int:
        """Changes whenever another program, or another `Workspace`, saves to the file."""
        return int(self.database.rows("PRAGMA data_version")[0][0])

    def prediction(self, recording: Recording) -> Result | None:
        for (content,) in self.database.rows(
            "SELECT result FROM predictions WHERE recording = ?", recording.id
        ):
            with self._undamaged(
                f"The stored result of {recording.path}", "Choose Analyse again; corrections are kept."
            ):
                return unpack_result(content, recording.path)
        return None

    def is_finished(self, recording: int) -> bool:
        """Whether the stored analysis reached the end of the file, or of what can be read of it."""
        rows = self.database.rows("SELECT result FROM predictions WHERE recording = ?", recording)
        with suppress(*UNREADABLE):
            return any(not unpack(content, Header).stopped for (content,) in rows)
        return False

    def models_of(self, recording: int) -> str | None:
        rows = self.database.rows("SELECT models FROM predictions WHERE recording = ?", recording)
        return rows[0][0] if rows else None

    def save_prediction(self, recording: int, result: Result, models: str) -> None:
        content = pack_result(result)
        with self.database.transaction():
            if self.models_of(recording) != models:
                self.database.rows("DELETE FROM rescored WHERE recording = ?", recording)
            self.database.rows(
                "INSERT OR REPLACE INTO predictions VALUES (?, ?, ?)", recording, models, content
            )
            self.recordings.outdate_listing(recording)

    def clear_prediction(self, recording: int) -> None:
        with self.database.transaction():
            for table in ("predictions", "rescored", "findings"):
                self.database.rows(f"DELETE FROM {table} WHERE recording = ?", recording)

    def rescored(self, recording: int) -> dict[str, Rescored]:
        rows = self.database.rows(
            "SELECT key, value FROM rescored WHERE recording = ? ORDER BY rowid", recording
        )
        with self._undamaged("A stored score", "Clear this file's predictions; corrections are kept."):
            return {key: unpack_rescored(value) for key, value in rows}

    def save_rescored(self, recording: int, answers: dict[str, Rescored]) -> None:
        with self.database.transaction():
            for key, answer in answers.items():
                self.database.rows(
                    "INSERT OR REPLACE INTO rescored VALUES (?, ?, ?)", recording, key, pack_rescored(answer)
                )

    def corrections(self, recording: int) -> Corrections:
        rows = self.database.rows(
            "SELECT key, value FROM corrections WHERE recording = ? ORDER BY key", recording
        )
        with self._undamaged("A correction", "Close the workspace and open it again, to rebuild it."):
            return {key: from_json(value) for key, value in rows}

    def corrected_recordings(self) -> set[int]:
        return {
            recording for (recording,) in self.database.rows("SELECT DISTINCT recording FROM corrections")
        }

    def sightings(self) -> list[tuple[int, int]]:
        """Each sheep that has been identified, with a recording that it is in."""
        query = "SELECT DISTINCT json_extract(value, '$.animal') AS animal, recording FROM corrections WHERE animal"
        return [(animal, recording) for animal, recording in self.database.rows(query)]

    def notes(self) -> list[tuple[int, str]]:
        """Each note on an animal, with its recording."""
        query = "SELECT recording, json_extract(value, '$.note') AS note FROM corrections WHERE note != ''"
        return [(recording, note) for recording, note in self.database.rows(query)]

    def save(self, changes: list[Change]) -> None:
        """All or none. What another window has changed in the same correction meanwhile is kept."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        with self.database.transaction():
            for change in changes:
                place = (change.recording, change.key)
                stored = self.database.rows(
                    "SELECT value FROM corrections WHERE recording = ? AND key = ?", *place
                )
                value = to_json(
                    merged(change.before, change.after, from_json(stored[0][0]) if stored else None)
                )
                if value is None:
                    self.database.rows("DELETE FROM corrections WHERE recording = ? AND key = ?", *place)
                else:
                    self.database.rows(
                        "INSERT OR REPLACE INTO corrections VALUES (?, ?, ?, ?)", *place, value, now
                    )

    def setting(self, key: str) -> Any:
        rows = self.database.rows("SELECT value FROM settings WHERE key = ?", key)
        return json.loads(rows[0][0]) if rows else None

    def set_setting(self, key: str, value: object) -> None:
        self.database.rows("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))
