"""Reads and writes labels in whichever format."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from painscope.core.errors import PainscopeError
from painscope.core.language import tr
from painscope.core.output import unused_path
from painscope.core.tables import read_json
from painscope.exchange import coco, dlc, imglab, yolo
from painscope.exchange.labels import LabelSet
from painscope.exchange.other_formats import naming_other_formats
from painscope.exchange.pictures import Check, extracted
from painscope.exchange.tally import Tally

Format = Literal["coco", "dlc", "yolo", "imglab"]
FORMATS: dict[Format, tuple[str, str]] = {
    "coco": ("COCO keypoints", "labels.json"),
    "dlc": ("DeepLabCut", "CollectedData_Painscope.csv"),
    "yolo": ("YOLO pose", "data.yaml"),
    "imglab": ("dlib imglab", "labels.xml"),
}
"""Each format's title, and its file's name when only a folder is given."""
LOADERS: dict[str, Callable[[Path], LabelSet]] = {
    ".json": coco.load,
    ".csv": dlc.load,
    ".yaml": yolo.load,
    ".yml": yolo.load,
    ".xml": imglab.load,
}
_SAVERS = {"coco": coco.save, "dlc": dlc.save, "yolo": yolo.save, "imglab": imglab.save}


def label_file(source: Path) -> Path:
    """The file itself, or the one label file in a folder or in its `annotations`."""
    if source.is_dir():
        for folder in (source, source / "annotations"):
            files = sorted(file for file in folder.glob("*") if file.name[0] != "." and file.is_file())
            if found := [file for file in files if file.suffix.lower() in LOADERS]:
                break
        if len(found) > 1:
            names = ", ".join(file.name for file in found[:3])
            raise PainscopeError(
                f"{folder} holds {len(found)} label files, such as {names}. Name the one to read."
            )
        if found:
            return found[0]
        with naming_other_formats(*sorted(source.glob("*.*"))[:20]):
            raise PainscopeError(f"{source} holds 0 label files. Name the one to read.")
    if source.suffix.lower() not in LOADERS:
        with naming_other_formats(source):
            raise PainscopeError(
                f"{source.name} is not a label file. Give a .json, .csv, .yaml or .xml file."
            )
    return source


def load_labels(source: Path, video: Path | None = None) -> LabelSet:
    """In pixels of the upright pictures. The result's tally says what was left out, and why.

    `video` is the one that a table of frames is of, if its name does not say.
    """
    path = label_file(source)
    with naming_other_formats(path):
        labels = dlc.load(path, video) if video else LOADERS[path.suffix.lower()](path)
    if labels.tally.problems and not labels.pictures:
        raise PainscopeError(labels.tally.problems[0])
    seen = set()
    for picture in labels.pictures:
        if (picture.path, picture.frame) in seen:
            labels.tally.add(
                tr("Read {pictures} that the file lists a second time, such as {example}."),
                1,
                picture.path.name,
            )
        seen.add((picture.path, picture.frame))
    labels.count(path)
    return labels


def target_file(target: Path, format: Format) -> Path:
    """A target with none of the formats' suffixes is a folder."""
    name = FORMATS[format][1]
    if target.is_dir() or target.suffix.lower() not in LOADERS:
        return target / name
    if LOADERS[target.suffix.lower()] is not LOADERS[Path(name).suffix]:
        raise PainscopeError(
            f"{target.name} is the wrong kind of name for {format}. End it with {Path(name).suffix}."
        )
    return target


def save_labels(labels: LabelSet, target: Path, format: Format, check: Check = lambda: None) -> list[str]:
    """Returns what the format could not hold, in words. Frames and turned photos are copied beside the file."""
    path = target_file(target, format)
    if path != target and path.exists():
        raise PainscopeError(
            f"{target} already holds an export, {path.name}. Choose another folder, or name that file."
        )
    if format == "yolo":
        folder = path.parent / yolo.IMAGES
        if folder.is_dir() and any(folder.iterdir()):
            raise PainscopeError(
                f"{folder} already holds pictures, which would join these. Choose an empty folder."
            )
        labels = replace(labels, pictures=extracted(labels.pictures, folder, True, check))
    elif not (format == "dlc" and dlc.is_analysed(labels)):
        folder = unused_path(path.parent, f"{path.stem}-frames", "")
        labels = replace(labels, pictures=extracted(labels.pictures, folder, False, check))
    tally = Tally()
    _SAVERS[format](labels, path, tally)
    if format != "coco":
        _count_lost(labels, format, tally)
    return tally.lines()


def _count_lost(labels: LabelSet, format: Format, tally: Tally) -> None:
    instances, title = labels.instances, FORMATS[format][0]
    points = [point for instance in instances for point in instance.points.values()]
    tally.add(
        tr("Wrote {points} marked as hidden without that mark, which {example} lacks."),
        sum(point.hidden for point in points) * (format != "yolo"),
        title,
    )
    tally.add(
        tr("Wrote {points} of a model like a person's: {example} has no likelihoods."),
        sum(point.likelihood is not None for point in points) * (format != "dlc"),
        title,
    )
    tally.add(
        tr("Left out the scored units of {animals}. Only COCO holds them."),
        sum(bool(instance.units) for instance in instances),
    )
    tally.add(
        tr("Left out the group of {pictures}. Only COCO holds it."),
        sum("group" in picture.details for picture in labels.pictures),
    )


def read_name_map(path: Path) -> dict[str, str]:
    what, remedy = "JSON from their names to ours", 'Write it as in {"LFHoof": "left_front_paw"}.'
    names = read_json(path, dict[str, str], what, remedy)
    if blank := [theirs for theirs, ours in names.items() if not ours.strip()]:
        raise PainscopeError(f"In {path.name}, {blank[0]!r} is given no name. Give it one, or remove it.")
    return names
