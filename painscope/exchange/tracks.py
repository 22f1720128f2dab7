"""One animal's points over time, from DeepLabCut's three header rows or from flat NAME_x, NAME_y columns."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np

from painscope.core.dogs import MIN_CONFIDENCE
from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array
from painscope.core.tables import Row, read_rows
from painscope.exchange import dlc
from painscope.exchange.labels import check_distinct, plain_name

_FLAT = re.compile(r"(.+?)[\s_.-]+(x|y|likelihood|score|confidence)", re.IGNORECASE)
_FRAME_COLUMNS = {"frame", "frames", "frameidx", "frameindex", "framenumber", "index", ""}


def _is_flat_header(cells: list[str]) -> bool:
    return sum(bool(_FLAT.fullmatch(cell)) for cell in cells) >= 2


def read_track(
    path: Path, wanted: Collection[str], name_map: Mapping[str, str]
) -> tuple[Array, dict[str, Array]]:
    """Frame numbers, and for each wanted point frames x 2 with NaN where it is missing or unsure."""
    rows = read_rows(
        path,
        lambda cells: dlc.is_header(cells) or _is_flat_header(cells),
        "NAME_x and NAME_y columns, or DeepLabCut's three rows",
    )
    frame_column: int | None = 0
    if dlc.is_header([cell.lower() for cell in rows[0].cells]):
        individuals, body = dlc.split_header(rows)
        if len(individuals.keys() - {"single"}) > 1:
            raise PainscopeError(f"{path.name} holds {len(individuals)} animals. Keep the columns of one.")
        columns = {name: own for points in individuals.values() for name, own in points.items()}
    else:
        header, body = rows[0], [row for row in rows[1:] if row.cells != rows[0].cells]
        columns = _flat_columns(header)
        dlc.check_widths(body, len(header.cells))
        named = [number for number, cell in enumerate(header.cells) if plain_name(cell) in _FRAME_COLUMNS]
        frame_column = next((number for number in named if header[number] or not number), None)
    ours = {plain_name(name): name for name in wanted}
    renames = {plain_name(theirs): plain_name(name) for theirs, name in name_map.items()}
    known = [
        (ours[key], own)
        for name, own in columns.items()
        if (key := renames.get(plain_name(name), plain_name(name))) in ours
    ]
    check_distinct([name for name, _ in known], f"{path.name} with its mapping")
    frames = _frames(body, frame_column)
    order = np.argsort(frames)
    return frames[order], {name: _places(body, own)[order] for name, own in known}


def _flat_columns(header: Row) -> dict[str, dict[str, int]]:
    columns: dict[str, dict[str, int]] = {}
    for number, cell in enumerate(header.cells):
        if match := _FLAT.fullmatch(cell):
            coordinate = match[2].lower() if len(match[2]) == 1 else "likelihood"
            if columns.setdefault(plain_name(match[1]), {}).setdefault(coordinate, number) != number:
                raise header.problem(f"the column {cell!r} stands twice. Remove one.")
    if halves := [name for name, own in columns.items() if ("x" in own) != ("y" in own)]:
        raise header.problem(f"the point {halves[0]!r} needs both an x and a y column. Add the other.")
    return {name: own for name, own in columns.items() if "x" in own}


def _frames(rows: list[Row], column: int | None) -> Array:
    if column is None:
        return np.arange(len(rows), dtype=float)
    frames = [row.number(column) for row in rows]
    lines: dict[float, int] = {}
    for row, frame in zip(rows, frames, strict=True):
        if not frame.is_integer():
            raise row.problem("the frame is not a whole number. Correct it, or remove the row.")
        if lines.setdefault(frame, row.line) != row.line:
            raise row.problem(
                f"frame {frame:.0f} is also in line {lines[frame]}. Keep one animal, with one row a frame."
            )
    return np.array(frames)


def _places(rows: list[Row], columns: dict[str, int]) -> Array:
    places = np.array([(row.number(columns["x"]), row.number(columns["y"])) for row in rows]).reshape(-1, 2)
    if "likelihood" in columns:
        places[np.array([row.number(columns["likelihood"]) for row in rows]) < MIN_CONFIDENCE] = np.nan
    return np.where(np.isnan(places).any(axis=1, keepdims=True), np.nan, places)
