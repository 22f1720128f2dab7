"""The sheep paper's two steps to its landmarks: 4 central ones that refine the box, then all 8."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from painscope.core.geometry import Array, box_around
from painscope.core.skeleton import CENTRAL, SHEEP_FACE
from painscope.inference.folder import ModelFolder
from painscope.inference.points import Sighting
from painscope.paper.methods.faces import dlib_model, to_rectangle
from painscope.paper.methods.tif import ShapeRegressor


def face_height(central: Array) -> float:
    """`central` is the two eyes, the nostril crossing and the mouth."""
    return float(abs(central[:2, 1].sum() - central[2:, 1].sum()) / 2)


def refined_box(first_box: Array, central: Array) -> Array:
    height = 0.4 * first_box[3] + 1.3 * face_height(central)
    return box_around(central.mean(axis=0), [1.25 * height, height])


@dataclass(frozen=True)
class CentralLandmarks:
    """dlib's ensemble of regression trees. The ears are left at the middle, with no confidence."""

    models: ModelFolder

    @cached_property
    def _trees(self) -> Any:
        return dlib_model(self.models, "paper-centre", "shape_predictor")

    def __call__(self, picture: Array, boxes: Array) -> list[Sighting]:
        sightings = []
        for box in boxes:
            parts = self._trees(np.ascontiguousarray(picture), to_rectangle(box)).parts()
            central = np.array([(part.x, part.y) for part in parts]) + 0.5
            points = np.tile([*central.mean(axis=0), 0], (len(SHEEP_FACE), 1))
            points[CENTRAL] = np.column_stack([central, np.ones(len(central))])
            sightings.append(Sighting(refined_box(box, central), points, 1.0))
        return sightings


@dataclass(frozen=True)
class TripletLandmarks:
    models: ModelFolder

    @cached_property
    def _regressor(self) -> ShapeRegressor:
        return ShapeRegressor.from_bytes(self.models.weights("paper-landmarks"))

    def __call__(self, picture: Array, boxes: Array) -> list[Sighting]:
        return [Sighting(box, self._regressor(picture, box), 1.0) for box in boxes]
