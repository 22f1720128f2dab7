"""Gait from another tool's table of keypoints."""

from collections.abc import Mapping
from pathlib import Path

from painscope.core.errors import PainscopeError
from painscope.core.skeleton import DOG, LEGS
from painscope.exchange.tally import Tally
from painscope.exchange.tracks import read_track
from painscope.findings.gait.assess import measure_gait
from painscope.findings.gait.gait import Gait
from painscope.findings.gait.paths import EXTRA_POINTS


def gait_of_table(path: Path, rate: float, name_map: Mapping[str, str], tally: Tally | None = None) -> Gait:
    frames, points = read_track(path, (*DOG.names, *EXTRA_POINTS), name_map, rate, tally)
    paws = [f"{limb}_paw" for limb in LEGS]
    if not {"withers", "tail_base"} <= set(points) or len(set(paws) & set(points)) < 2:
        lacking = ", ".join(name for name in ("withers", "tail_base", *paws) if name not in points)
        raise PainscopeError(
            f"{path.name} lacks {lacking}; gait needs the spine's two ends and at least two paws. If it has them "
            "under other names, give a mapping with --map."
        )
    return measure_gait(frames / rate, points)
