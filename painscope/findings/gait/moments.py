"""What the dog does ten times a second, for the signs that need no strides."""

import numpy as np

from painscope.core.skeleton import LEGS
from painscope.findings.gait.gait import Kind, Table
from painscope.findings.gait.paths import HEAD, Stretch

MOMENT_SECONDS = 0.1


def moments(stretch: Stretch) -> Table:
    ticks = np.arange(stretch.times[0] + MOMENT_SECONDS / 2, stretch.times[-1], MOMENT_SECONDS)
    rows, reading = np.searchsorted(stretch.times, ticks), stretch.reading
    unseen = np.zeros(len(stretch.times), bool)
    table = {
        "going": 1 - reading.kinds[:, Kind.UNKNOWN],
        "running": reading.kinds[:, Kind.RUN],
        "hopping": reading.hopping,
        "irregular": reading.irregular,
        "bearing": reading.bearing,
        "elevation": reading.elevation,
        "spine_pixels": reading.spine,
        "paws_seen": np.mean([stretch.seen.get(f"{limb}_paw", unseen) for limb in LEGS], axis=0),
        "head_seen": np.any([stretch.seen.get(name, unseen) for name in HEAD], axis=0),
        "first": np.arange(len(unseen)) == rows[0],
    }
    table |= dict(
        zip(
            ("withers_height", "pelvis_height", "nose_height", "nose_clearance"),
            reading.posture.T,
            strict=True,
        )
    )
    table |= {f"{limb}_lifted": lifted for limb, lifted in zip(LEGS, reading.lifted.T, strict=True)}
    spans = {"start": ticks - MOMENT_SECONDS / 2, "end": ticks + MOMENT_SECONDS / 2}
    return spans | {name: column[rows] for name, column in table.items()}
