"""The sheep paper's action units: one linear SVM a feature, on the HOG of its crop."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import safetensors.numpy

from painscope.core.geometry import Array, sigmoid
from painscope.core.scale import Scores
from painscope.core.species import SHEEP_SCALE
from painscope.findings.face_scale.crops import feature_crops
from painscope.findings.face_scale.face import Face
from painscope.findings.face_scale.judgement import Judgement
from painscope.inference.folder import ModelFolder
from painscope.media.crops import cut
from painscope.paper.methods.hog import fhog
from painscope.sheep.quality import MIN_PIXELS, Quality, out_of_sight

UNCLASSIFIED = -1
"""AU8, which for the eyes is a class like the others."""
_LEAST = Quality(MIN_PIXELS, brightness=40, sharpness=0.29, confidence=0.7)


def descriptors(picture: Array, landmarks: Array) -> dict[str, Array]:
    return {name: fhog(cut(picture, crop)).ravel() for name, crop in feature_crops(landmarks).items()}


def classified(machines: dict[str, Array], described: dict[str, Array]) -> Scores:
    """For each feature `machines` has its classes, and for each class its coefficients, then intercept."""
    classes = {
        name: int(machines[f"{name}.classes"][(machines[f"{name}.lines"] @ np.append(values, 1)).argmax()])
        for name, values in described.items()
    }
    return {name: None if score == UNCLASSIFIED else score for name, score in classes.items()}


@dataclass(frozen=True)
class SvmJudge:
    """The paper has no probability. Ours is a logistic curve on its score, so that the faces can be ranked."""

    models: ModelFolder

    @cached_property
    def _machines(self) -> dict[str, Array]:
        return safetensors.numpy.load(self.models.weights("paper-units"))

    def __call__(self, picture: Array, face: Face) -> Judgement:
        if poor := Quality.of(picture, face).refusal(_LEAST):
            return Judgement(refusal=poor)
        scores = classified(self._machines, descriptors(picture, face.landmarks))
        judgement = Judgement(scores | dict.fromkeys(out_of_sight(picture, face)))
        score, _ = SHEEP_SCALE.combine(judgement.scores)
        return replace(judgement, probability=float(sigmoid(self._machines["probability"] @ [score or 0, 1])))
