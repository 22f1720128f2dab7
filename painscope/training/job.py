"""One `painscope train` command: its settings, and where its model goes."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from painscope.inference.cards import Card, Evidence
from painscope.inference.folder import ModelFolder
from painscope.training.datasets import sources

log = logging.getLogger("painscope.training")


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int
    curves: dict[str, float]


@dataclass(frozen=True)
class Job:
    name: str
    data: Path
    models: ModelFolder
    checkpoints: Path
    seed: int = 0
    steps: int | None = None
    """None takes the recipe's own number."""
    taught: bool = False
    """A point model learns from a larger one, which is trained first."""
    on_progress: Callable[[Progress], None] = lambda _: None

    def report(self, stage: str, done: int, total: int, curves: dict[str, float] | None = None) -> None:
        self.on_progress(Progress(stage, done, total, curves or {}))

    def publish(
        self,
        weights: bytes,
        description: str,
        trained_on: list[str],
        steps: int | None = None,
        suffix: str = ".onnx",
        evidence: Evidence | None = None,
    ) -> None:
        """Write the weights, with a card that has no figures until they are evaluated."""
        self.models.path.mkdir(parents=True, exist_ok=True)
        file = self.models.path / f"{self.name}{suffix}"
        file.write_bytes(weights)
        length = (f" --steps {steps}" if steps else "") + " --taught" * self.taught
        card = Card(
            name=self.name,
            description=description,
            file=file.name,
            sha256=hashlib.sha256(weights).hexdigest(),
            command=f"painscope train {self.name} --data DATA --out MODELS --seed {self.seed}{length}",
            licence="MIT, subject to the terms of the data that it was trained on",
            trained_on=sources(*trained_on),
            evidence=evidence,
        )
        self.models.write_card(card)
        log.info("wrote %s", file)
