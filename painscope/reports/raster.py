"""Draws an overlay into pixels, with no need for a display."""

from itertools import pairwise

import cv2
import numpy as np

from painscope.core.geometry import Array, Crop, bounding_box, frame_box, intersection
from painscope.core.overlay import Caption, Dot, Heat, Outline, Shape, ink_on

_SHIFT = 4
"""OpenCV takes coordinates in fixed point with this many binary places."""


def _fixed(points: Array) -> Array:
    return np.round((points - 0.5) * 2**_SHIFT).astype(np.int32)


def drawn(picture: Array, shapes: list[Shape]) -> Array:
    picture = picture.copy()
    unit = max(1.0, max(picture.shape) / 800)
    for shape in shapes:
        match shape:
            case Heat():
                _heat(picture, shape.crop, shape.rgba)
            case Outline():
                lines = _dashes(shape, 5 * unit) if shape.dashed else [shape.points]
                width, closed = max(1, round(1.8 * unit * shape.weight)), shape.closed and not shape.dashed
                cv2.polylines(
                    picture, [*map(_fixed, lines)], closed, shape.colour, width, cv2.LINE_AA, _SHIFT
                )
            case Dot():
                at, radius = _fixed(shape.at).tolist(), round(3.5 * unit * 2**_SHIFT)
                width = round(unit) if shape.hollow else cv2.FILLED
                cv2.circle(picture, at, radius, shape.colour, width, cv2.LINE_AA, _SHIFT)
            case Caption():
                _label(picture, shape, round(16 * unit))
    return picture


def _dashes(outline: Outline, length: float) -> list[Array]:
    corners = np.vstack([outline.points, outline.points[:1]]) if outline.closed else outline.points
    dashes = []
    for start, end in pairwise(corners):
        count = max(1, round(float(np.linalg.norm(end - start)) / length / 2))
        dashes += list(np.linspace(start, end, 2 * count).reshape(-1, 2, 2))
    return dashes


def _heat(picture: Array, crop: Crop, rgba: Array) -> None:
    left, top, width, height = intersection(bounding_box(crop.corners), frame_box(picture)).astype(int)
    if width and height:
        matrix = crop.matrix
        matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5 - [left, top]
        # Weighted by alpha while it is small, so that the picture's own pixels see only 8-bit arithmetic.
        alpha = rgba[..., 3:].repeat(3, axis=2)
        colour, cover = (
            cv2.warpAffine(layer, matrix, (width, height))
            for layer in ((rgba[..., :3] * (alpha / 255)).astype(np.uint8), alpha)
        )
        part = picture[top : top + height, left : left + width]
        part[:] = cv2.add(cv2.multiply(part, cv2.bitwise_not(cover), scale=1 / 255), colour)


def _label(picture: Array, label: Caption, height: int) -> None:
    font, weight = cv2.FONT_HERSHEY_SIMPLEX, max(1, height // 14)
    scale = cv2.getFontScaleFromHeight(font, round(0.7 * height), weight)
    indent = height // 4 if label.symbol is None else height
    width = cv2.getTextSize(label.text, font, scale, weight)[0][0] + indent + height // 4
    left = int(np.clip(label.at[0], 0, max(0, picture.shape[1] - width)))
    top = int(np.clip(label.at[1] - height, 0, max(0, picture.shape[0] - height)))
    ink = ink_on(label.colour)
    cv2.rectangle(picture, (left, top, width, height), label.colour, cv2.FILLED)
    cv2.putText(
        picture, label.text, (left + indent, top + round(0.8 * height)), font, scale, ink, weight, cv2.LINE_AA
    )
    if label.symbol is not None:
        outline = (0.3 * label.symbol + 0.5) * height + [left, top]
        cv2.fillPoly(picture, [_fixed(outline)], ink, cv2.LINE_AA, _SHIFT)
