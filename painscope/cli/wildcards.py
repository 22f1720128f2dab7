"""Expands `*.jpg`, which the shells of Windows leave to the program.

Typer can do so, but also in notes and names, where it replaces %NAME% too, and it reads `ewe[1].jpg` as a pattern.
"""

import glob
import os
from collections.abc import Collection


def expand_wildcards(arguments: list[str], options_with_a_value: Collection[str]) -> list[str]:
    """An option's value, a file that exists, and a pattern that matches nothing stay as they are."""
    expanded = []
    for before, argument in zip(["", *arguments], arguments, strict=False):
        is_path = before not in options_with_a_value and not argument.startswith("-")
        is_pattern = is_path and {"*", "?"} & set(argument) and not os.path.lexists(argument)
        # pathlib would tidy the folder's spelling, and results keep each path as it was given.
        matches = glob.glob(argument.replace("[", "[[]"), recursive=True) if is_pattern else []  # noqa: PTH207
        expanded += sorted(matches) or [argument]
    return expanded
