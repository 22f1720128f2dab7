"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import sys
from collections.abc import Callable

import typer

from painscope.cli import analyse, convert, gait, models, window
from painscope.core.errors import PainscopeError

app = typer.Typer(
    help="Finds signs of pain in dogs from video and in sheep from photos. "
    "With no command, opens the window on any files or folders given.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
COMMANDS: dict[str, Callable[..., None]] = {
    "window": window.window,
    "analyse": analyse.analyse,
    "gait": gait.gait,
    "report": gait.report,
    "convert": convert.convert,
    "train": models.train,
    "evaluate": models.evaluate,
    "models": models.models,
}
for _name, _command in COMMANDS.items():
    app.command(_name)(_command)


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or arguments[0] not in {*COMMANDS, "--help"}:
        arguments.insert(0, "window")
    try:
        app(arguments, prog_name="painscope")
    except PainscopeError as error:
        print(error, file=sys.stderr)
        sys.exit(1)
