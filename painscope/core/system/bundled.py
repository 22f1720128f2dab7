"""Where the models and resources that come with Painscope are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
_ROOT = _PACKAGE if (_PACKAGE / "models/backbone.json").exists() else _PACKAGE.parent
"""The wheel and the app carry them inside the package. In the repository they stand beside it."""
MODELS = _ROOT / "models"
RESOURCES = _ROOT / "resources"
