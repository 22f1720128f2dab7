"""The `sheep-pain` model: logistic regressions on a face's description, and their cut-offs."""

import hashlib
from dataclasses import asdict, dataclass, fields, replace
from typing import Self

import numpy as np
import safetensors.numpy

from painscope.core.geometry import Array
from painscope.core.species import FEATURES, PARTS
from painscope.inference.folder import ModelFolder
from painscope.sheep.verdict import CutOffs

_FIRST_PAIN_WEIGHTS = "861764c7ace74d29"
"""The digest of the pain weights that were shipped before there were bands, which retrained models carry along."""


@dataclass(frozen=True)
class Classifiers:
    weights: dict[str, Array]
    """Coefficients, then the intercept, of all that `verdict.Logits` names; units are by part, as "ear.raised".

    A regression reads as many of a description's values as it has coefficients.
    """
    usual_face: Array
    cuts: CutOffs
    bands: dict[str, Array]
    """For each pain regression, the log odds that green ends at, and that watch and catch start from."""

    def logits(self, face: Array, features: dict[str, Array]) -> dict[str, float]:
        logits = {}
        for name, coefficients in self.weights.items():
            part, dot, question = name.partition(".")
            inputs = {f"{key}.{question}": features[key] for key in FEATURES if FEATURES[key] == part}
            for key, vector in (inputs if dot else {name: face}).items():
                logits[key] = float(vector[: len(coefficients) - 1] @ coefficients[:-1] + coefficients[-1])
        return logits

    def to_bytes(self) -> bytes:
        tensors = {f"line/{name}": own for name, own in self.weights.items()}
        tensors |= {f"band/{name}": band for name, band in self.bands.items()}
        tensors |= {f"cut/{name}": np.array([cut]) for name, cut in asdict(self.cuts).items()}
        tensors["usual_face"] = self.usual_face
        return safetensors.numpy.save({name: tensor.astype(np.float32) for name, tensor in tensors.items()})

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        tensors = safetensors.numpy.load(content)

        def under(prefix: str) -> dict[str, Array]:
            return {
                name.removeprefix(prefix): one for name, one in tensors.items() if name.startswith(prefix)
            }

        stored = {name: float(cut[0]) for name, cut in under("cut/").items()}
        cuts = CutOffs(**{one.name: stored[one.name] for one in fields(CutOffs) if one.name in stored})
        read = cls(under("line/"), tensors["usual_face"], cuts, under("band/"))
        return read if read.bands else read._completed(stored["pain"])

    def _completed(self, pain_cut: float) -> Self:
        """A model from before there were bands keeps its units, and its pain weights if they are its own.

        The shipped model gives what it lacks.
        """
        shipped = self.from_bytes(ModelFolder().weights("sheep-pain"))
        weights = shipped.weights | {name: own for name, own in self.weights.items() if "." in name}
        cuts = replace(shipped.cuts, **{name: getattr(self.cuts, name) for name in ("hidden", *PARTS)})
        pain, bands = self.weights["pain"], shipped.bands
        if hashlib.sha256(pain.tobytes()).hexdigest()[:16] == _FIRST_PAIN_WEIGHTS:
            return replace(shipped, weights=weights, cuts=cuts)
        bands = bands | {"pain": bands["pain"] - bands["pain"][1] + pain_cut}
        return replace(self, weights=weights | {"pain": pain}, cuts=cuts, bands=bands)
