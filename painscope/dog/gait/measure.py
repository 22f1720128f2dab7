"""Measures every stride of a steady run. Phases are shares of a stride."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import scipy

from painscope.core.gait import KINDS, LIMB_MEASURES, Strides
from painscope.core.geometry import Array
from painscope.core.skeleton import LEGS
from painscope.dog.gait.paths import HEAD, Stretch

SAMPLES = 48
PHASES = np.arange(SAMPLES) / SAMPLES
_MIN_SEEN = 0.55
_MIN_STEP = 0.12
_MIN_SIDE_ON = 0.62
"""The spine's length in the picture over the trunk's height above the paws."""
_MIN_REGULARITY = 0.6
"""The share of a paw's swing that is at the stride's own rate."""
_DIP_LEAD = 0.07
"""The body is lowest a little before the middle of a stance."""
_CARRIED_ABOVE = 0.1
_MAX_BOB = 0.55
_MIN_SHAKE = 0.035


def _harmonic(curves: Array, number: int) -> Array:
    """Its peak is at the phase of its angle, divided by `number` turns."""
    return 2 * (curves * np.exp(2j * np.pi * number * PHASES)).mean(axis=-1)


def _smoothed(curves: Array, harmonics: int, samples: int = SAMPLES) -> Array:
    return np.fft.irfft(np.fft.rfft(curves)[:, : harmonics + 1], samples) * samples / SAMPLES


def _turns(direction: Array) -> Array:
    return np.angle(direction) / (2 * np.pi) % 1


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
        return self._sampled(self.stretch.spine).mean(axis=1)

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
        along = complex(np.sign(self._spine.mean()))
        moves = np.diff([self._place(f"{limb}_paw") - self._middle for limb in LEGS], axis=-1)
        total = -complex(moves[(moves / along).real < 0].sum())
        return total / abs(total) if abs(total) > 0 and abs(np.angle(total / along)) < 0.5 else along

    def _level(self, places: Array) -> Array:
        """Forwards and upwards, still in pixels."""
        turned = places / self._ground
        return turned if self._ground.real > 0 else turned.conj()

    def _body(self, name: str) -> Array:
        """From the middle of the trunk, in spine lengths."""
        return self._level(self._place(name) - self._middle) / np.abs(self._spine)[:, None]

    def _steadied(self, heights: Array) -> Array:
        """Without the drift of the camera and the ground: a line through the strides' own means."""
        known = ~np.isnan(heights[:, 0])
        if known.sum() < 2:
            return np.full_like(heights, np.nan)
        drift = scipy.interpolate.make_interp_spline(
            self._times[known].mean(axis=1), heights[known].mean(axis=1), k=min(2, known.sum() - 1)
        )
        rest = (heights - drift(self._times)) / np.abs(self._spine)[:, None]
        return rest - rest.mean(axis=1, keepdims=True)

    def _height(self, name: str) -> Array:
        """NaN in a stride where it moves too far for gait: the dog sniffs, or the point is on the handler."""
        wild = np.ptp(self._body(name).imag, axis=1, keepdims=True) > _MAX_BOB
        return self._steadied(np.where(wild, np.nan, self._level(self._place(name)).imag))

    @cached_property
    def _shake(self) -> Array:
        """How the camera moves up and down: as the paws that bear weight seem to.

        The estimate has noise of its own, so it is used only where the camera does shake.
        """
        rises = []
        for limb in LEGS:
            reach = _harmonic(self._body(f"{limb}_paw").real, 1)
            planted = (1j * reach[:, None] * np.exp(-2j * np.pi * PHASES)).real > 0.35 * np.abs(reach)[
                :, None
            ]
            height = self._level(self._place(f"{limb}_paw")).imag
            rises.append(
                np.where(planted, np.diff(height.ravel(), prepend=np.nan).reshape(height.shape), np.nan)
            )
        rise = _mean_known(rises, self._times.shape)
        shake = self._steadied(np.nan_to_num(rise).cumsum().reshape(rise.shape))
        return shake * (shake.std() > _MIN_SHAKE)

    def _bob(self, *names: str) -> Array:
        return _mean_known([self._height(name) for name in names], self._times.shape) - self._shake

    def strides(self) -> Strides:
        """Every stride, with "side_on" and "clear" to say which can be trusted."""
        start, seconds = self.edges[:-1], np.diff(self.edges)
        paws = {limb: self._body(f"{limb}_paw") for limb in LEGS}
        table: Strides = {"start": start, "end": self.edges[1:], "stride_seconds": seconds}
        table["direction"] = np.full(len(start), np.sign(self._ground.real))
        swings = {limb: _harmonic(paw.real, 1) for limb, paw in paws.items()}
        lowest = {limb: np.percentile(paw.imag, 30, axis=1) for limb, paw in paws.items()}
        for limb, paw in paws.items():
            table |= self._limb(limb, paw, swings[limb])
        table |= _carried(lowest)
        for limb in LEGS:
            carried = table[f"{limb}_carried"] == 1
            swings[limb][carried] = np.nan
        muddled = {end: _muddled(end, paws, swings) for end in ("front", "back")}
        for end, strides in muddled.items():
            table[f"{end}_irregular"] = (
                strides | (table[f"left_{end}_carried"] == 1) | (table[f"right_{end}_carried"] == 1)
            )
        for limb in LEGS:
            carried, unclear = table[f"{limb}_carried"] == 1, muddled[limb.partition("_")[2]]
            swings[limb][unclear] = np.nan
            for name in ("down", "up", *LIMB_MEASURES):
                table[f"{limb}_{name}"][unclear | (carried & (name in ("down", "up", "stance_share")))] = (
                    np.nan
                )
        # A paw is furthest forward a quarter of a stride before the middle of its stance.
        left_stance = {
            end: 1j * _mean_known([swings[f"left_{end}"], -swings[f"right_{end}"]], start.shape)
            for end in ("front", "back")
        }
        left_stance = {end: _kept_in_step(phases) for end, phases in left_stance.items()}
        withers = self._bob("withers")
        for part, end, bob in (
            ("head", "front", self._bob(*HEAD)),
            ("pelvis", "back", self._bob("tail_base")),
        ):
            table[part] = bob
            table[f"{part}_against_withers"] = np.subtract(*_differences(bob - withers, left_stance[end]))
            table[f"{part}_min_diff"], table[f"{part}_max_diff"] = _differences(bob, left_stance[end])
        table["head_bob"] = np.ptp(_smoothed(table["head"], 3), axis=1)
        for end in ("front", "back"):
            for name in LIMB_MEASURES:
                left, right = table[f"left_{end}_{name}"], table[f"right_{end}_{name}"]
                table[f"{end}_{name}_index"] = 200 * (right - left) / np.maximum(right + left, 1e-9)
        table["kind"] = np.full(len(start), _kind(left_stance["front"] * left_stance["back"].conj()))
        speeds = [
            table[f"{limb}_step_length"] / np.maximum(table[f"{limb}_stance_share"], 0.1) for limb in LEGS
        ]
        table["stride_length"] = _mean_known(speeds, start.shape)
        table["speed"] = table["stride_length"] / seconds
        for side in ("left", "right"):
            # The trunk moves on between the fore paw's leaving its print and the hind paw's landing.
            between = ((table[f"{side}_back_down"] - table[f"{side}_front_up"]) / seconds + 0.5) % 1 - 0.5
            apart = paws[f"{side}_back"].real.max(axis=1) - paws[f"{side}_front"].real.min(axis=1)
            table[f"{side}_overstep"] = apart + between * table["stride_length"]
        height = -_mean_known(list(lowest.values()), start.shape)
        table["side_on"] = ~(height * _MIN_SIDE_ON > 1) & (abs(self._ground.imag) < 0.5)
        paws_followed = (~np.isnan(list(swings.values()))).sum(axis=0)
        table["clear"] = (paws_followed >= 2) | _between(paws_followed >= 2)
        return table | self._posture()

    def _limb(self, limb: str, paw: Array, swing: Array) -> Strides:
        """A paw lands where it is furthest ahead of the trunk, and leaves where it is furthest behind."""
        seconds = np.diff(self.edges)
        # The more frames a stride has, the less its turning points need to be rounded off against noise.
        reach = _smoothed(paw.real, int(np.clip(seconds.mean() / self.stretch.step / 3, 5, 12)), 200)
        unseen = np.where(np.isnan(swing), np.nan, 0)
        down, up = reach.argmax(axis=1) / 200 + unseen, reach.argmin(axis=1) / 200 + unseen
        elbow, knee = self._body(f"{limb}_elbow"), self._body(f"{limb}_knee")
        bend = np.degrees(np.angle((paw - knee) * (knee - elbow).conj()))
        lift = _smoothed(self._bob(f"{limb}_paw"), 4)
        return {
            f"{limb}_reach": paw.real,
            f"{limb}_down": self.edges[:-1] + down * seconds,
            f"{limb}_up": self.edges[:-1] + (down + (up - down) % 1) * seconds,
            f"{limb}_stance_share": (up - down) % 1,
            f"{limb}_step_length": np.ptp(reach, axis=1),
            f"{limb}_paw_lift": lift.max(axis=1) - np.percentile(lift, 25, axis=1),
            f"{limb}_joint_range": np.ptp(_smoothed(bend, 4), axis=1),
        }

    def _posture(self) -> Strides:
        withers, pelvis = self._body("withers"), self._body("tail_base")
        heads = (self._body(name) for name in HEAD if name in self.stretch.places)
        arch = ((self._body("mid_back") - pelvis) * (withers - pelvis).conj()).imag
        return {
            "head_carriage": (next(heads, self._body("nose")) - withers).imag.mean(axis=1),
            "back_arch": arch.mean(axis=1),
            "back_slope": (pelvis - withers).imag.mean(axis=1),
        }


def _between(known: Array) -> Array:
    """The single strides whose neighbours on both sides are known."""
    return np.pad(known[:-2] & known[2:], 1)


def _kept_in_step(phases: Array) -> Array:
    """Where paws are lost for one stride of a steady run, its neighbours say when they stood, if they agree."""
    before, after = np.roll(phases, 1), np.roll(phases, -1)
    agree = _between(~np.isnan(phases)) & (np.abs(np.angle(before * after.conj())) < np.pi / 3)
    return np.where(np.isnan(phases) & agree, (before + after) / 2, phases)


def _differences(bob: Array, left_stance: Array) -> tuple[Array, Array]:
    """The low point in the right limb's stance less the left's, and the same for the high points after them.

    The dips are placed by the twice-a-stride part of the motion, over the whole run. Looking for each stride's
    own minima would turn noise into a difference.
    """
    left = np.exp(1j * (np.angle(left_stance) - 2 * np.pi * _DIP_LEAD))
    twice = np.nansum(-_harmonic(bob, 2) * left.conj() ** 2) / len(bob)
    # Where there is next to no bob, the dips are taken to be in the middle of each stance.
    dip = left * np.exp(0.5j * np.angle(twice + 0.003 * np.exp(4j * np.pi * _DIP_LEAD)))
    once = -2 * _harmonic(bob, 1) * dip.conj()
    return once.real, once.imag


def _carried(lowest: dict[str, Array]) -> Strides:
    """From above, both far paws look higher than the near ones. A carried paw is higher by more than that."""
    higher = {end: lowest[f"right_{end}"] - lowest[f"left_{end}"] for end in ("front", "back")}
    carried = {}
    for end, other in (("front", "back"), ("back", "front")):
        for name, sign in (("right", 1), ("left", -1)):
            own, usual = sign * higher[end], np.where(np.isnan(higher[other]), 0.15, sign * higher[other])
            above_other_end = lowest[f"{name}_{end}"] - lowest[f"{name}_{other}"]
            is_carried = (
                (own - usual > _CARRIED_ABOVE) & (own > 0.02) & ~(above_other_end < _CARRIED_ABOVE / 2)
            )
            carried[f"{name}_{end}_carried"] = np.where(np.isnan(own), np.nan, is_carried)
    return carried


def _muddled(end: str, paws: dict[str, Array], swings: dict[str, Array]) -> Array:
    """A paw swings once a stride and against its twin, unless the points were lost or exchanged."""
    limbs = (f"left_{end}", f"right_{end}")
    erratic = [
        np.abs(swings[limb]) ** 2 / 2 < _MIN_REGULARITY * paws[limb].real.var(axis=1) for limb in limbs
    ]
    still = [2 * np.abs(swings[limb]) < _MIN_STEP for limb in limbs]
    in_step = np.abs(_turns(swings[limbs[0]] * swings[limbs[1]].conj()) - 0.5) > 0.22
    muddled = np.logical_or.reduce([*erratic, *still, in_step])
    # A stride in which the two are exchanged throughout is regular, but half a stride out from the rest.
    lead = np.where(muddled, np.nan, swings[limbs[0]] - swings[limbs[1]])
    return muddled | ((lead * np.nansum(lead).conj()).real < 0)


def _kind(fore_after_hind: Array) -> int:
    """By how long a foreleg follows the hind leg of its side."""
    if np.isnan(fore_after_hind).all():
        return KINDS.index("unknown")
    lag = abs(np.angle(np.nansum(fore_after_hind))) / (2 * np.pi)
    return KINDS.index("pace" if lag < 0.07 else "walk" if lag < 0.37 else "trot")
