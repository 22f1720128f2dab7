"""Drives the window as a user does."""

from PySide6.QtCore import QPointF, Qt


def open_and_wait(qtbot, window, path):
    def shown():
        entry, picture = window.selection.entry, window.viewer.canvas.picture
        return bool(entry and entry.path == str(path) and entry.finished and picture)

    window.open_paths([path])
    qtbot.waitUntil(shown, timeout=120_000)
    return window.selection.result


def press(qtbot, window, key, modifier=Qt.NoModifier):
    qtbot.keyClick(window.focusWidget() or window, key, modifier)


def colour_at(canvas, x, y):
    """What is on screen at this place of the picture."""
    place = canvas.view().map(QPointF(x, y))
    return canvas.grab().toImage().pixelColor(int(place.x()), int(place.y())).getRgb()[:3]
