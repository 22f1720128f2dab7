"""A gait as a row of numbers, for a classifier."""

import numpy as np

from painscope.core.geometry import Array
from painscope.findings.gait.gait import LIMB_MEASURES, Gait

_AS_THEY_ARE = ("stride_seconds", "speed", "stride_length", "head_carriage", "back_arch", "back_slope")


def gait_features(gait: Gait) -> Array:
    """The reported measures, with the side taken out: a label says how lame, not where. NaN is unmeasured."""

    def mean(name: str) -> float:
        return gait.measures[name].mean if name in gait.measures else np.nan

    row = [*map(mean, _AS_THEY_ARE), np.log(mean("head_bob") + 1e-3)]
    row += sorted([mean("left_overstep"), mean("right_overstep")])
    row += [
        np.log(np.hypot(mean(f"{part}_min_diff"), mean(f"{part}_max_diff")) + 0.01)
        for part in ("head", "pelvis")
    ]
    for end in ("front", "back"):
        for name in LIMB_MEASURES:
            row.append((mean(f"left_{end}_{name}") + mean(f"right_{end}_{name}")) / 2)
            row.append(np.log(abs(mean(f"{end}_{name}_index")) + 2))
    return np.array(row, np.float32)
