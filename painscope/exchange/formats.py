"""Reads and writes labels in whichever format."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from painscope.core.errors import PainscopeError
from painscope.core.output import unused_path
from painscope.core.tables import read_json
from painscope.exchange import coco, dlc, imglab, yolo
from painscope.exchange.labels import LabelSet
from painscope.exchange.pictures import Check, extracted

Format = Literal["coco", "dlc", "yolo", "imglab"]
FORMATS: dict[Format, tuple[str, str]] = {
    "coco": ("COCO keypoints", "labels.json"),
    "dlc": ("DeepLabCut", "CollectedData_Painscope.csv"),
    "yolo": ("YOLO pose", "data.yaml"),
    "imglab": ("dlib imglab", "labels.xml"),
}
"""Each format's title, and its file's name when only a folder is given."""
LOADERS = {".json": coco.load, ".csv": dlc.load, ".yaml": yolo.load, ".yml": yolo.load, ".xml": imglab.load}
_SAVERS = {"coco": coco.save, "dlc": dlc.save, "yolo": yolo.save, "imglab": imglab.save}


def label_file(source: Path) -> Path:
    """The file itself, or the one label file in a folder."""
    if source.is_dir():
        found = sorted(
            file for file in source.iterdir() if file.suffix.lower() in LOADERS and file.name[0] != "."
        )
        if len(found) != 1:
            raise PainscopeError(f"{source} holds {len(found)} label files. Name the one to read.")
        return found[0]
    if source.suffix.lower() not in LOADERS:
        raise PainscopeError(f"{source.name} is not a label file. Give a .json, .csv, .yaml or .xml file.")
    return source


def load_labels(source: Path) -> LabelSet:
    path = label_file(source)
    return LOADERS[path.suffix.lower()](path)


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
    """Returns what the format could not hold, in words. Frames of videos are extracted beside the file."""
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
    return _SAVERS[format](labels, path)


def read_name_map(path: Path) -> dict[str, str]:
    what, remedy = "JSON from their names to ours", 'Write it as in {"LFHoof": "left_front_paw"}.'
    return read_json(path, dict[str, str], what, remedy)
