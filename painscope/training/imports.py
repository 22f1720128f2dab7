"""Takes in a model file: one of ours, or another tool's weights for the papers' pipelines."""

import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from painscope.analysis.smoke_test import check_model
from painscope.core.errors import PainscopeError
from painscope.core.skeleton import DOG
from painscope.core.system.extras import import_extra
from painscope.exchange.labels import matched_names
from painscope.inference import archive, library
from painscope.inference.cards import Card
from painscope.inference.folder import model_folder
from painscope.inference.stored_model import StoredModel
from painscope.paper.methods.names import ANIMAL_POSE

KINDS = {
    ".pt": ("paper-dogs", "YOLO, from Ultralytics weights"),
    ".pth": ("paper-pose", "HRNet, from an mmpose checkpoint"),
    ".onnx": ("paper-pose", "A top-down pose network, from an mmpose export"),
    ".dat": ("paper-faces", "dlib's MMOD, of the CNN kind"),
    ".svm": ("paper-faces", "dlib's MMOD, of the HOG kind"),
}


def _named(path: Path, names: list[str]) -> list[str]:
    ours = matched_names(names, DOG)
    names = [ours.get(name, name) for name in names]
    if names and len(set(names) & set(DOG.names)) < 4:
        raise PainscopeError(
            f"The {len(names)} points of {path.name} have no names that Painscope knows. Give ours in the model's "
            "order, as in --points left_eye,right_eye,-,-,nose."
        )
    return names


def _foreign(path: Path, points: list[str]) -> tuple[Card, bytes]:
    suffix = path.suffix.lower()
    job, description = KINDS[suffix]
    settings: dict[str, Any] = {"points": ANIMAL_POSE} if job == "paper-pose" else {}
    if suffix == ".pt":
        weights, settings = import_extra("painscope.paper.training.yolo_weights").yolo_from_weights(path)
    elif suffix == ".pth":
        weights = import_extra("painscope.paper.training.hrnet").hrnet_from_checkpoint(path)
    else:
        weights = path.read_bytes()
    if job == "paper-dogs" and points and len(points) != len(settings["points"]):
        raise PainscopeError(
            f"{path.name} has {len(settings['points'])} points, and {len(points)} are named. Name them all."
        )
    settings |= {"points": _named(path, points or settings["points"])} if settings else {}
    file = job + (suffix if job == "paper-faces" else ".onnx")
    command, licence = f"painscope models import {path.name}", "That of the weights that it was made from"
    return Card(
        job, f"{description}.", file, hashlib.sha256(weights).hexdigest(), command, licence, [], {}, settings
    ), weights


def import_model(path: Path, points: list[str] | None = None) -> StoredModel:
    """It is put to use only if its job has no model yet. `points` names a foreign model's points."""
    if path.suffix.lower() not in (archive.SUFFIX, *KINDS):
        raise PainscopeError(
            f"{path.name} is not a model. Choose a file that ends in {archive.SUFFIX}, {', '.join(KINDS)}."
        )
    try:
        if not path.is_file() or path.stat().st_size > archive.MAX_BYTES:
            raise PainscopeError(
                f"{path} is not there, or is over {archive.MAX_BYTES >> 20} MB. Check its name."
            )
        ours = path.suffix.lower() == archive.SUFFIX
        card, weights = archive.read_archive(path) if ours else _foreign(path, points or [])
    except OSError as error:
        raise PainscopeError(
            f"{path} cannot be read: {error.strerror}. Copy it to a folder of your own."
        ) from error
    models = model_folder()
    with TemporaryDirectory() as scratch:
        check_model(card.name, models.using(StoredModel.write(Path(scratch), card, weights)), path.name)
    model = library.add(card, weights)
    if not models.has(card.name):
        library.choose(model)
    return model


def use_model(model: StoredModel) -> None:
    if not model.shipped:
        check_model(model.card.name, model_folder().using(model), model.card.id)
    library.choose(model)
