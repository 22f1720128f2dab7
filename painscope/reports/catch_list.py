"""The catch list, for the screen and for paper."""

from pathlib import Path

from PySide6.QtCore import QDate, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from painscope.core.geometry import grown, side
from painscope.core.language import tr
from painscope.core.overlay import STANDING_COLOURS, WHITE, box_outline
from painscope.core.results import DISCLAIMER
from painscope.inference.folder import model_folder
from painscope.reports.flock import LAMENESS_NOTE, Flock, FlockSighting, false_flags_note
from painscope.reports.painter import fitted, paint_shapes, paint_standing
from painscope.reports.pdf import pdf_pages, set_font

ROW_HEIGHT = 124


def catch_notes(flock: Flock) -> str:
    if any(sighting.result.engine == "paper" for sighting in flock.sightings):
        return tr(
            "Some sheep were judged by the paper's own method, which is often wrong. {lameness_note}"
        ).format(lameness_note=LAMENESS_NOTE)
    return f"{false_flags_note(flock.judged, model_folder().card('sheep-pain'))} {LAMENESS_NOTE}"


def paint_row(painter: QPainter, row: QRectF, rank: int, sighting: FlockSighting) -> None:
    """The face, where it stands in its photo, and why it is on the list. Text takes the painter's pen."""
    face, result = sighting.face, sighting.result
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    row = row.adjusted(4, 5, -4, -5)
    height = row.height()
    painter.drawImage(QRectF(row.left(), row.top(), height, height), QImage.fromData(face.portrait))
    frame = QRectF(row.left() + height + 8, row.top(), 1.5 * height, height)
    whole = QRectF(0, 0, result.width or 1, result.height or 1)
    view = fitted(whole, frame)
    painter.drawImage(
        view.mapRect(whole), QImage.fromData(face.moment.scene if face.moment else result.scene)
    )
    mark = grown(face.box, max(1, 12 / (float(side(face.box)) * view.m11())))
    paint_shapes(
        painter,
        [box_outline(mark, WHITE, 2), box_outline(mark, STANDING_COLOURS[sighting.standing])],
        view,
        frame,
    )
    words = QRectF(frame.right() + 12, row.top(), row.right() - frame.right() - 12, height)
    paint_standing(painter, sighting.standing, QRectF(words.left() - 3, words.top(), 24, 24))
    place = painter.fontMetrics().elidedText(sighting.place, Qt.TextElideMode.ElideMiddle, int(words.width()))
    painter.drawText(words.adjusted(0, 30, 0, 0), Qt.TextFlag.TextWordWrap, f"{sighting.reason}\n{place}")
    set_font(painter, 16, bold=True)
    title = QRectF(words.left() + 24, words.top(), words.width(), 24)
    painter.drawText(title, Qt.AlignmentFlag.AlignVCenter, f"{rank}. {sighting.title}")
    painter.restore()


def write_catch_list(path: Path, flock: Flock) -> None:
    with pdf_pages(path, tr("Catch list"), footer=DISCLAIMER) as pages:
        pages.text(
            tr("Catch list, {date}").format(date=QDate.currentDate().toString(Qt.DateFormat.ISODate)),
            size=22,
            bold=True,
        )
        pages.text(flock.totals())
        pages.text(catch_notes(flock))
        if not flock.flagged:
            pages.text(tr("No sheep that was judged shows signs of pain."), bold=True)
        for rank, sighting in enumerate(flock.flagged, start=1):
            paint_row(pages.painter, pages.take(ROW_HEIGHT), rank, sighting)
