"""The sheep paper's two face detectors. Their boxes leave out the ears."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array
from painscope.core.system.extras import import_extra
from painscope.inference.detector import KINDS, SURE_SCORE, Boxes, Detections
from painscope.inference.folder import ModelFolder
from painscope.inference.stored_model import REMEDY
from painscope.paper.methods.cascade import Cascade

_HOG_THRESHOLD = -0.4


def dlib_model(models: ModelFolder, name: str, kind: str) -> Any:
    """dlib reads only from a path, so the file is first checked against its card."""
    models.weights(name)
    path = models.model(name).path
    try:
        return getattr(import_extra("dlib"), kind)(str(path))
    except (RuntimeError, MemoryError, ValueError) as error:
        raise PainscopeError(
            f"{path.name} is not a dlib {kind} ({' '.join(str(error).split())}). {REMEDY}"
        ) from error


def to_rectangle(box: Array) -> Any:
    left, top, width, height = np.round(box).astype(int).tolist()
    return import_extra("dlib").rectangle(left, top, left + width - 1, top + height - 1)


def _boxes(rectangles: list[Any], margins: list[float]) -> Boxes:
    boxes = [(one.left(), one.top(), one.width(), one.height()) for one in rectangles]
    return Boxes(np.array(boxes, float).reshape(-1, 4), np.array(margins, float))


@dataclass(frozen=True)
class FaceFinder:
    """A cascade (.safetensors), or dlib's MMOD of the HOG kind (.svm) or the CNN kind (.dat)."""

    models: ModelFolder
    _own: threading.local = field(default_factory=threading.local)
    """dlib's detectors keep the picture that they are scanning, so each thread needs one of its own."""

    def _load(self) -> Callable[[Array], Boxes]:
        suffix = self.models.model("paper-faces").path.suffix
        if suffix == ".safetensors":
            return Cascade.from_bytes(self.models.weights("paper-faces"))
        kind = "fhog_object_detector" if suffix == ".svm" else "cnn_face_detection_model_v1"
        detector = dlib_model(self.models, "paper-faces", kind)

        def find(picture: Array) -> Boxes:
            if suffix == ".svm":
                rectangles, scores, _ = detector.run(picture, 0, _HOG_THRESHOLD)
                return _boxes(rectangles, [score - _HOG_THRESHOLD for score in scores])
            found = detector(picture, 0)
            return _boxes([one.rect for one in found], [one.confidence for one in found])

        return find

    def __call__(self, picture: Array, region: Array, share: float = 1.0) -> Detections:
        """Every scale of the whole picture is scanned, whatever the region."""
        if not hasattr(self._own, "find"):
            self._own.find = self._load()
        found = self._own.find(np.ascontiguousarray(picture))
        faces = Boxes(found.boxes, SURE_SCORE + (1 - SURE_SCORE) * np.tanh(found.scores))
        return dict.fromkeys(KINDS, Boxes.joined([])) | {"sheep_face": faces}
