"""Reads the public data sets, and holds their credits."""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array
from painscope.core.tables import read_rows, read_text
from painscope.inference.cards import Source
from painscope.media.photos import read_photo

_CREDITS = {
    "dinov2-small": ("DINOv2, Oquab et al. 2023, from facebook/dinov2-small", "Apache 2.0"),
    "dinov2-base": ("DINOv2, Oquab et al. 2023, from facebook/dinov2-base, as the teacher", "Apache 2.0"),
    "dog-stanford": (
        "StanfordExtra, Biggs et al. 2020, on Stanford Dogs, Khosla et al. 2011",
        "ImageNet pictures: non-commercial research",
    ),
    "animal-pose": ("Animal-Pose, Cao et al. 2019", "Mostly PASCAL VOC pictures, under their Flickr terms"),
    "scenes": ("PASCAL VOC 2012, Everingham et al.; COCO, Lin et al. 2014", "Flickr terms"),
    "flocks": ("Open Images, Kuznetsova et al. 2020", "CC BY"),
    "sheep-faces": (
        "Yang, Zhang and Robinson 2016; the action units and views are model-labelled",
        "No licence stated; citation asked",
    ),
    "sheep-pain": (
        "Noor et al. 2020; the action units and views are model-labelled",
        "Reported as CC BY 4.0",
    ),
    "dog-videos": (
        "Web clips, most from the repository ergobound/analysis-dog-gaits; gait labels are from captions",
        "No licence stated",
    ),
}


def sources(*names: str) -> list[Source]:
    return [Source(name=name, credit=_CREDITS[name][0], terms=_CREDITS[name][1]) for name in names]


@dataclass(frozen=True)
class Animal:
    kind: str
    box: Array
    points: dict[str, Array] = field(default_factory=dict)
    """The labelled points only."""
    model_labelled: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Photo:
    path: Path
    box: Array
    animals: list[Animal]
    details: dict[str, Any]
    """The data set's own fields, such as `group` and `labelled`."""

    @property
    def group(self) -> str:
        """Photos of one group may show the same animal."""
        return str(self.details.get("group", self.path.name))

    def all(self, kind: str) -> list[Animal]:
        return [animal for animal in self.animals if animal.kind == kind]


pixels = lru_cache(maxsize=6000)(read_photo)


def read_coco(path: Path) -> list[Photo]:
    """Picture paths are relative to the file's folder."""
    try:
        return _coco_photos(json.loads(read_text(path)), path.parent)
    except (ValueError, KeyError, TypeError) as error:
        raise PainscopeError(
            f"{path} is not a COCO file ({type(error).__name__}: {error}). Export it as COCO JSON again."
        ) from error


def _coco_photos(coco: dict[str, Any], folder: Path) -> list[Photo]:
    kinds = {kind["id"]: kind for kind in coco["categories"]}
    photos = {
        image["id"]: Photo(
            folder / image["file_name"], np.array([0.0, 0, image["width"], image["height"]]), [], image
        )
        for image in coco["images"]
    }
    for entry in coco["annotations"]:
        kind = kinds[entry["category_id"]]
        triples = np.array(entry.get("keypoints", []), float).reshape(-1, 3)
        named = zip(kind.get("keypoints", []), triples, strict=bool(len(triples)))
        points = {name.lower(): triple[:2] for name, triple in named if triple[2] > 0}
        box = np.array(entry["bbox"], float).reshape(4)
        animal = Animal(kind["name"].lower(), box, points, entry.get("model_labelled", {}))
        photos[entry["image_id"]].animals.append(animal)
    return list(photos.values())


def read_table(path: Path) -> list[dict[str, str]]:
    header, *rows = read_rows(path, lambda cells: "file" in cells, "a column called file")
    return [{name.lower(): row[column] for column, name in enumerate(header.cells)} for row in rows]


def read_pain_crops(path: Path) -> list[Photo]:
    """The tight face crops of `sheep-pain`. They have no boxes; a face takes up most of its crop."""
    photos = []
    for row in read_table(path):
        file = path.parent / row["file"]
        height, width = pixels(file).shape[:2]
        units = {name: value.split("/") for name, value in row.items() if name != "file" and "/" in value}
        face = Animal("sheep_face", np.array([0.08, 0.07, 0.84, 0.84]) * ([width, height] * 2), {}, units)
        photos.append(Photo(file, np.array([0.0, 0, width, height]), [face], row))
    return photos


def rough_face_box(animal: Animal) -> Array | None:
    """A face box guessed from Animal-Pose's eyes and nose, with the proportions of `sheep-faces`."""
    eyes = np.array([animal.points[name] for name in ("left_eye", "right_eye") if name in animal.points])
    if not len(eyes) or "nose" not in animal.points:
        return None
    brow, nose = eyes.mean(axis=0), animal.points["nose"]
    muzzle, between_eyes = np.linalg.norm(nose - brow), np.linalg.norm(eyes[0] - eyes[-1])
    size = np.maximum([2.05 * muzzle, 1.85 * muzzle], [2.25 * between_eyes, 1.65 * between_eyes])
    return np.concatenate([brow + 0.28 * (nose - brow) - size / 2, size]) if size.min() > 8 else None
