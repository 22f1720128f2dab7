"""Reads text files: JSON, and CSV as people and spreadsheets really save it."""

import csv
import math
import re
import stat
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import msgspec

from painscope.core.errors import PainscopeError

Content = TypeVar("Content")
MAX_TEXT_BYTES = 1 << 30
_BLANKS = {"", "nan", "na", "n/a", "#n/a", "null", "none", "<na>", "-"}
_LARGEST = 1e15
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,. '])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+|-?[1-9]\d{0,2}([ '])\d{3}")
"""A number whose first mark can only part its thousands."""
_EITHER_MARK = re.compile(r"-?[1-9]([.,])\d{3}")
"""A number that would be a fair coordinate whether its mark is decimal or parts the thousands."""
_DECIMAL = re.compile(r"-?[\d.,' ]*([.,])\d+")
_HEADER_WITHIN = 50
"""Lines."""


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise PainscopeError(f"{path} is not an ordinary file. Choose the file itself.")
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise PainscopeError(f"{path.name} is over 1 GB. Split it into smaller files.")
        yield
    except OSError as error:
        raise PainscopeError(
            f"{path} cannot be read: {error.strerror}. Check its name and folder."
        ) from error
    except UnicodeDecodeError as error:
        raise PainscopeError(
            f"{path.name} is not UTF-8 text. Save it again with the UTF-8 encoding."
        ) from error


def read_bytes(path: Path, most: int = -1) -> bytes:
    with _reading(path), path.open("rb") as file:
        return file.read(most)


def read_text(path: Path) -> str:
    with _reading(path):
        return path.read_text("utf-8-sig")


def read_json(path: Path, kind: type[Content], what: str, remedy: str) -> Content:
    try:
        return msgspec.json.decode(read_text(path), type=kind, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise PainscopeError(f"{path.name} is not {what} ({error}). {remedy}") from error


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: list[str]

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def problem(self, cause: str) -> PainscopeError:
        return PainscopeError(f"{self.path.name}, line {self.line}: {cause}")

    def number(self, column: int) -> float:
        """NaN for a blank. The decimal mark may be a point or a comma."""
        text = unicodedata.normalize("NFKC", self[column]).replace("\N{MINUS SIGN}", "-")
        if text.lower() in _BLANKS:
            return math.nan
        digits = text.removesuffix("%").replace(self._thousands_mark(text), "")
        with suppress(ValueError):
            if abs(value := float(digits.replace(",", "."))) < _LARGEST:
                return value / 100 if text.endswith("%") else value
        raise self.problem(
            f"{text[:40]!r} in column {column + 1} is not a number. Correct it, or leave it blank."
        )

    def _thousands_mark(self, text: str) -> str:
        """Whether 1,200 is 1200 or 1.2 shows in the row's other numbers."""
        if grouped := _GROUPED.fullmatch(text):
            return grouped[1] or grouped[2]
        if not (doubtful := _EITHER_MARK.fullmatch(text)):
            return ""
        plain = (_DECIMAL.fullmatch(cell) for cell in self.cells if not _EITHER_MARK.fullmatch(cell))
        decimal_marks = {match[1] for match in plain if match}
        if not decimal_marks and doubtful[1] == ",":
            raise self.problem(
                f"{text} could have a decimal comma or a thousands mark. Save the table with decimal points, and "
                "no thousands marks."
            )
        return doubtful[1] if decimal_marks and doubtful[1] not in decimal_marks else ""

    @property
    def is_blank(self) -> bool:
        return all(cell.lower() in _BLANKS for cell in self.cells)

    @property
    def is_words(self) -> bool:
        """Such as a row of units, or a remark."""
        has_digit = any(character.isdigit() for cell in self.cells for character in cell)
        return not has_digit and not self.is_blank

    def numbers(self, columns: list[int]) -> list[float]:
        """As `number`, but several times as fast on a row of plain numbers."""
        try:
            values = [float(self.cells[column] or "nan") for column in columns]
            if not any(abs(value) >= _LARGEST for value in values):
                return values
        except (ValueError, IndexError):
            pass
        return [self.number(column) for column in columns]


def read_rows(
    path: Path, is_header: Callable[[list[str]], bool], wanted: str, blank_rows: bool = False
) -> Iterator[Row]:
    """From the header on, one at a time. `is_header` gets cells in lower case; `wanted` describes it.

    With `blank_rows`, a line of nothing but delimiters is a row too. An empty line never is.
    """
    for delimiter in ",;\t|":
        start = islice(_split(path, delimiter), _HEADER_WITHIN)
        header = next((row for row in start if is_header([cell.lower() for cell in row.cells])), None)
        if header:
            break
    else:
        raise PainscopeError(f"{path.name} has no header with {wanted}. Export it again, or add the header.")
    rows = (
        row
        for row in _split(path, delimiter)
        if row.line >= header.line and (any(row.cells) or (blank_rows and len(row.cells) > 1))
    )
    # A table need not start in a sheet's first column.
    first = list(islice(rows, _HEADER_WITHIN))
    margin = min(next(n for n, cell in enumerate(row.cells) if cell) for row in first if any(row.cells))
    return (Row(path, row.line, row.cells[margin:]) if margin else row for row in chain(first, rows))


def _split(path: Path, delimiter: str) -> Iterator[Row]:
    with _reading(path), path.open(encoding="utf-8-sig") as file:
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
        try:
            for cells in reader:
                yield Row(path, reader.line_num, list(map(str.strip, cells)))
        except csv.Error as error:
            raise PainscopeError(f"{path.name} is not a CSV table ({error}). Export it again.") from error


def read_records(path: Path, *needed: str | tuple[str, ...]) -> list[tuple[Row, dict[str, str]]]:
    """Each row, with its cells by their column's name in lower case. A tuple names a column's alternatives."""
    choices = [(one,) if isinstance(one, str) else one for one in needed]
    wanted = "the columns " + ", ".join(names[0] for names in choices)
    header, *rows = read_rows(path, lambda cells: all(set(names) & set(cells) for names in choices), wanted)
    names = [name.lower() for name in header.cells]
    if twice := [name for group in choices for name in group if names.count(name) > 1]:
        raise header.problem(f"the column {twice[0]!r} stands twice. Remove one.")
    return [
        (row, {name: row[n] for n, name in enumerate(names)}) for row in rows if row.cells != header.cells
    ]
