"""Where Painscope keeps what belongs to the user."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """Holds the default workspace, the user's models and species, the settings and the log."""
    return Path(os.environ.get("PAINSCOPE_HOME") or platformdirs.user_data_path("Painscope", appauthor=False))
