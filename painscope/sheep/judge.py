"""Judges a face: its kind, its action units, and its risk of pain."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import cv2
import numpy as np

from painscope.core.geometry import Array
from painscope.core.skeleton import SHEEP_FACE
from painscope.core.species import FEATURES
from painscope.findings.face_scale.crops import face_crop
from painscope.findings.face_scale.face import Face
from painscope.findings.face_scale.judgement import Judgement
from painscope.inference.folder import ModelFolder
from painscope.sheep.classifiers import Classifiers
from painscope.sheep.describe import describe
from painscope.sheep.quality import Quality, out_of_sight
from painscope.sheep.verdict import LEAST, verdict

_FULL_HEAT = 0.15
"""Log odds from one token. Heat is on one scale for all faces, so a calm face shows little."""
_MASK_PIXELS = 112
_HEAD = SHEEP_FACE.indices("left_ear_root", "left_eye", "right_eye", "right_ear_root", "nose", "mouth")
_EARS = [SHEEP_FACE.indices(f"{side}_ear_root", f"{side}_ear_tip") for side in ("left", "right")]


class FaceJudge(Protocol):
    def __call__(self, picture: Array, face: Face) -> Judgement: ...


@dataclass(frozen=True)
class LinearJudge:
    """Logistic regressions on the frozen backbone's description of the face."""

    models: ModelFolder

    @cached_property
    def _classifiers(self) -> Classifiers:
        return Classifiers.from_bytes(self.models.weights("sheep-pain"))

    def __call__(self, picture: Array, face: Face) -> Judgement:
        quality = Quality.of(picture, face)
        if poor := quality.refusal(LEAST):
            return Judgement(refusal=poor)
        description, model = describe(self.models, picture, face.box, face.landmarks), self._classifiers
        logits = model.logits(
            description.of_face(), {name: description.of_feature(name) for name in FEATURES}
        )
        judgement = verdict(logits, model.cuts, model.bands, quality, out_of_sight(picture, face))
        if judgement.ears != "upright":
            return judgement
        coefficients = model.weights["pain_side" if judgement.profile else "pain"]
        heat = (description.contributions(coefficients, model.usual_face) / _FULL_HEAT).clip(0, 1)
        return replace(judgement, heat=(heat * face_mask(face, len(heat))).astype(np.float16))


def face_mask(face: Face, cells: int) -> Array:
    """True in the cells of the aligned face that the head and ears fill. Tokens beside it echo the face."""
    points = face_crop(face.box, face.landmarks, _MASK_PIXELS).from_picture(face.landmarks[:, :2])
    points, mask = points.round().astype(np.int32), np.zeros((_MASK_PIXELS, _MASK_PIXELS), np.uint8)
    head = cv2.convexHull(points[_HEAD])
    cv2.fillConvexPoly(mask, head, 255)
    cv2.polylines(mask, [head, *(points[ear] for ear in _EARS)], True, 255, _MASK_PIXELS // 9)
    return cv2.resize(mask, (cells, cells), interpolation=cv2.INTER_AREA) > 127
