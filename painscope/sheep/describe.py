"""Describes a face by the backbone's features in its five crops, and by the shape of its landmarks."""

from dataclasses import dataclass

import cv2
import numpy as np

from painscope.core.geometry import Array, Crop
from painscope.core.skeleton import SHEEP_FACE
from painscope.core.species import FEATURES, PARTS
from painscope.inference.folder import ModelFolder
from painscope.inference.runtime import PATCH
from painscope.media.crops import cut
from painscope.sheep.crops import face_crop, feature_crops

_TOKENS = 14
_DETAIL = 84
"""Every face is reduced to this many pixels, so that a closer or sharper photo of it reads the same."""
_REGIONS = ("face", *PARTS)


@dataclass(frozen=True)
class Description:
    """The same for a face and its mirror image, with left and right exchanged."""

    tokens: Array
    """Rows x columns x channels, over the aligned face."""
    weights: dict[str, Array]
    """Each token's share in each feature, each part and the whole "face"."""
    shapes: dict[str, Array]
    """The landmarks as seen from the "left" and from the "right"."""

    def _pooled(self, region: str) -> Array:
        return np.tensordot(self.weights[region], self.tokens, axes=2)

    def of_feature(self, feature: str) -> Array:
        """Left and right are described alike, so one classifier serves both."""
        both = (self.shapes["left"] + self.shapes["right"]) / 2
        return np.concatenate([self._pooled(feature), self.shapes.get(feature.partition("_")[0], both)])

    def of_face(self) -> Array:
        left, right = self.shapes["left"], self.shapes["right"]
        return np.concatenate([*map(self._pooled, _REGIONS), (left + right) / 2, np.abs(left - right)])

    def contributions(self, coefficients: Array, usual: Array) -> Array:
        """Each token's part in a linear score of `of_face`, against the usual face."""
        shape = (len(_REGIONS), self.tokens.shape[2])
        parts = (vector[: np.prod(shape)].reshape(shape) for vector in (coefficients, usual))
        terms = zip(_REGIONS, *parts, strict=True)
        return np.sum(
            [self.weights[name] * ((self.tokens - mean) @ slope) for name, slope, mean in terms], axis=0
        )


def describe(models: ModelFolder, picture: Array, box: Array, landmarks: Array) -> Description:
    size = _TOKENS * PATCH
    crop = face_crop(box, landmarks, size)
    reduced = cv2.resize(cut(picture, crop), (_DETAIL, _DETAIL), interpolation=cv2.INTER_AREA)
    face = cv2.resize(reduced, (size, size), interpolation=cv2.INTER_CUBIC)
    (plain, mirrored), _ = models.network("sheep-features")(
        *models.network("backbone")(np.stack([face, face[:, ::-1]]))
    )
    places = crop.to_picture((np.dstack(np.meshgrid(range(_TOKENS), range(_TOKENS))) + 0.5) * PATCH)
    regions = feature_crops(landmarks) | {"face": Crop(box, 1, 1)}
    weights = {name: _bell(places, region, crop.box[2] / _TOKENS) for name, region in regions.items()}
    for part in PARTS:
        weights[part] = np.mean([weights[name] for name in FEATURES if FEATURES[name] == part], axis=0)
    level = np.column_stack([crop.from_picture(landmarks[:, :2]), landmarks[:, 2]])
    shapes = {"left": _shape(level), "right": _shape(level[SHEEP_FACE.mirror] * [-1, 1, 1])}
    return Description((plain + mirrored[:, ::-1]) / 2, weights, shapes)


def _bell(places: Array, region: Crop, token: float) -> Array:
    offsets = (region.from_picture(places) / [region.width, region.height] - 0.5) * region.box[2:]
    bell = np.exp(-((offsets / np.maximum(0.3 * region.box[2:], 0.65 * token)) ** 2).sum(axis=2) / 2) + 1e-9
    return (bell / bell.sum()).astype(np.float32)


def _shape(landmarks: Array) -> Array:
    """How the left ear is held and the head is turned, whatever the face's size."""
    tip, root, eye, other_eye, _, _, nose, _ = landmarks[:, :2]
    muzzle, between_eyes = nose - (eye + other_eye) / 2, np.linalg.norm(eye - other_eye)
    ear, size = np.linalg.norm(tip - root) + 1e-3, np.linalg.norm(muzzle) + between_eyes + 1e-3
    lengths = np.hstack([ear, tip - eye, root - eye, between_eyes, muzzle[0]]) / size
    return np.hstack([(tip - root) / ear, lengths.clip(-2, 2)])
