"""dlib's imglab XML. It holds whole pixels, and no mark for a hidden point."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from painscope.core.errors import PainscopeError
from painscope.core.output import write_text
from painscope.core.tables import read_bytes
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

_BOX = ("left", "top", "width", "height")


def load(path: Path) -> LabelSet:
    try:
        images = ElementTree.fromstring(read_bytes(path)).find("images")
        if images is None:
            raise ValueError("it has no <images>")
        read = [
            (image.attrib["file"], [_box(box) for box in image.iter("box")]) for image in images.iter("image")
        ]
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise PainscopeError(
            f"{path.name} is not an imglab file ({error!r}). Save it from imglab again."
        ) from error
    unnamed = likeliest_kind(list({name for _, boxes in read for box in boxes for name in box.points}))
    kinds: dict[str, dict[str, None]] = {}
    pictures = []
    for file, boxes in read:
        instances = [replace(box, kind=box.kind or unnamed) for box in boxes]
        pictures.append(LabelledPicture(picture_path(path.parent, file), instances))
        for instance in instances:
            kinds.setdefault(instance.kind, {}).update(dict.fromkeys(instance.points))
    for names in kinds.values():
        check_distinct(list(names), path.name)
    return LabelSet({kind: list(names) for kind, names in kinds.items()}, pictures)


def _numbers(element: Element, *names: str) -> tuple[float, ...]:
    values = tuple(float(element.attrib[name]) for name in names)
    if not sum(map(abs, values)) < 1e15:
        raise ValueError(f"a <{element.tag}> has no finite place")
    return values


def _box(box: Element) -> Instance:
    places = {part.attrib["name"]: _numbers(part, "x", "y") for part in box.iter("part")}
    return Instance(
        (box.findtext("label") or "").strip(),
        {name: Keypoint(x, y) for name, (x, y) in places.items()},
        _numbers(box, *_BOX),
    )


def save(labels: LabelSet, path: Path) -> list[str]:
    root, hidden = Element("dataset"), 0
    SubElement(root, "name").text = "Painscope"
    images = SubElement(root, "images")
    for picture in labels.pictures:
        image = SubElement(images, "image", file=relative(picture.path, path.parent))
        for instance in picture.instances:
            box = SubElement(
                image,
                "box",
                {key: str(round(value)) for key, value in zip(_BOX, instance.any_box, strict=True)},
            )
            SubElement(box, "label").text = instance.kind
            for name, point in instance.points.items():
                SubElement(box, "part", name=name, x=str(round(point.x)), y=str(round(point.y)))
                hidden += point.hidden
    ElementTree.indent(root)
    write_text(
        path, f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
    )
    return [f"imglab cannot mark a point as hidden: {hidden} are written as plain points."] if hidden else []
