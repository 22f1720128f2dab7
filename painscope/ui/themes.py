"""Light, dark, or as the desktop is."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from painscope.core.language import tr

THEMES = {"": tr("As the desktop"), "light": tr("Light"), "dark": tr("Dark")}


def use_theme(theme: str) -> None:
    scheme = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}.get(theme, Qt.ColorScheme.Unknown)
    QApplication.setPalette(QPalette())
    QGuiApplication.styleHints().setColorScheme(scheme)
    # A bare X server has no theme for Qt to ask.
    if theme and (QApplication.palette().window().color().lightness() < 128) != (theme == "dark"):
        dark = theme == "dark"
        palette = QPalette(QColor("#45474b" if dark else "#efefef"), QColor("#2f3134" if dark else "#efefef"))
        colours = {"Highlight": "#2a74b8", "HighlightedText": "white", "PlaceholderText": "#8e9094"}
        colours |= {"Base": "#232427", "AlternateBase": "#2b2c30", "Link": "#7fb8ee"} if dark else {}
        for role, colour in colours.items():
            palette.setColor(QPalette.ColorRole[role], QColor(colour))
        for role in ("Text", "WindowText", "ButtonText"):
            palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor("#85878b"))
        QApplication.setPalette(palette)
