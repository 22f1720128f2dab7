"""One model on disk: a card, and the weights beside it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec

from painscope.core.errors import PainscopeError
from painscope.core.output import whole_file, write_text
from painscope.core.system.bundled import MODELS
from painscope.core.tables import read_json
from painscope.inference.cards import Card, held_to_its_control

SHIPPED = MODELS
REMEDY = "Choose another with `painscope models`, import it again, or install Painscope again."


@dataclass(frozen=True)
class StoredModel:
    card_path: Path
    card: Card

    @classmethod
    def at(cls, card_path: Path) -> Self:
        return cls(card_path, held_to_its_control(read_json(card_path, Card, "a model card", REMEDY)))

    @classmethod
    def write(cls, folder: Path, card: Card, weights: bytes) -> Self:
        with whole_file(folder / card.file) as scratch:
            scratch.write_bytes(weights)
        return cls((folder / card.file).with_suffix(".json"), card).with_card(card)

    def with_card(self, card: Card) -> Self:
        write_text(self.card_path, msgspec.json.format(msgspec.json.encode(card), indent=1).decode() + "\n")
        return type(self)(self.card_path, card)

    @property
    def path(self) -> Path:
        return self.card_path.with_name(self.card.file)

    @property
    def shipped(self) -> bool:
        return self.card_path.parent == SHIPPED

    def weights(self) -> bytes:
        try:
            content = self.path.read_bytes()
        except OSError as error:
            raise PainscopeError(
                f"The model {self.path} cannot be read: {error.strerror}. {REMEDY}"
            ) from error
        if hashlib.sha256(content).hexdigest() != self.card.sha256:
            raise PainscopeError(f"The model {self.path} is damaged: it does not match its card. {REMEDY}")
        return content
