"""The commands that build, measure and list models."""

import importlib
import logging
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, BadParameter, Option

from painscope.core.errors import PainscopeError

if TYPE_CHECKING:
    from painscope.evaluation.figures import Measured
    from painscope.inference.cards import Card

Trainable = Literal[
    "backbone", "detector", "dog-pose", "dog-pain", "sheep-landmarks", "sheep-features", "sheep-pain"
]
Data = Annotated[
    Path,
    Option(envvar="PAINSCOPE_DATA", exists=True, file_okay=False, help="The folder of public data sets."),
]


def _from_train_extra(module: str) -> ModuleType:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("painscope").setLevel(logging.INFO)
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise PainscopeError(
            f"This command needs {error.name}, which is not installed. "
            'In Painscope\'s source folder, run: pip install ".[train]"'
        ) from error


def train(
    model: Annotated[Trainable, Argument(help="The model to build.")],
    data: Data,
    out: Annotated[Path, Option(file_okay=False, help="Where the weights and their card go.")],
    seed: int = 0,
    steps: Annotated[int | None, Option(min=1, help="Default: as many as the shipped model had.")] = None,
    threads: Annotated[int, Option(min=0, help="Cores to use; 0 uses them all.")] = 0,
    checkpoints: Annotated[Path, Option(help="The same command resumes from here.")] = Path("runs"),
) -> None:
    """Train a model on the public data."""
    from painscope.inference.folder import ModelFolder

    recipe = _from_train_extra(f"painscope.training.{model.replace('-', '_')}")
    from painscope.training.fit import use_threads
    from painscope.training.job import Job

    use_threads(threads)
    recipe.train(Job(model, data, ModelFolder(out), checkpoints, seed, steps))


def evaluate(
    task: Annotated[Literal["dogs", "dog-pain", "sheep", "gait"], Argument(help="What to measure.")],
    data: Annotated[
        Path,
        Option(
            envvar="PAINSCOPE_DATA", exists=True, help="The public data sets or, for dogs, any COCO file."
        ),
    ],
    write_cards: Annotated[bool, Option(help="Put the figures on the models' cards.")] = False,
) -> None:
    """Measure the models on held-out data, with 95% intervals."""
    from painscope.inference.folder import model_folder

    evaluation = _from_train_extra(f"painscope.evaluation.{task.replace('-', '_')}")
    if data.is_file() and (write_cards or task != "dogs"):
        raise BadParameter("give the folder of public data sets.", param_hint="--data")
    folder = model_folder()
    for name, measured in evaluation.evaluate(data, folder).items():
        _print_figures(name, measured)
        if write_cards and name in folder.names():
            folder.write_card(measured.on(folder.card(name)))


def models() -> None:
    """Show each model's card."""
    from painscope.inference.folder import model_folder

    folder = model_folder()
    for card in map(folder.card, folder.names()):
        _print_figures(card.name, card)
        print(f"  {card.description}\n  Rebuilt by: {card.command}\n  Licence: {card.licence}")
        for source in card.trained_on:
            print(f"  Data: {source.credit}. {source.terms}.")


def _print_figures(name: str, card: "Card | Measured") -> None:
    print(f"\n{name}" + (f" ({card.evidence})" if card.evidence else ""))
    for figure in card.figures:
        interval = f"({figure.low:.3f} to {figure.high:.3f})"
        print(f"  {figure.value:.3f} {interval}  {figure.name}; {figure.data}, n = {figure.count}")
    for point in card.calibration:
        print(
            f"  Calibration: predicted {point.predicted:.2f}, observed {point.observed:.2f}, n = {point.count}"
        )
