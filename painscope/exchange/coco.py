"""COCO keypoints. Visibility 1 is a point that is hidden but placed."""

import json
from pathlib import Path
from typing import Annotated

import msgspec

from painscope.core.errors import PainscopeError
from painscope.core.output import write_text
from painscope.core.tables import read_json
from painscope.exchange.labels import (
    SKELETONS,
    Instance,
    Keypoint,
    LabelledPicture,
    LabelSet,
    check_distinct,
    picture_path,
)
from painscope.exchange.pictures import relative, size_of

_Pixels = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]


class _Image(msgspec.Struct):
    id: int | str
    file_name: str
    width: _Pixels | None = None
    height: _Pixels | None = None
    group: int | str = ""
    subset: str = ""
    labelled: list[str] | None = None


class _Category(msgspec.Struct):
    id: int | str
    name: str
    keypoints: list[str] = []


class _Annotation(msgspec.Struct):
    image_id: int | str
    category_id: int | str
    bbox: list[_Pixels] | None = None
    keypoints: list[_Pixels | None] | None = None
    individual: str = ""
    likelihoods: list[float | None] = []
    units: dict[str, int | None] = {}
    model_labelled: dict[str, list[str]] = {}


class _File(msgspec.Struct):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation] = []


def load(path: Path) -> LabelSet:
    coco = read_json(path, _File, "a COCO file", "Export it as COCO keypoints again.")
    kinds = {str(category.id): category for category in coco.categories}
    for category in coco.categories:
        check_distinct(category.keypoints, path.name)
    pictures = {
        str(image.id): LabelledPicture(
            _find(path.parent, image.file_name),
            size=(int(image.width), int(image.height)) if image.width and image.height else None,
            details={
                key: value
                for key in ("group", "subset", "labelled")
                if (value := getattr(image, key)) not in ("", None)
            },
        )
        for image in coco.images
    }
    if len(pictures) < len(coco.images):
        raise PainscopeError(f"In {path.name}, two pictures have the same id. Export it again.")
    for number, entry in enumerate(coco.annotations, start=1):
        kind, picture, values = (
            kinds.get(str(entry.category_id)),
            pictures.get(str(entry.image_id)),
            entry.keypoints or [],
        )
        if (
            not kind
            or not picture
            or len(values) not in (0, 3 * len(kind.keypoints))
            or len(entry.bbox or []) not in (0, 4)
        ):
            raise PainscopeError(
                f"In {path.name}, annotation {number} has an unknown picture or category, or the wrong number of "
                "values. Export it again."
            )
        likelihoods = dict(zip(kind.keypoints, entry.likelihoods, strict=False))
        points = {
            name: Keypoint(x, y, visibility == 1, likelihoods.get(name))
            for name, x, y, visibility in zip(
                kind.keypoints, values[::3], values[1::3], values[2::3], strict=False
            )
            if visibility and x is not None and y is not None
        }
        box = tuple(entry.bbox) if entry.bbox and min(entry.bbox[2:]) > 0 else None
        if points or box:
            units = {name: ["x" if score is None else str(score)] for name, score in entry.units.items()}
            picture.instances.append(
                Instance(kind.name, points, box, entry.individual, entry.model_labelled | units)
            )
    return LabelSet({kind.name: kind.keypoints for kind in kinds.values()}, list(pictures.values()))


def _find(folder: Path, name: str) -> Path:
    """CVAT keeps its pictures in ../images/default, and COCO itself in a folder of images."""
    places = [picture_path(folder / sub, name) for sub in ("", "images", "../images", "../images/default")]
    return next((place for place in places if place.is_file()), places[0])


def save(labels: LabelSet, path: Path) -> list[str]:
    ids = {kind: number for number, kind in enumerate(labels.kinds, start=1)}
    categories = []
    for kind, names in labels.kinds.items():
        ours = SKELETONS.get(kind)
        named = [(ours.names[a], ours.names[b]) for a, b in ours.bones] if ours else []
        bones = [[names.index(a) + 1, names.index(b) + 1] for a, b in named if a in names and b in names]
        categories.append({"id": ids[kind], "name": kind, "keypoints": names, "skeleton": bones})
    images: list[dict[str, object]] = []
    annotations: list[dict[str, object]] = []
    unsized = [picture for picture in labels.pictures if not picture.size and not picture.path.is_file()]
    missing = {id(picture) for picture in unsized}
    for number, picture in enumerate(labels.pictures, start=1):
        width, height = (0, 0) if id(picture) in missing else size_of(picture)
        images.append(
            {"id": number, "file_name": relative(picture.path, path.parent), "width": width, "height": height}
        )
        for instance in picture.instances:
            box, points = (
                instance.any_box.round(3).tolist(),
                list(map(instance.points.get, labels.kinds[instance.kind])),
            )
            triples = [
                (round(p.x, 3), round(p.y, 3), 1 if p.hidden else 2) if p else (0, 0, 0) for p in points
            ]
            likelihoods = [point and point.likelihood for point in points]
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    "category_id": ids[instance.kind],
                    "iscrowd": 0,
                }
                | {"bbox": box, "area": round(box[2] * box[3], 3), "num_keypoints": len(instance.points)}
                | {"keypoints": [value for triple in triples for value in triple]}
                | ({"individual": instance.individual} if instance.individual else {})
                | ({"likelihoods": likelihoods} if any(likelihoods) else {})
            )
    content = {
        "info": {"description": "Painscope"},
        "images": images,
        "annotations": annotations,
        "categories": categories,
    }
    write_text(path, json.dumps(content))
    return (
        [f"{len(unsized)} pictures were not found, such as {unsized[0].path}; their size is given as 0."]
        if unsized
        else []
    )
