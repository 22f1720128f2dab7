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

_FIRST_PAIN_LINE = "861764c7ace74d29"
"""The digest of the pain line that was shipped before there were bands, which retrained models carry along."""


@dataclass(frozen=True)
class Classifiers:
    lines: dict[str, Array]
    """Coefficients, then the intercept, of all that `verdict.Odds` names; units are by part, as "ear.raised".

    A line reads as many of a description's values as it has coefficients.
    """
    usual_face: Array
    cuts: CutOffs
    bands: dict[str, Array]
    """For each pain line, the log odds that green ends at, and that watch and catch start from."""

    def odds(self, face: Array, features: dict[str, Array]) -> dict[str, float]:
        odds = {}
        for name, line in self.lines.items():
            part, dot, question = name.partition(".")
            inputs = {f"{key}.{question}": features[key] for key in FEATURES if FEATURES[key] == part}
            for key, vector in (inputs if dot else {name: face}).items():
                odds[key] = float(vector[: len(line) - 1] @ line[:-1] + line[-1])
        return odds

    def to_bytes(self) -> bytes:
        tensors = {f"line/{name}": line for name, line in self.lines.items()}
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
        """A model from before there were bands keeps its units, and its pain line if that is its own.

        The shipped model gives what it lacks.
        """
        shipped = self.from_bytes(ModelFolder().weights("sheep-pain"))
        lines = shipped.lines | {name: line for name, line in self.lines.items() if "." in name}
        cuts = replace(shipped.cuts, **{name: getattr(self.cuts, name) for name in ("hidden", *PARTS)})
        pain, bands = self.lines["pain"], shipped.bands
        if hashlib.sha256(pain.tobytes()).hexdigest()[:16] == _FIRST_PAIN_LINE:
            return replace(shipped, lines=lines, cuts=cuts)
        bands = bands | {"pain": bands["pain"] - bands["pain"][1] + pain_cut}
        return replace(self, lines=lines | {"pain": pain}, cuts=cuts, bands=bands)
