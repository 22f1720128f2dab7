"""DeepLabCut's CSV: labelled pictures, or an analysed video with a likelihood for each point."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from painscope.core.errors import PainscopeError
from painscope.core.language import tr
from painscope.core.output import write_text
from painscope.core.tables import Row, read_rows
from painscope.exchange.labels import (
    WRITER,
    Instance,
    Keypoint,
    LabelledPicture,
    LabelSet,
    check_distinct,
    likeliest_kind,
    sifted,
)
from painscope.exchange.pictures import locate, relative
from painscope.exchange.tally import Tally
from painscope.exchange.upright import on_photos, on_video, stored_video
from painscope.media.files import is_video

NO_ANIMAL = "single"
"""The individual that holds the points of the scene, such as an arena's corners."""
_MODEL_NAME = re.compile(r"DLC|DeepCut|superanimal", re.IGNORECASE)
HEADERS = ("scorer", "individuals", "bodyparts", "coords")
Columns = dict[str, dict[str, dict[str, int]]]
"""By individual, point and coordinate."""


def is_header(cells: list[str]) -> bool:
    return len(cells) > 2 and next(filter(None, cells), "") in HEADERS


def split_header(table: Iterator[Row]) -> tuple[Columns, str, Iterator[Row]]:
    """The columns, the scorer, and the rows below."""
    rows = list(islice(table, len(HEADERS)))
    header = {row[0].lower(): row for row in rows if row[0].lower() in HEADERS}
    if not {"bodyparts", "coords"} <= set(header):
        raise rows[0].problem("DeepLabCut's header needs a bodyparts row and a coords row. Export it again.")
    columns: Columns = {}
    individual = name = ""
    for column, coordinate in enumerate(cell.lower() for cell in header["coords"].cells):
        if coordinate in ("x", "y", "likelihood"):
            # A spreadsheet that merges equal neighbouring cells saves only the first.
            individual = (header["individuals"][column] or individual) if "individuals" in header else ""
            name = header["bodyparts"][column] or name
            if (
                columns.setdefault(individual, {}).setdefault(name, {}).setdefault(coordinate, column)
                != column
            ):
                raise header["bodyparts"].problem(f"{name!r} has two {coordinate} columns. Remove one.")
    for points in columns.values():
        check_distinct(list(points), rows[0].path.name)
        if lacking := [name for name, own in points.items() if not (name and {"x", "y"} <= set(own))]:
            raise header["coords"].problem(
                f"the point {lacking[0]!r} needs a name, an x and a y. Export it again."
            )
    if not columns:
        raise header["coords"].problem("no column is an x or a y. Export it again.")
    body = (row for row in chain(rows, table) if row[0].lower() not in HEADERS)
    scorer = next(filter(None, header["scorer"].cells[1:]), "") if "scorer" in header else ""
    return columns, scorer, within_width(body, max(len(row.cells) for row in header.values()))


def within_width(rows: Iterable[Row], width: int) -> Iterator[Row]:
    for row in rows:
        if any(row.cells[width:]):
            raise row.problem(
                "there are more values than columns. With decimal commas, use semicolons between."
            )
        yield row


def load(path: Path, video: Path | None = None) -> LabelSet:
    table = read_rows(path, is_header, "DeepLabCut's scorer, bodyparts and coords rows")
    columns, scorer, rows = split_header(table)
    first = min(column for points in columns.values() for own in points.values() for column in own.values())
    scene = columns.pop(NO_ANIMAL, {}) if len(columns) > 1 else {}
    names = list(dict.fromkeys(name for points in columns.values() for name in points))
    kind = likeliest_kind(names)
    video = video or video_of(path)
    tally = Tally()
    frames, photos = [], []
    for row in rows:
        written = "/".join(filter(None, row.cells[:first]))
        is_frame = re.fullmatch(r"\d+([.,]0*)?", written)
        if not (is_frame or Path(written).suffix[1:].isalnum()) and (
            row.is_words or not any(row.cells[first:])
        ):
            tally.left_words(row.line)
            continue
        instances = [
            Instance(kind, _points(row, points), None, individual) for individual, points in columns.items()
        ]
        instances = sifted([instance for instance in instances if instance.points], tally)
        tally.add(tr("Left out {points} of no animal (unique body parts)."), len(_points(row, scene)))
        if not written:
            raise row.problem("the row names no picture or frame. Fill in its first column.")
        if is_frame:
            frames.append(
                LabelledPicture(video, instances, frame=int(Row(path, row.line, [written]).number(0)))
            )
        else:
            photos.append((written, instances))
    # Paths start at the project's folder, two above the table; its pictures lie beside it.
    places = locate([written for written, _ in photos], [path.parent, path.parent / "../.."])
    pictures = [LabelledPicture(places[written], instances) for written, instances in photos]
    pictures = on_photos(pictures, tally, tag_ignored=scorer != WRITER) + on_video(frames, video, tally)
    return LabelSet({kind: names}, pictures, tally)


def _points(row: Row, columns: dict[str, dict[str, int]]) -> dict[str, Keypoint]:
    wanted = [column for own in columns.values() for column in own.values()]
    values = dict(zip(wanted, row.numbers(wanted), strict=True))
    points = {}
    for name, own in columns.items():
        x, y = values[own["x"]], values[own["y"]]
        likelihood = values[own["likelihood"]] if "likelihood" in own else math.nan
        if not math.isnan(x + y):
            points[name] = Keypoint(x, y, likelihood=None if math.isnan(likelihood) else likelihood)
    return points


def video_of(table: Path) -> Path:
    """DeepLabCut names a table after its video and then its model, and writes it beside the video or below."""
    starts = [table.stem[: model.start()] for model in _MODEL_NAME.finditer(table.stem)]
    stems = [
        table.stem,
        *(stem for start in reversed(starts) for stem in (start, start.rstrip("_-")) if stem),
    ]
    for folder in (table.parent, table.parent / "videos", table.parent / "..", table.parent / "../videos"):
        videos = {file.stem: file for file in sorted(filter(is_video, folder.glob("*")), reverse=True)}
        if found := next((videos[stem] for stem in stems if stem in videos), None):
            return found
    return table.with_name(f"{stems[-1]}.mp4")


def is_analysed(labels: LabelSet) -> bool:
    """A model's points in one video, which DeepLabCut lists by frame number and not by picture."""
    one_video = len({one.path for one in labels.pictures}) == 1 and labels.pictures[0].frame is not None
    points = (
        point for one in labels.pictures for instance in one.instances for point in instance.points.values()
    )
    return one_video and any(point.likelihood is not None for point in points)


def save(labels: LabelSet, path: Path, tally: Tally) -> None:
    if is_analysed(labels):
        labels = replace(labels, pictures=stored_video(labels.pictures))
    rows = [_by_individual(picture) for picture in labels.pictures]
    individuals = list(dict.fromkeys(name for row in rows for name in row)) or [""]
    every_point = [point for row in rows for instance in row.values() for point in instance.points.values()]
    coordinates = ["x", "y"] + ["likelihood"] * any(point.likelihood is not None for point in every_point)
    columns = [(individual, name) for individual in individuals for name in labels.point_names]
    if not columns:
        raise PainscopeError(
            f"{path.name} would be empty: these labels have boxes only. Choose COCO, YOLO or imglab."
        )
    header = [
        ["scorer", *(WRITER for _ in columns for _ in coordinates)],
        ["individuals", *(_text(individual) for individual, _ in columns for _ in coordinates)],
        ["bodyparts", *(_text(name) for _, name in columns for _ in coordinates)],
        ["coords", *(coordinates * len(columns))],
    ]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(header if len(individuals) > 1 else header[:1] + header[2:])
    for picture, row in zip(labels.pictures, rows, strict=True):
        where = relative(picture.path, path.parent) if picture.frame is None else ""
        cells: list[object] = [
            picture.frame if picture.frame is not None else f"./{where}" if _text(where) != where else where
        ]
        for individual, name in columns:
            point = row[individual].points.get(name) if individual in row else None
            values = (
                (point.x, point.y, 1.0 if point.likelihood is None else point.likelihood) if point else ()
            )
            cells += [round(value, 4) for value in values[: len(coordinates)]] or [""] * len(coordinates)
        writer.writerow(cells)
    write_text(path, text.getvalue())
    tally.add(
        tr("Left out {animals} with a box alone, which DeepLabCut cannot hold."),
        len(labels.instances) - sum(map(len, rows)),
    )


def _text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; after a space it is text."""
    return f" {name}" if name.startswith(tuple("=+-@")) else name


def _by_individual(picture: LabelledPicture) -> dict[str, Instance]:
    named: dict[str, Instance] = {}
    for instance in picture.instances:
        wanted = (instance.individual, *(f"individual{number + 1}" for number in range(len(named) + 1)))
        if instance.points:
            named[next(name for name in wanted if name and name not in named)] = instance
    return named
