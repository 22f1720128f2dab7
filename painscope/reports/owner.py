"""What the owner takes home: a short video of what to look for, and a sheet on how to film."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array, box_around, centre
from painscope.core.language import tr
from painscope.core.overlay import ORANGE, Dot, Layer, Outline, Shape
from painscope.core.results import DISCLAIMER, Result
from painscope.core.skeleton import LEGS
from painscope.core.system.bundled import RESOURCES
from painscope.core.tracks import MIN_CONFIDENCE
from painscope.editing.vet_finding import LIMBS
from painscope.editing.visits import VisitRecord
from painscope.findings.gait.gait import Gait, Verdict
from painscope.findings.gait.signs import LIMB_WORDS
from painscope.findings.gait.stride_signs import passes
from painscope.media.output import write_video
from painscope.media.pictures import read_pictures
from painscope.reports.frames import Framing, pixels_of
from painscope.reports.ink import RIGHT, Ink
from painscope.reports.pdf import pdf_pages
from painscope.reports.theme import DARK

_PICTURE, _CAPTION_HEIGHT = (768, 432), 96
_SECONDS, _REPLAYED_SECONDS, _SLOWED = 6.0, 2.0, 4
_STEADY_FRAMES = 10


def caption_of(record: VisitRecord) -> tuple[str | None, str]:
    """The limb to mark, and what to say. The vet's finding outranks ours."""
    visit, gait = record.visit, record.gait
    if visit.limb in LIMBS and visit.is_lame:
        return visit.limb, tr("Your vet found a limp in the {limb}.").format(limb=LIMB_WORDS[visit.limb])
    if visit.limb or visit.lameness:
        return None, tr("Your vet found lameness, but in no one leg.") if visit.is_lame else tr(
            "Your vet found no lame leg."
        )
    if gait.signs:
        return gait.uneven_limb, f"{gait.headline}: {gait.signs[0].name.words}."
    even = gait.verdict is Verdict.EVEN
    return None, tr("No limp shows here. A mild one is not ruled out.") if even else tr(
        "This video cannot show whether there is a limp."
    )


def _span(result: Result) -> tuple[float, float]:
    dog = result.dogs[0]
    spans = [(sign.start, sign.end) for sign in dog[Gait].signs] + [
        one[:2] for one in passes(dog[Gait].strides)
    ]
    start, end = spans[0] if spans else (dog.track.times[0], dog.track.times[-1])
    return start, min(end, start + _SECONDS)


def _captioned(picture: QImage, name: str, words: str, slowly: bool) -> Array:
    image = picture.copy(0, 0, _PICTURE[0], _PICTURE[1] + _CAPTION_HEIGHT)
    with QPainter(image) as painter:
        ink, band = Ink(painter, DARK), QRectF(0, _PICTURE[1], _PICTURE[0], _CAPTION_HEIGHT)
        ink.box(band, "canvas", radius=0)
        ink.text(band.adjusted(16, 8, -180, -68), name, "heading", "muted")
        ink.text(band.adjusted(0, 8, -16, -68), tr("Slow motion") * slowly, "heading", "accent", RIGHT)
        ink.text(band.adjusted(16, 32, -16, -28), words, "title")
        ink.text(band.adjusted(16, 70, -16, -6), DISCLAIMER, "caption", "muted")
    return pixels_of(image)


def write_owner_video(
    path: Path, record: VisitRecord, check_cancelled: Callable[[], None] = lambda: None
) -> None:
    """It follows the dog through the evidence, and then replays the middle of that slowly."""
    if not (result := record.shown) or result.frame_count is None:
        raise PainscopeError(tr("This visit has no video in which a dog was found. Add one to it."))
    (start, end), (limb, words) = _span(result), caption_of(record)
    dog, middle = result.main_dog_at((start + end) / 2)
    track, source = dog.track, Path(result.path)
    rows = np.union1d(np.flatnonzero((track.times >= start) & (track.times <= end)), [middle])
    replayed = rows[np.abs(track.times[rows] - track.times[middle]) <= _REPLAYED_SECONDS / 2]

    def mark(row: int) -> list[Shape]:
        points = list(LEGS[limb]) if limb else []
        sure = [
            one
            for one in points
            if track.points[row, one, 2] >= MIN_CONFIDENCE and not dog.doubtful[row, one]
        ]
        leg = track.points[row, sure, :2]
        shapes: list[Shape] = (
            [Outline(Layer.POINTS, leg, ORANGE, closed=False, weight=2)] if len(sure) > 1 else []
        )
        return [*shapes, Dot(Layer.POINTS, leg[-1], ORANGE, hollow=True, size=3.5)] if sure else []

    def frames() -> Iterator[tuple[float, Array]]:
        zero = 0.0
        for part, slowed in ((rows, 1), (replayed, _SLOWED)):
            times = zero + slowed * (track.times[part] - track.times[part[0]])
            for row, time, picture in zip(
                part, times, read_pictures(source, track.indices[part]), strict=True
            ):
                check_cancelled()
                near = track.boxes[max(0, row - _STEADY_FRAMES) : row + _STEADY_FRAMES + 1].mean(axis=0)
                framing = Framing(box_around(centre(near), 1.35 * near[2:]), _PICTURE, 1.4)
                name = f"{record.visit.date}, {record.patient}"
                yield time, _captioned(framing.of(picture, mark(row)), name, words, slowed > 1)
            zero = times[-1] + 0.5

    write_video(path, frames(), _PICTURE[0], _PICTURE[1] + _CAPTION_HEIGHT, 30)


def write_filming_sheet(path: Path, letterhead: str) -> None:
    guide = (RESOURCES / "guides/dog-at-home.md").read_text(encoding="utf-8")
    title = tr("How to film your dog at home")
    with pdf_pages(path, title, footer="") as pages:
        pages.text(letterhead, 11, at_most=90, tone="muted")
        pages.rule()
        pages.text(title, 24, bold=True)
        pages.ink.image(pages.take(200), QImage(str(RESOURCES / "samples/tips/dog.jpg")), whole=True)
        pages.take(16)
        for heading, text in re.findall(r"(?m)^(\d+\. \*\*.*?)\*\* (.*)", guide):
            pages.text(heading.replace("**", ""), 15, bold=True)
            pages.flow(text, 13)
            pages.take(6)
