"""A steady run, sampled stride by stride. Phases are shares of a stride."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import scipy

from painscope.core.geometry import Array
from painscope.core.skeleton import LEGS
from painscope.dog.flow import PARTS
from painscope.findings.gait.paths import Stretch

SAMPLES = 48
PHASES = np.arange(SAMPLES) / SAMPLES
_MIN_SEEN = 0.55
_MIN_ACROSS = 0.8
"""The sine of the bearing, for a stride in which lengths along the dog can be measured."""
_MIN_STEPPING = 0.2
_MIN_SHAKE = 0.03
_MAX_BOB = 0.55


def harmonic(curves: Array, number: int) -> Array:
    """Its peak is at the phase of its angle, divided by `number` turns."""
    return 2 * (curves * np.exp(2j * np.pi * number * PHASES)).mean(axis=-1)


def smoothed(curves: Array, harmonics: int, samples: int = SAMPLES) -> Array:
    return np.fft.irfft(np.fft.rfft(curves)[:, : harmonics + 1], samples) * samples / SAMPLES


def mean_known(values: list[Array] | Array, shape: tuple[int, ...]) -> Array:
    stacked = np.reshape(values, (-1, *shape))
    counts = (~np.isnan(stacked)).sum(axis=0)
    return np.nansum(stacked, axis=0) / np.where(counts, counts, np.nan)


@dataclass(frozen=True)
class Run:
    stretch: Stretch
    edges: Array

    @cached_property
    def times(self) -> Array:
        return self.edges[:-1, None] + np.diff(self.edges)[:, None] * PHASES

    @cached_property
    def rows(self) -> slice:
        first, last = np.searchsorted(self.stretch.times, self.edges[[0, -1]])
        return slice(max(0, first - 1), last + 1)

    def sampled(self, values: Array) -> Array:
        return np.interp(self.times, self.stretch.times[self.rows], values[self.rows])

    @cached_property
    def spine(self) -> Array:
        """Each stride's, in pixels, as it would be seen from the side."""
        return self.sampled(self.stretch.reading.spine).mean(axis=1)

    @cached_property
    def bearing(self) -> Array:
        return np.exp(1j * np.angle(self.sampled(self.stretch.reading.bearing).mean(axis=1)))

    @cached_property
    def side_on(self) -> Array:
        return np.abs(self.bearing.imag) > _MIN_ACROSS

    @cached_property
    def _length(self) -> Array:
        """The spine as it is seen in a side-on stride, where that is the more exact; else as it was read."""
        return np.where(self.side_on, np.abs(self.sampled(self.stretch.spine).mean(axis=1)), self.spine)

    @cached_property
    def _place(self) -> Callable[[str], Array]:
        return cache(self._sample_place)

    def _sample_place(self, name: str) -> Array:
        """Strides x phases, in pixels; NaN in a stride where the point was seen too little."""
        if name not in self.stretch.places:
            return np.full(self.times.shape, complex(np.nan, np.nan))
        enough = self.sampled(self.stretch.seen[name]).mean(axis=1) >= _MIN_SEEN
        return np.where(enough[:, None], self.sampled(self.stretch.places[name]), complex(np.nan, np.nan))

    @cached_property
    def _middle(self) -> Array:
        return (
            self.sampled(self.stretch.places["withers"]) / 2
            + self.sampled(self.stretch.places["tail_base"]) / 2
        )

    @cached_property
    def _ground(self) -> complex:
        """The direction of travel: the line along which the paws move back while they bear weight."""
        along = complex(np.copysign(1, -self.bearing.imag.mean()))
        moves = np.diff([self._place(f"{limb}_paw") - self._middle for limb in LEGS], axis=-1)
        moves = moves[:, np.abs(self.bearing.imag) > 0.95]
        total = -complex(moves[(moves / along).real < 0].sum())
        return total / abs(total) if abs(total) > 0 and abs(np.angle(total / along)) < 0.5 else along

    def _level(self, places: Array) -> Array:
        """Forwards and upwards, still in pixels."""
        turned = places / self._ground
        return turned if self._ground.real > 0 else turned.conj()

    def body(self, name: str) -> Array:
        """From the middle of the trunk, in spine lengths."""
        return self._level(self._place(name) - self._middle) / self._length[:, None]

    @cached_property
    def elevation(self) -> Array:
        return self.sampled(self.stretch.reading.elevation).mean(axis=1)

    @cached_property
    def _upright(self) -> Array:
        """The pixels that a spine's length would span if it stood upright."""
        across = np.where(self.side_on, np.abs(self.bearing.imag), 1)
        return self._length / across * np.sqrt(1 - self.elevation**2)

    def steadied(self, heights: Array) -> Array:
        """Without the drift of the camera and the ground: a line through the strides' own means."""
        known = ~np.isnan(heights[:, 0])
        if known.sum() < 2:
            return np.full_like(heights, np.nan)
        drift = scipy.interpolate.make_interp_spline(
            self.times[known].mean(axis=1), heights[known].mean(axis=1), k=min(2, known.sum() - 1)
        )
        rest = (heights - drift(self.times)) / self._upright[:, None]
        return rest - rest.mean(axis=1, keepdims=True)

    def flowed(self, part: str) -> Array:
        """The height that optical flow gives a part, in pixels; NaN in a stride where it was not followed."""
        path = self.stretch.paths[:, PARTS.index(part)]
        followed = self.sampled(self.stretch.followed).mean(axis=1, keepdims=True) > 0.9
        return np.where(followed, self._level(self.sampled(path)).imag, np.nan)

    @cached_property
    def camera(self) -> Array:
        """How it moves up and down: as the ground seems to or, without optical flow, the paws that bear weight."""
        ground = self.steadied(self.flowed("ground"))
        if self.ground_followed:
            return np.nan_to_num(ground)
        rises = []
        for limb, contacts in zip(LEGS, self.stretch.reading.contacts.T, strict=True):
            height = self._level(self._place(f"{limb}_paw")).imag
            rise = np.diff(height.ravel(), prepend=np.nan).reshape(height.shape)
            rises.append(np.where((self.sampled(contacts) > 0.8) & self.side_on[:, None], rise, np.nan))
        shake = self.steadied(np.nan_to_num(mean_known(rises, ground.shape)).cumsum().reshape(ground.shape))
        # That estimate has noise of its own, so it is used only where the camera does shake.
        return shake * (shake.std() > _MIN_SHAKE)

    @cached_property
    def ground_followed(self) -> bool:
        return bool(self.sampled(self.stretch.followed).mean() > 0.7)

    def height(self, name: str) -> Array:
        """NaN in a stride where it moves too far for gait: the dog sniffs, or the point is on the handler."""
        wild = np.ptp(self.body(name).imag, axis=1, keepdims=True) > _MAX_BOB
        return self.steadied(np.where(wild, np.nan, self._level(self._place(name)).imag)) - self.camera

    @cached_property
    def left_stances(self) -> tuple[Array, Array]:
        """For the fore and the hind legs, the middle of the left one's stance in each stride, as a direction.

        The steps place it; which of the two steps is the left one is settled over the whole run. Its length is
        how sure that is.
        """
        reading, turning, stances = self.stretch.reading, np.exp(2j * np.pi * PHASES), []
        for clock, steps in zip(reading.clocks.T, reading.steps.T, strict=True):
            sided = (self.sampled(clock).conj() * turning).mean(axis=1)
            unsided = (self.sampled(steps).conj() * turning**2).mean(axis=1)
            usual = np.exp(0.5j * np.angle(unsided.sum()))
            sureness = (sided.sum() * usual.conj()).real / np.sqrt(np.abs(unsided) + 1e-9).sum()
            own = usual * np.exp(0.5j * np.angle((unsided + unsided.mean()) * usual.conj() ** 2))
            stances.append(np.where(np.abs(unsided) > _MIN_STEPPING, own * np.clip(sureness, -1, 1), np.nan))
        return stances[0], stances[1]
