"""Runs a YOLO network that Ultralytics has exported, with Ultralytics' own letterbox and suppression."""

import threading
from dataclasses import dataclass, field

import cv2
import numpy as np

from painscope.core.geometry import Array, box_around, frame_box, intersection, iou, nms
from painscope.inference.detector import KINDS, Boxes, Detections
from painscope.inference.folder import ModelFolder
from painscope.inference.points import PointModel, Sighting
from painscope.paper.methods.names import our_points

MIN_SCORE = 0.25
STRIDE = 32
_MAX_IOU = 0.7
_GREY = (114, 114, 114)


def _letterboxed(picture: Array, pixels: int) -> tuple[Array, float, Array]:
    """The network's input, its pixels to one of the picture's, and where the picture starts in it."""
    scale = pixels / max(picture.shape[:2])
    size = np.maximum(np.round(np.array(picture.shape[1::-1]) * scale), 1).astype(int)
    (left, top), (right, bottom) = (-size % STRIDE // 2).tolist(), ((-size % STRIDE + 1) // 2).tolist()
    padded = cv2.copyMakeBorder(
        cv2.resize(picture, size.tolist()), top, bottom, left, right, cv2.BORDER_CONSTANT, value=_GREY
    )
    return (
        np.ascontiguousarray(padded.transpose(2, 0, 1)[None], np.float32) / 255,
        scale,
        np.array([left, top]),
    )


@dataclass(frozen=True)
class Yolo:
    """A detector and, if its weights are for pose, a point model too."""

    models: ModelFolder
    _last: threading.local = field(default_factory=threading.local)

    @property
    def names(self) -> list[str]:
        return self.models.card("paper-dogs").setting("points", list[str]())

    def _dogs(self, picture: Array) -> tuple[Boxes, Array]:
        if getattr(self._last, "picture", None) is not picture:
            card = self.models.card("paper-dogs")
            inputs, scale, corner = _letterboxed(picture, card.setting("pixels", 640))
            rows, classes = self.models.network("paper-dogs")(inputs)[0][0].T, card.setting("classes", 1)
            scores = rows[:, 4 : 4 + classes]
            rows = rows[(scores.argmax(axis=1) == card.setting("dog", 0)) & (scores.max(axis=1) > MIN_SCORE)]
            boxes, scores = (
                box_around((rows[:, :2] - corner) / scale, rows[:, 2:4] / scale),
                rows[:, 4 : 4 + classes].max(axis=1),
            )
            kept = nms(boxes, scores, _MAX_IOU)
            found = Boxes(intersection(boxes, frame_box(picture)), scores)[kept]
            values = (rows.shape[1] - 4 - classes) // max(len(self.names), 1) or 2
            raw = rows[kept, 4 + classes :].reshape(len(kept), len(self.names), values)
            points = np.dstack(
                [(raw[..., :2] - corner) / scale, raw[..., 2:] if values == 3 else np.ones(raw.shape[:2])]
            )
            self._last.picture, self._last.found = picture, (found, points)
        return self._last.found

    def detect(self, picture: Array, region: Array, share: float = 1.0) -> Detections:
        return dict.fromkeys(KINDS, Boxes.joined([])) | {"dog": self._dogs(picture)[0]}

    def pose(self, picture: Array, boxes: Array) -> list[Sighting]:
        """The points of the dog that was found in each box, if one was."""
        found, points = self._dogs(picture)
        sightings = []
        for box in boxes:
            shared = iou(found.boxes, box)
            own, names = (
                (points[shared.argmax()], self.names) if shared.max(initial=0) > 0.3 else (points, [])
            )
            sightings.append(Sighting(box, our_points(own, names, box), 1.0))
        return sightings


def yolo_pose(models: ModelFolder) -> PointModel:
    return Yolo(models).pose
