"""Points over time, cut into unbroken stretches, evenly sampled, and read by the temporal network."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields, replace

import numpy as np
import scipy

from painscope.core.geometry import Array
from painscope.core.skeleton import DOG, SPINE
from painscope.findings.gait.network import RATE, SequenceReading, read
from painscope.inference.folder import ModelFolder

HEAD = ("nose", "left_eye", "right_eye", "head_top")
EXTRA_POINTS = ("head_top", "mid_back")
"""Used when a table has them. Our own skeleton does not."""
_MAX_GAP_SECONDS = 0.4
"""Without the spine for longer, a stretch ends."""
_MIN_SECONDS = 0.6
_MAX_SECONDS = 60
"""Of a stretch, so that the memory for measuring does not grow with the video. Each cut costs a stride."""
_MIN_FRAMES = 8
_SIDE_SECONDS = 0.6
_MIN_ACROSS = 0.5
_MIN_SAID, _LABELS_SHARE = 0.25, 0.5
_SPEEDED_UP, _CLEARER = 3, 0.15


@dataclass(frozen=True)
class Filmed:
    """One dog. Every array's first axis is frames, and y is downwards."""

    times: Array
    """True to life, even in slow motion."""
    points: Array
    """Frames x 17 x (x, y, confidence), however unsure; NaN where there is not even a guess."""
    measured: Mapping[str, Array]
    """By name, the places that are sure enough to measure on; NaN for the rest."""
    sides_said: Array
    """Frames x (fore, hind): where a person, or their file, says which leg is which."""
    shifts: Array
    """As in a `Track`."""

    def __getitem__(self, rows: slice) -> "Filmed":
        measured = {name: at[rows] for name, at in self.measured.items()}
        return Filmed(self.times[rows], self.points[rows], measured, self.sides_said[rows], self.shifts[rows])


@dataclass(frozen=True)
class Stretch:
    times: Array
    places: dict[str, Array]
    """By point, as complex numbers x + iy with y upwards; gaps are bridged."""
    seen: dict[str, Array]
    spine: Array
    """From the tail base to the withers, smoothed."""
    paths: Array
    """Frames x parts: where optical flow has carried each."""
    followed: Array
    """The frames that have optical flow."""
    reading: SequenceReading

    @property
    def step(self) -> float:
        return float(self.times[1] - self.times[0])


def stretches(filmed: Filmed, models: ModelFolder) -> Iterator[Stretch]:
    rows = np.flatnonzero(~np.isnan(filmed.points[:, SPINE, 0]).any(axis=1))
    times = filmed.times[rows]
    breaks = (np.diff(times) > _MAX_GAP_SECONDS) | (np.diff((times - times[:1]) // _MAX_SECONDS) > 0)
    for part in np.split(rows, np.flatnonzero(breaks) + 1):
        if len(part) >= _MIN_FRAMES and np.ptp(filmed.times[part]) >= _MIN_SECONDS:
            yield _resampled(filmed[part[0] : part[-1] + 1], models)


def _between(times: Array, values: Array, grid: Array) -> Array:
    """Linear in time. A NaN spreads no further than to the grid's nearest frames."""
    rows = np.interp(grid, times, np.arange(len(times)))
    beyond = (rows % 1).reshape(-1, *[1] * (values.ndim - 1))
    mixed = (1 - beyond) * values[rows.astype(int)] + beyond * values[np.ceil(rows).astype(int)]
    return np.where(np.isnan(mixed), values[rows.round().astype(int)], mixed)


def _each(reading: SequenceReading, change: Callable[[Array], Array]) -> SequenceReading:
    return SequenceReading(*(change(getattr(reading, one.name)) for one in fields(reading)))


def _read_at(speed: float, filmed: Filmed, grid: Array, models: ModelFolder) -> SequenceReading:
    ticks = np.arange(filmed.times[0], filmed.times[-1] + speed / RATE / 2, speed / RATE)
    points = _between(filmed.times, filmed.points, ticks)
    return _each(read(points, models), lambda values: _between(ticks, values, grid))


def _reading(filmed: Filmed, grid: Array, models: ModelFolder) -> SequenceReading:
    """Slow motion that nothing marks as such, and a dog that barely gets along, are read again speeded up."""
    plain = _read_at(1, filmed, grid, models)
    if np.ptp(grid) < _SPEEDED_UP:
        return plain
    quick = _read_at(_SPEEDED_UP, filmed, grid, models)
    gain = np.abs(quick.steps).mean(axis=1) - np.abs(plain.steps).mean(axis=1)
    rows = scipy.ndimage.uniform_filter1d(gain, max(1, int(2 / (grid[1] - grid[0])))) > _CLEARER
    for one in fields(plain):
        getattr(plain, one.name)[rows] = getattr(quick, one.name)[rows]
    return plain


def _resampled(filmed: Filmed, models: ModelFolder) -> Stretch:
    times = filmed.times
    step = max(float(np.median(np.diff(times))), (times[-1] - times[0]) / (4 * len(times)))
    grid = np.arange(times[0], times[-1] + step / 2, step)
    reading = _reading(filmed, grid, models)
    size, places, seen = float(np.median(reading.spine)), {}, {}
    for name, at in filmed.measured.items():
        place = at @ [1, -1j]
        known = ~np.isnan(place) & ~_spikes(place, size * (0.25 if name.endswith(("paw", "knee")) else 0.08))
        if name in ("withers", "tail_base") or known.sum() >= 2:
            # The trunk's middle needs both its ends, even where one is only guessed at.
            guessed = known.mean() < 0.5 and name in ("withers", "tail_base")
            source = filmed.points[:, DOG[name], :2] @ [1, -1j] if guessed else place
            rows = ~np.isnan(source) if guessed else known
            places[name] = np.interp(grid, times[rows], source[rows])
            seen[name] = np.interp(grid, times, known.astype(float)) > 0.5
    spine = scipy.ndimage.gaussian_filter1d(places["withers"] - places["tail_base"], 0.25 / step)
    paths = _between(times, np.nan_to_num(filmed.shifts @ [1, -1j]).cumsum(axis=0), grid)
    followed = np.interp(grid, times, ~np.isnan(filmed.shifts[:, 0, 0]))
    stretch = Stretch(
        grid, places, seen, np.where(np.abs(spine) > 1e-9, spine, 1e-9), paths, followed, reading
    )
    return _with_sides(stretch, _between(times, filmed.sides_said.astype(float), grid) > 0.5)


def _with_sides(stretch: Stretch, said: Array) -> Stretch:
    """Left and right by both the network and the paws' own labels, or by the labels alone where a person gave them.

    Where the two disagree the clocks shrink, and no side is named.
    """
    reading = _each(stretch.reading, np.copy)
    across = np.abs(np.sin(np.angle(reading.bearing))) > _MIN_ACROSS

    def nearby(values: Array) -> Array:
        return scipy.ndimage.gaussian_filter1d(values.astype(float), _SIDE_SECONDS / stretch.step)

    for number, end in enumerate(("front", "back")):
        left, right = f"left_{end}_paw", f"right_{end}_paw"
        if not {left, right} <= set(stretch.places):
            continue
        steps, seen = reading.steps[:, number], across & stretch.seen[left] & stretch.seen[right]
        either = np.sqrt(np.abs(steps)) * np.exp(0.5j * np.unwrap(np.angle(steps)))
        read_sign = nearby((reading.clocks[:, number] * either.conj()).real) / (nearby(np.abs(steps)) + 1e-6)
        # The left paw is furthest ahead a quarter of a stride before the middle of its stance.
        ahead = ((stretch.places[left] - stretch.places[right]) / stretch.spine).real
        ahead, expected = seen * (ahead - nearby(ahead)), seen * -either.imag
        labelled_sign = nearby(ahead * expected) / np.sqrt(nearby(ahead**2) * nearby(expected**2) + 1e-6)
        trust = np.minimum(1, 2 * nearby(seen)) * np.where(
            nearby(said[:, number]) > _MIN_SAID, 1, _LABELS_SHARE
        )
        sign = (1 - trust) * read_sign + trust * labelled_sign
        reading.clocks[:, number] = either * sign
        rows, pair = np.flatnonzero(sign * read_sign < 0)[:, None], [2 * number, 2 * number + 1]
        for columns in (reading.contacts, reading.lifted):
            columns[rows, pair] = columns[rows, pair[::-1]]
    return replace(stretch, reading=reading)


def _spikes(at: Array, limit: float) -> Array:
    """Single frames in which a point leaps away and comes straight back."""
    before, after = at[1:-1] - at[:-2], at[1:-1] - at[2:]
    spikes = (np.minimum(np.abs(before), np.abs(after)) > limit) & (
        np.abs(before - after) < np.abs(before + after) / 2
    )
    return np.pad(spikes, 1)
