"""One animal's points over time, from DeepLabCut's three header rows or from flat NAME_x, NAME_y columns."""

import re
from array import array
from collections.abc import Collection, Iterator, Mapping
from itertools import chain
from pathlib import Path

import numpy as np

from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array
from painscope.core.language import tr
from painscope.core.tables import Row, read_rows
from painscope.core.tracks import MIN_CONFIDENCE
from painscope.exchange import hdf5
from painscope.exchange.clock import Clock
from painscope.exchange.formats import dlc, sleap
from painscope.exchange.formats.other_formats import naming_other_formats
from painscope.exchange.labels import (
    NOWHERE,
    LabelledPicture,
    LabelSet,
    by_anatomy,
    check_distinct,
    mapped_names,
    plain_name,
)
from painscope.exchange.tally import Tally
from painscope.exchange.upright import video_stretch

_FLAT = re.compile(
    r"(.+?)[\s_.:/-]+(x|y|likelihood|score|conf(?:idence)?|prob(?:ability)?|p|vis(?:ibility|ible)?)"
    r"(?:[\s_]*[(\[]?(?:px|pixels?)[)\]]?)?",
    re.IGNORECASE,
)
_STRAY_SHARE = 0.1
"""A second animal with fewer sure points than this share of the first's is a detector's slip, or a passer-by."""


def _is_flat_header(cells: list[str]) -> bool:
    return {"x", "y"} <= {match[2] for cell in cells if (match := _FLAT.fullmatch(cell))}


def read_track(
    path: Path,
    wanted: Collection[str],
    name_map: Mapping[str, str],
    rate: float | None = None,
    tally: Tally | None = None,
) -> tuple[Array, dict[str, Array]]:
    """Frame numbers, and for each wanted point frames x 2 with NaN where it is missing or unsure.

    With the frames a second, a column of times can stand in for one of frames.
    """
    tally = tally or Tally()
    with naming_other_formats(path, for_gait=True):
        columns, clock, rows, stretch = _open(path, tally)
        columns = _wanted_columns(columns, wanted, name_map, path, tally)
        used = [column for points in columns.values() for own in points.values() for column in own.values()]
        values = array("d")
        for row in rows:
            if row.is_words:
                tally.left_words(row.line)
            elif clock.take(row):
                values.extend(row.numbers(used))
    frames = clock.frames(rate, tally)
    table = dict(zip(used, np.frombuffer(values).reshape(len(frames), len(used)).T, strict=True))
    order, points = np.argsort(frames), {}
    for name, own in _one_animal(columns, table, path, tally).items():
        placeholder, unsure = _doubts(own, table)
        tally.left_placeholders(int(placeholder.sum()))
        tally.left_unsure(int(unsure.sum()))
        places = np.column_stack([table[own["x"]], table[own["y"]]]) * stretch
        places[~_sure(own, table)] = np.nan
        points[name] = places[order]
    if points and not any((np.abs(places) > 1.1).any() for places in points.values()):
        tally.add(
            tr("No coordinate is much over 1. If they are shares of the picture, turn them into pixels.")
        )
    seen = sum(int(np.isfinite(places[:, 0]).sum()) for places in points.values())
    tally.conclude(path, rows=len(frames), points=seen)
    return frames[order], points


def _open(path: Path, tally: Tally) -> tuple[dlc.Columns, Clock, Iterator[Row], Array]:
    """The points' columns, what times the rows, the rows, and the shape of a pixel."""
    video = None
    if path.suffix.lower() in dlc.HDF5_SUFFIXES:
        rows, video = dlc.hdf5_rows(path)
    elif path.suffix.lower() == ".slp":
        rows, video = _sleap_rows(path, tally)
    else:
        rows = read_rows(
            path,
            lambda cells: dlc.is_header(cells) or _is_flat_header(cells),
            "NAME_x and NAME_y columns, or DeepLabCut's three rows",
            blank_rows=True,
        )
    header = next(rows)
    if dlc.is_header([cell.lower() for cell in header.cells]):
        columns, _, body = dlc.split_header(row for row in chain([header], rows) if any(row.cells))
        stretch, _ = video_stretch(video := video or dlc.video_of(path))
        if (stretch != 1).any():
            tally.stretched(video)
        return columns, Clock(path, {0: "frame"}), body, stretch
    body = dlc.within_width((row for row in rows if row.cells != header.cells), len(header.cells))
    others = {column: cell for column, cell in enumerate(header.cells) if not _FLAT.fullmatch(cell)}
    return {"": _flat_columns(header)}, Clock(path, others), body, np.ones(2)


def _sleap_rows(path: Path, tally: Tally) -> tuple[Iterator[Row], Path]:
    with hdf5.opened(path, "a SLEAP file") as file:
        kinds, frames = sleap.read_frames(file, path, tally)
        videos = {source for source, _, instances, _ in frames if instances}
        if len(videos) != 1:
            raise PainscopeError(
                f"{path.name} holds the points of {len(videos)} videos. Save one video's alone."
            )
        video = sleap.sources_of(file, path)[videos.pop()].files[0]
    pictures = [
        LabelledPicture(video, instances, frame=index) for _, index, instances, _ in frames if instances
    ]
    layout = dlc.Layout.of(LabelSet(kinds, pictures), path)
    table = layout.table(pictures, [(str(one.frame),) for one in pictures], likelihoods=True)
    return dlc.rows_of(table, path), video


def _flat_columns(header: Row) -> dict[str, dict[str, int]]:
    columns: dict[str, dict[str, int]] = {}
    spellings: dict[str, str] = {}
    seen = set()
    for number, cell in enumerate(header.cells):
        if match := _FLAT.fullmatch(cell):
            name, ending = spellings.setdefault(plain_name(match[1]), match[1]), match[2].lower()
            if (name, ending) in seen:
                raise header.problem(f"the column {cell!r} stands twice. Remove one.")
            seen.add((name, ending))
            columns.setdefault(name, {}).setdefault(ending if ending in ("x", "y") else "likelihood", number)
    if halves := [name for name, own in columns.items() if ("x" in own) != ("y" in own)]:
        raise header.problem(f"the point {halves[0]!r} needs both an x and a y column. Add the other.")
    return {name: own for name, own in columns.items() if "x" in own}


def _wanted_columns(
    columns: dlc.Columns, wanted: Collection[str], name_map: Mapping[str, str], path: Path, tally: Tally
) -> dlc.Columns:
    """Under our names."""
    theirs = list(dict.fromkeys(name for points in columns.values() for name in points))
    mapped, spelt = mapped_names(theirs, name_map, tally), {plain_name(name): name for name in wanted}
    renamed = [mapped.get(name, name) for name in theirs]
    mapped = by_anatomy(renamed, wanted, tally) | mapped
    ours = {name: spelt[key] for name in theirs if (key := plain_name(mapped.get(name, name))) in spelt}
    check_distinct(list(ours.values()), f"{path.name} with its mapping")
    unused = [name for name in theirs if name not in ours]
    tally.add(
        tr("Left out the columns of {points} that gait does not use: {example}."),
        len(unused),
        ", ".join(unused),
    )
    return {
        individual: {ours[name]: own for name, own in points.items() if name in ours}
        for individual, points in columns.items()
    }


def _doubts(own: dict[str, int], table: dict[int, Array]) -> tuple[Array, Array]:
    """The rows in which a point only fills its place, and the others in which a model doubts it."""
    x, y = table[own["x"]], table[own["y"]]
    placeholder = (x == y) & np.isin(x, (0, *NOWHERE))
    unsure = table[own["likelihood"]] < MIN_CONFIDENCE if "likelihood" in own else False
    return placeholder, unsure & ~placeholder & ~np.isnan(x + y)


def _sure(own: dict[str, int], table: dict[int, Array]) -> Array:
    return ~(np.logical_or(*_doubts(own, table)) | np.isnan(table[own["x"]] + table[own["y"]]))


def _one_animal(
    columns: dlc.Columns, table: dict[int, Array], path: Path, tally: Tally
) -> dict[str, dict[str, int]]:
    """The model zoo writes columns for ten animals, however many it saw."""
    found = {
        individual: sum(int(_sure(own, table).sum()) for own in points.values())
        for individual, points in columns.items()
        if individual != dlc.NO_ANIMAL or len(columns) == 1
    }
    first, *others = sorted(found, key=lambda individual: -found[individual])
    if rivals := [other for other in others if found[other] > _STRAY_SHARE * found[first]]:
        raise PainscopeError(
            f"{path.name} holds {1 + len(rivals)} animals: {', '.join([first, *rivals])}. Keep the columns of one."
        )
    for other in others:
        if found[other]:
            tally.add(tr("Left out {animals} seen only briefly, such as {example}."), example=other)
        else:
            tally.add(tr("Left out the empty columns of {animals}, such as {example}."), example=other)
    return columns.get(dlc.NO_ANIMAL, {}) | columns[first]
