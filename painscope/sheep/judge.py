"""Judges a face: its action units, and its pain probability."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np
import safetensors.numpy

from painscope.core.geometry import Array
from painscope.core.sheep import Face, Judgement
from painscope.core.species import FEATURES
from painscope.inference.folder import ModelFolder
from painscope.sheep.describe import Description, describe
from painscope.sheep.quality import obstacle, out_of_sight
from painscope.sheep.verdict import CutOffs, verdict

_FULL_HEAT = 0.15
"""Log odds from one token. Heat is on one scale for all faces, so a calm face shows little."""


class FaceJudge(Protocol):
    def __call__(self, picture: Array, face: Face) -> Judgement: ...


@dataclass(frozen=True)
class Classifiers:
    lines: dict[str, Array]
    """Coefficients, then the intercept: of "profile" and "pain", and of "PART.hidden", ".raised", ".top"."""
    usual_face: Array
    cuts: CutOffs

    def odds(self, face: Array, features: dict[str, Array]) -> dict[str, float]:
        odds = {}
        for name, line in self.lines.items():
            part, dot, question = name.partition(".")
            inputs = {f"{key}.{question}": features[key] for key in FEATURES if FEATURES[key] == part}
            for key, vector in (inputs if dot else {name: face}).items():
                odds[key] = float(vector @ line[:-1] + line[-1])
        return odds

    def to_bytes(self) -> bytes:
        tensors = {f"line/{name}": line for name, line in self.lines.items()} | {
            "usual_face": self.usual_face
        }
        tensors |= {f"cut/{name}": np.array([cut]) for name, cut in asdict(self.cuts).items()}
        return safetensors.numpy.save({name: tensor.astype(np.float32) for name, tensor in tensors.items()})

    @classmethod
    def from_bytes(cls, content: bytes) -> "Classifiers":
        tensors = safetensors.numpy.load(content)

        def under(prefix: str) -> dict[str, Array]:
            return {
                name.removeprefix(prefix): tensor
                for name, tensor in tensors.items()
                if name.startswith(prefix)
            }

        cuts = CutOffs(**{name: float(cut[0]) for name, cut in under("cut/").items()})
        return cls(under("line/"), tensors["usual_face"], cuts)


def vectors(description: Description) -> tuple[Array, dict[str, Array]]:
    return description.of_face(), {feature: description.of_feature(feature) for feature in FEATURES}


@dataclass(frozen=True)
class LinearJudge:
    """Logistic regressions on the frozen backbone's description of the face."""

    models: ModelFolder
    fitted: Classifiers | None = None
    """In place of the folder's, as in cross-validation."""

    @cached_property
    def _classifiers(self) -> Classifiers:
        return self.fitted or Classifiers.from_bytes(self.models.weights("sheep-pain"))

    def __call__(self, picture: Array, face: Face) -> Judgement:
        if poor := obstacle(picture, face):
            return Judgement(obstacle=poor)
        description, model = describe(self.models, picture, face.box, face.landmarks), self._classifiers
        judgement = verdict(model.odds(*vectors(description)), model.cuts, out_of_sight(picture, face))
        if judgement.pain_probability is None:
            return judgement
        heat = description.contributions(model.lines["pain"], model.usual_face) / _FULL_HEAT
        return replace(judgement, heat=heat.clip(0, 1).astype(np.float16))
