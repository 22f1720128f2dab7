"""The commands that build and measure models."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

from painscope.cli.analyse import check_species
from painscope.cli.jobs import (
    Checkpoints,
    Data,
    Epochs,
    Events,
    Every,
    Folds,
    Pixels,
    Threads,
    conclude,
    start_job,
)
from painscope.core.system.extras import import_extra
from painscope.inference.registry import JOBS
from painscope.training.clip_pain.protocol import TABLE_3, Protocol, Usable

_TRAINERS = {name: job.trainer for name, job in JOBS.items() if job.trainer} | {"species": "training.species"}
_EVALUATIONS = {
    "dogs": "evaluation.dogs",
    "dog-pain": "evaluation.dog_pain",
    "sheep": "evaluation.sheep",
    "gait": "evaluation.gait",
    "paper": "paper.experiments.sheep_pipeline",
    "species": "evaluation.species",
}
Trainable = StrEnum("Trainable", {name: name for name in _TRAINERS})  # type: ignore[misc]
Measurable = StrEnum("Measurable", {name: name for name in _EVALUATIONS})  # type: ignore[misc]
SpeciesName = Annotated[str | None, Option(help="With `species`: the name of its file.")]


def _check_data(task: str, data: Path, species: str | None) -> None:
    check_species(species)
    if (task == "species") != (species not in (None, "dog", "sheep")):
        raise BadParameter(
            "it goes with `species`, and names neither the dog nor the sheep.", param_hint="--species"
        )
    if task not in ("species", "dog-pain", "dogs", "dog", "cues") and not data.is_dir():
        raise BadParameter("give the folder of public data sets.", param_hint="--data")


def train(
    model: Annotated[Trainable, Argument(help="The model to build.")],
    data: Data,
    out: Annotated[
        Path | None, Option(file_okay=False, help="A folder for it. Default: among your own models.")
    ] = None,
    seed: int = 0,
    steps: Annotated[int | None, Option(min=1, help="Default: the recipe's own number.")] = None,
    distil: Annotated[
        bool, Option("--distil", "--taught", help="Points: learn from a larger network. For a GPU.")
    ] = False,
    species: SpeciesName = None,
    row: Annotated[Usable, Option(help="Dog pain: the row of the table to build.")] = "two-stream-128",
    pixels: Pixels = Protocol.pixels,
    epochs: Epochs = Protocol.epochs,
    every: Every = Protocol.every,
    threads: Threads = 0,
    checkpoints: Checkpoints = Path("runs"),
    events: Events = False,
) -> None:
    """Train a model on the public data, or on your own."""
    _check_data(model, data, species)
    job = start_job(
        model.value, data, checkpoints, threads, events, out, seed=seed, steps=steps, distil=distil
    )
    recipe = import_extra(f"painscope.{_TRAINERS[model]}")
    if model == "species":
        from painscope.inference import library

        for part in recipe.train(job, species):
            if not out and not job.models.has(part.card.name):
                library.choose(part)
            conclude(f"Trained {part.card.id}.", events)
    else:
        made = (
            recipe.train(job, row, Protocol(pixels=pixels, epochs=epochs, every=every))
            if model == "dog-pain"
            else recipe.train(job)
        )
        advice = "" if out else f" Put it to use with: painscope models use {made.card.id}"
        conclude(f"Trained {made.card.id}.{advice}", events, made.card.id)


def retrain(
    model: Annotated[
        Literal["dog-pose", "sheep-landmarks", "sheep-pain", "detector"],
        Argument(help="sheep-pain holds the units. The detector learns from drawn and deleted boxes."),
    ],
    workspace: Annotated[Path, Option(exists=True, dir_okay=False, help="The one with your corrections.")],
    seed: int = 0,
    threads: Threads = 0,
    checkpoints: Checkpoints = Path("runs"),
    events: Events = False,
) -> None:
    """Learn from your corrections. The new model is not used until you choose it."""
    job = start_job(model, workspace, checkpoints, threads, events, seed=seed)
    from painscope.evaluation.retraining import retrained

    made, verdict = retrained(job)
    conclude(
        verdict if events else f"{verdict}\nTo switch: painscope models use {made.card.id}",
        events,
        made.card.id,
    )


def evaluate(
    task: Annotated[Measurable, Argument(help="What to measure.")],
    data: Data,
    model: Annotated[
        str | None, Option(metavar="ID", help="One of your own, in place of the one in use.")
    ] = None,
    species: SpeciesName = None,
    write_cards: Annotated[bool, Option(help="Also on the cards of models that are not your own.")] = False,
    clips: Annotated[
        int | None, Option(min=1, help="Gait: so many clips of each sort, for a quick look.")
    ] = None,
    threads: Threads = 0,
    checkpoints: Checkpoints = Path("runs"),
    events: Events = False,
) -> None:
    """Measure the models on held-out data, with 95% intervals, and write your own models' cards and grades."""
    _check_data(task, data, species)
    job = start_job(task.value, data, checkpoints, threads, events, steps=clips)
    from painscope.inference import library

    job = replace(job, given=job.models.using(library.find(model))) if model else job
    evaluation = import_extra(f"painscope.{_EVALUATIONS[task]}")
    for name, measured in evaluation.evaluate(job, *[species] * bool(species)).items():
        stored = job.models.model(name) if job.models.has(name) else None
        if stored and (write_cards or library.is_own(stored)):
            stored.with_card(measured.on(stored.card))
        conclude(f"\n{name}{measured.in_words()}", events, stored.card.id if stored else None)


def experiment(
    name: Annotated[Literal["dog", "cues", "cows", "sheep"], Argument(help="The experiments to run.")],
    out: Annotated[Path, Option(file_okay=False, help="The tables and figures go in a new folder here.")],
    data: Data = Path(),
    rows: Annotated[str, Option(help="Dog pain: the rows to run.")] = ",".join(TABLE_3),
    folds: Folds = Protocol.folds,
    pixels: Pixels = Protocol.pixels,
    epochs: Epochs = Protocol.epochs,
    every: Every = Protocol.every,
    rotate: Annotated[
        bool, Option("--rotate", help="Dog pain: test every fold in turn. For few dogs.")
    ] = False,
    seed: int = 0,
    threads: Threads = 0,
    checkpoints: Checkpoints = Path("runs"),
    events: Events = False,
) -> None:
    """Rerun a paper's experiments, with its figures and ours side by side."""
    _check_data(name, data, None)
    if unknown := set(rows.split(",")) - set(TABLE_3):
        raise BadParameter(f"{min(unknown)!r} is not one of {', '.join(TABLE_3)}.", param_hint="--rows")
    job = start_job(name, data, checkpoints, threads, events, seed=seed)
    from painscope.core.output import unused_path, write_text

    run = import_extra(f"painscope.paper.experiments.{name}").experiment
    folder = unused_path(out, f"{name}-experiment", "")
    write_text(folder / "tables.txt", "Not finished. The same command goes on from its checkpoints.\n")
    protocol = Protocol(folds=folds, pixels=pixels, epochs=epochs, every=every, rotate=rotate)
    text = (
        run(job, folder, [row for row in TABLE_3 if row in rows.split(",")], protocol)
        if name in ("dog", "cues")
        else run(job)
    )
    write_text(folder / "tables.txt", text + "\n")
    conclude(f"{text}\n\nSaved in {folder}", events)
