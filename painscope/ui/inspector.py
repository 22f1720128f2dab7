"""How a sheep's level came about: the four panels of Mahmoud et al. 2018."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QPixmap
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from painscope.core.geometry import Array, grown
from painscope.core.language import tr
from painscope.core.overlay import STANDING_COLOURS, WHITE, Layer, box_outline
from painscope.core.sheep import FEATURE_TITLES, Face
from painscope.core.skeleton import CENTRAL
from painscope.core.species import FEATURES
from painscope.media.crops import cut
from painscope.reports.painter import to_image
from painscope.reports.shapes import feature_shapes, landmark_dots
from painscope.sheep.crops import feature_crops
from painscope.sheep.hog import hog_picture
from painscope.ui.canvas import Canvas
from painscope.ui.loader import Picture
from painscope.ui.sheep_panel import feature_details
from painscope.ui.widgets import STRETCH, button, check_box, column, label, row

_CROP_PIXELS = 66


def _pixmap(pixels: Array) -> QPixmap:
    return QPixmap.fromImage(to_image(pixels)).scaled(
        _CROP_PIXELS,
        _CROP_PIXELS,
        Qt.AspectRatioMode.KeepAspectRatio,
        Qt.TransformationMode.SmoothTransformation,
    )


class Inspector(QWidget):
    def __init__(self, previous: QAction, following: QAction) -> None:
        super().__init__()
        self.first, self.refined, self.chosen = map(
            Canvas, (tr("First box"), tr("Refined box"), tr("The selected sheep"))
        )
        heat = check_box(tr("Heatmap"), lambda shown: self.chosen.show_layer(Layer.HEAT, shown))
        heat.setToolTip(tr("Blue: what raised the pain probability"))
        self.crops = {feature: (QLabel(), QLabel(), label(scale=0.85)) for feature in FEATURES}
        table = QGridLayout()
        for place, (feature, widgets) in enumerate(self.crops.items()):
            table.setColumnStretch(place, 1)
            for line, widget in enumerate((label(FEATURE_TITLES[feature], scale=0.85), *widgets)):
                widget.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
                table.addWidget(widget, line, place)
        title = label(tr("3. This sheep"), bold=True, wrap=False)
        panels = [
            column(label(tr("1. First box and 4 landmarks"), bold=True), self.first),
            column(label(tr("2. Refined box and 8 landmarks"), bold=True), self.refined),
            column(row(title, STRETCH, heat, button(previous), button(following)), self.chosen),
            column(label(tr("4. Crops, their HOG, and action units"), bold=True), table, STRETCH),
        ]
        grid = QGridLayout(self)
        for number, panel in enumerate(panels):
            grid.addLayout(panel, *divmod(number, 2))
            grid.setColumnStretch(number % 2, 1)
            grid.setRowStretch(number // 2, 1)

    def show_face(self, face: Face | None, picture: Picture | None) -> None:
        canvases = (self.first, self.refined, self.chosen)
        if face is None or picture is None:
            for canvas in canvases:
                canvas.show_message("" if face else tr("Select a sheep to see how it was judged."))
            for widgets in self.crops.values():
                for widget in widgets:
                    widget.clear()
            return
        colour = STANDING_COLOURS[face.judgement.standing]
        self.first.show_picture(picture, [box_outline(face.first_box, WHITE), *landmark_dots(face, CENTRAL)])
        self.refined.show_picture(picture, [box_outline(face.box, colour, 1.5), *landmark_dots(face)])
        self.chosen.show_picture(picture, feature_shapes(face))
        for canvas, room in zip(canvases, (1.7, 1.7, 1.15), strict=True):
            canvas.look_at(grown(face.box, room))
        for feature, crop in feature_crops(face.landmarks).items():
            pixels = cut(picture.pixels, crop)
            photo, hog, details = self.crops[feature]
            photo.setPixmap(_pixmap(pixels))
            hog.setPixmap(_pixmap(hog_picture(pixels)))
            details.setText(feature_details(face.judgement, feature).replace(", ", "\n"))
