"""Labels into a workspace through the window, and scored units out again."""

import json

import pytest
from PySide6.QtWidgets import QMessageBox
from windows import open_and_wait

from painscope.core.skeleton import SHEEP_FACE
from painscope.editing.document import Document
from painscope.editing.transfer import exported
from painscope.findings.face_scale.face import faces_of
from painscope.ui.shell import dialogs


@pytest.fixture
def shown(monkeypatch):
    messages = []
    monkeypatch.setattr(dialogs, "show_problem", lambda _, text: messages.append(text))
    return messages


def test_an_import_keeps_units_on_their_side_and_counts_what_it_left(
    qtbot, window, workspace, two_sheep, tmp_path, monkeypatch, shown
):
    face = faces_of(open_and_wait(qtbot, window, two_sheep))[0]
    sheep = {
        "image_id": 1,
        "category_id": 1,
        "bbox": face.box.tolist(),
        "keypoints": [value for x, y, _ in face.landmarks[SHEEP_FACE.mirror].tolist() for value in (x, y, 2)],
        "units": {"left_ear": 2, "nose": "x", "left_eye": 9},
    }
    content = {
        "images": [{"id": 1, "file_name": str(two_sheep)}],
        "categories": [{"id": 1, "name": "sheep", "keypoints": SHEEP_FACE.names}],
        "annotations": [sheep, sheep | {"iscrowd": 1}],
    }
    (tmp_path / "a.json").write_text(json.dumps(content))
    monkeypatch.setattr(dialogs, "ask", lambda *_: [True])
    window.label.files.import_file(tmp_path / "a.json")
    qtbot.waitUntil(lambda: bool(shown))
    for words in (
        "1 picture, 1 animal, 8 points",
        "1 animal marked as a crowd",
        "1 score that our scale lacks",
    ):
        assert words in shown[0]
    (instance,) = exported(Document.load(workspace, one) for one in workspace.recordings.all()).instances
    assert instance.scores == {"right_ear": 2, "nose": "x"}


def test_the_window_names_a_format_that_it_does_not_read(qtbot, window, tmp_path):
    (tmp_path / "a.nwb").write_bytes(b"\x89HDF\r\n\x1a\n")
    window.label.files.import_file(tmp_path / "a.nwb")
    qtbot.waitUntil(lambda: window.findChild(QMessageBox) is not None)
    assert "a.nwb is an NWB file" in window.findChild(QMessageBox).text()


def test_a_known_dog_skeleton_is_imported_with_no_question(
    qtbot, window, workspace, two_sheep, tmp_path, shown
):
    (tmp_path / "a.csv").write_text(
        "bodyparts,back_base,back_base,front_left_thai,front_left_thai,back_left_knee,back_left_knee,nose,nose\n"
        f"coords,x,y,x,y,x,y,x,y\n{two_sheep},10,20,30,40,50,60,70,80"
    )
    window.label.files.import_file(tmp_path / "a.csv")
    qtbot.waitUntil(lambda: bool(shown))
    assert "Matched 3 points of the skeleton of SuperAnimal-Quadruped" in shown[0]
    (dog,) = exported(Document.load(workspace, one) for one in workspace.recordings.all()).instances
    assert (dog.kind, dog.points["withers"].x, dog.points["left_front_elbow"].x) == ("dog", 10, 30)
