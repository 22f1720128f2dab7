"""Small JPEGs that lists and reports can show without opening the photo again."""

import cv2
import numpy as np

from painscope.core.geometry import Array, Crop, box_around, centre, frame_box
from painscope.media.crops import cut


def portrait(picture: Array, box: Array) -> bytes:
    return _thumbnail(picture, box_around(centre(box), 1.15 * box[2:].max()), 160)


def scene(picture: Array) -> bytes:
    return _thumbnail(picture, frame_box(picture), 320)


def _thumbnail(picture: Array, box: Array, longest: int) -> bytes:
    width, height = np.maximum(np.round(box[2:] * longest / box[2:].max()), 1).astype(int)
    return to_jpeg(cut(picture, Crop(box, width, height)), quality=82)


def to_jpeg(picture: Array, quality: int) -> bytes:
    """Pixels only: no place, time or camera."""
    bgr = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def from_jpeg(content: bytes) -> Array:
    return np.asarray(cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR_RGB))
