"""The button that sets the brightness and contrast of the picture on screen."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QSlider, QWidget, QWidgetAction

from painscope.core.language import tr
from painscope.ui.kit.buttons import Button, action, push
from painscope.ui.kit.widgets import Text, column
from painscope.ui.viewer.edit_canvas import EditCanvas

_STEPS = 50


class Lighting(Button):
    def __init__(self, page: QWidget, canvas: EditCanvas) -> None:
        super().__init__(action(page, tr("Brightness and contrast"), "Y", self._open, "sun"), "ghost", "")
        self._canvas, self._menu, body = canvas, QMenu(self), QWidget()
        self.brightness, self.contrast = (
            QSlider(Qt.Orientation.Horizontal),
            QSlider(Qt.Orientation.Horizontal),
        )
        body.setLayout(layout := column(margin=12))
        for name, slider in ((tr("Brightness"), self.brightness), (tr("Contrast"), self.contrast)):
            slider.setRange(-_STEPS, _STEPS)
            slider.setMinimumWidth(180)
            slider.setAccessibleName(name)
            slider.valueChanged.connect(self.apply)
            layout.addWidget(Text(name))
            layout.addWidget(slider)
        layout.addWidget(push(tr("As it was filmed"), self._reset))
        holder = QWidgetAction(self._menu)
        holder.setDefaultWidget(body)
        self._menu.addAction(holder)

    def apply(self) -> None:
        self._canvas.set_lighting(self.brightness.value() / _STEPS, self.contrast.value() / _STEPS)

    def _open(self) -> None:
        self._menu.popup(self.mapToGlobal(self.rect().topRight()))
        self.brightness.setFocus()

    def _reset(self) -> None:
        self.brightness.setValue(0)
        self.contrast.setValue(0)
