"""One `painscope train` command: its settings, and where its model goes."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from painscope.core.geometry import Array
from painscope.core.output import whole_file, write_text
from painscope.inference import library
from painscope.inference.cards import Card
from painscope.inference.folder import ModelFolder, model_folder
from painscope.inference.stored_model import StoredModel
from painscope.training.datasets import sources
from painscope.training.keys import key_of

log = logging.getLogger("painscope.training")
_MAP_ABOVE_BYTES = 1 << 23


def fingerprint(value: object) -> str:
    """Cards hold these, so it never changes."""
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:12]


@dataclass(frozen=True)
class JobProgress:
    stage: str
    done: int
    total: int
    curves: dict[str, float]


@dataclass(frozen=True)
class Job:
    name: str
    data: Path
    out: Path | None
    """None adds the model to the user's own."""
    checkpoints: Path
    seed: int = 0
    steps: int | None = None
    """None takes the recipe's own number."""
    distil: bool = False
    """A point model learns from a larger one, which is trained first."""
    on_progress: Callable[[JobProgress], None] = lambda _: None
    given: ModelFolder | None = None
    """The models to build on or measure, if not the usual ones."""

    @cached_property
    def models(self) -> ModelFolder:
        """Those that it builds on."""
        return self.given or (ModelFolder(self.out) if self.out else model_folder())

    def report(self, stage: str, done: int, total: int, curves: dict[str, float] | None = None) -> None:
        self.on_progress(JobProgress(stage, done, total, curves or {}))

    def cached(self, name: str, key: object, make: Callable[[], dict[str, Array]]) -> dict[str, Array]:
        """Arrays that are made once for each key, and then read from disk as they are needed.

        `key` holds all that `make` reads, as `key_of` takes it.
        """
        folder = self.checkpoints / f"{name}-{key_of(key)}"
        if not (folder / "complete").exists():
            for part, array in make().items():
                with whole_file(folder / f"{part}.npy") as scratch:
                    np.save(scratch, array, allow_pickle=False)
            write_text(folder / "complete", "")
        # Each mapped file stays open, and a process may have few.
        return {
            path.stem: np.load(path, "r" if path.stat().st_size > _MAP_ABOVE_BYTES else None)
            for path in folder.glob("[!.]*.npy")
        }

    def publish(
        self,
        weights: bytes,
        description: str,
        trained_on: list[str],
        steps: int | None = None,
        file: str = ".onnx",
        needs: tuple[str, ...] = ("backbone",),
        **fields: Any,
    ) -> StoredModel:
        """Write the weights, with a card that has no figures until they are evaluated.

        `file` is what follows the model's name in its file's; `fields` are the card's own.
        """
        length = (f" --steps {steps}" if steps else "") + " --distil" * self.distil
        name = fields.setdefault("name", self.name)
        fields.setdefault(
            "command", f"painscope train {self.name} --data DATA --out MODELS --seed {self.seed}{length}"
        )
        card = Card(
            description=description,
            file=name + file,
            sha256=hashlib.sha256(weights).hexdigest(),
            licence="MIT, subject to the terms of the data that it was trained on",
            trained_on=sources(*trained_on),
            needs=self.models.fingerprints(*needs),
            **fields,
        )
        model = StoredModel.write(self.out, card, weights) if self.out else library.add(card, weights)
        log.info("wrote %s", model.path)
        return model
