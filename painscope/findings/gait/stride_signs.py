"""The signs that are measured over strides of one kind of gait."""

from collections.abc import Iterator

import numpy as np

from painscope.core.geometry import Array
from painscope.findings.gait.asymmetry import SURE, Asymmetry, asymmetry, towards_right
from painscope.findings.gait.gait import MIN_STRIDES, OBVIOUS, Table
from painscope.findings.gait.signs import Sign, SignName

_MOST_COMPENSATION = 2.0
"""The head nod that a sore hind leg can cause, over its hip hike."""
_LARGEST_COMPENSATION = 0.2
"""In spine lengths. A larger nod, with no hind leg held up, is a foreleg's."""
_CLEAR_OF = 1.3
"""Spreads by which the pelvis must fall short of that, for the nod to be a foreleg's."""
_TOE_TOUCHING, _SHORT = 0.62, 0.85
"""A limb's stance or step over its twin's."""
_SHORT_STRIDE = 0.8
"""Over the dog's height. A Labrador's walk is about 1.5 (Light et al. 2010)."""
ARCHED = 0.09
"""In spine lengths. The back is flatter in 98 of 100 photos of ordinary dogs."""
_ENOUGH = 5
"""Strides, for a sign that has no interval of its own."""
_Found = tuple[SignName, float, tuple[str, ...]]


def passes(strides: Table) -> list[tuple[float, float, int]]:
    """Each unbroken run of strides: its start, end and count. The longest come first."""
    if not strides:
        return []
    start, end = strides["start"], strides["end"]
    breaks = np.flatnonzero(np.abs(start[1:] - end[:-1]) > 1.5 * (end - start)[1:]) + 1
    runs = sorted(np.split(np.arange(len(start)), breaks), key=len, reverse=True)
    return [(float(start[run[0]]), float(end[run[-1]]), len(run)) for run in runs]


def _median(values: Array, least: int = MIN_STRIDES) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) >= least else np.nan


def _nod_limbs(head: Asymmetry, by_hind: Asymmetry | None, pelvis: Asymmetry | None) -> tuple[str, ...]:
    """The head rises on a sore foreleg, and sinks on a sore hind leg. Only the pelvis can tell which it is.

    `by_hind` is the head's motion timed by the hind legs. Which of them is down when the head sinks follows from
    the footfalls, so this holds in every gait.
    """
    fore = head.limbs("front")
    if head.lameness > _LARGEST_COMPENSATION and not (pelvis and pelvis.found):
        return fore
    if by_hind is None:
        return (*fore, "left_back", "right_back")
    hind = "left_back" if towards_right(by_hind.limp) > 0 else "right_back"
    if pelvis:
        hike = -(pelvis.limp * by_hind.limp.conjugate()).real / by_hind.size
        needed = head.size / _MOST_COMPENSATION
        if pelvis.found and hike > 0.6 * needed:
            return pelvis.limbs("back")
        # A sore foreleg moves the pelvis a little too, and up as the head goes up. Any other hike is its own.
        if pelvis.found and hike > -0.5 * pelvis.size:
            hind = pelvis.limbs("back")[0] if pelvis.sides_sure else hind
        elif max(hike, 0) + _CLEAR_OF * pelvis.error < needed:
            return fore
    return (
        (f"{'right' if towards_right(head.limp) > 0 else 'left'}_front", hind)
        if head.sides_sure
        else (*fore, hind)
    )


def _hike_limbs(pelvis: Asymmetry, head: Asymmetry | None, by_hind: Asymmetry | None) -> tuple[str, ...]:
    """End-on, a rump that rises with the head, and by less, may only be following a sore foreleg."""
    hind = pelvis.limbs("back")
    if head and by_hind and len(hind) == 1 and not pelvis.across:
        along = (by_hind.limp * pelvis.limp.conjugate()).real / pelvis.size
        if along > pelvis.size:
            return ("right_front" if towards_right(head.limp) > 0 else "left_front", *hind)
    return hind


def _borne_out(pelvis: Asymmetry, by_hind: Asymmetry | None) -> bool:
    """A hip hike that is too small by itself, with the nod that goes with it."""
    if by_hind is None or towards_right(pelvis.limp) * towards_right(by_hind.limp) > 0:
        return False
    return pelvis.spreads > 1.8 and (pelvis.spreads + min(by_hind.spreads, 2.5)) / 2**0.5 > SURE


def _limps(strides: Table, head: Asymmetry | None, pelvis: Asymmetry | None) -> Iterator[_Found]:
    by_hind = asymmetry(strides, "head", "back")
    # Where the pelvis cannot be seen, a nod that keeps time with the hind legs is all that shows of their limp.
    hidden = by_hind and by_hind.found and not (pelvis and pelvis.smallest < OBVIOUS["pelvis"])
    nodded = _nod_limbs(head, by_hind, pelvis) if head and (head.found or hidden) else ()
    if pelvis and (pelvis.found or (not nodded and _borne_out(pelvis, by_hind))):
        follows = head and nodded and "front" in nodded[0] and pelvis.size < 0.5 * head.size
        if not follows:
            yield SignName.HIP_HIKE, pelvis.size, _hike_limbs(pelvis, head, by_hind)
    if head and nodded:
        yield SignName.HEAD_NOD, head.size, nodded


def stride_signs(strides: Table, head: Asymmetry | None, pelvis: Asymmetry | None) -> list[Sign]:
    found = list(_limps(strides, head, pelvis))
    pointed = {limbs[0] for *_, limbs in found if len(limbs) == 1}
    for end in ("front", "back"):
        for limb, twin in ((f"left_{end}", f"right_{end}"), (f"right_{end}", f"left_{end}")):
            stance, step = (
                _median(strides[f"{limb}_{name}"] / strides[f"{twin}_{name}"].clip(0.05))
                for name in ("stance_share", "step_length")
            )
            # A far limb looks smaller than it is, so these only bear out what the head or the pelvis shows.
            if limb not in pointed or _median(strides[f"{limb}_lifted"]) > 0.5:
                continue
            if stance < _SHORT:
                found.append(
                    (
                        SignName.TOE_TOUCHING if stance < _TOE_TOUCHING else SignName.SHORT_STANCE,
                        stance,
                        (limb,),
                    )
                )
            if step < _SHORT:
                found.append((SignName.SHORT_STEP, step, (limb,)))
    if (length := _median(strides["stride_length"] / strides["height"], _ENOUGH)) < _SHORT_STRIDE:
        found.append((SignName.SHORT_STRIDES, length, ()))
    if (arch := _median(strides["back_arch"], _ENOUGH)) > ARCHED:
        found.append((SignName.ARCHED_BACK, arch, ()))
    start, stop, _ = passes(strides)[0]
    return [Sign(name, start, stop, size, limbs) for name, size, limbs in found]
