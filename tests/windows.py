"""Drives the window as a user does."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QFileDialog

from painscope.ui.window import Window


def show_window(qtbot, workspace):
    window = Window(workspace)
    qtbot.addWidget(window)
    window.resize(1366, 740)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    return window


def settle(qtbot, window):
    """Until no job is left."""
    qtbot.wait(1)
    qtbot.waitUntil(lambda: not window.session.jobs.unfinished, timeout=120_000)


def open_and_wait(qtbot, window, path):
    """Ends on the file's own page."""
    window.open_paths([path])
    settle(qtbot, window)
    assert window.session.selection.entry.path == str(path)
    if window.page is not window.label:
        window.go("result")
    settle(qtbot, window)
    return window.session.selection.result


def press(qtbot, window, key, modifier=Qt.NoModifier):
    qtbot.keyClick(window.focusWidget() or window, key, modifier)


def saved(qtbot, window, monkeypatch, action, path):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    action.trigger()
    settle(qtbot, window)
    assert window.toast.text.text() == f"Saved {path.name}."
    return path


def click_card(qtbot, cards, number, button=None, modifier=Qt.NoModifier):
    cards.doItemsLayout()
    cards.grab()
    place = cards.visualRect(cards.model().index(number)).topLeft().toPointF() + QPointF(20, 20)
    place = cards.button_area(number, button).center() if button else place
    qtbot.mouseClick(cards.viewport(), Qt.LeftButton, modifier, place.toPoint())


def series(view):
    return {one.name: one for one in view.chart.series}


def colour_at(canvas, x, y):
    """What is on screen at this place of the picture."""
    place = canvas.view().map(QPointF(x, y))
    return canvas.grab().toImage().pixelColor(int(place.x()), int(place.y())).getRgb()[:3]
