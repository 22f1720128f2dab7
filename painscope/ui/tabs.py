"""The views in the middle of the window."""

from PySide6.QtWidgets import QTabWidget, QWidget

from painscope.ui.widgets import scrolling


class Tabs(QTabWidget):
    def __init__(self, views: dict[str, QWidget]) -> None:
        super().__init__(documentMode=True)
        self._views = list(views.values())
        for title, view in views.items():
            self.addTab(scrolling(view), title)

    @property
    def view(self) -> QWidget:
        return self._views[self.currentIndex()]

    def show_view(self, view: QWidget) -> None:
        self.setCurrentIndex(self._views.index(view))

    def turn(self, step: int) -> None:
        offered = [number for number in range(self.count()) if self.isTabVisible(number)]
        self.setCurrentIndex(offered[(offered.index(self.currentIndex()) + step) % len(offered)])

    def rename(self, view: QWidget, title: str) -> None:
        self.setTabText(self._views.index(view), title)

    def offer(self, view: QWidget, offered: bool) -> None:
        self.setTabVisible(self._views.index(view), offered)
