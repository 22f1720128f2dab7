"""Other people's names for a dog's points."""

from collections.abc import Sequence

import numpy as np

from painscope.core.geometry import Array, centre
from painscope.core.skeleton import DOG

ANIMAL_POSE = [
    *("left_eye", "right_eye", "left_ear_base", "right_ear_base", "nose", "throat", "tail_base", "withers"),
    *(
        f"{side}_{end}_{joint}"
        for joint in ("elbow", "knee", "paw")
        for end in ("front", "back")
        for side in ("left", "right")
    ),
]
"""The 20 points of mmpose's Animal-Pose models, in their order."""


def our_points(points: Array, names: Sequence[str], box: Array) -> Array:
    """Our 17. One that the model lacks lies in the middle of the box, with no confidence."""
    lacking = [*centre(box), 0]
    return np.array([points[names.index(name)] if name in names else lacking for name in DOG.names])
