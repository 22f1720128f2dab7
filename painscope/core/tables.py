"""Reads text files: JSON, and CSV as people and spreadsheets really save it."""

import csv
import io
import math
import stat
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from painscope.core.errors import PainscopeError

Content = TypeVar("Content")
MAX_TEXT_BYTES = 1 << 30
_BLANKS = {"", "nan", "na", "n/a", "#n/a", "null", "none"}
_LARGEST = 1e15
_HEADER_WITHIN = 50
"""Lines."""


def read_bytes(path: Path) -> bytes:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise PainscopeError(f"{path} is not an ordinary file. Choose the file itself.")
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise PainscopeError(f"{path.name} is over 1 GB. Split it into smaller files.")
        return path.read_bytes()
    except OSError as error:
        raise PainscopeError(
            f"{path} cannot be read: {error.strerror}. Check its name and folder."
        ) from error


def read_text(path: Path) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path)), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise PainscopeError(
            f"{path.name} is not UTF-8 text. Save it again with the UTF-8 encoding."
        ) from error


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
        """NaN for a blank. A comma is the decimal mark: coordinates are not written with thousands marks."""
        text = self[column]
        if text.lower() in _BLANKS:
            return math.nan
        try:
            if abs(value := float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))) < _LARGEST:
                return value
        except ValueError:
            pass
        raise self.problem(
            f"{text[:40]!r} in column {column + 1} is not a number. Correct it, or leave it blank."
        )


def read_rows(path: Path, is_header: Callable[[list[str]], bool], wanted: str) -> list[Row]:
    """From the header on, without empty rows. `is_header` gets cells in lower case; `wanted` describes it."""
    text = read_text(path)
    try:
        for delimiter in ",;\t|":
            rows: list[Row] = []
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for raw in reader:
                cells = [cell.strip() for cell in raw]
                if any(cells) and (rows or is_header([cell.lower() for cell in cells])):
                    rows.append(Row(path, reader.line_num, cells))
                elif not rows and reader.line_num > _HEADER_WITHIN:
                    break
            if rows:
                return _without_margin(rows)
    except csv.Error as error:
        raise PainscopeError(f"{path.name} is not a CSV table ({error}). Export it again.") from error
    raise PainscopeError(f"{path.name} has no header with {wanted}. Export it again, or add the header.")


def _without_margin(rows: list[Row]) -> list[Row]:
    """A table need not start in a sheet's first column."""
    margin = min(next(column for column, cell in enumerate(row.cells) if cell) for row in rows)
    return [Row(row.path, row.line, row.cells[margin:]) for row in rows] if margin else rows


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
