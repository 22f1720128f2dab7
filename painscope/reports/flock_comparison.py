"""Sets each sheep beside the rest of its flock, which is its folder, and each flock beside ordinary ones.

A comparison changes no standing. If it did, a flock that is ill all over would clear itself.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from painscope.core.language import tr
from painscope.core.scale import Standing
from painscope.findings.face_scale.judgement import Judgement

LEAST_FACES = 12
_STANDS_OUT = 2.0
"""In the flock's own spreads."""
_LEAST_SPREAD = 1.0
"""In log odds: about how much one sheep differs between photos."""
_MANY_FLAGGED = 1 / 3
"""Of those judged: several times the share in ordinary flocks."""


@dataclass(frozen=True)
class FlockNorm:
    name: str
    usual: float
    """The median of its faces' `Risk.excess`."""
    spread: float
    judged: int
    flagged: int

    def above_usual(self, judgement: Judgement) -> float:
        return (judgement.risk.excess - self.usual) / self.spread if judgement.risk else 0.0

    def in_words(self, judgement: Judgement) -> str:
        if not (judgement.risk and judgement.risk.standing.flagged):
            return ""
        if self.above_usual(judgement) >= _STANDS_OUT:
            return tr("It stands out from its flock.")
        return tr("Others in its flock look much the same.")

    @property
    def warning(self) -> str:
        if self.flagged < _MANY_FLAGGED * self.judged or self.judged < LEAST_FACES / 2:
            return ""
        return tr(
            "In {name}, {flagged} of {judged} judged are flagged, far more than is ordinary. The whole flock may be "
            "unwell, or was disturbed. If its ears hang by nature, set its kind of ears."
        ).format(name=self.name, flagged=self.flagged, judged=self.judged)


def flock_norms(faces: Iterable[tuple[str, Judgement]]) -> dict[Path, FlockNorm]:
    """From each face's file and judgement, for the folders that have enough faces."""
    flocks = defaultdict(list)
    for path, judgement in faces:
        flocks[Path(path).parent].append(judgement)
    norms = {}
    for folder, judgements in flocks.items():
        excesses = [one.risk.excess for one in judgements if one.risk]
        if len(excesses) >= LEAST_FACES:
            low, usual, high = np.percentile(excesses, [25, 50, 75]).tolist()
            judged = [one.standing for one in judgements if one.standing is not Standing.NOT_JUDGED]
            # The quartiles of a normal distribution are 1.35 standard deviations apart.
            spread = max((high - low) / 1.35, _LEAST_SPREAD)
            flagged = sum(standing.flagged for standing in judged)
            norms[folder] = FlockNorm(folder.absolute().name, usual, spread, len(judged), flagged)
    return norms
