"""Brings HDR photos and video, which phones record by default, to ordinary colours."""

from functools import cache

import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc

from painscope.core.geometry import Array

_WHITE_NITS = 203
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)
_TO_BT709: dict[int, Array] = {
    ColorPrimaries.BT709: np.eye(3),
    ColorPrimaries.SMPTE432: np.array(
        [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0982]]
    ),
}
"""For the HDR pictures that are not in BT.2020. The second is Display P3."""
_KNEE = 0.8


def _nits(signal: Array, transfer: int) -> Array:
    """ITU-R BT.2100, with HLG on a display of 1,000 nits."""
    if transfer == ColorTrc.SMPTE2084:
        root = signal ** (1 / 78.84375)
        return 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (
            1 / 0.1593017578125
        )
    scene = np.where(
        signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    )
    return 1000 * scene**1.2


@cache
def _table(transfer: int) -> Array:
    light = _nits(np.linspace(0, 1, 256), transfer) / _WHITE_NITS
    softened = np.where(light < _KNEE, light, _KNEE + (1 - _KNEE) * np.tanh((light - _KNEE) / (1 - _KNEE)))
    return np.round(255 * softened ** (1 / 2.4)).astype(np.uint8)


def to_sdr(pixels: Array, primaries: int, transfer: int) -> Array:
    """The codes are those of ITU-T H.273. Others than PQ and HLG are returned as they are."""
    if transfer not in (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67):
        return pixels
    # The gamut's matrix belongs in linear light. On 8-bit values it is close, and needs no floating point.
    return cv2.transform(cv2.LUT(pixels, _table(transfer)), _TO_BT709.get(primaries, _BT2020_TO_BT709))
