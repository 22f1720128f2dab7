"""Draws the sample video that ships: `python -m painscope.simulation.sample DATA FILE`."""

import sys
from pathlib import Path

from painscope.findings.gait.gait import OBVIOUS, Kind, View
from painscope.simulation.clips import Scene
from painscope.simulation.walker import Fault, Lameness

_SEED = 10


def write_sample(data: Path, path: Path) -> None:
    """Its scenery is drawn too, since the public photos may not be passed on."""
    lameness = Lameness(Fault.LIMP, "left_front", 1.3 * OBVIOUS["head"])
    Scene(data, _SEED, View.SIDE, lameness, Kind.TROT, split=None, strides=(9, 9)).write(path)


if __name__ == "__main__":
    write_sample(*map(Path, sys.argv[1:3]))
