"""One page for a patient's record, and its measures as CSV."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt

from painscope import __version__
from painscope.core.animals import Animal, Json
from painscope.core.errors import PainscopeError
from painscope.core.geometry import Crop, box_around, centre
from painscope.core.language import counted, tr
from painscope.core.overlay import Layer
from painscope.core.results import DISCLAIMER, Result
from painscope.editing.visits import VisitRecord
from painscope.findings.clip_pain.pain import Pain
from painscope.findings.gait.chart import stride_overlay
from painscope.findings.gait.gait import LIMB_MEASURES, MEASURES, Gait
from painscope.findings.gait.signs import LIMB_WORDS, SignName
from painscope.findings.gait.stride_signs import passes
from painscope.media.crops import cut
from painscope.media.pictures import read_pictures
from painscope.reports.charts import gait_answer, timeline
from painscope.reports.drawings import paint_chart, paint_dog
from painscope.reports.painter import fitted, paint_shapes, to_image
from painscope.reports.pdf import Pages, pdf_pages, set_font
from painscope.reports.shapes import animal_shapes
from painscope.reports.tables import write_csv

_COLUMNS = (
    "patient",
    "date",
    "gait",
    "uneven_limb",
    "measure",
    "title",
    "mean",
    "spread",
    "low",
    "high",
    "strides",
    "verdict",
    "candidate_limbs",
    "signs",
)
_TITLES = MEASURES | {
    f"{limb}_{name}": f"{title}, {words}"
    for limb, words in LIMB_WORDS.items()
    for name, title in LIMB_MEASURES.items()
}
_PRINTED = [
    name
    for name in MEASURES
    if not name.endswith(("overstep", "bob", "joint_range_index", "slope", "stride_length"))
]
_STRIDES_SHOWN = 12
_UNITS = tr(
    "Mean (95% interval). A positive difference points to the right limb; lengths are in spine lengths."
)
_UNITS += tr(" No cut-off is validated for dogs.")


def write_measures(path: Path, record: VisitRecord) -> None:
    gait = record.gait
    visit = (record.patient, record.visit.date, gait.kind or "not_assessable", gait.uneven_limb)
    finding = (gait.verdict.value, " ".join(gait.candidate_limbs), " ".join(sign.name for sign in gait.signs))

    def rows() -> Iterator[Json]:
        for name, one in gait.measures.items():
            numbers = [round(value, 4) for value in (one.mean, one.spread, one.low, one.high, one.strides)]
            yield dict(zip(_COLUMNS, (*visit, name, _TITLES[name], *numbers, *finding), strict=True))

    write_csv(
        path, _COLUMNS, list(rows()) or [dict(zip(_COLUMNS, (*visit, *[None] * 7, *finding), strict=True))]
    )


def write_report(path: Path, record: VisitRecord) -> None:
    """A pain score enters only from a model that is graded `tested`."""
    visit, gait = record.visit, record.gait
    shown = next((result for result in record.assessed + record.results if result.dogs), None)
    with pdf_pages(path, f"{record.patient}, {visit.date}", footer=DISCLAIMER) as pages:
        pages.text(f"{record.patient}, {visit.date}", size=24, bold=True, at_most=32)
        facts = [
            f"{title}: {text}"
            for title, text in ((tr("Medication"), visit.medication), (tr("Vet's grade"), visit.grade))
            if text
        ]
        names = ", ".join(Path(result.path).name for result in record.results)
        pages.text(
            "\n".join([*facts, f"{counted(len(record.results), 'video', 'videos')}: {names}"]),
            size=11,
            at_most=48,
            tone="muted",
        )
        pages.rule()
        _findings(pages, record, shown)
        if shown:
            _key_frames(pages, shown)
        if shown and not shown.dogs[0][Gait].refusal:
            _plots(pages, shown.dogs[0], gait)
        if shown:
            pages.findings(shown.dogs[0].findings_but(Gait, Pain), shown.dogs[0])
        if visit.note:
            pages.text(tr("Vet's note"), bold=True)
            pages.text(visit.note, size=12, at_most=pages.room - 44)
        pages.text(
            tr("Painscope {version}. Models: {models}.").format(version=__version__, models=record.models),
            size=9,
            at_most=pages.room - 5,
        )


def _findings(pages: Pages, record: VisitRecord, shown: Result | None) -> None:
    gait = record.gait
    lines = [gait.in_words() if shown else tr("No dog was found in these videos.")]
    if record.earlier and record.change:
        lines.append(
            tr("Against {date}: {finding}").format(
                date=record.earlier.visit.date, finding=record.change.in_words()
            )
        )
    if shown and (level := (pain := shown.dogs[0][Pain]).level):
        lines.append(
            tr("Pain score: {score:.2f} of 1, {state}.").format(score=pain.score, state=level.words.lower())
        )
    if unfinished := sum(result.status != "ok" for result in record.results):
        lines.append(
            tr("{videos} could not be analysed to the end.").format(
                videos=counted(unfinished, "video", "videos")
            )
        )
    strip = pages.take(126)
    paint_dog(pages.ink, QRectF(strip.right() - 290, strip.top(), 290, 120), gait)
    standing, headline = gait_answer(gait)
    pages.ink.icon(QPointF(9, strip.top() + 13), standing, side=22)
    pages.fit_text(QRectF(26, strip.top(), strip.width() - 320, 28), headline, 20, bold=True)
    pages.fit_text(strip.adjusted(0, 34, -300, -4), "\n".join(lines), 13)


def _moments(dog: Animal) -> list[tuple[str, float]]:
    """Through the plainest sign; else each limb in the middle of its stance; else all through the video."""
    gait = dog[Gait]
    if gait.signs and (gait.refusal or gait.signs[0].name in (SignName.CARRIED, SignName.SKIPPING)):
        sign = gait.signs[0]
        return [
            (f"{sign.name.words.capitalize()}, ", time) for time in np.linspace(sign.start, sign.end, 6)[1:-1]
        ]
    stances = []
    for limb, words in LIMB_WORDS.items() if gait.strides else ():
        middles = (gait.strides[f"{limb}_down"] + gait.strides[f"{limb}_up"]) / 2
        if len(middles := middles[~np.isnan(middles)]):
            stances.append((tr("On the {limb}, ").format(limb=words), middles[len(middles) // 2]))
    return stances or [("", time) for time in np.linspace(dog.track.times[0], dog.track.times[-1], 4)]


def _key_frames(pages: Pages, result: Result) -> None:
    captions, times = zip(*_moments(result.dogs[0]), strict=True)
    rows = list(map(result.main_dog_at, times))
    try:
        pictures = list(
            read_pictures(Path(result.path), np.array([dog.track.indices[row] for dog, row in rows]))
        )
    except PainscopeError as error:
        pages.text(tr("No key frames: {error}").format(error=error), size=11, at_most=32)
        return
    strip, painter = pages.take(150), pages.painter
    set_font(painter, 10)
    for number, ((dog, row), caption, picture) in enumerate(zip(rows, captions, pictures, strict=True)):
        cell = QRectF(strip.left() + number * strip.width() / 4, strip.top(), strip.width() / 4 - 5, 122)
        box, shape = dog.track.boxes[row], np.array(cell.size().toTuple())
        region = box_around(centre(box), 1.1 * shape * (box[2:] / shape).max())
        painter.drawImage(cell, to_image(cut(picture, Crop(region, *(3 * shape).astype(int)))))
        shapes = [
            one for one in animal_shapes(dog, int(dog.track.indices[row]), False) if one.layer is Layer.POINTS
        ]
        view = fitted(QRectF(*region), QRectF(0, 0, *(2 * shape)))
        painter.save()
        painter.setClipRect(cell)
        painter.translate(cell.topLeft())
        painter.scale(0.5, 0.5)
        paint_shapes(painter, shapes, view, cell)
        painter.restore()
        painter.drawText(cell.adjusted(0, 124, 0, 16), f"{caption}{dog.track.times[row]:.2f} s")


def _plots(pages: Pages, dog: Animal, gait: Gait) -> None:
    painter, strides = pages.painter, dog[Gait].strides
    pages.text(tr("Footfalls, and the height of the head and the pelvis"), bold=True)
    start, end, count = passes(strides)[0]
    span = (start, start + (end - start) * min(1, _STRIDES_SHOWN / count))
    set_font(painter, 10)
    paint_chart(pages.ink, pages.take(200).adjusted(0, 0, 0, -6), timeline(dog, span, [], with_pain=False))
    pages.text(tr("Measures, and the mean stride: left (blue) over right (pink)"), bold=True)
    printed = [name for name in _PRINTED if name in gait.measures]
    strip = pages.take(max(14 * len(printed), 160) + 6)
    set_font(painter, 10)
    for number, name in enumerate(printed):
        line, one = QRectF(strip.left(), strip.top() + 14 * number, 350, 14), gait.measures[name]
        digits = 0 if name.endswith("index") else 3
        painter.drawText(line, MEASURES[name])
        painter.drawText(
            line,
            Qt.AlignmentFlag.AlignRight,
            f"{one.mean:.{digits}f} ({one.low:.{digits}f} to {one.high:.{digits}f})",
        )
    paint_chart(pages.ink, strip.adjusted(365, 0, 0, -6), stride_overlay(gait))
    pages.text(_UNITS, size=10)
