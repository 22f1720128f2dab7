"""Describes a face by the backbone's features in its five crops, and by the shape of its landmarks."""

from dataclasses import dataclass

import cv2
import numpy as np

from painscope.core.geometry import Array, Crop, box_around, centre
from painscope.core.skeleton import SHEEP_FACE
from painscope.core.species import FEATURES, PARTS
from painscope.findings.face_scale.crops import face_crop, feature_crops
from painscope.inference.folder import ModelFolder
from painscope.inference.runtime import PATCH
from painscope.media.crops import cut

_TOKENS = 14
_DETAIL = 84
"""Every face is reduced to this many pixels, so that a closer or sharper photo of it reads the same."""
_REGIONS = ("face", *PARTS)
_CLOSE_TOKENS = 7
_EYE, _MUZZLE, _BODY = 0.32, 0.42, 2.4
"""The widths of the other crops, in face sizes."""
_CHANNELS = 384
_SHAPE_VALUES = 9


def _spans(**lengths: int) -> dict[str, slice]:
    ends = np.cumsum(list(lengths.values())).tolist()
    return {name: slice(end - lengths[name], end) for name, end in zip(lengths, ends, strict=True)}


SPANS = _spans(
    regions=len(_REGIONS) * _CHANNELS,
    shape=2 * _SHAPE_VALUES,
    eyes=3 * _CHANNELS,
    muzzle=3 * _CHANNELS,
    summary=_CHANNELS,
    body=_CHANNELS,
)
"""Where each part lies in `Description.of_face`. Users' models are linear in these: only ever append."""


@dataclass(frozen=True)
class Description:
    """The same for a face and its mirror image, with left and right exchanged."""

    tokens: Array
    """Rows x columns x channels, over the aligned face."""
    weights: dict[str, Array]
    """Each token's share in each feature, each part and the whole "face"."""
    shapes: dict[str, Array]
    """The landmarks as seen from the "left" and from the "right"."""
    close_ups: dict[str, Array]
    """Of each eye and the nose, at the detail that the photo has. They leave the ears out."""
    left_eye_share: float
    """By the landmarks' confidence, so that a profile is described by the eye that it shows."""
    summaries: Array
    """The class tokens of the face, and of the animal around it."""

    def _pooled(self, region: str) -> Array:
        return np.tensordot(self.weights[region], self.tokens, axes=2)

    def of_feature(self, feature: str) -> Array:
        """Left and right are described alike, so one classifier serves both."""
        both = (self.shapes["left"] + self.shapes["right"]) / 2
        shape = self.shapes.get(feature.partition("_")[0], both)
        return np.concatenate([self._pooled(feature), shape, self.close_ups.get(feature, [])])

    def of_face(self) -> Array:
        left, right = self.shapes["left"], self.shapes["right"]
        close, share = self.close_ups, self.left_eye_share
        eyes = share * close["left_eye"] + (1 - share) * close["right_eye"]
        shape = [(left + right) / 2, np.abs(left - right)]
        return np.concatenate([*map(self._pooled, _REGIONS), *shape, eyes, close["nose"], *self.summaries])

    def contributions(self, coefficients: Array, usual: Array) -> Array:
        """Each token's part in a linear score of `of_face`, against the usual face."""
        shape = (len(_REGIONS), self.tokens.shape[2])
        parts = (vector[SPANS["regions"]].reshape(shape) for vector in (coefficients, usual))
        terms = zip(_REGIONS, *parts, strict=True)
        return np.sum(
            [self.weights[name] * ((self.tokens - mean) @ slope) for name, slope, mean in terms], axis=0
        )


def describe(models: ModelFolder, picture: Array, box: Array, landmarks: Array) -> Description:
    size = _TOKENS * PATCH
    crop = face_crop(box, landmarks, size)
    reduced = cv2.resize(cut(picture, crop), (_DETAIL, _DETAIL), interpolation=cv2.INTER_AREA)
    face = cv2.resize(reduced, (size, size), interpolation=cv2.INTER_CUBIC)
    (plain, mirrored), summaries = models.network("sheep-features")(
        *models.network("backbone")(np.stack([face, face[:, ::-1]]))
    )
    places = crop.to_picture((np.dstack(np.meshgrid(range(_TOKENS), range(_TOKENS))) + 0.5) * PATCH)
    regions = feature_crops(landmarks) | {"face": Crop(box, 1, 1)}
    weights = {name: _bell(places, region, crop.box[2] / _TOKENS) for name, region in regions.items()}
    for part in PARTS:
        weights[part] = np.mean([weights[name] for name in FEATURES if FEATURES[name] == part], axis=0)
    level = np.column_stack([crop.from_picture(landmarks[:, :2]), landmarks[:, 2]])
    shapes = {"left": _shape(level), "right": _shape(level[SHEEP_FACE.mirror] * [-1, 1, 1])}
    close_ups, body = _close_ups(models, picture, box, landmarks, crop.radians)
    seen = landmarks[SHEEP_FACE.indices("left_eye", "right_eye"), 2] + 0.02
    return Description(
        (plain + mirrored[:, ::-1]) / 2,
        weights,
        shapes,
        close_ups,
        float(seen[0] / seen.sum()),
        np.stack([summaries.mean(axis=0), body]),
    )


def _close_ups(
    models: ModelFolder, picture: Array, box: Array, landmarks: Array, radians: float
) -> tuple[dict[str, Array], Array]:
    """Also the class token of the animal around the face. Each crop is turned to face one way."""
    left, right, nose, mouth = landmarks[SHEEP_FACE.indices("left_eye", "right_eye", "nose", "mouth"), :2]
    faces_right, pixels = bool(nose[0] > centre(box)[0]), _CLOSE_TOKENS * PATCH
    places = [
        (left, _EYE, False),
        (right, _EYE, True),
        ((2 * nose + mouth) / 3, _MUZZLE, faces_right),
        (centre(box), _BODY, faces_right),
    ]
    crops = [
        cut(picture, Crop(box_around(middle, width * box[2:].max()), pixels, pixels, radians, mirrored))
        for middle, width, mirrored in places
    ]
    early, early_summaries = models.network("backbone")(np.stack(crops))
    late, summaries = models.network("sheep-features")(early, early_summaries)
    # A lid shows in the few tokens at the landmark, and is lost in the mean of a crop.
    offsets = np.arange(_CLOSE_TOKENS) - _CLOSE_TOKENS // 2
    bell = np.exp(-(offsets**2 + offsets[:, None] ** 2) / (2 * 0.55**2))
    middles = [np.tensordot(grid, bell / bell.sum(), axes=([1, 2], [0, 1])) for grid in (late, early)]
    described = np.hstack([summaries, *middles])
    return dict(zip(("left_eye", "right_eye", "nose"), described, strict=False)), summaries[-1]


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
