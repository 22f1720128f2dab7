"""Puts a theme on Qt's own widgets. Ours paint themselves from the same tones."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from painscope.core.language import tr
from painscope.reports.ink import font
from painscope.reports.theme import DARK, LIGHT, Theme

THEMES = {tr("As the desktop"): "", tr("Light"): "light", tr("Dark"): "dark"}
_ROLES = {
    "page": "Window AlternateBase",
    "surface": "Base Button",
    "text": "WindowText Text ButtonText HighlightedText",
    "selected": "Highlight",
    "muted": "PlaceholderText",
    "accent": "Link Accent",
}
_SHEET = """
[pane="page"] {{ background: {page} }}
[pane="canvas"] {{ background: {canvas} }}
[pane="surface"] {{ background: {surface} }}
[pane="rail"] {{ background: {surface}; border-right: 1px solid {divider} }}
[pane="bar"] {{ background: {surface}; border-bottom: 1px solid {divider} }}
[pane="panel"] {{ background: {surface}; border-left: 1px solid {divider} }}
[pane="strip"] {{ background: {selected}; border-bottom: 1px solid {divider} }}
[pane="divider"] {{ background: {divider} }}
[pane="card"] {{ background: {surface}; border: 1px solid {divider}; border-radius: 10px }}
[pane="float"] {{ background: {surface}; border: 1px solid {border}; border-radius: 10px }}
[pane="drop"] {{ background: {surface}; border: 1px dashed {accent}; border-radius: 10px }}
[pane="well"] {{ background: {raised}; border-radius: 6px }}
QScrollArea, [pane="clear"], #qt_scrollarea_viewport {{ background: transparent; border: none }}
QLineEdit, QDateEdit, QPlainTextEdit, QTextBrowser, QTableView {{
    background: {surface}; border: 1px solid {border}; border-radius: 6px; padding: 6px 8px;
    selection-background-color: {faint_accent}; selection-color: {text} }}
QLineEdit:focus, QDateEdit:focus, QPlainTextEdit:focus, QTableView:focus {{
    border: 2px solid {accent}; padding: 5px 7px }}
QDateEdit::drop-down {{ border: none; width: 28px }}
QTableView {{ border-color: {divider}; gridline-color: {divider}; selection-background-color: {selected} }}
QTableView QLineEdit, QTableView QLineEdit:focus {{ padding: 0 4px }}
QHeaderView, QHeaderView::section {{ background: {surface}; color: {muted}; border: none }}
QHeaderView::section {{ border-bottom: 1px solid {divider}; padding: 6px 4px }}
QPushButton {{ background: {surface}; border: 1px solid {border}; border-radius: 6px; padding: 7px 16px }}
QPushButton:default {{ background: {accent}; color: {on_accent}; border-color: {accent} }}
QPushButton:focus {{ border: 2px solid {accent}; padding: 6px 15px }}
QMenu, QComboBox QAbstractItemView {{
    background: {surface}; color: {text}; border: 1px solid {border}; padding: 4px }}
QMenu::item {{ padding: 6px 20px; border-radius: 4px }}
QMenu::item:selected {{ background: {selected} }}
QMenu::item:disabled {{ color: {border} }}
QMenu::separator {{ height: 1px; background: {divider}; margin: 4px }}
QToolTip {{ background: {text}; color: {surface}; border: none; padding: 4px 6px }}
QScrollBar {{ background: transparent; width: 10px; height: 10px }}
QScrollBar:vertical {{ height: none }}
QScrollBar:horizontal {{ width: none }}
QScrollBar::handle {{ background: {border}; border-radius: 3px; margin: 2px; min-height: 24px; min-width: 6px }}
QScrollBar::handle:disabled, QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0 }}
QProgressBar {{ background: {faint_accent}; border: none; border-radius: 3px; max-height: 6px }}
QProgressBar::chunk, QSlider::sub-page {{ background: {accent}; border-radius: 2px }}
QSlider::groove {{ background: {border}; height: 4px; border-radius: 2px }}
QSlider::handle {{ background: {accent}; width: 12px; margin: -4px 0; border-radius: 6px }}
"""
_in_use = LIGHT


def _sheet(theme: Theme) -> str:
    tones = (f'QLabel[tone="{tone}"] {{ color: {colour} }}' for tone, colour in theme.items())
    return _SHEET.format(**theme) + "\n".join(tones)


def use_theme(name: str) -> None:
    """One of `THEMES`."""
    global _in_use
    app, hints = QApplication.instance(), QGuiApplication.styleHints()
    assert isinstance(app, QApplication)
    hints.setColorScheme(
        {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}.get(name, Qt.ColorScheme.Unknown)
    )
    _in_use = DARK if name == "dark" or (not name and hints.colorScheme() == Qt.ColorScheme.Dark) else LIGHT
    if not app.property("styled"):
        app.setProperty("styled", True)
        app.setStyle("Fusion")
        app.setFont(font("body"))
    palette = QPalette(QColor(_in_use["surface"]), QColor(_in_use["page"]))
    for tone, roles in _ROLES.items():
        for role in roles.split():
            palette.setColor(QPalette.ColorRole[role], QColor(_in_use[tone]))
    app.setPalette(palette)
    for widget in [one for one in app.allWidgets() if one.property("themed")]:
        if not (widget.isHidden() and isinstance(widget.parentWidget(), QStackedWidget)):
            wear_theme(widget)


def wear_theme(widget: QWidget) -> None:
    """With all that is in it, from now on. A hidden page of a stack keeps its theme until this is called again.

    Qt restyles everything under a sheet that changes, seen or not, so no sheet is set on a whole window.
    """
    widget.setProperty("themed", True)
    if widget.styleSheet() != (sheet := _sheet(_in_use)):
        widget.setStyleSheet(sheet)


def always_dark(widget: QWidget) -> None:
    """With all that is in it: what surrounds a picture is dark in either theme."""
    widget.setProperty("dark", True)
    widget.setStyleSheet(_sheet(DARK))


def theme_of(widget: QWidget | None) -> Theme:
    while widget and not widget.property("dark"):
        widget = widget.parentWidget()
    return DARK if widget else _in_use
