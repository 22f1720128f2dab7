"""A patient's visit: its videos, and their gait pooled."""

from collections import deque
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from painscope.core.errors import PainscopeError
from painscope.core.language import tr
from painscope.core.results import Result
from painscope.editing.document import Document
from painscope.editing.scales import Scale, scales_of
from painscope.editing.stored import analyse_in
from painscope.findings.gait.gait import Gait
from painscope.findings.gait.verdict import judged
from painscope.media.files import check_readable
from painscope.records.animals import KnownAnimal, Visit, same_name
from painscope.records.clinical import Details, Still, Treatment
from painscope.records.recordings import Recording
from painscope.records.workspace import Workspace

LETTERHEAD = "letterhead"
"""The workspace's setting that holds the clinic's name and address."""
UNNAMED = tr("Unnamed patient")


@dataclass(frozen=True)
class PatientFile:
    """What all of a patient's visits share."""

    details: Details
    treatments: list[Treatment]
    scales: dict[str, Scale]
    letterhead: str


@dataclass(frozen=True)
class VisitRecord:
    patient: str
    visit: Visit
    results: list[Result]
    models: str
    file: PatientFile
    measurements: dict[str, float]
    stills: list[Still]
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
    def shown(self) -> Result | None:
        """The video to take frames from: one that shows the visit's plainest sign, if any does."""
        filmed = [result for result in self.assessed + self.results if result.dogs]
        plainest = [sign.name for sign in self.gait.signs[:1]]
        showing = [one for one in filmed if any(sign.name in plainest for sign in one.dogs[0][Gait].signs)]
        return next(iter(showing + filmed), None)

    @property
    def labelled_in_pain(self) -> bool:
        return any(result.dogs[0].labelled_in_pain for result in self.results if result.dogs)

    @property
    def so_far(self) -> list["VisitRecord"]:
        """Earliest first, and ending with this one."""
        records = [self]
        while earlier := records[-1].earlier:
            records.append(earlier)
        return records[::-1]


def _result_of(workspace: Workspace, recording: Recording) -> Result:
    """A replaced video's findings stand, but no frame of the file that has its name may be shown with them."""
    result, path = Document.load(workspace, recording).result, Path(recording.path)
    if not workspace.recordings.is_replaced(recording):
        return result
    return replace(result, path=str(path.with_stem(tr("{name} (since replaced)").format(name=path.stem))))


def visit_record(
    workspace: Workspace, visit: Visit, recordings: list[Recording] | None = None
) -> VisitRecord:
    """Without the visits before it."""
    clinical, patient = workspace.clinical, workspace.animals.all().get(visit.animal)
    recordings = recordings or workspace.recordings.of_visit(visit.id)
    measurements = clinical.measurements(visit.id)
    return VisitRecord(
        patient.title if patient else UNNAMED,
        visit,
        [_result_of(workspace, recording) for recording in recordings],
        " / ".join(sorted({workspace.models_of(recording.id) or "none" for recording in recordings})),
        PatientFile(
            clinical.details(visit.animal),
            clinical.treatments(visit.animal),
            scales_of(workspace),
            workspace.setting(LETTERHEAD) or "",
        ),
        measurements,
        [still for recording in recordings for still in clinical.stills(recording.id)],
    )


def visit_records(workspace: Workspace, patient: KnownAnimal) -> list[VisitRecord]:
    """Earliest first."""
    records: list[VisitRecord] = []
    for visit in workspace.animals.visits(patient.id):
        records.append(replace(visit_record(workspace, visit), earlier=records[-1] if records else None))
    return records


def record_of_visit(workspace: Workspace, visit: Visit) -> VisitRecord:
    """As it is stored now, with the visits before it."""
    patient = workspace.animals.all().get(visit.animal)
    for record in visit_records(workspace, patient) if patient else ():
        if record.visit.id == visit.id:
            return record
    raise PainscopeError(tr("This visit was removed in another window."))


def record_of(workspace: Workspace, number: int) -> VisitRecord:
    """The visit that a recording is filed under or, if it is under none, the recording alone."""
    recording = workspace.recordings.get(number)
    if visit := workspace.animals.visit(recording.visit or 0):
        return record_of_visit(workspace, visit)
    return visit_record(workspace, Visit(0, 0, recording.date), [recording])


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


def refile(workspace: Workspace, recording: int, patient: str, date: str) -> None:
    """Like `file_under`. But if only the date of a visit's one video is put right, the whole visit moves."""
    animals = workspace.animals
    with workspace.database.transaction():
        visit, known = (
            animals.visit(workspace.recordings.get(recording).visit or 0),
            animals.find(patient, "dog"),
        )
        if visit and known and known.id == visit.animal:
            free = all(one.date != date for one in animals.visits(known.id))
            if free and len(workspace.recordings.of_visit(visit.id)) == 1:
                animals.amend_visit(visit.id, date=date)
        file_under(workspace, recording, patient, date)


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
    finding: dict[str, str],
    scores: dict[str, float | None],
    filmed_at: float | None = None,
    move: bool = False,
) -> tuple[VisitRecord, list[str]]:
    """Files these videos under one visit, or with none takes a stored visit. Also returns what went wrong.

    `finding` holds those of the visit's fields that the vet has given.
    """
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
    if finding or scores:
        with workspace.database.transaction():
            workspace.animals.amend_visit(visits[-1].id, **finding)
            workspace.clinical.set_measurements(visits[-1].id, scores)
    return record_of_visit(workspace, visits[-1]), problems
