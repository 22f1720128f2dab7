"""`painscope gait` and `painscope report`."""

import math
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from painscope.cli.analyse import refuse_to_overwrite, write_json
from painscope.cli.convert import NameMap


def gait(
    tracks: Annotated[Path, Argument(metavar="TRACKS.csv", help="One animal's keypoints, one row a frame.")],
    fps: Annotated[float, Option(help="The frames a second that it was filmed at.")],
    name_map: NameMap = None,
    json_file: Annotated[
        Path, Option("--json", dir_okay=False, allow_dash=True, help="- is standard output.")
    ] = Path("-"),
) -> None:
    """Measure gait from any table of keypoints."""
    if not (math.isfinite(fps) and 1 <= fps <= 10_000):
        raise BadParameter("it must be between 1 and 10,000.", param_hint="--fps")
    from painscope.analysis.table import gait_of_table
    from painscope.core.results import gait_json
    from painscope.exchange.formats import read_name_map

    refuse_to_overwrite([str(path) for path in (tracks, name_map) if path], [json_file])
    found = gait_of_table(tracks, fps, read_name_map(name_map) if name_map else {})
    print(found.in_words(), file=sys.stderr)
    write_json(json_file, gait_json(found))
