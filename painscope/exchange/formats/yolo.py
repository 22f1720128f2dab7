"""YOLO pose, as Ultralytics reads it: a YAML file, and a text file for each picture."""

import math
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import yaml

from painscope.core.errors import PainscopeError
from painscope.core.geometry import box_around, centre, intersection
from painscope.core.language import tr
from painscope.core.output import write_text
from painscope.core.species import twins
from painscope.core.tables import Row, read_text
from painscope.exchange.dog_skeletons import STANFORD_ORDER
from painscope.exchange.labels import (
    NOWHERE,
    Instance,
    LabelledPicture,
    LabelSet,
    are_likelihoods,
    flagged_points,
    named_points,
    numbered_name,
    picture_path,
    sifted,
)
from painscope.exchange.pictures import locate, size_of
from painscope.exchange.tally import Tally
from painscope.exchange.upright import moved
from painscope.media.files import PHOTO_SUFFIXES, expand

IMAGES = "images/train"
_MAX_POINTS, _MAX_CLASSES = 1000, 10_000
_MAX_SHARE = 2
"""Of the picture's size. A point may lie somewhat outside it."""
_SUBSETS = ("train", "val", "valid", "validation", "test", "minival")
_NULLS = ("", "~", "null", "None")


class _Dataset(msgspec.Struct):
    kpt_shape: tuple[int, int]
    names: list[str] | dict[int, str] = []
    nc: int = 0
    kpt_names: dict[str, list[str]] | list[str] = []
    flip_idx: list[int] = []
    path: str = ""


def load(path: Path) -> LabelSet:
    try:
        # This loader leaves every value as text: `0` and `'0'` are one key, and a class called `no` keeps its name.
        given = yaml.load(read_text(path), yaml.BaseLoader)
        given = {key: own for key, own in msgspec.convert(given, dict[str, Any]).items() if own not in _NULLS}
        data = msgspec.convert(given, _Dataset, strict=False)
    except (yaml.YAMLError, ValueError, msgspec.ValidationError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise PainscopeError(
            f"{path.name} is not a YOLO pose file ({cause}). It needs names and kpt_shape."
        ) from error
    if data.kpt_shape[1] not in (2, 3) or not 0 < data.kpt_shape[0] <= _MAX_POINTS:
        raise PainscopeError(
            f"In {path.name}, kpt_shape must be the number of points, then 2 or 3. Correct it."
        )
    classes, tally = _classes(data, path), Tally()
    # `path` is often a folder of the machine that wrote the file.
    roots = [picture_path(path.parent, data.path), path.parent]
    photos, lost_subsets = _photos(given, roots)
    if not photos:
        raise PainscopeError(f"{path.name} leads to no pictures. Check its path, train and val.")
    tables = {photo: _label_file(photo) for photo in photos}
    if not any(table.exists() for table in tables.values()):
        raise PainscopeError(
            f"No picture of {path.name} has a label file: that of {photos[0].name} would be "
            f"{_label_path(photos[0])}. Put them there, in a folder called labels in small letters."
        )
    pictures = []
    for photo, table in tables.items():
        try:
            size = size_of(LabelledPicture(photo))
        except PainscopeError as error:
            tally.problems.append(str(error))
            continue
        if table.exists():
            instances = sifted(_instances(table, classes, data.kpt_shape), tally)
        else:
            instances = []
            tally.add(
                tr("Took {pictures} with no label file, such as {example}, to show no animal."), 1, photo.name
            )
        pictures.append(moved(LabelledPicture(photo, instances), np.diag(size) @ np.eye(2, 3), size))
    _count_unread(path, roots, list(tables.values()), lost_subsets, tally)
    kinds = dict(classes.values())
    return LabelSet(kinds, pictures, tally, _stated_twins(data, kinds, path, tally))


def _classes(data: _Dataset, path: Path) -> dict[int, tuple[str, list[str]]]:
    """Each one's name and points, by its number."""
    listed = data.names or [f"class_{number}" for number in range(min(data.nc, _MAX_CLASSES))]
    kinds = listed if isinstance(listed, dict) else dict(enumerate(listed))
    by_class = (
        data.kpt_names if isinstance(data.kpt_names, dict) else dict.fromkeys(kinds.values(), data.kpt_names)
    )
    if unknown := set(by_class) - {*kinds.values(), *map(str, kinds)}:
        raise PainscopeError(
            f"In {path.name}, kpt_names is for {min(unknown)!r}, which is no class. Correct it."
        )
    count = data.kpt_shape[0]
    # With several classes, kpt_shape counts the points of the one that has most.
    if max(map(len, by_class.values()), default=0) not in (0, count):
        raise PainscopeError(
            f"In {path.name}, kpt_names does not name the {count} points of kpt_shape. Correct it."
        )
    if not by_class and count == len(STANFORD_ORDER) and "dog-pose" in f"{path.name} {data.path}":
        # Ultralytics' file did not always name its points.
        by_class = dict.fromkeys(kinds.values(), STANFORD_ORDER)
    classes = {}
    for number, kind in kinds.items():
        names = by_class.get(str(number)) or by_class.get(kind, [])
        classes[number] = kind, named_points(names + [""] * (count - len(names)), path.name)
    if len({(kind, *names) for kind, names in classes.values()}) > len(set(kinds.values())):
        raise PainscopeError(f"In {path.name}, two classes with different points have one name. Rename one.")
    return classes


def _stated_twins(data: _Dataset, kinds: dict[str, list[str]], path: Path, tally: Tally) -> dict[str, str]:
    order, names = data.flip_idx, next(iter(kinds.values()), [])
    if not order:
        return {}
    if sorted(order) != list(range(len(names))) or any(order[n] != at for at, n in enumerate(order)):
        tally.add(tr("The flip_idx of {example} does not pair its points, and is not used."), 1, path.name)
        return {}
    stated = {name: names[n] for name, n in zip(names, order, strict=True) if names[n] != name}
    if wrong := [f"{a} and {b}" for a, b in twins(names).items() if stated.get(a) != b]:
        tally.add(
            tr(
                "The file's flip_idx does not exchange {example}. A model trained with it confuses left and "
                "right, and so may labels on mirrored copies. The points are paired by their names instead."
            ),
            example=wrong[0],
        )
    return stated


def _photos(given: dict[str, Any], roots: list[Path]) -> tuple[list[Path], list[str]]:
    """And the subsets that are not there. CVAT lists each subset under a name that its user chose."""
    entries = {
        entry: key
        for key, own in given.items()
        for entry in (own if isinstance(own, list) else [own])
        if isinstance(entry, str)
        and key not in (*_Dataset.__struct_fields__, "download")
        and (key.lower() in _SUBSETS or entry.endswith(".txt") or "images" in entry.split("/"))
    }
    found: list[Path] = []
    lost = []
    for entry, place in locate(list(entries), roots).items():
        if place.is_dir():
            found += [file for file in map(Path, expand([place])) if file.suffix.lower() in PHOTO_SUFFIXES]
        elif place.exists():
            lines = list(filter(None, map(str.strip, read_text(place).splitlines())))
            found += locate(lines, [place.parent, *roots]).values()
        else:
            lost.append(f"{entries[entry]}: {entry}")
    return list({photo.parent.resolve() / photo.name: photo for photo in found}.values()), lost


def _label_path(photo: Path) -> Path:
    parts = list(photo.parts)
    if "images" in parts:
        parts[len(parts) - 1 - parts[::-1].index("images")] = "labels"
    return Path(*parts).with_suffix(".txt")


def _label_file(photo: Path) -> Path:
    usual = _label_path(photo)
    return usual if usual.exists() else photo.with_suffix(".txt")


def _count_unread(
    path: Path, roots: list[Path], read: list[Path], lost_subsets: list[str], tally: Tally
) -> None:
    patterns = ("[Ll]abels/**/*.txt", "*/[Ll]abels/*.txt")
    present = {file.resolve() for root in roots for pattern in patterns for file in root.glob(pattern)}
    unread = sorted(
        file
        for file in present - {table.resolve() for table in read}
        if file.name != "classes.txt" and not file.name.startswith(".")
    )
    if lost_subsets:
        subsets = ", ".join(lost_subsets)
        if unread:
            tally.problems.append(f"{path.name} lists {subsets}, which does not exist. Correct that path.")
        else:
            tally.add(tr("Did not find {example}, which the file lists."), example=subsets)
    if unread:
        tally.add(
            tr("Left out the labels in {files} that no listed picture leads to, such as {example}."),
            len(unread),
            unread[0],
        )


def _instances(
    table: Path, classes: dict[int, tuple[str, list[str]]], shape: tuple[int, int]
) -> list[Instance]:
    """In shares of the picture."""
    lines = enumerate(read_text(table).splitlines(), start=1)
    rows = [Row(table, line, text.split()) for line, text in lines if text.strip()]
    count, width = shape
    needed = 5 + count * width
    values = [row.numbers(list(range(len(row.cells)))) for row in rows]
    by_model = width == 3 and any(are_likelihoods(numbers[7:needed:3]) for numbers in values)
    instances = []
    for row, numbers in zip(rows, values, strict=True):
        if not numbers[0].is_integer() or int(numbers[0]) not in classes:
            raise row.problem(f"{row[0]!r} is not one of the classes in the YAML file. Correct it.")
        # A model may add the box's confidence, and a tracker the animal's number.
        if not 0 <= len(numbers) - needed <= by_model + (shape != (1, 2)):
            raise row.problem(
                f"there are {len(numbers)} values, and kpt_shape asks for {needed}. Correct either."
            )
        if math.isnan(sum(numbers[1:5])) or max(map(abs, numbers[1:5])) > _MAX_SHARE:
            raise row.problem("the box is not in shares of the picture, from 0 to 1. Export it again.")
        kind, names = classes[int(numbers[0])]
        triples = numbers[5:needed]
        if width == 2:
            pairs = zip(triples[::2], triples[1::2], strict=True)
            triples = [value for x, y in pairs for value in (x, y, 2 * (min(x, y) >= 0 and x + y > 0))]
        points = flagged_points(names, triples, by_model)
        for name, at in points.items():
            if max(abs(at.x), abs(at.y)) > _MAX_SHARE and not (at.x == at.y and at.x in NOWHERE):
                raise row.problem(
                    f"{name} is at {at.x:g}, {at.y:g}, which looks like pixels. YOLO needs shares of the picture, "
                    "from 0 to 1: divide by its width and height."
                )
        box = tuple(box_around(numbers[1:3], numbers[3:5]).tolist()) if min(numbers[3:5]) > 0 else None
        tracked = len(numbers) > needed and numbers[-1].is_integer()
        instances.append(Instance(kind, points, box, f"track{numbers[-1]:.0f}" if tracked else ""))
    return instances


def save(labels: LabelSet, path: Path, tally: Tally) -> None:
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
    dataset: dict[str, object] = {
        "train": IMAGES,
        "val": IMAGES,
        "names": dict(enumerate(classes)),
        "kpt_shape": [len(names), 3],
    }
    pairs = labels.twins
    # Without flip_idx Ultralytics mirrors no picture, which is right where the sides are not known.
    if pairs or names != list(map(numbered_name, range(len(names)))):
        dataset["flip_idx"] = [names.index(pairs.get(name, name)) for name in names]
    dataset["kpt_names"] = {number: list(names) for number in range(len(classes))}
    write_text(path, yaml.safe_dump(dataset, sort_keys=False, default_flow_style=None, allow_unicode=True))
    tally.add(tr("Wrote {points} outside the picture as missing: YOLO cannot hold such a point."), outside)
