"""`painscope models`."""

import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Context, Option, Typer

from painscope.cli.jobs import Events, conclude

app = Typer(rich_markup_mode=None)
ModelId = Annotated[str, Argument(metavar="ID", help="From `painscope models list`.")]


def _print_card(model_id: str, evidence: str | None, words: str) -> None:
    print(f"\n{model_id}" + (f" ({evidence})" if evidence else ""), *words.splitlines(), sep="\n  ")


@app.callback(invoke_without_command=True)
def models(context: Context) -> None:
    """List, import, export and choose models. Alone, it shows the card of each one in use."""
    if context.invoked_subcommand is None:
        from painscope.inference.folder import model_folder

        folder = model_folder()
        for card in map(folder.card, folder.names()):
            _print_card(card.name, card.evidence, card.in_words())


@app.command("list")
def list_models() -> None:
    """Every model's id. A star marks those in use."""
    from painscope.inference import library

    for model in library.all_models():
        card, origin = model.card, "shipped" if model.shipped else "yours"
        star = "*" if library.in_use(model) else " "
        print(
            f"{star} {card.id:26} {origin:8} {card.evidence or '':9} {textwrap.shorten(card.description, 70)}"
        )


@app.command()
def show(model: ModelId) -> None:
    """One model's card."""
    from painscope.inference import library

    card = library.find(model).card
    _print_card(card.id, card.evidence, card.in_words())


@app.command()
def use(model: ModelId) -> None:
    """Choose the model for its job. A job's name, such as dog-pose, goes back to the shipped one."""
    from painscope.inference import library
    from painscope.training.imports import use_model

    use_model(found := library.find(model))
    print(f"{found.card.name} is now {found.card.id}. Stored results stay until they are analysed again.")


@app.command("import")
def import_file(
    file: Annotated[Path, Argument(help="A Painscope model, or weights from Ultralytics, mmpose or dlib.")],
    points: Annotated[str, Option(help="Our names for its points, in its order, with - for others.")] = "",
    events: Events = False,
) -> None:
    """Add a model to your own."""
    from painscope.inference import library
    from painscope.training.imports import import_model

    model = import_model(file, [name.strip() for name in points.split(",")] if points else None)
    advice = "It is in use." if library.in_use(model) else "It is not used until you choose it."
    conclude(f"Imported {model.card.id}. {advice}", events, model.card.id)


@app.command()
def export(
    model: ModelId, file: Annotated[Path, Argument(dir_okay=False, help="NAME.painscope-model")]
) -> None:
    """Save a model and its card as one file."""
    from painscope.inference import archive, library

    if file.suffix.lower() != archive.SUFFIX or file.exists():
        raise BadParameter(f"give a new name that ends in {archive.SUFFIX}.", param_hint="FILE")
    archive.write_archive(library.find(model), file)


@app.command()
def remove(model: ModelId) -> None:
    """Delete one of your own models."""
    from painscope.inference import library

    library.remove(library.find(model))
