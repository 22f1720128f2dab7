"""A visit's measures as CSV."""

from pathlib import Path

from painscope.editing.visits import VisitRecord
from painscope.findings.gait.gait import LIMB_MEASURES, MEASURES
from painscope.findings.gait.signs import LIMB_WORDS
from painscope.reports.tables import write_csv

_MEASURE = ("measure", "title", "mean", "spread", "low", "high", "strides")
_COLUMNS = (
    *("patient", "date", "gait", "uneven_limb"),
    *_MEASURE,
    *("verdict", "candidate_limbs", "signs", "vet_limb", "vet_grade"),
)
_TITLES = MEASURES | {
    f"{limb}_{name}": f"{title}, {words}"
    for limb, words in LIMB_WORDS.items()
    for name, title in LIMB_MEASURES.items()
}


def write_measures(path: Path, record: VisitRecord) -> None:
    """A score or a goniometer's reading has only a mean."""
    gait, visit = record.gait, record.visit
    opening = (record.patient, visit.date, gait.kind or "not_assessable", gait.uneven_limb)
    signs = " ".join(sign.name for sign in gait.signs)
    findings = (gait.verdict.value, " ".join(gait.candidate_limbs), signs, visit.limb, visit.grade)
    measures: list[tuple[object, ...]] = [
        (
            name,
            _TITLES[name],
            *(round(value, 4) for value in (one.mean, one.spread, one.low, one.high, one.strides)),
        )
        for name, one in gait.measures.items()
    ]
    measures += [
        (name, record.file.scales[name].quantity.title, value, *[None] * 4)
        for name, value in record.measurements.items()
    ]
    rows = measures or [(None,) * len(_MEASURE)]
    write_csv(path, _COLUMNS, [dict(zip(_COLUMNS, (*opening, *row, *findings), strict=True)) for row in rows])
