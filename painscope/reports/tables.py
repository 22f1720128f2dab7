"""Results as CSV."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from painscope.core.results import Json, Result
from painscope.core.scale import FEATURES
from painscope.media.output import whole_file

COLUMNS = (
    *("path", "status", "message", "species", "sheep_seen", "sheep_judged", "animal", "id", "time"),
    *("x", "y", "w", "h", "level", "worth_a_look", "reason", "score", "pain_probability", *FEATURES),
    *("frames", "pain_evidence", "pain_score", "gait", "strides", "stride_seconds", "uneven_limb"),
)


def result_rows(result: Result) -> Iterator[Json]:
    """One row for each animal, or one for a file that has none."""
    entry = result.to_json()
    file = {name: entry.get(name) for name in COLUMNS[:6]}
    for number, face in enumerate(entry["faces"], start=1):
        row = {name: face[name] for name in COLUMNS if name in face} | dict(
            zip("xywh", face["box"], strict=True)
        )
        scores = {name: feature["score"] for name, feature in face["features"].items()}
        yield file | {"animal": "sheep", "id": number} | row | scores
    for dog in entry["dogs"]:
        first, pain = dog["frames"][0], dog["pain"]
        row = {"animal": "dog", "id": dog["id"], "time": first["time"], "frames": len(dog["frames"])}
        row |= {
            "pain_evidence": pain["evidence"],
            "pain_score": pain["score"],
            "reason": dog["gait"].get("reason"),
        }
        row |= {"gait": dog["gait"]["status"]} | {name: dog["gait"][name] for name in COLUMNS[-3:]}
        yield file | row | dict(zip("xywh", first["box"], strict=True))
    if not entry["faces"] and not entry["dogs"]:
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
