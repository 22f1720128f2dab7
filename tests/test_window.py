import shutil
import threading
from pathlib import Path

import numpy as np
import pypdf
import pytest
from builders import Desk, flock_photo, judgement, texture
from PIL import Image
from PySide6.QtCore import QItemSelectionModel, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog, QLabel
from windows import colour_at, open_and_wait, press

from painscope.core.dogs import Origin
from painscope.core.geometry import centre
from painscope.core.overlay import GREEN, GREY, LEFT, RIGHT, Dot, Heat, Label, Layer
from painscope.core.scale import Standing
from painscope.core.skeleton import DOG
from painscope.reports.flock import gather


def test_the_empty_window_says_what_to_do_and_fits_a_small_laptop(window):
    assert any("Drop photos" in label.text() and label.isVisible() for label in window.findChildren(QLabel))
    assert window.minimumSizeHint().width() <= 1366 / 1.5 and window.minimumSizeHint().height() <= 768 / 1.5


def test_a_dropped_folder_is_analysed_and_arrows_go_from_sheep_to_sheep(qtbot, window, two_sheep, tmp_path):
    shutil.copy(two_sheep, tmp_path / "a.jpg")
    (tmp_path / "<b>b.jpg").write_text("not a photo")
    (tmp_path / "c.jpg").write_bytes(two_sheep.read_bytes() + b"another file")
    shutil.copy(two_sheep, tmp_path / "copy of a.jpg")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(tmp_path))])
    with qtbot.waitSignal(window.analyser.idle, timeout=60_000):
        window.dropEvent(QDropEvent(QPointF(), Qt.CopyAction, dropped, Qt.NoButton, Qt.NoModifier))
    qtbot.waitUntil(lambda: all(entry.finished for entry in window.library.entries))
    assert len(window.library.entries) == 3
    assert window.library.index(0).data().startswith("<b>b.jpg\n<b>b.jpg is not a photo")

    canvas, visited = window.viewer.canvas, []
    for _ in range(4):
        press(qtbot, window, Qt.Key_Right)
        qtbot.waitUntil(
            lambda: canvas.picture is not None and canvas.picture.path == window.selection.entry.path
        )
        visited.append((window.selection.entry.path[-5:], window.panel.title.text()))
        x, y, w, h = window.selection.animal.box
        assert colour_at(canvas, x + w / 2, y + h) == GREEN
        np.testing.assert_allclose(
            [s.at for s in canvas.shapes if isinstance(s, Dot)], window.selection.animal.landmarks[:, :2]
        )
    assert visited == [(name, f"Sheep {number} of 2") for name in ("a.jpg", "c.jpg") for number in (1, 2)]

    close_up = window.panel.sheep.close_up
    assert len(close_up.shapes) == 5 and close_up.shapes[0].colour == GREEN
    assert colour_at(close_up, *close_up.shapes[0].points[:2].mean(axis=0)) == pytest.approx(GREEN, abs=60)
    other = window.selection.result.faces[0]
    qtbot.mouseClick(canvas, Qt.LeftButton, pos=canvas.view().map(QPointF(*centre(other.box))).toPoint())
    assert window.selection.animal is other

    window.tabs.show_view(window.inspector)
    assert [
        sum(isinstance(s, Dot) for s in c.shapes) for c in (window.inspector.first, window.inspector.refined)
    ] == [4, 8]
    assert any(isinstance(shape, Heat) for shape in window.inspector.chosen.shapes)
    assert window.inspector.crops["left_ear"][2].text().startswith("AU1")


def test_a_video_plays_steps_seeks_and_shows_each_dog(qtbot, window, two_dogs):
    partial = []
    window.library.changed.connect(lambda entry: entry.finished or partial.append(entry.result))
    first, second = open_and_wait(qtbot, window, two_dogs).dogs
    assert any(result and result.dogs and result.frame_count < 66 for result in partial)
    viewer, canvas = window.viewer, window.viewer.canvas

    def wait_for_frame(index):
        qtbot.waitUntil(lambda: canvas.picture.index == index)

    press(qtbot, window, Qt.Key_Right)
    wait_for_frame(1)
    plot = viewer.timeline
    qtbot.mouseClick(
        plot.viewport(),
        Qt.LeftButton,
        pos=plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(1.01, 0.5))),
    )
    wait_for_frame(30)
    points, origins = first.repaired.points[30], first.repaired.origins[30]
    for side, colour in (("left", LEFT), ("right", RIGHT)):
        measured = [
            n for n in DOG.indices(f"{side}_front_paw", f"{side}_back_paw") if origins[n] == Origin.MEASURED
        ]
        assert {colour_at(canvas, *points[n]) for n in measured} == {colour}
    dots = [shape for shape in canvas.shapes if isinstance(shape, Dot)][: np.count_nonzero(origins)]
    assert [dot.hollow for dot in dots] == (origins[origins > 0] != Origin.MEASURED).tolist()

    score = window.panel.dog.pain.score
    assert "pain" not in plot.lines and not score.isVisible()
    press(qtbot, window, Qt.Key_R)
    assert score.isVisible() and score.text().startswith(f"{first.pain.score:.2f} of 1")
    assert (1, "Pain: research") in plot.chart.y_ticks and plot.lines["pain"].opts["symbolBrush"] == GREY
    assert plot.lines["pain"].getData()[1].tolist() == [2 * first.pain.clips[0].score]
    assert {shape.layer for shape in canvas.shapes} == set(Layer)
    press(qtbot, window, Qt.Key_R)
    assert "pain" not in plot.lines and not score.isVisible()
    assert Layer.HEAT not in {shape.layer for shape in canvas.shapes}
    for key, layers in (
        (Qt.Key_H, set(Layer)),
        (Qt.Key_B, {Layer.POINTS, Layer.HEAT}),
        (Qt.Key_K, {Layer.HEAT}),
    ):
        press(qtbot, window, key)
        assert {shape.layer for shape in canvas.shapes} == layers
    heat, word = canvas.shapes[0], canvas.shapes[-1]
    assert (heat.rgba[..., 2] > heat.rgba[..., :2].max(axis=2)).all()
    assert isinstance(word, Label) and "research" in word.text

    press(qtbot, window, Qt.Key_BracketRight)
    assert window.selection.animal is second and window.panel.title.text() == "Dog 2 of 2"
    press(qtbot, window, Qt.Key_Space)
    wait_for_frame(65)
    assert not viewer.player.playing


def test_a_file_saved_over_and_opened_again_shows_its_new_picture_and_result(
    qtbot, window, two_sheep, tmp_path
):
    path = Path(shutil.copy(two_sheep, tmp_path / "a.jpg"))
    assert len(open_and_wait(qtbot, window, path).faces) == 2
    Image.open(two_sheep).crop((0, 0, 480, 480)).save(path)
    window.open_paths([path])
    canvas = window.viewer.canvas
    qtbot.waitUntil(lambda: bool(canvas.picture) and canvas.picture.pixels.shape[1] == 480, timeout=30_000)
    assert len(window.selection.result.faces) == 1


def test_zooming_keeps_the_point_under_the_pointer(qtbot, window, two_sheep):
    open_and_wait(qtbot, window, two_sheep)
    canvas = window.viewer.canvas
    pointer = QPointF(canvas.rect().center() + QPoint(60, 25))
    before, scale = canvas.to_picture(pointer), canvas.view().m11()
    canvas.zoom(4, pointer)
    assert canvas.view().m11() == pytest.approx(4 * scale)
    assert canvas.to_picture(pointer).toTuple() == pytest.approx(before.toTuple())


def test_a_file_opened_during_a_video_goes_first_and_cancel_keeps_what_was_done(
    qtbot, window, data, two_sheep
):
    window.open_paths([data / "dog-videos/elkhound.mp4"])
    qtbot.waitUntil(lambda: bool(window.selection.result and window.selection.result.dogs), timeout=60_000)
    assert window.progress.isVisible()
    photo = open_and_wait(qtbot, window, two_sheep)
    video = window.library.entries[0]
    assert photo.faces and not photo.dogs and not video.finished
    with qtbot.waitSignal(window.analyser.idle, timeout=20_000):
        window.progress.cancel.trigger()
    qtbot.waitUntil(lambda: video.finished)
    assert video.result.status == "partial" and video.result.dogs and window.selection.result is photo


def test_closing_during_analysis_leaves_no_thread(qtbot, window, data):
    window.open_paths([data / "dog-videos"])
    qtbot.waitUntil(lambda: window.selection.result is not None, timeout=60_000)
    window.close()
    assert window.analyser.isFinished() and window.viewer.player.loader.isFinished()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("ThreadPool")]


def test_the_flock_view_filters_and_the_catch_list_prints(qtbot, window, workspace, tmp_path, monkeypatch):
    results = [
        flock_photo(f"<b>{n}.jpg", texture(n), [judgement(), judgement(2, 2, probability=(n + 1) / 20)])
        for n in range(12)
    ]
    for result in results:
        Desk(workspace, tmp_path / result.path, result)
    window.open_paths(tmp_path / result.path for result in results)
    qtbot.waitUntil(lambda: len(window.flock.flock.sightings) == 24)
    overview = window.flock.overview
    assert overview.filters[Standing.WATCH].text() == "12 watch"
    assert overview.histogram.counts[Standing.NO_SIGNS][0] == 12
    overview.filters[Standing.NO_SIGNS].click()
    assert [Path(one.result.path).name for one in overview.grid.items.sightings] == [
        f"<b>{n}.jpg" for n in reversed(range(12))
    ]
    assert window.flock.catch.totals.text() == gather(results).totals()

    for line in (0, 1):
        overview.grid.selectionModel().select(overview.grid.items.index(line), QItemSelectionModel.Select)
    merge, _, treated, _ = window.flock.marks
    merge.trigger()
    treated.trigger()
    qtbot.waitUntil(lambda: window.flock.flock.flagged[0].title == "Watch, Untagged sheep 1, treated")

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "list.pdf"), ""))
    window.flock.actions[0].trigger()
    qtbot.waitUntil(lambda: window.statusBar().currentMessage().startswith("Saved"))
    pages = [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(tmp_path / "list.pdf").pages]
    assert len(pages) == 2 and "11. Watch" in pages[1] and "12. W" not in pages[1]
    for words in (
        "Sheep 2 in <b>11.jpg",
        "Ears down or back",
        "even if all are well",
        "lameness",
        "not a diagnosis",
    ):
        assert words in pages[0]
