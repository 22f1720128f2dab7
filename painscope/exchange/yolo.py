"""YOLO pose, as Ultralytics reads it: a YAML file, and a text file for each picture."""

import math
from pathlib import Path

import msgspec
import numpy as np
import yaml

from painscope.core.errors import PainscopeError
from painscope.core.geometry import box_around, centre, intersection
from painscope.core.output import write_text
from painscope.core.species import mirror_order
from painscope.core.tables import Row, read_text
from painscope.exchange.labels import (
    Instance,
    Keypoint,
    LabelledPicture,
    LabelSet,
    check_distinct,
    picture_path,
)
from painscope.exchange.pictures import size_of
from painscope.media.files import PHOTO_SUFFIXES, check_readable, expand
from painscope.media.photos import photo_size

IMAGES = "images/train"
_MAX_POINTS = 1000


class _Dataset(msgspec.Struct):
    kpt_shape: tuple[int, int]
    names: list[str | int] | dict[int, str | int]
    kpt_names: dict[int | str, list[str]] | list[str] = []
    path: str | None = None
    train: str | list[str] | None = None
    val: str | list[str] | None = None
    test: str | list[str] | None = None


def load(path: Path) -> LabelSet:
    try:
        data = msgspec.convert(yaml.safe_load(read_text(path)), _Dataset, strict=False)
    except (yaml.YAMLError, ValueError, msgspec.ValidationError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise PainscopeError(
            f"{path.name} is not a YOLO pose file ({cause}). It needs names and kpt_shape."
        ) from error
    count, values = data.kpt_shape
    if values not in (2, 3) or not 0 < count <= _MAX_POINTS:
        raise PainscopeError(
            f"In {path.name}, kpt_shape must be the number of points, then 2 or 3. Correct it."
        )
    classes = {
        number: str(name)
        for number, name in (data.names.items() if isinstance(data.names, dict) else enumerate(data.names))
    }
    kinds = {}
    for number, kind in classes.items():
        given = (
            data.kpt_names
            if isinstance(data.kpt_names, list)
            else data.kpt_names.get(number) or data.kpt_names.get(kind)
        )
        kinds[kind] = given or [f"point_{point}" for point in range(count)]
        check_distinct(kinds[kind], path.name)
        if len(kinds[kind]) != count:
            raise PainscopeError(
                f"In {path.name}, kpt_names does not name the {count} points of kpt_shape. Correct it."
            )
    pictures = []
    for photo in _photos(path, data):
        check_readable(photo)
        picture, table = LabelledPicture(photo, size=photo_size(photo)), _label_path(photo)
        for line, text in enumerate(read_text(table).splitlines() if table.exists() else [], start=1):
            if text.strip():
                picture.instances.append(
                    _instance(Row(table, line, text.split()), classes, kinds, values, size_of(picture))
                )
        pictures.append(picture)
    return LabelSet(kinds, pictures)


def _photos(path: Path, data: _Dataset) -> list[Path]:
    found: list[Path] = []
    for split in (data.train, data.val, data.test):
        for entry in [split] if isinstance(split, str) else split or []:
            # `path` is often a folder of the machine that wrote the file, and Roboflow starts with a stray ../
            roots = [picture_path(path.parent, data.path or ""), path.parent]
            places = [
                picture_path(root, name) for root in roots for name in (entry, entry.removeprefix("../"))
            ]
            place = next((place for place in places if place.exists()), None)
            if place and place.is_file():
                found += [
                    picture_path(place.parent, line.strip())
                    for line in read_text(place).splitlines()
                    if line.strip()
                ]
            elif place:
                found += [
                    Path(file) for file in expand([place]) if Path(file).suffix.lower() in PHOTO_SUFFIXES
                ]
    if not found:
        raise PainscopeError(f"{path.name} leads to no pictures. Check its path, train and val.")
    return list(dict.fromkeys(found))


def _label_path(photo: Path) -> Path:
    parts = list(photo.parts)
    if "images" in parts:
        parts[len(parts) - 1 - parts[::-1].index("images")] = "labels"
    return Path(*parts).with_suffix(".txt")


def _instance(
    row: Row, classes: dict[int, str], kinds: dict[str, list[str]], values: int, size: tuple[int, int]
) -> Instance:
    numbers = [row.number(column) for column in range(len(row.cells))]
    kind = classes.get(int(numbers[0])) if numbers[0].is_integer() else None
    if kind is None:
        raise row.problem(f"{row[0]!r} is not one of the classes in the YAML file. Correct it.")
    if len(numbers) != (needed := 5 + values * len(kinds[kind])):
        raise row.problem(
            f"there are {len(numbers)} values, and kpt_shape asks for {needed}. Correct either."
        )
    if math.isnan(sum(numbers[1:5])) or max(map(abs, numbers[1:5])) > 2:
        raise row.problem("the box is not in shares of the picture, from 0 to 1. Export it again.")
    points = {}
    for name, (x, y, *visibility) in zip(
        kinds[kind], np.reshape(numbers[5:], (-1, values)).tolist(), strict=True
    ):
        if (visibility[0] > 0 if visibility else x > 0 or y > 0) and not math.isnan(x + y):
            points[name] = Keypoint(x * size[0], y * size[1], hidden=visibility == [1])
    box = box_around(numbers[1:3], numbers[3:5]) * (size * 2)
    return Instance(kind, points, tuple(box.tolist()) if box[2:].min() > 0 else None)


def save(labels: LabelSet, path: Path) -> list[str]:
    """The pictures must already be in `IMAGES`, beside the file."""
    names, classes, outside = labels.point_names, list(labels.kinds), 0
    for picture in labels.pictures:
        size, lines = np.array(size_of(picture)), []
        for instance in picture.instances:
            box = intersection(instance.any_box, np.array([0, 0, *size]))
            values = [*centre(box).clip(0, size) / size, *box[2:] / size]
            for point in map(instance.points.get, names):
                place = np.array([point.x, point.y]) if point else np.zeros(2)
                inside = np.abs(place.clip(0, size) - place).max() <= 0.3
                values += (
                    [*place.clip(0, size) / size, 1 if point.hidden else 2] if point and inside else [0, 0, 0]
                )
                outside += not inside
            lines.append(
                " ".join([str(classes.index(instance.kind)), *(f"{value:.8g}" for value in values)]) + "\n"
            )
        write_text(_label_path(picture.path), "".join(lines))
    dataset = {
        "train": IMAGES,
        "val": IMAGES,
        "names": dict(enumerate(classes)),
        "kpt_shape": [len(names), 3],
    }
    dataset |= {
        "flip_idx": mirror_order(names),
        "kpt_names": {number: list(names) for number in range(len(classes))},
    }
    write_text(path, yaml.safe_dump(dataset, sort_keys=False, default_flow_style=None, allow_unicode=True))
    return (
        [f"YOLO cannot hold a point outside its picture: {outside} are written as missing."]
        if outside
        else []
    )
