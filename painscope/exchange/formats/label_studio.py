"""Label Studio's JSON and JSON-MIN. Places are in hundredths of the picture."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from painscope.core.errors import PainscopeError
from painscope.core.language import tr
from painscope.exchange.labels import Keypoint, LabelledPicture, LabelSet
from painscope.exchange.pictures import locate
from painscope.exchange.shapes import Shape, assembled, box_of, finite, left_shape
from painscope.exchange.tally import Tally
from painscope.exchange.upright import on_media
from painscope.media.files import PHOTO_SUFFIXES

_UPLOAD_PREFIX = re.compile(r"(?<![^/])[0-9a-f]{8}-(?=[^/]+$)")
"""What Label Studio puts before the name of an uploaded file."""


def fits(raw: Any) -> bool:
    tasks = raw if isinstance(raw, list) else [raw]
    return any(
        isinstance(task, dict) and (isinstance(task.get("data"), dict) or _short_results(task))
        for task in tasks
    )


def load(path: Path, raw: Any, video: Path | None = None) -> LabelSet:
    tally, drawn = Tally(), []
    for number, task in enumerate(raw if isinstance(raw, list) else [raw], start=1):
        try:
            if (chosen := _results(task, tally)) is not None:
                drawn.append((*_picture(task, chosen[0]), _shapes(*chosen, tally)))
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
            cause = f"{error} is lacking" if isinstance(error, KeyError) else error
            raise PainscopeError(
                f"In {path.name}, task {number} is not as Label Studio writes it ({cause}). Export it again as JSON."
            ) from error
    folders = [path.parent / folder for folder in ("", "images", "upload", "..", "../images")]
    places = locate([name for name, _, _ in drawn], folders)
    as_given = {name: _UPLOAD_PREFIX.sub("", name) for name, place in places.items() if not place.exists()}
    again = locate(list(as_given.values()), folders)
    if len(set(as_given.values())) == len(as_given):
        places |= {name: again[own] for name, own in as_given.items() if again[own].exists()}
    pictures = [(replace(picture, path=places[name]), shapes) for name, picture, shapes in drawn]
    return on_media(assembled(pictures, path.name, tally), video)


def _short_results(task: dict[str, Any]) -> list[dict[str, Any]]:
    """JSON-MIN keeps only each result's value, under the name of its control."""
    lists = (own for own in task.values() if isinstance(own, list))
    values = [one for own in lists for one in own if isinstance(one, dict) and "original_width" in one]
    return [
        value | {"value": value, "type": next((key for key in value if key.endswith("labels")), "")}
        for value in values
    ]


def _results(task: dict[str, Any], tally: Tally) -> tuple[list[dict[str, Any]], float | None] | None:
    """Those of the ground truth, or else of the latest annotation; failing that a model's, and its score."""
    if "data" not in task and (short := _short_results(task)):
        return short, None
    done = [
        one
        for one in task.get("annotations") or task.get("completions") or []
        if not one.get("was_cancelled")
    ]
    guesses = [one for one in task.get("predictions") or [] if isinstance(one, dict)]
    if len(done) > 1:
        tally.add(tr("Took the ground truth, or else the latest, of the several annotations of {pictures}."))
    if done:
        best = max(
            reversed(done), key=lambda one: (bool(one.get("ground_truth")), one.get("updated_at") or "")
        )
        return best["result"], None
    if guesses:
        return guesses[-1]["result"], 1.0 if guesses[-1].get("score") is None else guesses[-1]["score"]
    tally.add(tr("Left out {pictures} that nobody has labelled."))
    return None


def _picture(task: dict[str, Any], results: list[dict[str, Any]]) -> tuple[str, LabelledPicture]:
    if source := (task.get("meta") or {}).get("video"):
        # As SLEAP writes it.
        return str(source["filename"]), LabelledPicture(Path(), frame=int(source["frame_idx"]))
    paths = [_path(value) for value in task.get("data", task).values() if isinstance(value, str)]
    photos = [path for path in paths if Path(path).suffix.lower() in PHOTO_SUFFIXES]
    if len(photos) != 1:
        raise ValueError(f"it names {len(photos)} pictures, not one")
    sizes = (_size(result) for result in results if "original_width" in result)
    return photos[0], LabelledPicture(Path(), size=next(sizes, None))


def _path(address: str) -> str:
    """A picture on a server is looked for on this computer, and never fetched."""
    if not re.match(r"/data/|\w{2,}://", address):
        return address
    parts = urlsplit(address)
    return parse_qs(parts.query).get("d", [unquote(parts.path)])[0].lstrip("/")


def _size(result: dict[str, Any]) -> tuple[int, int]:
    width, height = finite(result["original_width"], result["original_height"])
    return round(width), round(height)


def _shapes(results: list[dict[str, Any]], score: float | None, tally: Tally) -> list[Shape]:
    """A point is of the box that is its parent, or that a relation joins it to."""
    regions: dict[object, dict[str, Any]] = {}
    related: dict[object, object] = {}
    for number, result in enumerate(results):
        if result["type"] == "relation":
            related |= {result["from_id"]: result["to_id"], result["to_id"]: result["from_id"]}
            continue
        # A region's place and its label can be two results with one id.
        region = regions.setdefault(result.get("id") or number, {"value": {}, "types": ""})
        region |= result | {
            "value": region["value"] | result["value"],
            "types": region["types"] + result["type"].lower(),
        }
    shapes = []
    for key, region in regions.items():
        value = region["value"]
        named = value.get("keypointlabels") or value.get("rectanglelabels") or value.get("labels")
        if not (named and re.search("keypoint|rectangle", region["types"])):
            left_shape(tally, region["type"])
            continue
        if value["x"] is None or value["y"] is None:
            continue
        width, height = _size(region)
        x, y = finite(float(value["x"]) * width / 100, float(value["y"]) * height / 100)
        if "keypoint" in region["types"]:
            parent = region.get("parentID") or related.get(key)
            boxed = parent in regions and "rectangle" in regions[parent]["types"]
            likelihood = None if score is None else min(float(region.get("score", score)), 1)
            point = Keypoint(x, y, likelihood=likelihood)
            shapes.append(Shape(points={str(named[0]): point}, group=str(parent) if boxed else ""))
        else:
            across, down, turn = finite(
                float(value["width"]) * width, float(value["height"]) * height, value.get("rotation", 0)
            )
            corner = complex(x, y)
            box = box_of([corner, corner + complex(across, down) / 100], turn, corner)
            shapes.append(Shape(str(named[0]), box=box, group=str(key)))
    return shapes
