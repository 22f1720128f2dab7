"""What the long commands share: their options, and how they tell their progress."""

import json
import logging
import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from painscope.training.job import Job, JobProgress

Data = Annotated[
    Path,
    Option(envvar="PAINSCOPE_DATA", exists=True, help="The folder of public data sets, or your own labels."),
]
Threads = Annotated[int, Option(min=0, help="Cores to use; 0 uses them all.")]
Checkpoints = Annotated[Path, Option(file_okay=False, help="The same command resumes from here.")]
Events = Annotated[bool, Option("--events", help="Write progress and the result as JSON lines.")]
Folds = Annotated[int, Option(min=3, help="Dog pain: folds of dogs.")]
Pixels = Annotated[int, Option(min=16, max=112, help="Dog pain: the side of a crop.")]
Epochs = Annotated[int, Option(min=1, help="Dog pain: the most epochs.")]
Every = Annotated[float, Option(min=0.1, help="Dog pain: seconds from one clip to the next.")]
_PRINT_EVERY_SECONDS = 20


def event(**content: object) -> None:
    print(json.dumps(content), flush=True)


def start_job(
    name: str,
    data: Path,
    checkpoints: Path,
    threads: int,
    events: bool,
    out: Path | None = None,
    **fields: Any,
) -> "Job":
    """Call it before torch is imported, which reads its number of threads once."""
    from painscope.inference.runtime import limit_threads
    from painscope.training.job import Job, log

    limit_threads(threads)
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    printed = 0.0

    def tell(progress: "JobProgress") -> None:
        nonlocal printed
        if events:
            event(progress=asdict(progress))
        elif time.monotonic() - printed > _PRINT_EVERY_SECONDS:
            printed, curves = (
                time.monotonic(),
                "".join(f", {name} {value:.3f}" for name, value in progress.curves.items()),
            )
            print(
                f"{time.strftime('%X')} {progress.stage}: {progress.done} of {progress.total}{curves}",
                file=sys.stderr,
            )

    return Job(name, data, out, checkpoints, on_progress=tell, **fields)


def conclude(text: str, events: bool, model: str | None = None) -> None:
    event(text=text, model=model) if events else print(text)
