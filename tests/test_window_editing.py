import csv
import json

import numpy as np
import pypdf
import pytest
from builders import Desk, stored_walk
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QFileDialog, QLabel
from typer.testing import CliRunner
from windows import open_and_wait, press

from painscope.cli import app
from painscope.core.corrections import Mark
from painscope.core.sheep import Obstacle
from painscope.core.skeleton import DOG, SHEEP_FACE
from painscope.editing import edits
from painscope.records.workspace import Workspace
from painscope.ui import dialogs
from painscope.ui.side_by_side import SideBySide
from painscope.ui.window import Window

NOSE = DOG["nose"]


def drag(qtbot, canvas, start, pixels):
    place = canvas.view().map(QPointF(*start)).toPoint()
    qtbot.mousePress(canvas, Qt.LeftButton, pos=place)
    for share in (0.5, 1):
        qtbot.mouseMove(canvas, place + pixels * share)
    canvas.grab()
    qtbot.mouseRelease(canvas, Qt.LeftButton, pos=place + pixels)


def wait_for_frame(qtbot, window, index):
    qtbot.waitUntil(lambda: window.viewer.canvas.picture.index == index)


def test_points_are_corrected_by_mouse_and_keys_and_undo_shows_their_frame(
    qtbot, window, workspace, tmp_path
):
    desk = stored_walk(workspace, tmp_path / "walk.mp4")
    open_and_wait(qtbot, window, tmp_path / "walk.mp4")
    canvas, before = window.viewer.canvas, desk.dogs[0].track.points[0, NOSE, :2]
    press(qtbot, window, Qt.Key_E)
    assert "dog's own left" in window.viewer.whose_left.text()
    drag(qtbot, canvas, before, QPoint(20, -10))
    press(qtbot, window, Qt.Key_Down, Qt.ShiftModifier)
    moved = before + np.array([20, -10]) / canvas.view().m11() + [0, 1]
    np.testing.assert_allclose(desk.dogs[0].track.points[0, NOSE, :2], moved)
    assert [edit.name for edit in window.library.history.done] == ["Move point"] * 2

    qtbot.waitUntil(lambda: bool(window.editor.review.items))
    left = len(window.editor.review.items)
    for frame in (40, 80):
        press(qtbot, window, Qt.Key_Return)
        wait_for_frame(qtbot, window, frame)
    qtbot.waitUntil(lambda: 0 < int(window.edit_panel.queue.text().split()[0]) < left)
    assert [desk.subject(frame).label.confirmed for frame in (0, 40, 80)] == [True, True, False]
    press(qtbot, window, Qt.Key_X)
    press(qtbot, window, Qt.Key_Period)
    press(qtbot, window, Qt.Key_P)
    qtbot.mouseClick(canvas, Qt.LeftButton, pos=canvas.view().map(QPointF(200, 60)).toPoint())
    assert desk.subject(80).marks[[NOSE, NOSE + 1]].tolist() == [Mark.HIDDEN, Mark.PLACED]
    np.testing.assert_allclose(desk.subject(80).points[NOSE + 1, :2], (200, 60), atol=1)

    for frame in (80, 80, 40, 0, 0, 0):
        press(qtbot, window, Qt.Key_Z, Qt.ControlModifier)
        wait_for_frame(qtbot, window, frame)
    assert desk.document.corrections == {}


def test_every_action_has_a_key_of_its_own_that_the_window_lists(window):
    keys = [action.shortcut().toString() for group in window.editor.groups.values() for action in group]
    listed = {label.text() for label in window.edit_panel.findChildren(QLabel)}
    assert all(keys) and set(keys) <= listed
    owners = (window, window.viewer, window.viewer.player, window.panel, window.progress)
    every = [key.toString() for owner in owners for action in owner.actions() for key in action.shortcuts()]
    assert len(every) == len(set(every))


def test_a_face_is_deleted_drawn_again_and_judged_and_is_there_the_next_day(
    qtbot, window, workspace, two_sheep
):
    face = open_and_wait(qtbot, window, two_sheep).faces[0]
    canvas = window.viewer.canvas
    press(qtbot, window, Qt.Key_E)
    press(qtbot, window, Qt.Key_Delete)
    assert len(window.selection.result.faces) == 1
    press(qtbot, window, Qt.Key_N)
    drag(qtbot, canvas, face.box[:2] + 3, (QPointF(*face.box[2:]) * canvas.view().m11()).toPoint())
    faces = lambda: window.selection.result.faces  # noqa: E731
    qtbot.waitUntil(
        lambda: len(faces()) == 2 and all(f.judgement.reason is not Obstacle.PENDING for f in faces()),
        timeout=30_000,
    )
    drawn = window.selection.animal
    np.testing.assert_allclose(drawn.landmarks[:, :2], face.landmarks[:, :2], atol=12)
    assert drawn.judgement.pain_probability is not None and drawn.work.marks[SHEEP_FACE["nose"]] == Mark.MODEL
    for key in (Qt.Key_1, Qt.Key_1, Qt.Key_2, Qt.Key_2):
        press(qtbot, window, key)
    assert window.panel.sheep.words.text().startswith("Ears down or back")
    window.panel.tag.name.setFocus()
    qtbot.keyClicks(window.panel.tag.name, "<b>UK 42")
    press(qtbot, window, Qt.Key_Return)
    assert not window.editor.subject.label.confirmed
    window.close()

    qtbot.addWidget(next_day := Window(workspace))
    next_day.show()
    assert next_day.library.index(0).data().endswith("2 judged, 1 to look at")
    for text, found in (("uk 42", 1), ("uk 43", 0), (workspace.recordings.get(1).date, 1)):
        next_day.browser.search.setText(text)
        assert next_day.browser.files.model().rowCount() == found
    qtbot.waitUntil(lambda: bool(next_day.flock.flock.flagged))
    assert next_day.flock.flock.flagged[0].tag == "<b>UK 42"


def test_a_failed_save_is_shown_and_made_good_and_another_windows_work_appears(
    qtbot, window, workspace, tmp_path
):
    desk = stored_walk(workspace, tmp_path / "walk.mp4")
    open_and_wait(qtbot, window, tmp_path / "walk.mp4")
    workspace.database.rows("PRAGMA query_only = ON")
    window.corrector.do(edits.place_point(window.editor.subject, "nose", np.array([5.0, 5])))
    assert window.unsaved.isVisible() and window.editor.subject.points[NOSE, 0] == 5
    workspace.database.rows("PRAGMA query_only = OFF")
    with Workspace(workspace.path) as second:
        there = Desk(second, tmp_path / "walk.mp4")
        there.do(edits.place_point(there.subject(1), "nose", np.array([6.0, 6])))
    window.corrector.catch_up()
    assert not window.unsaved.isVisible() and desk.dogs[0].track.points[0, NOSE, 0] == 5
    assert window.selection.animal.track.points[:2, NOSE, 0].tolist() == [5, 6]


def test_labels_are_imported_with_one_question_and_exported(
    qtbot, window, workspace, two_sheep, tmp_path, monkeypatch
):
    face = open_and_wait(qtbot, window, two_sheep).faces[0]
    names = [name.upper() for name in SHEEP_FACE.names[:-1]] + ["Lips"]
    header = f"bodyparts,{','.join(np.repeat(names, 2))}\ncoords{',x,y' * 8}\n"
    (tmp_path / "a.csv").write_text(
        f"{header}{two_sheep},{','.join(map(str, (face.landmarks[:, :2] + 2).flat))}"
    )
    answers = [["coco", 0, True], [False, "mouth"]]
    monkeypatch.setattr(dialogs, "ask", lambda *_: answers.pop())
    for done in (1, 2):
        window.label_files.import_file(tmp_path / "a.csv")
        qtbot.waitUntil(lambda done=done: len(window.library.history.done) == done)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    window.label_files.actions[1].trigger()
    qtbot.waitUntil(lambda: window.statusBar().currentMessage().startswith("Saved"))
    (annotation,) = json.loads((tmp_path / "painscope-coco/labels.json").read_text())["annotations"]
    np.testing.assert_allclose(
        np.reshape(annotation["keypoints"], (8, 3))[:, :2], face.landmarks[:, :2] + 2, atol=1e-3
    )


def test_a_vet_files_two_visits_compares_them_and_prints_one_page(
    qtbot, window, workspace, tmp_path, monkeypatch
):
    for name, limb, day in (("before.mp4", "left_front", 2), ("after.mp4", None, 20)):
        stored_walk(workspace, tmp_path / name, limb)
        open_and_wait(qtbot, window, tmp_path / name)
        assert window.panel.dog.diagram.limb == limb
        filing = window.panel.patient
        filing.date.setDate(filing.date.date().fromString(f"2027-01-{day:02}", Qt.ISODate))
        qtbot.keyClicks(filing.name, "<b>Rex")
        qtbot.keyClick(filing.name, Qt.Key_Return)
    assert "ataxia, are not ruled out" in window.panel.dog.finding.text()
    assert {"left_front", "right_back", "head", "pelvis"} <= set(window.viewer.timeline.lines)
    window.panel.dog.loops[0].click()
    first_stride = round(30 * window.selection.animal.gait.strides["start"][0])
    qtbot.waitUntil(lambda: window.viewer.player.index > first_stride)
    window.viewer.player.step_to(45)
    for key in (Qt.Key_O, Qt.Key_Z):
        press(qtbot, window, key)
    assert (
        window.selection.animal.gait.strides["start"].min() > 1.5
        and "left out" in window.viewer.timeline.lines
    )

    page = window.patients
    window.tabs.show_view(page)
    qtbot.waitUntil(lambda: page.visits.rowCount() == 2)
    assert [page.visits.item(line, 1).text() for line in (0, 1)] == ["Left foreleg", "No limb stands out"]
    assert page.summary.text().endswith("head nod, low points.")
    np.testing.assert_allclose(page.chart.lines["mean"].getData()[1], [-0.2, 0], atol=0.01)
    page.side_by_side.click()
    both = page.findChild(SideBySide)
    both.play.setChecked(False)
    both.slider.setValue(125)

    def phases():
        return [pane.canvas.picture and pane.canvas.picture.index % 15 for pane in both.panes]

    # The walkers' left foreleg lands at frame 7.5 of every 15, and this is a quarter of a stride later.
    qtbot.waitUntil(lambda: set(phases()) <= {10, 11, 12})
    both.reject()

    page.visits.item(1, 2).setText("=1+1 tablets")
    page.visits.item(1, 4).setText("A long note. " * 600)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "visit.pdf"), ""))
    page.report.click()
    qtbot.waitUntil(lambda: window.statusBar().currentMessage().startswith("Saved"))
    (sheet,) = pypdf.PdfReader(tmp_path / "visit.pdf").pages
    text = " ".join(sheet.extract_text().split())
    for words in (
        "<b>Rex, 2027-01-20",
        "=1+1 tablets",
        "not ruled out",
        "Against 2027-01-02",
        "(shortened",
        "test models",
    ):
        assert words in text
    assert sheet.images and text.count("On the ") == 4 and "Pain score" not in text

    arguments = [
        "--workspace",
        workspace.path,
        "--patient",
        "<B>rex",
        "--date",
        "2027-01-02",
        "--csv",
        tmp_path / "a.csv",
    ]
    assert (
        CliRunner().invoke(app, ["report", *map(str, arguments), "--pdf", str(tmp_path / "b.pdf")]).exit_code
        == 0
    )
    rows = {
        row["measure"]: row
        for row in csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    }
    assert float(rows["head_min_diff"]["mean"]) == pytest.approx(-0.2, abs=0.01)
    assert "left foreleg is uneven" in " ".join(
        pypdf.PdfReader(tmp_path / "b.pdf").pages[0].extract_text().split()
    )
