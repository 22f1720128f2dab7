"""A model as one file to pass on: a ZIP of its card and its weights. Nothing in it is unpacked or run."""

import hashlib
import zipfile
import zlib
from pathlib import Path

import msgspec

from painscope.core.errors import PainscopeError
from painscope.core.output import whole_file
from painscope.inference.cards import Card, could_be_tested, held_to_its_control
from painscope.inference.stored_model import StoredModel

SUFFIX = ".painscope-model"
MAX_BYTES = 400 << 20
_KINDS = (".onnx", ".safetensors", ".svm", ".dat")


def write_archive(model: StoredModel, path: Path) -> None:
    weights = model.weights()
    with whole_file(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr("card.json", msgspec.json.encode(model.card))
        archive.writestr(model.card.file, weights)


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    details = archive.getinfo(name)
    if details.file_size > limit or details.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is over {limit >> 20} MB, or packed in an unusual way")
    with archive.open(details) as member:
        return member.read(limit)


def read_archive(path: Path) -> tuple[Card, bytes]:
    try:
        with zipfile.ZipFile(path) as archive:
            card = msgspec.json.decode(_member(archive, "card.json", 4 << 20), type=Card)
            weights = _member(archive, card.file, MAX_BYTES)
        if hashlib.sha256(weights).hexdigest() != card.sha256:
            raise ValueError("its weights do not match its card")
        if not card.file.endswith(_KINDS):
            raise ValueError(f"{card.file} is not a kind of model that Painscope runs")
        if card.evidence == "tested" and not could_be_tested(card):
            raise ValueError('its card says "tested" without the figures for it')
    except (
        zipfile.BadZipFile,
        zlib.error,
        KeyError,
        ValueError,
        EOFError,
        OSError,
        RuntimeError,
        msgspec.DecodeError,
    ) as error:
        raise PainscopeError(
            f"{path.name} is damaged, or is not a Painscope model: {error}. Export it again."
        ) from error
    return held_to_its_control(card), weights
