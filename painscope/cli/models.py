"""The commands that build, measure and list models."""

import importlib
import logging
from pathlib import Path
from types import ModuleType
from typing import Annotated, Literal

from typer import Argument, Option

from painscope.core.errors import PainscopeError

Trainable = Literal["backbone", "detector", "dog-pose", "dog-pain", "sheep-landmarks", "sheep-pain"]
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
