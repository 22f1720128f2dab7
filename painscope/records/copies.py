"""Merges another copy of a workspace into this one: a sync program's conflicted copy, or a damaged file.

Nothing tells which of two copies changed, so both sides' work is kept, even what one side had deleted.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import structs

from painscope.core.corrections import Label
from painscope.core.errors import PainscopeError
from painscope.core.language import tr
from painscope.core.merge import both_texts, merged
from painscope.records.animals import Animals, Visit
from painscope.records.clinical_copies import take_findings, take_patients, take_stills
from painscope.records.codec import UNREADABLE, from_json, to_json
from painscope.records.database import Database, check, connect
from painscope.records.faults import explained
from painscope.records.flocks import Flocks
from painscope.records.recordings import Recordings

_CONFLICT = r"( \(.*conflict.*\)|\.sync-conflict-.*|_conflict-.*)"
"""What Dropbox, Nextcloud, ownCloud, Syncthing and Painscope itself add to the name."""
_MOST_LOST_ROWS = 10_000
"""In a row, before the rest of a table is given up."""
_FAULTS = (sqlite3.DatabaseError, UnicodeDecodeError)
_RESULT_TABLES: dict[str, dict[str, type]] = {
    "predictions": {"models": str, "result": bytes},
    "rescored": {"key": str, "value": bytes},
    "findings": {"summary": str, "sheep": int, "whole": int},
}


def merge_conflicted_copies(database: Database) -> None:
    path = database.path
    name = re.compile(re.escape(path.stem) + _CONFLICT + re.escape(path.suffix), re.IGNORECASE)
    with suppress(OSError):
        for copy in sorted(one for one in path.parent.iterdir() if name.fullmatch(one.name)):
            try:
                merge_workspace(database, copy)
                with explained(copy):
                    aside = database.backups.set_aside(copy)
                notice = tr(
                    "{name} was changed in two places at once. The work in {copy} has been merged in, and that file "
                    "is now {aside}. Where the two differ, both texts are kept and points wait for review."
                ).format(name=path.name, copy=copy.name, aside=aside)
            except PainscopeError as error:
                notice = tr(
                    "{copy} may hold work that {name} lacks, and could not be merged. {error}"
                ).format(copy=copy.name, name=path.name, error=error)
            database.notify(notice)


def merge_workspace(database: Database, path: Path) -> None:
    """All or nothing. The other file is left as it is."""
    with explained(path):
        path.stat()
        source = connect(path)
    with closing(source):
        check(source, path)
        _Merge(database, source, damaged=False).run()


def merge_what_is_readable(database: Database, path: Path) -> None:
    with closing(sqlite3.connect(path)) as source:
        # Without this, SQLite reads nothing of a file that is shorter than its header says.
        source.execute("PRAGMA writable_schema = ON")
        _Merge(database, source, damaged=True).run()


class _Merge:
    """The two files number their rows differently: animals are matched by name, and recordings by content."""

    def __init__(self, database: Database, source: sqlite3.Connection, damaged: bool) -> None:
        self._database, self._source, self._damaged = database, source, damaged
        self._animals = Animals(database)
        self._animal_ids: dict[int, int] = {}
        self._visit_ids: dict[int, int] = {}
        self._recording_ids: dict[int, int] = {}

    def run(self) -> None:
        with self._database.transaction():
            self._take_animals()
            self._take_visits()
            self._take_recordings()
            if not self._is_format_1():
                self._take_flocks()
                take_patients(self._database, self._theirs, self._animal_ids)
                take_findings(self._database, self._theirs, self._visit_ids)
                take_stills(self._database, self._theirs, self._recording_ids)
            self._take_results()
            self._take_corrections()
            for setting in self._theirs("settings", key=str, value=str):
                self._database.rows("INSERT OR IGNORE INTO settings VALUES (?, ?)", *setting)

    def _theirs(self, table: str, /, **columns: Any) -> Iterator[list[Any]]:
        """The rows whose columns have these types. In a damaged file, unreadable ones are stepped over."""
        query = f"SELECT rowid, {', '.join(columns)} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1"
        last, lost = 0, 0
        while lost < _MOST_LOST_ROWS:
            try:
                found = self._source.execute(query, [last]).fetchall()
            except _FAULTS:
                if not self._damaged:
                    raise
                last, lost = last + 1, lost + 1
                continue
            if not found:
                return
            rowid, *values = found[0]
            last, lost = (rowid, 0) if rowid > last else (last + 1, lost + 1)
            if all(map(isinstance, values, columns.values())):
                yield values

    def _take_animals(self) -> None:
        for number, name, species, notes in self._theirs("animals", id=int, name=str, species=str, notes=str):
            if name:
                ours = self._animals.named(name, species)
                self._animals.update(replace(ours, notes=both_texts(ours.notes, notes)))
                self._animal_ids[number] = ours.id

    def _take_visits(self) -> None:
        texts = ("medication", "grade", "note")
        columns = {"id": int, "animal": int, "date": str} | dict.fromkeys(texts, str)
        for number, animal, date, *theirs in self._theirs("visits", **columns):
            if animal in self._animal_ids:
                ours = self._animals.visit_on(self._animal_ids[animal], date)
                medication, grade, note = map(both_texts, (ours.medication, ours.grade, ours.note), theirs)
                self._animals.update_visit(
                    Visit(ours.id, ours.animal, date, medication, grade, note, ours.limb)
                )
                self._visit_ids[number] = ours.id

    def _take_recordings(self) -> None:
        place = {"relative_path": bytes, "absolute_path": bytes, "size": int, "modified": int}
        columns = {"hash": str, **place, "date": str, "species": str | None}
        for number, visit, *values in self._theirs("recordings", id=int, visit=int | None, **columns):
            ((self._recording_ids[number],),) = self._database.rows(
                f"INSERT INTO recordings ({', '.join(columns)}, visit) VALUES (?, ?, ?, ?, ?, ?, ?, ?) "
                "ON CONFLICT (hash) DO UPDATE SET visit = coalesce(visit, excluded.visit) RETURNING id",
                *values,
                self._visit_ids.get(visit),
            )

    def _is_format_1(self) -> bool:
        with suppress(*_FAULTS):
            return self._source.execute("PRAGMA user_version").fetchall() == [(1,)]
        return False

    def _take_flocks(self) -> None:
        flocks = Flocks(self._database)
        ours = {number: flocks.named(name) for number, name in self._theirs("flocks", id=int, name=str)}
        query = "UPDATE recordings SET flock = coalesce(flock, ?) WHERE id = ?"
        for number, flock in self._theirs("recordings", id=int, flock=int):
            self._database.rows(query, ours.get(flock), self._recording_ids.get(number))
        flocks.remove_empty()

    def _take_results(self) -> None:
        analysed = {number for (number,) in self._database.rows("SELECT recording FROM predictions")}
        for table, columns in _RESULT_TABLES.items():
            places = ", ".join("?" * (1 + len(columns)))
            insert = f"INSERT OR REPLACE INTO {table} (recording, {', '.join(columns)}) VALUES ({places})"
            for recording, *values in self._theirs(table, recording=int, **columns):
                if (ours := self._recording_ids.get(recording)) and ours not in analysed:
                    self._database.rows(insert, ours, *values)

    def _take_corrections(self) -> None:
        rows = self._theirs("corrections", recording=int, key=str, value=str, saved=str)
        for recording, key, text, saved in rows:
            if ours := self._recording_ids.get(recording):
                with suppress(*UNREADABLE if self._damaged else ()):
                    self._take_correction(ours, key, text, saved)

    def _take_correction(self, recording: int, key: str, text: str, saved: str) -> None:
        theirs = from_json(text)
        query = "SELECT value, saved FROM corrections WHERE recording = ? AND key = ?"
        stored = self._database.rows(query, recording, key)
        ours, ours_saved = (from_json(stored[0][0]), stored[0][1]) if stored else (None, "")
        if isinstance(theirs, Label) and theirs.animal:
            theirs = structs.replace(theirs, animal=self._sheep(theirs.animal, ours))
        earlier, later = (theirs, ours) if ours_saved > saved else (ours, theirs)
        both = merged(None, later, earlier)
        if isinstance(both, Label) and isinstance(earlier, Label):
            both = structs.replace(both, note=both_texts(earlier.note, both.note))
        if both != ours:
            self._database.rows(
                "INSERT OR REPLACE INTO corrections VALUES (?, ?, ?, ?)",
                *(recording, key, to_json(both), max(saved, ours_saved)),
            )
            Recordings(self._database).outdate_listing(recording)

    def _sheep(self, theirs: int, our_label: object) -> int:
        """One with no tag is known by a sighting that both files have."""
        if theirs not in self._animal_ids:
            known = our_label.animal if isinstance(our_label, Label) else None
            self._animal_ids[theirs] = known or self._animals.add("", "sheep").id
        return self._animal_ids[theirs]
