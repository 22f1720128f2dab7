"""Joins an edit with what another window has saved to the same correction."""

import re
from typing import Any

from msgspec.structs import asdict, replace

from painscope.core.corrections import Correction, Label


def merged(
    before: Correction | None, after: Correction | None, stored: Correction | None
) -> Correction | None:
    """`stored`, with only the fields and points that differ between `before` and `after` changed.

    Where both windows placed the same point, the other window's place waits for review.
    """
    if stored == before or not isinstance(stored, Label):
        return after
    blank = Label(stored.species, stored.anchor)
    old, new = (asdict(label if isinstance(label, Label) else blank) for label in (before, after))
    fields = asdict(stored)
    for name, value in new.items():
        if isinstance(value, dict):
            fields[name] = _merged_entries(old[name], value, fields[name])
        elif value != old[name]:
            fields[name] = value
    displaced = {
        name: point
        for name, point in stored.points.items()
        if point not in (old["points"].get(name), fields["points"].get(name))
    }
    return replace(Label(**fields), disputed=fields["disputed"] | displaced)


def _merged_entries(old: dict[str, Any], new: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    kept = {
        name: value for name, value in stored.items() if name in new or name not in old or old[name] != value
    }
    return kept | {name: value for name, value in new.items() if name not in old or old[name] != value}


def both_texts(first: str, second: str) -> str:
    """One alone if the other is a part of it, in whole words."""
    for whole, part in ((first, second), (second, first)):
        if not part or re.search(rf"(?<![\w.,]){re.escape(part)}(?![.,]?\w)", whole):
            return whole
    return f"{first} / {second}"
