"""What a chart is made of. The window and the PDFs draw from this."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from painscope.core.geometry import Array

Ticks = list[tuple[float, str]]


@dataclass(frozen=True)
class Series:
    name: str
    x: Array
    y: Array
    """NaN breaks the line."""
    tone: str = "text"
    width: float = 1.5
    dots: bool = False


@dataclass(frozen=True)
class Lane:
    """Names a row of the chart, to the left of its ticks."""

    y: float
    title: str
    unit: str = ""
    tone: str = "muted"


@dataclass(frozen=True)
class Band:
    """A stretch of a lane that has no line to show, and why."""

    start: float
    end: float
    y: float
    text: str
    tone: str = "muted"


@dataclass(frozen=True)
class Chart:
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    y_ticks: Ticks
    series: list[Series] = field(default_factory=list)
    x_ticks: Ticks | None = None
    """None is seconds."""
    lanes: list[Lane] = field(default_factory=list)
    bands: list[Band] = field(default_factory=list)
    markers: Ticks = field(default_factory=list)
    """Numbered, along the top."""


def bars(
    name: str, starts: Iterable[float], ends: Iterable[float], y: Array | float, tone: str, width: float
) -> Series:
    x = np.array([(start, end, np.nan) for start, end in zip(starts, ends, strict=True)]).reshape(-1, 3)
    return Series(name, x.ravel(), (0 * x + np.reshape(y, (-1, 1))).ravel(), tone, width)


def reach_percent(values: Array) -> int:
    """In whole percent of the back's length, and never so little that noise would look like a limp."""
    return max(4, int(np.ceil(100 * np.nanmax(np.abs(np.append(values, 0))))))
