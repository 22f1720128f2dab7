"""A patient's visit: its videos, and their gait pooled."""

from collections import deque
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from painscope.core.errors import PainscopeError
from painscope.core.language import tr
from painscope.core.results import Result
from painscope.editing.document import Document
from painscope.editing.stored import analyse_in
from painscope.findings.gait.change import Comparison, compare
from painscope.findings.gait.gait import Gait
from painscope.findings.gait.verdict import judged
from painscope.media.files import check_readable
from painscope.records.animals import KnownAnimal, Visit, same_name
from painscope.records.recordings import Recording
from painscope.records.workspace import Workspace


@dataclass(frozen=True)
class VisitRecord:
    patient: str
    visit: Visit
    results: list[Result]
    models: str
    earlier: "VisitRecord | None" = None
    """The visit before."""

    @cached_property
    def assessed(self) -> list[Result]:
        """The videos whose main dog has strides, the one with most first."""
        usable = [result for result in self.results if result.dogs and not result.dogs[0][Gait].refusal]
        return sorted(usable, key=lambda result: -result.dogs[0][Gait].count)

    @cached_property
    def gait(self) -> Gait:
        """Its strides and signs keep the seconds of their own videos."""
        return judged([result.dogs[0][Gait].observations for result in self.results if result.dogs])

    @property
    def change(self) -> Comparison | None:
        return compare(self.earlier.gait, self.gait) if self.earlier else None


def _result_of(workspace: Workspace, recording: Recording) -> Result:
    """A replaced video's findings stand, but no frame of the file that has its name may be shown with them."""
    result, path = Document.load(workspace, recording).result, Path(recording.path)
    if not workspace.recordings.is_replaced(recording):
        return result
    return replace(result, path=str(path.with_stem(tr("{name} (since replaced)").format(name=path.stem))))


def visit_records(workspace: Workspace, patient: KnownAnimal) -> list[VisitRecord]:
    """Earliest first."""
    records: list[VisitRecord] = []
    for visit in workspace.animals.visits(patient.id):
        recordings = workspace.recordings.of_visit(visit.id)
        results = [_result_of(workspace, recording) for recording in recordings]
        models = " / ".join(sorted({workspace.models_of(recording.id) or "none" for recording in recordings}))
        records.append(VisitRecord(patient.title, visit, results, models, records[-1] if records else None))
    return records


def record_of(workspace: Workspace, number: int) -> VisitRecord:
    """The visit that a recording is filed under or, if it is under none, the recording alone."""
    recording = workspace.recordings.get(number)
    for visit in workspace.animals.visits():
        if visit.id == recording.visit:
            return next(
                one
                for one in visit_records(workspace, workspace.animals.all()[visit.animal])
                if one.visit == visit
            )
    result = _result_of(workspace, recording)
    return VisitRecord(
        "Unnamed patient", Visit(0, 0, recording.date), [result], workspace.models_of(number) or "none"
    )


def file_under(workspace: Workspace, recording: int, patient: str, date: str) -> None:
    """The patient and the visit are made if need be. With no name, the video is taken out of its visit."""
    with workspace.database.transaction():
        visit = (
            workspace.animals.visit_on(workspace.animals.named(patient, "dog").id, date)
            if patient.strip()
            else None
        )
        workspace.recordings.set_visit(recording, visit.id if visit else None)
        workspace.animals.remove_empty_visits()


def _filed_date(workspace: Workspace, files: list[str], name: str, date: str | None) -> str | None:
    """The date of the visit that these videos are filed under already, if any is. None may leave its visit."""
    visits = {visit.id: visit for visit in workspace.animals.visits()}
    animals = workspace.animals.all()
    for file in files if visits else ():
        try:
            check_readable(Path(file))
            recording = workspace.recordings.register(Path(file))
        except PainscopeError:
            continue
        if visit := visits.get(recording.visit or 0):
            date = date or visit.date
            if date != visit.date or not same_name(animals[visit.animal].name, name):
                raise PainscopeError(
                    f"{Path(file).name} belongs to {animals[visit.animal].title}'s visit of {visit.date}, and "
                    f"stays there. To take it out of that visit and file it under {name}, add --move."
                )
    return date


def analysed_visit(
    workspace: Workspace,
    files: list[str],
    name: str,
    date: str | None,
    note: str | None,
    filmed_at: float | None = None,
    move: bool = False,
) -> tuple[VisitRecord, list[str]]:
    """Files these videos under one visit, or with none takes a stored visit. Also returns what went wrong."""
    problems = []
    date = date if move else _filed_date(workspace, files, name, date)
    for file in files:
        documents: deque[Document] = deque(maxlen=1)
        result = analyse_in(workspace, file, "dog", on_document=documents.append, filmed_at=filmed_at)
        problems += [result.message] if result.message else []
        if result.status != "error":
            recording = documents[0].recording
            date = date or recording.date
            file_under(workspace, recording.id, name, date)
    patient = workspace.animals.find(name, "dog")
    visits = (
        [one for one in workspace.animals.visits(patient.id) if date in (None, one.date)] if patient else []
    )
    if not patient or not visits or (files and not date):
        raise PainscopeError(
            "\n".join(problems)
            or f"{workspace.path.name} has no such visit of {name}. Check the name and date."
        )
    if note is not None:
        workspace.animals.update_visit(replace(visits[-1], note=note))
    return next(
        record for record in visit_records(workspace, patient) if record.visit.id == visits[-1].id
    ), problems
