"""Imports what only an extra installs, and says how to get it."""

import importlib
import sys
from types import ModuleType

from painscope.core.errors import PainscopeError

_EXTRAS = {"dlib": "paper", "ultralytics": "yolo", "torchvision": "yolo"}


def how_to_install(extra: str) -> str:
    command = f'pip install ".[{extra}]"'
    if getattr(sys, "frozen", False):
        return (
            f"The packaged app cannot take extras. Install Painscope from its source folder with: {command}"
        )
    return f"In Painscope's source folder, run: {command}"


def import_extra(module: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        missing = (error.name or module).partition(".")[0]
        advice = how_to_install(_EXTRAS.get(missing, "train"))
        raise PainscopeError(f"This needs {missing}, which is not installed. {advice}") from error
