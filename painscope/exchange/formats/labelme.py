"""LabelMe's JSON, one file for each picture."""

import base64
from pathlib import Path
from typing import Any

import msgspec

from painscope.core.errors import PainscopeError
from painscope.exchange.labels import Keypoint, LabelledPicture, LabelSet, plain_name, read_loose_json
from painscope.exchange.pictures import locate, unpacked
from painscope.exchange.shapes import Shape, assembled, box_of, finite, left_shape
from painscope.exchange.tally import Tally
from painscope.exchange.upright import on_media


class _Shape(msgspec.Struct):
    label: str
    points: list[tuple[float, float]]
    shape_type: str | None = None
    group_id: int | str | None = None
    flags: dict[str, Any] | None = None


class _File(msgspec.Struct, rename="camel"):
    shapes: list[_Shape]
    image_path: str
    image_data: str | None = None
    image_width: int | None = None
    image_height: int | None = None


def fits(raw: Any) -> bool:
    return isinstance(raw, dict) and "shapes" in raw and "images" not in raw


def load(paths: list[Path]) -> LabelSet:
    tally, drawn = Tally(), []
    for path in paths:
        try:
            drawn.append(_drawn(path, tally))
        except PainscopeError as error:
            tally.problems.append(str(error))
    return on_media(assembled(drawn, (paths[0].parent if paths[1:] else paths[0]).name, tally))


def _drawn(path: Path, tally: Tally) -> tuple[LabelledPicture, list[Shape]]:
    try:
        file = msgspec.convert(read_loose_json(path), _File, strict=False)
        shapes = [shape for one in file.shapes for shape in _shapes(one, tally)]
        folders = [path.parent / folder for folder in ("", "images", "../images", "..")]
        place = locate([file.image_path], folders)[file.image_path]
        if file.image_data and not place.exists():
            place = unpacked(base64.b64decode(file.image_data), place.stem, tally)
    except (ValueError, msgspec.ValidationError) as error:
        raise PainscopeError(
            f"{path.name} is not a LabelMe file ({error}). Save it from LabelMe again."
        ) from error
    size = (file.image_width, file.image_height) if file.image_width and file.image_height else None
    return LabelledPicture(place, size=size), shapes


def _shapes(shape: _Shape, tally: Tally) -> list[Shape]:
    group = "" if shape.group_id is None else str(shape.group_id)
    places = [complex(*finite(*pair)) for pair in shape.points]
    drawn = plain_name(shape.shape_type or "polygon")
    if drawn == "rectangle":
        return [Shape(shape.label, box=box_of(places), group=group)]
    if drawn not in ("point", "points"):
        left_shape(tally, drawn)
        return []
    hidden = any(on for flag, on in (shape.flags or {}).items() if flag.lower() in ("occluded", "hidden"))
    return [Shape(points={shape.label: Keypoint(at.real, at.imag, hidden)}, group=group) for at in places]
