"""The window on small and dense screens, by keyboard, for screen readers, and in another language."""

import ast
import json
import subprocess
import sys
from importlib.resources import files
from itertools import chain
from pathlib import Path

import numpy as np
import polib
import pytest
import shiboken6
from builders import Desk, flock_photo, judgement, stored_walk, texture
from commands import as_at_home
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QAccessible, QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QDialog,
    QFileDialog,
    QMenu,
    QTextBrowser,
    QWidget,
)
from windows import open_and_wait, press, settle

from painscope.core.skeleton import DOG
from painscope.inference.library import all_models
from painscope.session.analysis import Analysis
from painscope.session.commands import Commands
from painscope.ui.shell import dialogs
from painscope.ui.window import Window


@pytest.fixture
def views(qtbot, window, workspace, tmp_path):
    """Shows each view in turn, with a flock and a filed dog in it."""
    Image.fromarray(texture(1)).save(photo := tmp_path / "flock.png")
    Desk(workspace, photo, flock_photo(photo, texture(1), [judgement(), judgement(2, 2, 1, 1, 2)]))
    stored_walk(workspace, tmp_path / "walk.mp4", "left_front")

    def visit():
        open_and_wait(qtbot, window, photo)
        qtbot.keyClicks(window.sheep.panel.tag, "0412\r")
        for name in window.pages:
            if name == "dog":
                open_and_wait(qtbot, window, tmp_path / "walk.mp4")
                qtbot.keyClicks(window.dog.panel.filing.name, "Rex\r")
            window.go(name)
            settle(qtbot, window)
            assert window.page is window.pages[name]
            yield name

    return visit()


def test_every_page_fits_a_1366_by_768_screen_at_150_percent(qtbot, window, views):
    window.resize(910, 480)
    for view in views:
        qtbot.wait(20)
        assert window.width() <= 910 and window.height() <= 480, view
        for button in filter(QWidget.isVisible, window.findChildren(QAbstractButton)):
            assert button.mapTo(window, button.rect().topRight()).x() < 910, (view, button.text())


def test_every_control_has_a_name_for_screen_readers_and_no_key_has_two_uses(window, views):
    def nameless(widget):
        part_of_another = (
            isinstance(widget.parent(), QAbstractScrollArea)
            or widget.parent().focusProxy() is widget
            or widget.focusProxy()
        )
        scrolls_only = isinstance(widget, QAbstractScrollArea) and not isinstance(widget, QAbstractItemView)
        name = QAccessible.queryAccessibleInterface(widget).text(QAccessible.Name)
        return widget.focusPolicy() & Qt.TabFocus and not (name or part_of_another or scrolls_only)

    for _ in views:
        assert not [one for one in window.findChildren(QWidget) if one.isVisible() and nameless(one)]
        live = [one for one in window.findChildren(QAction) if one.isEnabled() and one.parent().isVisible()]
        keys = [key.toString() for one in live for key in one.shortcuts()]
        assert len(set(keys)) == len(keys) > 12


def test_a_click_lands_on_its_pixel_at_400_percent(qtbot, window, workspace, tmp_path):
    desk = stored_walk(workspace, tmp_path / "walk.mp4")
    open_and_wait(qtbot, window, tmp_path / "walk.mp4")
    canvas = window.viewer.canvas
    assert canvas.devicePixelRatioF() == float(as_at_home().get("QT_SCALE_FACTOR", 1))
    press(qtbot, window, Qt.Key_E)
    while canvas.view().m11() < 4:
        press(qtbot, window, Qt.Key_Plus)
    press(qtbot, window, Qt.Key_P)
    qtbot.mouseClick(canvas, Qt.LeftButton, pos=canvas.view().map(QPointF(165, 152)).toPoint())
    np.testing.assert_allclose(desk.subject().points[DOG["left_eye"], :2], (165, 152), atol=0.25)


@pytest.mark.parametrize("scale", ["1.5", "2"])
def test_and_so_it_does_on_a_dense_screen(scale):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        f"{__file__}::test_a_click_lands_on_its_pixel_at_400_percent",
    ]
    again = subprocess.run(command, env=as_at_home(QT_SCALE_FACTOR=scale), capture_output=True, text=True)
    assert "1 passed" in again.stdout, again.stdout


def test_the_layout_and_the_recent_files_are_remembered(qtbot, window, workspace, tmp_path):
    stored_walk(workspace, tmp_path / "R&D.mp4")
    open_and_wait(qtbot, window, tmp_path / "R&D.mp4")
    window.resize(796, 560)
    window.close()
    qtbot.addWidget(again := Window(workspace))
    again.show()
    assert again.size() == window.size()
    (menu := again.settings.recent.findChild(QMenu)).aboutToShow.emit()
    assert menu.actions()[1].text().startswith("R&&D.mp4")
    menu.actions()[1].trigger()
    qtbot.waitUntil(lambda: again.viewer.canvas.picture is not None)


def test_about_credits_the_data_of_every_shipped_model(window):
    window.settings.about.trigger()
    text = window.findChild(QTextBrowser).toPlainText()
    sources = {source.name for model in all_models() for source in model.card.trained_on}
    assert len(sources) > 5 and [name for name in sources if name not in text] == []
    assert "GPL" in text and "non-commercial" in text


_TEXTS = """
import json, sys
from pathlib import Path
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel
from painscope.records.workspace import Workspace
from painscope.ui.window import Window
app = QApplication([])
window = Window(Workspace(Path(sys.argv[1])))
print(json.dumps([one.text() for kind in (QAction, QAbstractButton, QLabel) for one in window.findChildren(kind)]))
window.close()
"""


def test_a_catalogue_translates_every_menu_button_and_label(home, tmp_path):
    calls = (
        node
        for path in Path(str(files("painscope"))).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
    )
    marked = {
        ast.literal_eval(node.args[0])
        for node in calls
        if getattr(getattr(node, "func", 0), "id", "") == "tr"
    }
    catalogue = polib.POFile()
    catalogue.metadata = {"Content-Type": "text/plain; charset=utf-8"}
    catalogue.extend(polib.POEntry(msgid=text, msgstr=f"«{text}»") for text in marked)
    (folder := home / "locale/xx/LC_MESSAGES").mkdir(parents=True)
    catalogue.save_as_mofile(str(folder / "painscope.mo"))
    command = [sys.executable, "-c", _TEXTS, tmp_path / "a.painscope"]
    texts = json.loads(subprocess.check_output(command, env=as_at_home(LANGUAGE="xx")))
    assert len(texts) > 100
    assert {text for text in texts if "«" not in text and any(map(str.islower, text))} == set()


def test_no_action_fails_on_any_page_with_nothing_open_or_with_a_result(qtbot, window, views, monkeypatch):
    monkeypatch.setattr(dialogs, "ask", lambda *_: None)
    monkeypatch.setattr(dialogs, "confirm", lambda *_: False)
    for name, answer in (
        ("getOpenFileName", [""]),
        ("getOpenFileNames", [[]]),
        ("getSaveFileName", ["", ""]),
    ):
        monkeypatch.setattr(QFileDialog, name, lambda *_, answer=answer, **__: answer)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: "")
    monkeypatch.setattr(Commands, "start", lambda *_: None)
    monkeypatch.setattr(Analysis, "again", lambda *_: None)
    failures, tried = [], 0
    window.session.jobs.failed.connect(lambda message, _: failures.append(message))
    for name in chain(window.pages, views):
        page = window.pages[name]
        for action in page.findChildren(QAction) if name != "home" else ():
            window.go(name)
            if (
                shiboken6.isValid(action)
                and action.isEnabled()
                and not action.text().startswith(("Delete", "Hide"))
            ):
                action.trigger()
                tried += 1
        settle(qtbot, window)
        window.grab()
        for popup in (*window.findChildren(QMenu), *window.findChildren(QDialog)):
            popup.close()
        while window.undo.isEnabled():
            window.undo.trigger()
            settle(qtbot, window)
    assert tried > 200 and not [message for message in failures if "Please report" in message]
