"""DeepLabCut's CSV: labelled pictures, or an analysed video with a likelihood for each point."""

import csv
import glob
import io
import math
from pathlib import Path

from painscope.core.errors import PainscopeError
from painscope.core.output import write_text
from painscope.core.tables import Row, read_rows
from painscope.exchange.labels import (
    Instance,
    Keypoint,
    LabelledPicture,
    LabelSet,
    check_distinct,
    likeliest_kind,
    picture_path,
)
from painscope.exchange.pictures import relative
from painscope.media.files import is_video

HEADERS = ("scorer", "individuals", "bodyparts", "coords")
Columns = dict[str, dict[str, dict[str, int]]]
"""By individual, point and coordinate."""


def is_header(cells: list[str]) -> bool:
    return len(cells) > 2 and next(filter(None, cells)) in HEADERS


def split_header(rows: list[Row]) -> tuple[Columns, list[Row]]:
    header = {row[0].lower(): row for row in rows[: len(HEADERS)] if row[0].lower() in HEADERS}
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
    body = [row for row in rows[len(header) :] if row[0].lower() not in HEADERS]
    check_widths(body, max(len(row.cells) for row in rows[: len(header)]))
    return columns, body


def check_widths(rows: list[Row], width: int) -> None:
    for row in rows:
        if any(row.cells[width:]):
            raise row.problem(
                "there are more values than columns. With decimal commas, use semicolons between."
            )


def load(path: Path) -> LabelSet:
    columns, rows = split_header(read_rows(path, is_header, "DeepLabCut's scorer, bodyparts and coords rows"))
    names = list(dict.fromkeys(name for points in columns.values() for name in points))
    kind, video = likeliest_kind(names), _video_beside(path)
    first = min(column for points in columns.values() for own in points.values() for column in own.values())
    pictures = []
    for row in rows:
        instances = [
            Instance(kind, _points(row, points), None, individual) for individual, points in columns.items()
        ]
        instances = [instance for instance in instances if instance.points]
        written = "/".join(filter(None, row.cells[:first]))
        if not written:
            raise row.problem("the row names no picture or frame. Fill in its first column.")
        if written.replace(",", ".").removesuffix(".0").isdecimal():
            pictures.append(LabelledPicture(video, instances, frame=int(row.number(0))))
        else:
            pictures.append(LabelledPicture(_find(path.parent, written), instances))
    return LabelSet({kind: names}, pictures)


def _points(row: Row, columns: dict[str, dict[str, int]]) -> dict[str, Keypoint]:
    points = {}
    for name, own in columns.items():
        x, y = row.number(own["x"]), row.number(own["y"])
        likelihood = row.number(own["likelihood"]) if "likelihood" in own else math.nan
        if not (math.isnan(x) or math.isnan(y)):
            points[name] = Keypoint(x, y, likelihood=None if math.isnan(likelihood) else likelihood)
    return points


def _video_beside(path: Path) -> Path:
    """DeepLabCut names its table after the video, then DLC and the model."""
    stem = path.stem.split("DLC")[0].rstrip("_-")
    beside = sorted(file for file in path.parent.glob(f"{glob.escape(stem)}.*") if is_video(file))
    return beside[0] if beside else path.with_name(f"{stem}.mp4")


def _find(folder: Path, written: str) -> Path:
    """Paths start at the project's folder, two above the table; its pictures lie beside it."""
    plain = picture_path(folder, written)
    places = [plain, picture_path(folder / "../..", written), folder / plain.name]
    return next((place for place in places if place.is_file()), plain)


def is_analysed(labels: LabelSet) -> bool:
    """A model's points in one video, which DeepLabCut lists by frame number and not by picture."""
    one_video = len({one.path for one in labels.pictures}) == 1 and labels.pictures[0].frame is not None
    points = (
        point for one in labels.pictures for instance in one.instances for point in instance.points.values()
    )
    return one_video and any(point.likelihood is not None for point in points)


def save(labels: LabelSet, path: Path) -> list[str]:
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
        ["scorer", *("Painscope" for _ in columns for _ in coordinates)],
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
    hidden = sum(point.hidden for point in every_point)
    return (
        [f"DeepLabCut cannot mark a point as hidden: {hidden} are written as plain points."] if hidden else []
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
