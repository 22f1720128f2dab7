"""Results as CSV."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from painscope.core.animals import Json
from painscope.core.geometry import rounded
from painscope.core.output import whole_file
from painscope.core.results import Result
from painscope.core.species import FEATURES

COLUMNS = (
    *("path", "status", "message", "species", "sheep_seen", "sheep_judged", "animal", "id", "time"),
    *("x", "y", "w", "h", "level", "worth_a_look", "reason", "score", "pain_probability", *FEATURES),
    *("frames", "pain_evidence", "pain_score", "gait", "strides", "stride_seconds", "uneven_limb"),
    *("standing", "ears", "lamb", "verdict", "candidate_limbs", "signs"),
)


def result_rows(result: Result) -> Iterator[Json]:
    """One row for each animal, or one for a file that has none."""
    file = {name: getattr(result, name) for name in COLUMNS[:6]}
    for animal in sorted(result.animals, key=lambda one: not one.species.scale):
        track = animal.track
        place = track.row(animal.key_frame or 0) or 0
        row = {"animal": animal.species.name, "id": animal.id, "time": rounded(track.times[place], 6)}
        row |= dict(zip("xywh", rounded(track.boxes[place], 2), strict=True))
        row |= {"frames": len(track)} if animal.key_frame is None else {}
        yield file | row | {name: cell for finding in animal.findings for name, cell in finding.row().items()}
    if not result.animals:
        yield file


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    # A spreadsheet would run text that starts like a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Json]) -> None:
    """A column that only some rows have goes after these."""
    rows = list(rows)
    columns = list(dict.fromkeys([*columns, *(name for row in rows for name in row)]))
    # Excel reads UTF-8 only after a byte order mark.
    with (
        whole_file(path) as scratch,
        scratch.open("w", newline="", encoding="utf-8-sig", errors="replace") as file,
    ):
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)


def text_table(rows: Sequence[Json]) -> str:
    """In columns of fixed width, the first to the left and the rest to the right."""
    lines = [list(rows[0]), *([_printed(value) for value in row.values()] for row in rows)]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip() for name, *cells in lines
    )


def _printed(value: object) -> str:
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
