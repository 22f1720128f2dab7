"""`painscope analyse`."""

import json
import signal
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, BadParameter, Exit, Option

from painscope.core.errors import PainscopeError

if TYPE_CHECKING:
    from painscope.core.results import Json


def analyse(
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Photos, videos, or folders of them.")],
    species: Annotated[Literal["dog", "sheep"] | None, Option(help="Default: whichever is there.")] = None,
    engine: Annotated[Literal["default", "paper"], Option(help="The models to use.")] = "default",
    json_file: Annotated[
        Path | None,
        Option("--json", dir_okay=False, allow_dash=True, help="Everything; - is standard output."),
    ] = None,
    csv_file: Annotated[Path | None, Option("--csv", dir_okay=False, help="One row an animal.")] = None,
    overlay: Annotated[
        Path | None,
        Option(file_okay=False, metavar="DIR", help="A copy of each file with its findings drawn in."),
    ] = None,
    workspace: Annotated[
        Path | None, Option(dir_okay=False, help="Store the results here, and apply its corrections.")
    ] = None,
) -> None:
    """Find dogs and sheep, and their signs of pain."""
    if engine == "paper":
        raise BadParameter("the papers' own models are not in this version.", param_hint="--engine")
    from rich.console import Console
    from rich.progress import Progress

    from painscope.analysis import run
    from painscope.analysis.watch import Cancelled, Watch
    from painscope.core.results import DISCLAIMER, JSON_FORMAT
    from painscope.core.summary import summary
    from painscope.editing.stored import analyse_in
    from painscope.media.files import expand
    from painscope.records.workspace import Workspace
    from painscope.reports.overlays import export_overlay
    from painscope.reports.tables import COLUMNS, result_rows, write_csv

    files = list(expand(paths))
    refuse_to_overwrite(files, [output for output in (json_file, csv_file, workspace) if output])
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    entries: list[Json] = []
    rows: list[Json] = []
    whole = True

    def fail(error: PainscopeError) -> None:
        nonlocal whole
        whole = False
        console.print(str(error))

    with (
        Progress(console=console, transient=True, disable=not console.is_terminal) as progress,
        Workspace(workspace) if workspace else nullcontext() as store,
    ):
        bar = progress.add_task("Analysing", total=len(files))
        watch = Watch(on_progress=lambda share: progress.update(bar, completed=done + share))
        signal.signal(signal.SIGINT, lambda *_: watch.cancel.set())
        for done, file in enumerate(files):
            result = (
                analyse_in(store, file, species, watch=watch)
                if store
                else run.analyse(file, species, watch=watch)
            )
            whole &= result.status == "ok"
            entries += [result.to_json()] if json_file else []
            rows += result_rows(result) if csv_file else []
            console.print(f"{file}: {summary(result)}")
            try:
                if overlay and result.status != "error":
                    export_overlay(result, overlay, check_cancelled=watch.check)
            except PainscopeError as error:
                fail(error)
            except Cancelled:
                whole = False
            progress.update(bar, completed=done + 1)
    console.print(DISCLAIMER)
    for output, write in (
        (json_file, lambda path: write_json(path, {"format": JSON_FORMAT, "results": entries})),
        (csv_file, lambda path: write_csv(path, COLUMNS, rows)),
    ):
        try:
            if output:
                write(output)
        except PainscopeError as error:
            fail(error)
    raise Exit(0 if whole else 1)


def refuse_to_overwrite(inputs: list[str], outputs: list[Path]) -> None:
    from painscope.media.files import PHOTO_SUFFIXES, VIDEO_SUFFIXES

    taken = {Path(file).resolve() for file in inputs}
    for output in outputs:
        if output.resolve() in taken or output.suffix.lower() in PHOTO_SUFFIXES | VIDEO_SUFFIXES:
            raise BadParameter(
                f"{output} would overwrite a photo, a video or another output. Choose another name."
            )
        taken.add(output.resolve())


def write_json(path: Path, content: "Json") -> None:
    from painscope.media.output import write_text

    text = json.dumps(content, allow_nan=False) + "\n"
    if str(path) == "-":
        sys.stdout.write(text)
    else:
        write_text(path, text)
