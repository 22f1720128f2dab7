"""Finds which frame each row of a keypoint table is of."""

import math
import re
from array import array
from pathlib import Path

import numpy as np

from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array
from painscope.core.language import tr
from painscope.core.tables import Row
from painscope.exchange.labels import plain_name
from painscope.exchange.tally import Tally

_FRAME = re.compile(r"(video|source|src|orig|original|n)?frames?(id|idx|ind|index|n|no|nr|num|number|count)?")
_TIME = re.compile(
    r"(frame|video|elapsed)?(t|time|times|timestamps?|pts|ptstime)?(in)?(s|secs?|seconds?|(?P<ms>ms|msec|milliseconds?))?"
)
_ROW_NUMBER = re.compile(r"|index|level0|unnamed0\d*")
"""What pandas and R call the column that they add. It is the frame only if nothing else says so."""
_NUMBERED_PICTURE = re.compile(r"(?<!\d)(\d{1,9})\.(?:png|jpe?g|tiff?|bmp)$", re.IGNORECASE)
_STEPS = (0.75, 4.5)
"""The frames from row to row that a column of times may imply. Beyond, it and the frame rate disagree."""


class Clock:
    """Takes in a table's rows one at a time, and then gives their frame numbers."""

    def __init__(self, path: Path, names: dict[int, str]) -> None:
        """`names` are the headings of the columns that hold no point."""
        self._path, self._names = path, names
        self._frame = next(iter(self._called(_FRAME)), None)
        self._values = {column: array("d") for column in (names if self._frame is None else [self._frame])}
        self._lines = array("q")
        self._blank_rows = self._gaps = 0
        self._positions = array("q")

    def _called(self, pattern: re.Pattern[str]) -> list[int]:
        return [column for column, name in self._names.items() if pattern.fullmatch(plain_name(name))]

    def take(self, row: Row) -> bool:
        """False for a blank row, which is a frame without points where nothing else numbers the frames."""
        if row.is_blank:
            self._blank_rows += bool(self._lines)
            return False
        self._gaps = self._blank_rows
        self._positions.append(len(self._lines) + self._gaps)
        self._lines.append(row.line)
        for column, values in self._values.items():
            if picture := _NUMBERED_PICTURE.search(row[column]):
                values.append(int(picture[1]))
            else:
                values.append(row.number(column) if column == self._frame else _any_number(row, column))
        return True

    def frames(self, rate: float | None, tally: Tally) -> Array:
        values = {column: np.array(own) for column, own in self._values.items()}
        if self._frame is not None:
            return self._checked(values[self._frame])
        filled = [column for column, own in values.items() if len(own) > 1 and np.isfinite(own[:2]).all()]
        times = [
            column for column in self._called(_TIME) if column in filled and plain_name(self._names[column])
        ]
        if times and rate:
            tally.add(tr("Timed the rows by the column {example!r}."), example=self._names[times[0]])
            return self._from_times(values[times[0]], self._names[times[0]], rate)
        counters = [column for column in self._called(_ROW_NUMBER) if column in filled]
        for column in filled:
            steps = np.diff(values[column])
            if column not in counters and (steps >= 1).all() and not (steps % 1).any() and steps.max() > 1:
                raise PainscopeError(
                    f"In {self._path.name}, no column is called frame, but {self._names[column]!r} counts up in "
                    "steps of more than 1. If it is the frame, call it frame; if not, remove it."
                )
        if counters:
            # After a second trip through pandas, the older index is the later column.
            tally.add(tr("Took the index for the frame, as no column is called frame."))
            return self._checked(values[counters[-1]])
        tally.add(tr("Took the rows for one frame after another, as no column is called frame."))
        tally.add(tr("Took {rows} left blank for frames without points."), self._gaps)
        return np.array(self._positions, float)

    def _problem(self, row: int, cause: str) -> PainscopeError:
        return Row(self._path, self._lines[row], []).problem(cause)

    def _checked(self, frames: Array) -> Array:
        if len(broken := np.flatnonzero(frames % 1 != 0)):
            raise self._problem(broken[0], "the frame is not a whole number. Correct it, or remove the row.")
        return self._distinct(frames, "frame")

    def _distinct(self, values: Array, what: str) -> Array:
        order = np.argsort(values, kind="stable")
        if len(twice := np.flatnonzero(np.diff(values[order]) == 0)):
            first, second = order[twice[0] : twice[0] + 2]
            raise self._problem(
                second,
                f"{what} {values[first]:.10g} is also in line {self._lines[first]}. Keep one animal, with one row "
                "a frame.",
            )
        return values

    def _from_times(self, times: Array, name: str, rate: float) -> Array:
        if len(broken := np.flatnonzero(np.isnan(times))):
            raise self._problem(broken[0], f"{name!r} is not a time. Correct it, or remove the row.")
        step = float(np.median(np.diff(np.sort(self._distinct(times, name)))))
        if step == 1 and plain_name(name) in ("t", "time"):
            # It counts frames.
            return self._checked(times)
        unit = _TIME.fullmatch(plain_name(name))
        # No gait is measured at one row a second, so such steps are milliseconds.
        seconds = 0.001 if (unit and unit["ms"]) or step >= 1 else 1
        if not _STEPS[0] <= step * seconds * rate <= _STEPS[1]:
            raise PainscopeError(
                f"In {self._path.name}, the column {name!r} gives {1 / (step * seconds):.3g} rows a second, which "
                f"does not fit {rate:g} frames a second. Correct --fps, or add a column called frame."
            )
        frames = (times - times.min()) * seconds * rate
        # Times that were rounded for the table go back to their frames.
        whole = frames.round()
        return whole if np.abs(frames - whole).max() < 0.35 else frames


def _any_number(row: Row, column: int) -> float:
    """NaN for text. Hours and minutes before colons are turned into seconds."""
    try:
        parts = reversed(row[column].replace(",", ".").split(":"))
        value = sum(float(part) * 60.0**place for place, part in enumerate(parts))
    except (ValueError, OverflowError):
        return math.nan
    return value if abs(value) < 1e15 else math.nan
