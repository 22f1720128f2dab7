"""Reads CSV as people and spreadsheets really save it."""

import csv
import io
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from painscope.core.errors import PainscopeError

MAX_TEXT_BYTES = 1 << 30
_BLANKS = {"", "nan", "na", "n/a", "#n/a", "null", "none"}
_HEADER_WITHIN = 50
"""Lines."""


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise PainscopeError(f"{path.name} is over 1 GB. Split it into smaller files.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise PainscopeError(
            f"{path} cannot be read: {error.strerror}. Check its name and folder."
        ) from error
    except UnicodeDecodeError as error:
        raise PainscopeError(
            f"{path.name} is not UTF-8 text. Save it again with the UTF-8 encoding."
        ) from error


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
            if math.isfinite(value := float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))):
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
