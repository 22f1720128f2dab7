"""Runs a top-down network from mmpose, with mmpose's own crop, flip test and decoding."""

from dataclasses import dataclass

import cv2
import numpy as np

from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array, centre, grown
from painscope.core.species import mirror_order
from painscope.inference.folder import ModelFolder
from painscope.inference.points import Sighting
from painscope.inference.runtime import Network
from painscope.paper.methods.names import ANIMAL_POSE, our_points

INPUT_PIXELS = 256
_PADDING = 1.25
_PAPER_GROWTH = 1.1
_MEAN, _SPREAD = np.array([[123.675, 116.28, 103.53], [58.395, 57.12, 57.375]], np.float32)


def _from_heatmaps(plain: Array, flipped: Array) -> Array:
    """In shares of the crop. The peak moves a quarter of a cell towards its higher neighbour (MSRA)."""
    back = flipped[..., ::-1]
    heat = (plain + np.concatenate([back[..., :1], back[..., :-1]], axis=2)) / 2
    points = []
    for own in heat:
        (rows, columns), (y, x) = own.shape, np.unravel_index(own.argmax(), own.shape)
        place = np.array([x, y], float)
        if own[y, x] <= 0:
            place[:] = -1
        else:
            place[0] += 0.25 * np.sign(own[y, x + 1] - own[y, x - 1]) if 1 < x < columns - 1 and y else 0
            place[1] += 0.25 * np.sign(own[y + 1, x] - own[y - 1, x]) if 1 < y < rows - 1 and x else 0
        points.append([*place / [columns, rows], own[y, x]])
    return np.array(points)


def _from_simcc(plain: list[Array], flipped: list[Array]) -> Array:
    across, down = (plain[0] + flipped[0][:, ::-1]) / 2, (plain[1] + flipped[1]) / 2
    places = [axis.argmax(axis=1) / axis.shape[1] for axis in (across, down)]
    return np.column_stack([*places, np.minimum(across.max(axis=1), down.max(axis=1))])


def top_down(network: Network, names: list[str], picture: Array, box: Array) -> Array:
    """x, y and score of each of the network's own points."""
    size = np.array([pixels or INPUT_PIXELS for pixels in network.input_shape()[:1:-1]])
    scale = _PADDING * (box[2:] / size).max()
    corner = centre(box) - scale * size / 2
    crop = cv2.warpAffine(picture, np.column_stack([np.eye(2), -corner]) / scale, size.tolist())
    inputs = ((crop - _MEAN) / _SPREAD).transpose(2, 0, 1)[None]
    plain, flipped = (
        [output[0] for output in network(np.ascontiguousarray(one))] for one in (inputs, inputs[..., ::-1])
    )
    if len(plain[0]) != len(names):
        raise PainscopeError(
            f"It gives {len(plain[0])} points, and {len(names)} are named. Name them all with --points."
        )
    flipped = [output[mirror_order(names)] for output in flipped]
    points = _from_simcc(plain, flipped) if len(plain) == 2 else _from_heatmaps(plain[0], flipped[0])
    return np.column_stack([corner + points[:, :2] * scale * size, points[:, 2]])


@dataclass(frozen=True)
class TopDownPose:
    """It cannot tell a dog from anything else, so the detector's word stands."""

    models: ModelFolder

    def __call__(self, picture: Array, boxes: Array) -> list[Sighting]:
        network, names = (
            self.models.network("paper-pose"),
            self.models.card("paper-pose").setting("points", ANIMAL_POSE),
        )
        sightings = []
        for box in boxes:
            points = our_points(top_down(network, names, picture, grown(box, _PAPER_GROWTH)), names, box)
            sightings.append(Sighting(box, np.column_stack([points[:, :2], points[:, 2].clip(0, 1)]), 1.0))
        return sightings
