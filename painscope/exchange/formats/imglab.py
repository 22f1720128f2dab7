"""dlib's imglab XML. It holds whole pixels, and no mark for a hidden point."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from painscope.core.errors import PainscopeError
from painscope.core.output import write_text
from painscope.exchange.labels import (
    WRITER,
    Instance,
    Keypoint,
    LabelledPicture,
    LabelSet,
    check_distinct,
    likeliest_kind,
    sifted,
    tidy_name,
)
from painscope.exchange.pictures import locate, relative
from painscope.exchange.tally import Tally
from painscope.exchange.upright import on_photos

_BOX = ("left", "top", "width", "height")


def load(path: Path, root: Element) -> LabelSet:
    tally = Tally()
    try:
        if (images := root.find("images")) is None:
            raise ValueError("it has no <images>")
        read = [(image.attrib["file"], _size(image), _boxes(image, tally)) for image in images.iter("image")]
    except (ValueError, LookupError) as error:
        cause = f"{error} is lacking" if isinstance(error, KeyError) else error
        raise PainscopeError(
            f"{path.name} is not an imglab file ({cause}). Save it from imglab again."
        ) from error
    unnamed = likeliest_kind(list({name for _, _, boxes in read for box in boxes for name in box.points}))
    places = locate([file for file, _, _ in read], [path.parent])
    kinds: dict[str, dict[str, None]] = {}
    pictures = []
    for file, size, boxes in read:
        instances = [replace(box, kind=box.kind or unnamed) for box in boxes]
        pictures.append(LabelledPicture(places[file], sifted(instances, tally), size))
        for instance in instances:
            kinds.setdefault(instance.kind, {}).update(dict.fromkeys(instance.points))
    for names in kinds.values():
        check_distinct(list(names), path.name)
    pictures = on_photos(pictures, tally, tag_ignored=root.findtext("name") != WRITER)
    return LabelSet({kind: list(names) for kind, names in kinds.items()}, pictures, tally)


def _size(image: Element) -> tuple[int, int] | None:
    width, height = _numbers(image, "width", "height") if "width" in image.attrib else (0, 0)
    return (int(width), int(height)) if width and height else None


def _boxes(image: Element, tally: Tally) -> list[Instance]:
    boxes = []
    for box in image.iter("box"):
        if box.get("ignore", "0").strip().lower() in ("0", "false", ""):
            boxes.append(_box(box))
        else:
            tally.left_crowd()
    return boxes


def _numbers(element: Element, *names: str) -> tuple[float, ...]:
    values = tuple(float(element.attrib[name]) for name in names)
    if not sum(map(abs, values)) < 1e15:
        raise ValueError(f"a <{element.tag}> has no finite place")
    return values


def _box(box: Element) -> Instance:
    places = {part.attrib["name"]: _numbers(part, "x", "y") for part in box.iter("part")}
    if len(places) < len(list(box.iter("part"))):
        raise ValueError("a box has two parts of one name")
    bounds = _numbers(box, *_BOX)
    return Instance(
        tidy_name(box.findtext("label") or ""),
        {name: Keypoint(x, y) for name, (x, y) in places.items()},
        bounds if min(bounds[2:]) > 0 else None,
    )


def save(labels: LabelSet, path: Path, tally: Tally) -> None:
    root = Element("dataset")
    SubElement(root, "name").text = WRITER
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
    ElementTree.indent(root)
    write_text(
        path, f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
    )
