"""COCO keypoints. Visibility 1 is a point that is hidden but placed."""

import json
import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from painscope.core.errors import PainscopeError
from painscope.core.language import tr
from painscope.core.output import write_text
from painscope.exchange.labels import (
    WRITER,
    Instance,
    LabelledPicture,
    LabelSet,
    are_likelihoods,
    bones,
    flagged_points,
    named_points,
    numbered_name,
    sifted,
    tidy_name,
)
from painscope.exchange.pictures import locate, relative, size_of
from painscope.exchange.tally import Tally
from painscope.exchange.upright import on_photos

_Pixels = Annotated[float, msgspec.Meta(ge=-1e10, le=1e10)]


class _Image(msgspec.Struct):
    id: int | str
    file_name: str
    width: _Pixels | None = None
    height: _Pixels | None = None


class _Category(msgspec.Struct):
    id: int | str
    name: str
    keypoints: list[str | int | None] | None = None


class _Annotation(msgspec.Struct):
    image_id: int | str
    category_id: int | str
    bbox: list[_Pixels | None] | None = None
    keypoints: list[_Pixels | None] | None = None
    iscrowd: bool | int | None = None
    ignore: bool | int | None = None
    individual: str | int | None = None
    likelihoods: list[float | None] | None = None
    units: dict[str, int | str | None] | None = None
    model_labelled: dict[str, list[str]] | None = None


class _File(msgspec.Struct):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation] = []


_IMAGE_FIELDS = set(_Image.__struct_fields__)
_ANNOTATION_FIELDS = {*_Annotation.__struct_fields__, "id", "area", "num_keypoints", "segmentation"}


def load(path: Path, raw: Any) -> LabelSet:
    tally = Tally()
    try:
        coco = msgspec.convert(raw, _File, strict=False)
    except msgspec.ValidationError as error:
        raise PainscopeError(
            f"{path.name} is not a COCO file ({error}). Export it as COCO keypoints again."
        ) from error
    places = locate([image.file_name for image in coco.images], _picture_folders(path))
    pictures = {
        str(image.id): LabelledPicture(
            places[image.file_name],
            size=(int(image.width), int(image.height)) if image.width and image.height else None,
            details={
                key: own for key, own in fields.items() if key not in _IMAGE_FIELDS and own not in ("", None)
            },
        )
        for image, fields in zip(coco.images, raw["images"], strict=True)
    }
    categories = _categories(coco, path)
    if len(pictures) < len(coco.images) or len(categories) < len(coco.categories):
        raise PainscopeError(
            f"In {path.name}, two pictures or two categories have the same id. Export it again."
        )
    for number, (entry, fields) in enumerate(
        zip(coco.annotations, raw.get("annotations", []), strict=True), 1
    ):
        tally.add(tr("Left out the outline (segmentation) of {animals}."), bool(fields.get("segmentation")))
        where = f"In {path.name}, annotation {number}"
        if entry.iscrowd or entry.ignore:
            tally.left_crowd()
        elif str(entry.image_id) not in pictures or str(entry.category_id) not in categories:
            raise PainscopeError(
                f"{where} is of a picture or a category that is not listed. Export it again."
            )
        else:
            instance = _instance(entry, *categories[str(entry.category_id)], where)
            if entry.bbox and instance.points and not instance.box:
                tally.add(tr("Left out the box of {animals}, which has no size."))
            details = {key: own for key, own in fields.items() if key not in _ANNOTATION_FIELDS}
            pictures[str(entry.image_id)].instances.extend(
                sifted([replace(instance, details=details)], tally)
            )
    # Roboflow lists a category twice: once more as its own parent, without points.
    kinds: dict[str, list[str]] = {}
    for kind, names in categories.values():
        kinds[kind] = list(dict.fromkeys([*kinds.get(kind, []), *names]))
    return LabelSet(kinds, on_photos(list(pictures.values()), tally), tally)


def _picture_folders(path: Path) -> list[Path]:
    """COCO and CVAT end the file's name with its subset, and keep the pictures in a folder of that name."""
    here, words = path.parent, path.stem.split("_")
    subsets = ["_".join(words[start:]) for start in range(len(words))]
    named = [here / above / subset for subset in subsets for above in ("../images", "images", "..", "")]
    usual = [here / folder for folder in ("../images", "../images/default", "..", "../data")]
    return [here, *named, here / "images", *usual]


def _categories(coco: _File, path: Path) -> dict[str, tuple[str, list[str]]]:
    """Each one's name and points, by its id. Points that it does not name are numbered."""
    counts = {str(one.category_id): len(one.keypoints) // 3 for one in coco.annotations if one.keypoints}
    return {
        str(one.id): (
            tidy_name(one.name) or f"category_{one.id}",
            named_points(
                one.keypoints or list(map(numbered_name, range(counts.get(str(one.id), 0)))), path.name
            ),
        )
        for one in coco.categories
    }


def _instance(entry: _Annotation, kind: str, names: list[str], where: str) -> Instance:
    values, box = (
        [math.nan if value is None else value for value in given or []]
        for given in (entry.keypoints, entry.bbox)
    )
    if len(values) not in (0, 3 * len(names)):
        raise PainscopeError(
            f"{where} has {len(values)} keypoint values, and the {len(names)} points of {kind!r} need "
            f"{3 * len(names)}. Export it again."
        )
    if len(box) not in (0, 4):
        raise PainscopeError(f"{where} has a bbox of {len(box)} values, not 4. Export it again.")
    points = flagged_points(names, values, are_likelihoods(values[2::3]))
    for name, likelihood in zip(names, entry.likelihoods or [], strict=False):
        if name in points:
            points[name] = points[name]._replace(likelihood=likelihood)
    return Instance(
        kind,
        points,
        tuple(box) if box and not math.isnan(sum(box)) and min(box[2:]) > 0 else None,
        "" if entry.individual is None else str(entry.individual),
        entry.units or {},
        entry.model_labelled or {},
    )


def save(labels: LabelSet, path: Path, tally: Tally) -> None:
    ids = {kind: number for number, kind in enumerate(labels.kinds, start=1)}
    categories = []
    for kind, names in labels.kinds.items():
        skeleton = [[names.index(a) + 1, names.index(b) + 1] for a, b in bones(kind, names)]
        categories.append({"id": ids[kind], "name": kind, "keypoints": names, "skeleton": skeleton})
    images: list[dict[str, object]] = []
    annotations: list[dict[str, object]] = []
    unsized = [picture for picture in labels.pictures if not picture.size and not picture.path.is_file()]
    missing = {id(picture) for picture in unsized}
    for number, picture in enumerate(labels.pictures, start=1):
        width, height = (0, 0) if id(picture) in missing else size_of(picture)
        images.append(
            {"id": number, "file_name": relative(picture.path, path.parent), "width": width, "height": height}
            | picture.details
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
                | ({"units": instance.scores} if instance.scores else {})
                | ({"model_labelled": instance.model_scores} if instance.model_scores else {})
                | instance.details
            )
    content = {
        "info": {"description": WRITER},
        "images": images,
        "annotations": annotations,
        "categories": categories,
    }
    write_text(path, json.dumps(content))
    if unsized:
        tally.add(
            tr("Gave a size of 0 to {pictures} that could not be found, such as {example}."),
            len(unsized),
            unsized[0].path,
        )
