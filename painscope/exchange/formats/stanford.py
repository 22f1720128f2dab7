"""StanfordExtra's own JSON: one dog in each photo, with 24 points that it does not name."""

from pathlib import Path
from typing import Annotated, Any

import msgspec

from painscope.core.errors import PainscopeError
from painscope.exchange.dog_skeletons import STANFORD_ORDER
from painscope.exchange.labels import Instance, Keypoint, LabelledPicture, LabelSet, sifted
from painscope.exchange.pictures import locate
from painscope.exchange.tally import Tally
from painscope.exchange.upright import on_photos


class _Entry(msgspec.Struct):
    img_path: str
    img_width: int
    img_height: int
    img_bbox: tuple[float, float, float, float]
    joints: Annotated[list[tuple[float | None, float | None, float | None]], msgspec.Meta(max_length=24)]


def fits(raw: Any) -> bool:
    return isinstance(raw, list) and any(isinstance(one, dict) and "img_bbox" in one for one in raw[:1])


def load(path: Path, raw: Any) -> LabelSet:
    try:
        entries = msgspec.convert(raw, list[_Entry], strict=False)
    except msgspec.ValidationError as error:
        raise PainscopeError(f"{path.name} is not a StanfordExtra file ({error}). Copy it again.") from error
    folders = [path.parent / folder for folder in ("", "Images", "images", "../Images", "sample_imgs")]
    places, tally = locate([entry.img_path for entry in entries], folders), Tally()
    pictures = []
    for entry in entries:
        points = {
            name: Keypoint(x, y)
            for name, (x, y, seen) in zip(STANFORD_ORDER, entry.joints, strict=False)
            if seen and x is not None and y is not None
        }
        dog = Instance("dog", points, entry.img_bbox if min(entry.img_bbox[2:]) > 0 else None)
        size = (entry.img_width, entry.img_height)
        pictures.append(LabelledPicture(places[entry.img_path], sifted([dog], tally), size))
    return LabelSet({"dog": STANFORD_ORDER}, on_photos(pictures, tally), tally)
