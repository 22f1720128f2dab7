"""Looks over a photo, then closer wherever the sheep are small."""

from itertools import product

import numpy as np

from painscope.core.geometry import Array, area, box_around, frame_box, grown, nms, share_inside, side
from painscope.inference.detector import TOKENS, Boxes, Detections, Detector
from painscope.inference.runtime import PATCH

_LOOK = PATCH * TOKENS**0.5
"""The side of one look, in the detector's pixels."""
_SMALL = {"sheep": 75, "sheep_face": 22}
"""In the detector's pixels. The face of a smaller body may be missed."""
_ONLY_JUST = {"sheep": 28, "sheep_face": 14}
_HINT, _LIKELY, _SURE = 0.2, 0.4, 0.65
_ALL_OVER_ABOVE = 3.2
"""The photo's pixels to one of the detector's. Closer than this, a 24-pixel face leaves a hint."""
_ZOOM = 2.7
_MIN_TILE = 300
"""In the photo's pixels. Looking closer would show no more detail."""
_MAX_TILES = 600
_CONTEXT, _SIDES = 0.2, np.array([0.45, 0.7, 1.0])
"""In sides of a whole tile. There are few sizes, since the runtime prepares itself anew for each."""
_EDGE = 0.015


def search(picture: Array, detector: Detector, first: Detections) -> Detections:
    """Sheep and their faces. `first` is the detector's look at the whole picture."""
    whole = frame_box(picture)
    looks, tile, all_over = [(whole, first)], float(side(whole)), True
    kept: dict[str, list[Boxes]] = {kind: [] for kind in _SMALL}
    while looks:
        scale = tile / _LOOK
        found = {
            kind: Boxes.joined([_uncut(seen[kind], region, whole) for region, seen in looks])
            for kind in _SMALL
        }
        small = {kind: side(boxes.boxes) < _SMALL[kind] * scale for kind, boxes in found.items()}
        # A face that is plain to see needs no closer look, and neither does the body that it is on.
        faces = found["sheep_face"].above(_SURE)
        plain = faces.boxes[side(faces.boxes) >= _ONLY_JUST["sheep_face"] * scale]
        for kind, boxes in found.items():
            small[kind] &= share_inside(plain[:, None], boxes.boxes).max(axis=0, initial=0) < 0.8
        all_over = all_over and scale > _ALL_OVER_ABOVE and _may_hide_sheep(found, scale)
        regions = []
        if tile > 2 * _MIN_TILE:
            tile = max(tile / _ZOOM, _MIN_TILE)
            hints = Boxes.joined([found[kind][small[kind]] for kind in _SMALL]).above(_HINT)
            grid = _grid(tile, whole) if all_over else []
            regions = (_covering(hints[~_within(grown(hints.boxes, 1.2), grid)].boxes, tile, whole) + grid)[
                :_MAX_TILES
            ]
        for kind, boxes in found.items():
            superseded = small[kind] & _within(boxes.boxes, regions)
            kept[kind].append(Boxes(boxes.boxes, np.where(superseded, 0.6, 1) * boxes.scores))
        looks = [(region, detector(picture, region, float(area(region)) / tile**2)) for region in regions]
    merged = {kind: Boxes.joined(parts) for kind, parts in kept.items()}
    return {kind: found[nms(found.boxes, found.scores, 0.4)] for kind, found in merged.items()}


def _may_hide_sheep(found: Detections, scale: float) -> bool:
    """Sheep can be too small to leave any hint. Suspect it if none is seen, or most only just are."""
    sizes = [side(boxes.above(_LIKELY).boxes) / scale / _ONLY_JUST[kind] for kind, boxes in found.items()]
    none_seen = not any(len(boxes.above(_SURE)) for boxes in found.values())
    return none_seen or bool(np.median(np.concatenate(sizes)) < 1)


def _within(boxes: Array, regions: list[Array]) -> Array:
    return share_inside(boxes[:, None], np.reshape(regions, (-1, 4))).max(axis=1, initial=0) > 0.99


def _uncut(found: Boxes, region: Array, whole: Array) -> Boxes:
    """Without what the tile's edge cuts through; the photo's own edge may."""
    margin = _EDGE * region[2:]
    low, high = region[:2], region[:2] + region[2:]
    cut_low = (found.boxes[:, :2] < low + margin) & (low > 1)
    cut_high = (found.boxes[:, :2] + found.boxes[:, 2:] > high - margin) & (high < whole[2:] - 1)
    return found[~(cut_low | cut_high).any(axis=1)]


def _tile_at(middle: Array, tile: float | Array, whole: Array) -> Array:
    size = np.minimum(tile, whole[2:])
    return box_around(np.clip(middle, size / 2, whole[2:] - size / 2), size)


def _covering(boxes: Array, tile: float, whole: Array) -> list[Array]:
    """Few tiles that between them hold every box, each with a little room around it."""
    regions, room = [], 0.88 * tile
    waiting = boxes[np.argsort(boxes[:, 0])]
    while len(waiting):
        low, high, taken = waiting[0, :2], waiting[0, :2] + waiting[0, 2:], np.zeros(len(waiting), bool)
        for number, box in enumerate(waiting):
            lower, higher = np.minimum(low, box[:2]), np.maximum(high, box[:2] + box[2:])
            if not number or (higher - lower <= room).all():
                low, high, taken[number] = lower, higher, True
        # A look costs by its area, so it takes in no more than the detector needs around its boxes.
        size = tile * _SIDES[np.searchsorted(_SIDES[:-1], (high - low) / tile + _CONTEXT)]
        regions.append(_tile_at((low + high) / 2, size, whole))
        waiting = waiting[~taken]
    return regions


def _grid(tile: float, whole: Array) -> list[Array]:
    counts = np.maximum(np.ceil((whole[2:] - 0.1 * tile) / (0.9 * tile)), 1).astype(int)
    middles = (
        np.linspace(tile / 2, end - tile / 2, count) for end, count in zip(whole[2:], counts, strict=True)
    )
    return [_tile_at(np.array(middle), tile, whole) for middle in product(*middles)]
