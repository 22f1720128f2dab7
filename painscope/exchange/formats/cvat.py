"""CVAT's XML 1.1, for images and for video."""

import re
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from painscope.core.errors import PainscopeError
from painscope.core.language import tr
from painscope.exchange.labels import Keypoint, LabelledPicture, LabelSet, numbered_name
from painscope.exchange.pictures import locate
from painscope.exchange.shapes import Shape, assembled, box_of, finite, left_shape
from painscope.exchange.tally import Tally
from painscope.exchange.upright import on_media
from painscope.media.files import is_video

_GUESSED = 0.5
"""The likelihood of a point that CVAT interpolated or a model placed. The file gives none."""


def load(path: Path, root: Element, video: Path | None = None) -> LabelSet:
    tally = Tally()
    try:
        drawn = _images(root, tally) + _tracks(root, tally)
    except (ValueError, LookupError) as error:
        cause = f"{error} is lacking" if isinstance(error, KeyError) else error
        raise PainscopeError(f"{path.name} cannot be read as CVAT XML ({cause}). Export it again.") from error
    source = root.findtext("meta//source") or ""
    source = source if is_video(source) else f"{path.stem}.mp4"
    subsets = sorted({image.get("subset", "default") for image in root.iter("image")})
    folders = [path.parent, path.parent / "images", path.parent / ".."]
    names = [name for name, _, _ in drawn] + [source]
    places = locate(names, folders + [path.parent / "images" / subset for subset in subsets])
    pictures = []
    for name, picture, shapes in drawn:
        place, frame = places[name], None
        if numbered := re.fullmatch(r"frame_(\d{1,9})", name):
            # An export may hold a video's frames as pictures.
            saved = [path.parent / f"images/{name}{suffix}" for suffix in (".PNG", ".png", ".jpg")]
            place = (
                places[source]
                if places[source].exists()
                else next(filter(Path.exists, saved), places[source])
            )
            frame = int(numbered[1]) if place == places[source] else None
        elif picture.details and (own := path.parent / "images" / picture.details["subset"] / name).exists():
            place = own
        pictures.append((replace(picture, path=place, frame=frame), shapes))
    return on_media(assembled(pictures, path.name, tally), video)


_Drawn = list[tuple[str, LabelledPicture, list[Shape]]]


def _images(root: Element, tally: Tally) -> _Drawn:
    drawn = []
    for image in root.findall("image"):
        width, height = map(int, finite(image.get("width", 0), image.get("height", 0)))
        details = {"subset": image.attrib["subset"]} if "subset" in image.attrib else {}
        picture = LabelledPicture(Path(), size=(width, height) if width and height else None, details=details)
        shapes = [shape for element in image for shape in _shapes(element, element.attrib, tally)]
        drawn.append((image.attrib["name"], picture, shapes))
    return drawn


def _tracks(root: Element, tally: Tally) -> _Drawn:
    tracks = root.findall("track")
    if tracks and len(root.findall("meta//task")) > 1:
        raise ValueError("it holds the videos of several tasks, and each must be exported by itself")
    frames: dict[int, list[Shape]] = {}
    for track in tracks:
        # CVAT writes a lone shape as a track that ends at once.
        followed = sum(element.get("outside") != "1" for element in track) > 1
        for element in track.findall("*[@frame]"):
            for shape in _shapes(element, track.attrib | element.attrib, tally):
                name = f"group{shape.group}" if shape.group else f"track{track.attrib['id']}"
                own = replace(shape, individual=name) if followed and (shape.kind or shape.group) else shape
                frames.setdefault(int(element.attrib["frame"]), []).append(own)
    return [(f"frame_{frame:06d}", LabelledPicture(Path()), frames[frame]) for frame in sorted(frames)]


def _shapes(element: Element, given: dict[str, str], tally: Tally) -> list[Shape]:
    label, group = given.get("label", ""), given.get("group_id", "0").lstrip("0")
    if given.get("outside") == "1":
        return []
    if element.tag == "box":
        left, top, right, bottom, turn = finite(
            *(given[key] for key in ("xtl", "ytl", "xbr", "ybr")), given.get("rotation", 0)
        )
        corners = complex(left, top), complex(right, bottom)
        return [Shape(label, box=box_of(corners, turn, sum(corners) / 2), group=group)]
    if element.tag == "skeleton":
        parts = [part for part in element.findall("points") if part.get("outside") != "1"]
        points = {part.attrib["label"]: _points(given | part.attrib, tally)[0] for part in parts}
        if len(points) < len(parts):
            raise ValueError("a skeleton has two points of one name")
        return [Shape(label, points, group=group)] if points else []
    if element.tag != "points":
        left_shape(tally, element.tag)
        return []
    places = _points(given, tally)
    if len(places) == 1:
        return [Shape(points={label: places[0]}, group=group)]
    return [Shape(label, {numbered_name(number): at for number, at in enumerate(places)}, group=group)]


def _points(given: dict[str, str], tally: Tally) -> list[Keypoint]:
    guessed = given.get("keyframe") == "0" or given.get("source") == "auto"
    pairs = [finite(*pair.split(",")) for pair in given["points"].split(";")]
    tally.add(
        tr("Took {points} that CVAT interpolated or a model placed as a model's."), guessed * len(pairs)
    )
    return [Keypoint(x, y, given.get("occluded") == "1", _GUESSED if guessed else None) for x, y in pairs]
