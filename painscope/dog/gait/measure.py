"""Measures every stride of a steady run. Phases are shares of a stride."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import scipy

from painscope.core.gait import LIMB_MEASURES, Kind, Table, kind_of_lag
from painscope.core.geometry import Array
from painscope.core.skeleton import LEGS
from painscope.core.species import other_side
from painscope.dog.flow import PARTS
from painscope.dog.gait.asymmetry import blend, limp_of
from painscope.dog.gait.network import bridged
from painscope.dog.gait.paths import HEAD, Stretch

SAMPLES = 48
PHASES = np.arange(SAMPLES) / SAMPLES
_MIN_SEEN = 0.55
_MIN_STEP = 0.12
_MIN_ACROSS = 0.8
"""The sine of the bearing, for a stride in which lengths along the dog can be measured."""
_MIN_REGULARITY = 0.6
"""The share of a paw's swing that is at the stride's own rate."""
_MIN_STEPPING = 0.2
_MIN_STANCE = 0.1
_BLUR = 0.05
_MIN_SHAKE = 0.03
_MAX_BOB = 0.55


def _harmonic(curves: Array, number: int) -> Array:
    """Its peak is at the phase of its angle, divided by `number` turns."""
    return 2 * (curves * np.exp(2j * np.pi * number * PHASES)).mean(axis=-1)


def _smoothed(curves: Array, harmonics: int, samples: int = SAMPLES) -> Array:
    return np.fft.irfft(np.fft.rfft(curves)[:, : harmonics + 1], samples) * samples / SAMPLES


def _mean_known(values: list[Array] | Array, shape: tuple[int, ...]) -> Array:
    stacked = np.reshape(values, (-1, *shape))
    counts = (~np.isnan(stacked)).sum(axis=0)
    return np.nansum(stacked, axis=0) / np.where(counts, counts, np.nan)


@dataclass(frozen=True)
class Run:
    stretch: Stretch
    edges: Array

    @cached_property
    def _times(self) -> Array:
        return self.edges[:-1, None] + np.diff(self.edges)[:, None] * PHASES

    @cached_property
    def _rows(self) -> slice:
        first, last = np.searchsorted(self.stretch.times, self.edges[[0, -1]])
        return slice(max(0, first - 1), last + 1)

    def _sampled(self, values: Array) -> Array:
        return np.interp(self._times, self.stretch.times[self._rows], values[self._rows])

    @cached_property
    def _spine(self) -> Array:
        """Each stride's, in pixels, as it would be seen from the side."""
        return self._sampled(self.stretch.reading.spine).mean(axis=1)

    @cached_property
    def _bearing(self) -> Array:
        return np.exp(1j * np.angle(self._sampled(self.stretch.reading.bearing).mean(axis=1)))

    @cached_property
    def _side_on(self) -> Array:
        return np.abs(self._bearing.imag) > _MIN_ACROSS

    @cached_property
    def _length(self) -> Array:
        """The spine as it is seen in a side-on stride, where that is the more exact; else as it was read."""
        return np.where(self._side_on, np.abs(self._sampled(self.stretch.spine).mean(axis=1)), self._spine)

    @cached_property
    def _place(self) -> Callable[[str], Array]:
        return cache(self._sample_place)

    def _sample_place(self, name: str) -> Array:
        """Strides x phases, in pixels; NaN in a stride where the point was seen too little."""
        if name not in self.stretch.places:
            return np.full(self._times.shape, complex(np.nan, np.nan))
        enough = self._sampled(self.stretch.seen[name]).mean(axis=1) >= _MIN_SEEN
        return np.where(enough[:, None], self._sampled(self.stretch.places[name]), complex(np.nan, np.nan))

    @cached_property
    def _middle(self) -> Array:
        return (
            self._sampled(self.stretch.places["withers"]) / 2
            + self._sampled(self.stretch.places["tail_base"]) / 2
        )

    @cached_property
    def _ground(self) -> complex:
        """The direction of travel: the line along which the paws move back while they bear weight."""
        along = complex(np.copysign(1, -self._bearing.imag.mean()))
        moves = np.diff([self._place(f"{limb}_paw") - self._middle for limb in LEGS], axis=-1)
        moves = moves[:, np.abs(self._bearing.imag) > 0.95]
        total = -complex(moves[(moves / along).real < 0].sum())
        return total / abs(total) if abs(total) > 0 and abs(np.angle(total / along)) < 0.5 else along

    def _level(self, places: Array) -> Array:
        """Forwards and upwards, still in pixels."""
        turned = places / self._ground
        return turned if self._ground.real > 0 else turned.conj()

    def _body(self, name: str) -> Array:
        """From the middle of the trunk, in spine lengths."""
        return self._level(self._place(name) - self._middle) / self._length[:, None]

    @cached_property
    def _elevation(self) -> Array:
        return self._sampled(self.stretch.reading.elevation).mean(axis=1)

    @cached_property
    def _upright(self) -> Array:
        """The pixels that a spine's length would span if it stood upright."""
        across = np.where(self._side_on, np.abs(self._bearing.imag), 1)
        return self._length / across * np.sqrt(1 - self._elevation**2)

    def _steadied(self, heights: Array) -> Array:
        """Without the drift of the camera and the ground: a line through the strides' own means."""
        known = ~np.isnan(heights[:, 0])
        if known.sum() < 2:
            return np.full_like(heights, np.nan)
        drift = scipy.interpolate.make_interp_spline(
            self._times[known].mean(axis=1), heights[known].mean(axis=1), k=min(2, known.sum() - 1)
        )
        rest = (heights - drift(self._times)) / self._upright[:, None]
        return rest - rest.mean(axis=1, keepdims=True)

    def _flowed(self, part: str) -> Array:
        """The height that optical flow gives a part, in pixels; NaN in a stride where it was not followed."""
        path = self.stretch.paths[:, PARTS.index(part)]
        followed = self._sampled(self.stretch.followed).mean(axis=1, keepdims=True) > 0.9
        return np.where(followed, self._level(self._sampled(path)).imag, np.nan)

    @cached_property
    def _camera(self) -> Array:
        """How it moves up and down: as the ground seems to or, without optical flow, the paws that bear weight."""
        ground = self._steadied(self._flowed("ground"))
        if self._ground_followed:
            return np.nan_to_num(ground)
        rises = []
        for limb, contacts in zip(LEGS, self.stretch.reading.contacts.T, strict=True):
            height = self._level(self._place(f"{limb}_paw")).imag
            rise = np.diff(height.ravel(), prepend=np.nan).reshape(height.shape)
            rises.append(np.where((self._sampled(contacts) > 0.8) & self._side_on[:, None], rise, np.nan))
        shake = self._steadied(np.nan_to_num(_mean_known(rises, ground.shape)).cumsum().reshape(ground.shape))
        # That estimate has noise of its own, so it is used only where the camera does shake.
        return shake * (shake.std() > _MIN_SHAKE)

    @cached_property
    def _ground_followed(self) -> bool:
        return bool(self._sampled(self.stretch.followed).mean() > 0.7)

    def _height(self, name: str) -> Array:
        """NaN in a stride where it moves too far for gait: the dog sniffs, or the point is on the handler."""
        wild = np.ptp(self._body(name).imag, axis=1, keepdims=True) > _MAX_BOB
        return self._steadied(np.where(wild, np.nan, self._level(self._place(name)).imag)) - self._camera

    @cached_property
    def _left_stances(self) -> tuple[Array, Array]:
        """For the fore and the hind legs, the middle of the left one's stance in each stride, as a direction.

        The steps place it; which of the two steps is the left one is settled over the whole run. Its length is
        how sure that is.
        """
        reading, turning, stances = self.stretch.reading, np.exp(2j * np.pi * PHASES), []
        for clock, steps in zip(reading.clocks.T, reading.steps.T, strict=True):
            sided = (self._sampled(clock).conj() * turning).mean(axis=1)
            unsided = (self._sampled(steps).conj() * turning**2).mean(axis=1)
            usual = np.exp(0.5j * np.angle(unsided.sum()))
            sureness = (sided.sum() * usual.conj()).real / np.sqrt(np.abs(unsided) + 1e-9).sum()
            own = usual * np.exp(0.5j * np.angle((unsided + unsided.mean()) * usual.conj() ** 2))
            stances.append(np.where(np.abs(unsided) > _MIN_STEPPING, own * np.clip(sureness, -1, 1), np.nan))
        return stances[0], stances[1]

    def strides(self) -> Table:
        seconds, reading = np.diff(self.edges), self.stretch.reading
        fore, hind = self._left_stances
        table = {"start": self.edges[:-1], "end": self.edges[1:], "stride_seconds": seconds}
        table |= {"bearing": self._bearing, "elevation": self._elevation, "spine_pixels": self._spine}
        table |= {"front_stance": fore, "back_stance": hind, "kind": np.full(len(seconds), self._kind())}
        swings = self._swings()
        for number, limb in enumerate(LEGS):
            middle = (fore, hind)[number // 2] * (-1) ** number
            # The paws' turning points are the more exact, but only if both of the pair have them.
            share = swings[f"{limb}_back_swing"] + 0 * swings[f"{other_side(limb)}_back_swing"]
            table |= self._footfall(limb, middle, self._sampled(reading.contacts[:, number]), share)
            table[f"{limb}_lifted"] = self._sampled(reading.lifted[:, number]).mean(axis=1)
        table["unsteady"] = self._sampled(reading.irregular + reading.hopping).mean(axis=1)
        table["nose_height"] = self._sampled(reading.posture[:, 2]).mean(axis=1)
        along = swings | self._travel(swings | table) | self._posture()
        for column in along.values():
            column[~self._side_on] = np.nan
        table |= along
        for end in ("front", "back"):
            for name in LIMB_MEASURES:
                left, right = table[f"left_{end}_{name}"], table[f"right_{end}_{name}"]
                table[f"{end}_{name}_index"] = 200 * (right - left) / np.maximum(right + left, 1e-9)
        return table | self._bobs()

    def _kind(self) -> Kind:
        fore, hind = self._left_stances
        lag = np.nansum(fore * hind.conj())
        read = self.stretch.reading.kinds[self._rows].mean(axis=0)[[Kind.WALK, Kind.PACE, Kind.TROT]]
        if abs(lag) < 0.25 * len(fore):
            return Kind(1 + int(read.argmax())) if read.max() > 0.6 else Kind.UNKNOWN
        return Kind(int(kind_of_lag(np.angle(lag) / (2 * np.pi))))

    def _footfall(self, limb: str, middle: Array, contacts: Array, share: Array) -> Table:
        share, seconds = np.where(np.isnan(share), contacts.mean(axis=1), share), np.diff(self.edges)
        nearby = _harmonic(contacts, 1) + 0.1 * middle
        down = self.edges[:-1] + (np.angle(nearby) / (2 * np.pi) - share / 2) % 1 * seconds
        down[share < _MIN_STANCE] = np.nan
        share[np.isnan(middle)] = np.nan
        return {f"{limb}_down": down, f"{limb}_up": down + share * seconds, f"{limb}_stance_share": share}

    def _once(self, bobs: Array) -> Array:
        """The once-a-stride part of each stride's rise and fall.

        It is taken from the rate of rising, since a head that is slowly raised leaks far less into that.
        """
        rates = np.gradient(bridged(bobs.ravel()), 1 / SAMPLES)
        rates = scipy.ndimage.gaussian_filter1d(rates, _BLUR * SAMPLES, mode="nearest").reshape(bobs.shape)
        gain = 2 * np.pi * np.exp(-2 * (np.pi * _BLUR) ** 2)
        return 1j * _harmonic(rates + 0 * bobs, 1) / gain

    def _bobs(self) -> Table:
        """The rise and fall of each part, and how the two halves of the stride differ in it."""
        table, shape = {}, self._times.shape
        fore, hind = self._left_stances
        for part, names in (("head", HEAD), ("withers", ["withers"]), ("pelvis", ["tail_base"])):
            pointed = _mean_known([self._height(name) for name in names], shape)
            flowed = self._steadied(self._flowed(part)) - self._camera
            table[f"{part}_by_points"], table[f"{part}_by_flow"] = self._once(pointed), self._once(flowed)
            # The withers are as hard to follow as the head.
            like = "pelvis" if part == "pelvis" else "head"
            share, table[f"{part}_bias"] = blend(like, self._bearing, self._once(pointed), self._once(flowed))
            mixed = share[:, None] * np.nan_to_num(flowed) + (1 - share[:, None]) * np.nan_to_num(pointed)
            table[part] = np.where(np.isnan(flowed) & np.isnan(pointed), np.nan, mixed)
            table[f"{part}_once"] = self._once(table[part])
        for part, stance in (("head", fore), ("pelvis", hind)):
            differences = limp_of(table[f"{part}_once"], stance)
            table[f"{part}_min_diff"], table[f"{part}_max_diff"] = differences.real, differences.imag
        return table | {
            "head_bob": np.ptp(_smoothed(table["head"], 3), axis=1),
            "camera_known": np.full(len(fore), self._ground_followed),
        }

    def _swings(self) -> Table:
        """What the paws' own paths show from the side."""
        table = {}
        for number, limb in enumerate(LEGS):
            paw = self._body(f"{limb}_paw")
            # A paw is furthest forward a quarter of a stride before the middle of its stance.
            swing, middle = _harmonic(paw.real, 1), self._left_stances[number // 2] * (-1) ** number
            regular = self._side_on & (np.abs(swing) ** 2 / 2 > _MIN_REGULARITY * paw.real.var(axis=1))
            clear = (
                regular
                & (2 * np.abs(swing) > _MIN_STEP)
                & (np.abs(np.angle(1j * swing * middle.conj())) < 1.2)
            )
            table[f"{limb}_reach"] = paw.real.copy()
            table |= {name: np.where(clear, column, np.nan) for name, column in self._limb(limb, paw).items()}
        return table

    def _travel(self, limbs: Table) -> Table:
        paws = {limb: self._body(f"{limb}_paw") for limb in LEGS}
        table, seconds = {}, np.diff(self.edges)
        speeds = [limbs[f"{limb}_step_length"] / limbs[f"{limb}_back_swing"].clip(0.1) for limb in LEGS]
        table["stride_length"] = _mean_known(speeds, seconds.shape)
        table["speed"] = table["stride_length"] / seconds
        table["height"] = -_mean_known(
            [np.percentile(paw.imag, 30, axis=1) for paw in paws.values()], seconds.shape
        )
        for side in ("left", "right"):
            # The trunk moves on between the fore paw's leaving its print and the hind paw's landing.
            between = ((limbs[f"{side}_back_down"] - limbs[f"{side}_front_up"]) / seconds + 0.5) % 1 - 0.5
            apart = paws[f"{side}_back"].real.max(axis=1) - paws[f"{side}_front"].real.min(axis=1)
            table[f"{side}_overstep"] = apart + between * table["stride_length"]
        return table

    def _limb(self, limb: str, paw: Array) -> Table:
        # The more frames a stride has, the less its turning points need to be rounded off against noise.
        frames = np.diff(self.edges).mean() / self.stretch.step
        reach = _smoothed(paw.real, int(np.clip(frames / 3, 5, 12)), 200)
        elbow, knee = self._body(f"{limb}_elbow"), self._body(f"{limb}_knee")
        bend = np.degrees(np.angle((paw - knee) * (knee - elbow).conj()))
        lift = _smoothed(self._height(f"{limb}_paw"), 4)
        return {
            f"{limb}_back_swing": (reach.argmin(axis=1) - reach.argmax(axis=1)) / 200 % 1,
            f"{limb}_step_length": np.ptp(reach, axis=1),
            f"{limb}_paw_lift": lift.max(axis=1) - np.percentile(lift, 25, axis=1),
            f"{limb}_joint_range": np.ptp(_smoothed(bend, 4), axis=1),
        }

    def _posture(self) -> Table:
        withers, pelvis = self._body("withers"), self._body("tail_base")
        heads = (self._body(name) for name in HEAD if name in self.stretch.places)
        arch = ((self._body("mid_back") - pelvis) * (withers - pelvis).conj()).imag
        return {
            "head_carriage": (next(heads, self._body("nose")) - withers).imag.mean(axis=1),
            "back_arch": arch.mean(axis=1),
            "back_slope": (pelvis - withers).imag.mean(axis=1),
        }
