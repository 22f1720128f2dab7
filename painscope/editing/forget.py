"""Deletes an animal with all that is stored about it."""

from dataclasses import replace

from painscope.core.corrections import Label
from painscope.editing.document import Document
from painscope.editing.stored import listing_of
from painscope.findings.face_scale.face import Face
from painscope.records.workspace import Change, Workspace


def forget_animal(workspace: Workspace, animal: int) -> set[int]:
    """A patient goes with its visits and their videos' results. A sheep's faces go from the photos that it
    shares with others. No photo or video is touched. Returns the recordings that changed.
    """
    with workspace.database.transaction():
        filed = {
            one.id
            for visit in workspace.animals.visits(animal)
            for one in workspace.recordings.of_visit(visit.id)
        }
        seen_in = {recording for sheep, recording in workspace.sightings() if sheep == animal}
        for recording in seen_in:
            _forget_faces(workspace, Document.load(workspace, workspace.recordings.get(recording)), animal)
        for recording in filed:
            workspace.recordings.remove(recording)
        workspace.animals.remove(animal)
    workspace.database.renew_backups()
    return filed | seen_in


def _forget_faces(workspace: Workspace, document: Document, animal: int) -> None:
    number, prediction = document.recording.id, document.prediction
    its = {
        key: one
        for key, one in document.corrections.items()
        if isinstance(one, Label) and one.animal == animal
    }
    workspace.save([Change(number, key, label, None) for key, label in its.items()])
    if prediction:
        works = (
            one.work for one in document.result.flock if (label := one[Face].label) and label.animal == animal
        )
        gone = {work.predicted for work in works if work}
        others = [one for one in prediction.animals if one not in gone]
        models = workspace.models_of(number) or ""
        workspace.clear_prediction(number)
        workspace.save_prediction(number, replace(prediction, animals=others), models)
        workspace.recordings.set_listing(
            number, listing_of(Document.load(workspace, document.recording).result)
        )
