"""The folder of weights and their cards."""

import hashlib
import os
import threading
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from painscope.core.errors import PainscopeError
from painscope.inference.cards import Card
from painscope.inference.runtime import Network

SHIPPED = Path(__file__).parent.parent / "models"
_REMEDY = "Install Painscope again, or rebuild the model with `painscope train`."


class ModelFolder:
    """Models by name. One that the folder lacks is the shipped one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._networks: dict[str, Network] = {}
        self._lock = threading.Lock()

    def names(self) -> list[str]:
        return sorted({card.stem for folder in (self.path, SHIPPED) for card in folder.glob("*.json")})

    def card_path(self, name: str) -> Path:
        own = self.path / f"{name}.json"
        return own if own.exists() else SHIPPED / own.name

    def card(self, name: str) -> Card:
        path = self.card_path(name)
        try:
            return Card.model_validate_json(path.read_bytes())
        except (OSError, ValidationError) as error:
            raise PainscopeError(f"The model card {path} is missing or damaged. {_REMEDY}") from error

    def write_card(self, card: Card) -> None:
        (self.path / f"{card.name}.json").write_text(card.model_dump_json(indent=1) + "\n", encoding="utf-8")

    def weights(self, name: str) -> bytes:
        card = self.card(name)
        path = self.card_path(name).with_name(Path(card.file).name)
        try:
            content = path.read_bytes()
        except OSError as error:
            raise PainscopeError(f"The model {path} cannot be read: {error.strerror}. {_REMEDY}") from error
        if hashlib.sha256(content).hexdigest() != card.sha256:
            raise PainscopeError(f"The model {path} is damaged: it does not match its card. {_REMEDY}")
        return content

    def network(self, name: str) -> Network:
        """Compiled on first use, then kept."""
        with self._lock:
            if name not in self._networks:
                self._networks[name] = Network(self.weights(name))
            return self._networks[name]


_folder_at = cache(ModelFolder)


def model_folder() -> ModelFolder:
    """The shipped models, or those in the folder that PAINSCOPE_MODELS names."""
    return _folder_at(Path(os.environ.get("PAINSCOPE_MODELS", SHIPPED)))
