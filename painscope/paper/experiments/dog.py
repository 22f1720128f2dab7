"""`painscope experiment dog`: the table as text and CSV, and a PDF with the curves and Grad-CAM strips."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from painscope.core.animals import Json
from painscope.core.geometry import Array, Crop, frame_box
from painscope.core.overlay import Heat, Layer, heat_colours
from painscope.evaluation.pain_table import METRICS, Outcome, Strip, background_warning, run_row
from painscope.findings.clip_pain.pain import by_frame
from painscope.reports.charts import learning_curves
from painscope.reports.drawings import paint_chart
from painscope.reports.painter import drawn, to_image
from painscope.reports.pdf import Pages, pdf_pages, set_font
from painscope.reports.tables import text_table, write_csv
from painscope.training.clip_pain.clips import Example, examples
from painscope.training.clip_pain.protocol import TABLE_3, Protocol, Row
from painscope.training.job import Job

_STRIPS = 4


def table_rows(outcomes: list[Outcome], kind: str, by: str) -> Iterator[Json]:
    """Percentages: the mean and standard deviation over folds, and the pooled AUC with its interval over dogs."""
    for outcome in outcomes:
        *folds, pooled = (one.of_kind(kind) for one in (*outcome.folds, outcome.pooled))
        if by == "video":
            *folds, pooled = (one.by_video() for one in (*folds, pooled))
        if pooled.labels.any():
            values, paper = (
                np.ma.masked_invalid([fold.metrics() for fold in folds]) * 100,
                TABLE_3[outcome.row],
            )
            figure = pooled.auc("", "")
            yield {
                "model": paper.title,
                **{
                    name: f"{own.mean():.1f} ± {own.std():.1f}"
                    for name, own in zip(METRICS, values.T, strict=True)
                },
                "pooled AUC (95%)": f"{100 * figure.value:.0f} ({100 * figure.low:.0f} to {100 * figure.high:.0f})",
                "parameters": outcome.parameters,
                "paper F1": paper.f1,
                "paper accuracy": paper.accuracy,
                "paper parameters": paper.parameters,
            }


def strip_picture(strip: Strip) -> Array:
    heats = by_frame(strip.heat)
    crops = [
        cv2.resize(crop, (168, 168), interpolation=cv2.INTER_CUBIC) for crop in strip.clip.inputs["crops"]
    ]
    shapes = [
        Heat(Layer.HEAT, Crop(frame_box(crops[0]), *heat.shape), heat_colours(heat, tested=False))
        for heat in heats
    ]
    return np.hstack([drawn(crop, [shape]) for crop, shape in zip(crops, shapes, strict=True)])


def _paint_curves(pages: Pages, outcomes: list[Outcome]) -> None:
    learners = [outcome for outcome in outcomes if outcome.curves]
    for start in range(0, len(learners), 2):
        if not start:
            pages.text("Loss by epoch in each fold: training (blue) and held out (pink)", bold=True)
        strip = pages.take(135)
        set_font(pages.painter, 10)
        for column, outcome in enumerate(learners[start : start + 2]):
            cell = strip.adjusted(column * strip.width() / 2, 0, (column - 1) * strip.width() / 2 - 12, -6)
            pages.painter.drawText(cell, TABLE_3[outcome.row].title)
            paint_chart(pages.ink, cell.adjusted(0, 16, 0, 0), learning_curves(outcome.curves))


def _paint_strips(pages: Pages, outcome: Outcome) -> None:
    for hit, title in ((True, "hits"), (False, "misses")):
        surest = sorted((one for one in outcome.strips if one.hit == hit), key=lambda one: one.score)
        strips = list({one.clip.video: one for one in surest}.values())[::-1][:_STRIPS]
        pages.keep_together(140)
        pages.text(
            f"Grad-CAM of {TABLE_3[outcome.row].title}: held-out {title}" + ", none" * (not strips), bold=True
        )
        for strip in strips:
            cell = pages.take(106)
            set_font(pages.painter, 10)
            label = "in pain" if strip.clip.in_pain else "not in pain"
            pages.painter.drawText(cell, f"{strip.clip.name}: labelled {label}, scored {strip.score:.2f}")
            pages.painter.drawImage(
                cell.adjusted(0, 15, 0, cell.width() / 8 - 91), to_image(strip_picture(strip))
            )


def report(clips: list[Example], outcomes: list[Outcome], protocol: Protocol, folder: Path) -> str:
    dogs, in_pain = {clip.dog for clip in clips}, {clip.dog for clip in clips if clip.in_pain}
    tested = set(outcomes[0].pooled.dogs)
    about = (
        f"{len(clips):,} clips of {len(dogs)} dogs, {len(in_pain)} of them in pain; {len(tested)} dogs tested. "
        + (
            f"Settings that differ from the paper's:{options}."
            if (options := protocol.options())
            else "The paper's settings."
        )
        + " The paper's figures are by clip, on its own dogs."
    )
    kinds = ["", *sorted({clip.kind for clip in clips} - {""})]
    tables = {
        (kind or "all", by): list(table_rows(outcomes, kind, by))
        for kind in kinds
        for by in ("clip", "video")
    }
    rows = [{"pain": kind, "by": by, **row} for (kind, by), table in tables.items() for row in table]
    write_csv(folder / "table.csv", list(rows[0]), rows)
    texts = {
        f"{kind.capitalize()} pain, by {by}": text_table(table)
        for (kind, by), table in tables.items()
        if table
    }
    warnings = [f"WARNING. {warning}"] if (warning := background_warning(outcomes)) else []
    with pdf_pages(
        folder / "report.pdf", "Dog pain models", footer="After Table 3 of Zhu et al. 2022."
    ) as pages:
        pages.text("Dog pain models", size=22, bold=True)
        for text in warnings:
            pages.text(text, size=16, bold=True)
        pages.text(about)
        for title, text in texts.items():
            pages.text(title, bold=True)
            pages.columns(text)
        _paint_curves(pages, outcomes)
        for outcome in [one for one in outcomes if one.strips][-1:]:
            _paint_strips(pages, outcome)
    return "\n\n".join([about, *(f"{title}\n{text}" for title, text in texts.items()), *warnings])


def experiment(job: Job, folder: Path, rows: Sequence[Row], protocol: Protocol) -> str:
    clips = examples(job, protocol, protocol.least_dogs)
    return report(clips, [run_row(row, clips, protocol, job) for row in rows], protocol, folder)
