from PySide6.QtWidgets import QLineEdit, QMessageBox
from windows import settle

from painscope.reports.theme import DARK, LIGHT


def test_a_hidden_page_takes_a_new_theme_when_it_opens_and_a_dialog_at_once(qtbot, window):
    window.go("settings")
    for name, theme in (("dark", DARK), ("light", LIGHT)):
        window.settings.theme.choose(name)
        assert window.flocks.styleSheet() != window.settings.styleSheet()
        for page in ("flocks", "settings"):
            window.go(page)
            settle(qtbot, window)
            picture = window.grab().toImage()
            rail, bar = (picture.pixelColor(x, 2).name().upper() for x in (2, 600))
            assert rail == bar == theme["surface"].upper()
        window.problem.emit("It failed.")
        box = window.findChildren(QMessageBox)[-1]
        assert box.styleSheet() == window.settings.styleSheet()
        box.close()


def test_text_is_typed_in_the_shipped_font(window):
    assert {field.font().family() for field in window.findChildren(QLineEdit)} == {"Inter"}
