"""Merges the clinical records of another copy of a workspace. A value that must give way is kept in a note."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from typing import Any

from painscope.core.language import tr
from painscope.core.merge import both_texts
from painscope.records.animals import Animals
from painscope.records.clinical import Clinical, Details, Treatment
from painscope.records.database import Database

Rows = Callable[..., Iterator[list[Any]]]
"""Given a table and the types of some columns, the other copy's rows."""
_DETAILS = dict.fromkeys(("breed", "born", "sex", "number", "owner"), str) | {
    "weight_kg": float | None,
    "back_mm": float | None,
}


def _noted(note: str, name: str, value: object) -> str:
    return both_texts(note, tr("Another copy had {name}={value}").format(name=name, value=value))


def take_patients(database: Database, theirs: Rows, animal_ids: dict[int, int]) -> None:
    animals, clinical = Animals(database), Clinical(database)
    for number, *values in theirs("patients", animal=int, **_DETAILS):
        if animal := animals.all().get(animal_ids.get(number, 0)):
            ours, notes = asdict(clinical.details(animal.id)), animal.notes
            for name, value in zip(_DETAILS, values, strict=True):
                ours[name] = ours[name] or value
                notes = _noted(notes, name, value) if value and value != ours[name] else notes
            clinical.set_details(animal.id, Details(**ours))
            animals.update(replace(animal, notes=notes))
    for number, *values in theirs("treatments", animal=int, kind=str, name=str, began=str, ended=str):
        if patient := animal_ids.get(number):
            known = [replace(one, id=None) for one in clinical.treatments(patient)]
            if Treatment(*values) not in known:
                clinical.save_treatment(patient, Treatment(*values))


def take_findings(database: Database, theirs: Rows, visit_ids: dict[int, int]) -> None:
    animals, clinical = Animals(database), Clinical(database)
    for number, limb in theirs("visits", id=int, limb=str):
        if limb and (visit := animals.visit(visit_ids.get(number, 0))):
            note = _noted(visit.note, "limb", limb) if visit.limb not in ("", limb) else visit.note
            animals.update_visit(replace(visit, limb=visit.limb or limb, note=note))
    for number, name, value in theirs("measurements", visit=int, name=str, value=float):
        if visit := animals.visit(visit_ids.get(number, 0)):
            if (ours := clinical.measurements(visit.id).get(name)) is None:
                clinical.set_measurements(visit.id, {name: value})
            elif ours != value:
                animals.update_visit(replace(visit, note=_noted(visit.note, name, f"{value:g}")))


def take_stills(database: Database, theirs: Rows, recording_ids: dict[int, int]) -> None:
    clinical = Clinical(database)
    for number, caption, picture in theirs("stills", recording=int, caption=str, picture=bytes):
        if (ours := recording_ids.get(number)) and all(
            one.picture != picture for one in clinical.stills(ours)
        ):
            clinical.add_still(ours, caption, picture)
