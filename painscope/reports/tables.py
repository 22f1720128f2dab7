"""Results as CSV."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from painscope.core.output import whole_file
from painscope.core.results import Json, Result
from painscope.core.species import FEATURES

_GAIT = ("strides", "stride_seconds", "uneven_limb")
COLUMNS = (
    *("path", "status", "message", "species", "sheep_seen", "sheep_judged", "animal", "id", "time"),
    *("x", "y", "w", "h", "level", "worth_a_look", "reason", "score", "pain_probability", *FEATURES),
    *("frames", "pain_evidence", "pain_score", "gait", *_GAIT),
    *("standing", "ears", "lamb", "verdict", "candidate_limbs", "signs"),
)


def result_rows(result: Result) -> Iterator[Json]:
    """One row for each animal, or one for a file that has none."""
    entry = result.to_json(with_frames=False)
    file = {name: entry.get(name) for name in COLUMNS[:6]}
    for number, face in enumerate(entry["faces"], start=1):
        row = {name: face[name] for name in COLUMNS if name in face} | dict(
            zip("xywh", face["box"], strict=True)
        )
        scores = {name: feature["score"] for name, feature in face["features"].items()}
        yield file | {"animal": "sheep", "id": number} | row | scores
    for dog, track in zip(entry["dogs"], (one.track for one in result.dogs), strict=True):
        pain, box = dog["pain"], track.boxes[0].astype(float).round(2).tolist()
        row = {
            "animal": "dog",
            "id": dog["id"],
            "time": round(float(track.times[0]), 6),
            "frames": len(track),
        }
        row |= {
            "pain_evidence": pain["evidence"],
            "pain_score": pain["score"] if pain["evidence"] == "tested" else None,
            "level": pain["level"],
            "reason": dog["gait"].get("reason"),
        }
        row |= {"gait": dog["gait"]["status"]} | {name: dog["gait"][name] for name in (*_GAIT, "verdict")}
        row["candidate_limbs"] = " ".join(dog["gait"]["candidate_limbs"])
        row["signs"] = " ".join(sign["sign"] for sign in dog["gait"]["signs"])
        yield file | row | dict(zip("xywh", box, strict=True))
    for number, other in enumerate(entry.get("animals", []), start=1):
        row = {name: other[name] for name in COLUMNS if name in other} | dict(
            zip("xywh", other["box"], strict=True)
        )
        yield file | {"animal": result.species, "id": number} | row
    if not (entry["faces"] or entry["dogs"] or entry.get("animals")):
        yield file


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    # A spreadsheet would run text that starts like a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Json]) -> None:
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
