"""The models to choose from, shipped and the user's own, and which is chosen for each job."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from painscope.core.errors import PainscopeError
from painscope.core.output import write_text
from painscope.core.species import BUILT_IN, species_files
from painscope.core.system.home import home
from painscope.core.tables import read_json
from painscope.inference.cards import Card
from painscope.inference.stored_model import SHIPPED, StoredModel


def _own_folder() -> Path:
    return home() / "models"


def all_models() -> list[StoredModel]:
    """By job; the shipped ones first, then the oldest. One whose card is damaged is left out."""
    own = sorted(_own_folder().glob("*/*.json"), key=lambda path: path.parent.stat().st_ctime)
    models = []
    for path in sorted(SHIPPED.glob("*.json"), key=lambda path: path.stem) + own:
        with suppress(PainscopeError):
            models.append(StoredModel.at(path))
    return sorted(models, key=lambda model: model.card.name)


def find(model_id: str) -> StoredModel:
    """By id, or a shipped one by its file's name."""
    for model in all_models():
        if model_id == model.card.id or (model.shipped and model_id == model.card_path.stem):
            return model
    raise PainscopeError(f"There is no model {model_id}. `painscope models list` gives their ids.")


def chosen() -> dict[str, str]:
    """The id for each job that is not left to its shipped default."""
    path = _own_folder() / "chosen.json"
    return read_json(path, dict[str, str], "a choice of models", "Delete it.") if path.exists() else {}


def is_own(model: StoredModel) -> bool:
    return model.card_path.parent.parent == _own_folder()


def _is_default(model: StoredModel) -> bool:
    return model.shipped and model.card_path.stem == model.card.name


def in_use(model: StoredModel) -> bool:
    choice = chosen().get(model.card.name)
    return choice == model.card.id if choice else _is_default(model)


def _choose(name: str, model_id: str | None) -> None:
    others = {job: one for job, one in chosen().items() if job != name}
    write_text(_own_folder() / "chosen.json", json.dumps(others | ({name: model_id} if model_id else {})))


def choose(model: StoredModel) -> None:
    # The default is no choice, so that an update of Painscope brings its better one.
    _choose(model.card.name, None if _is_default(model) else model.card.id)


def add(card: Card, weights: bytes) -> StoredModel:
    known = (model for model in all_models() if model.shipped and model.card.id == card.id)
    return next(known, None) or StoredModel.write(_own_folder() / card.id, card, weights)


def remove(model: StoredModel) -> None:
    if model.shipped:
        raise PainscopeError(f"{model.card.id} is part of Painscope, and stays. Choose another for its job.")
    if users := [one.card.id for one in all_models() if model.card.sha256 in one.card.needs.values()]:
        raise PainscopeError(f"{users[0]} is built on {model.card.id}. Remove that one first.")
    if chosen().get(model.card.name) == model.card.id:
        _choose(model.card.name, None)
    shutil.rmtree(model.card_path.parent)


def trained_species() -> list[str]:
    return [name for name in species_files() if name in BUILT_IN or f"{name}-points" in chosen()]
