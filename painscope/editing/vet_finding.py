"""The vet's own finding in words, and how often ours agreed with it."""

from collections import Counter
from collections.abc import Callable
from enum import Enum

from painscope.core.errors import PainscopeError
from painscope.core.language import counted, tr
from painscope.editing.visits import visit_record
from painscope.findings.gait.gait import Gait, Verdict
from painscope.records.animals import NO_LIMB, Visit
from painscope.records.workspace import Workspace

LIMBS = {
    "left_front": (tr("LF"), tr("Left fore")),
    "right_front": (tr("RF"), tr("Right fore")),
    "left_back": (tr("LH"), tr("Left hind")),
    "right_back": (tr("RH"), tr("Right hind")),
}
"""In short and in full."""


def read_limb(text: str) -> str:
    """Ours for "left_back", "left hind", "LH" and the like."""
    spellings = {NO_LIMB: NO_LIMB}
    for limb in LIMBS:
        side, end = limb.split("_")
        for word in ("front", "fore", "foreleg") if end == "front" else ("back", "hind", "hindleg", "rear"):
            spellings |= {side + word: limb}
        spellings[side[0] + ("f" if end == "front" else "h")] = limb
    if found := spellings.get("".join(filter(str.isalpha, text.casefold()))):
        return found
    raise PainscopeError(f"{text!r} is not a limb. Give one of {', '.join(LIMBS)}, or {NO_LIMB}.")


def found_lame(visit: Visit | None) -> bool:
    return bool(visit and finding_words(visit) and visit.is_lame)


def finding_words(visit: Visit) -> str:
    """Such as "Left hind, grade 3 of 5". Empty if the vet has given none."""
    grade = tr("grade {grade} of 5") if visit.lameness is not None else tr("grade {grade}")
    limb = LIMBS[visit.limb][1] if visit.limb in LIMBS else ""
    if visit.limb == NO_LIMB:
        limb = tr("No one limb") if visit.is_lame else tr("No lame limb")
    words = ", ".join(filter(None, (limb, visit.grade and grade.format(grade=visit.grade))))
    return words[:1].upper() + words[1:]


class Agreement(Enum):
    SAME_LIMB = (True, tr("we named the same limb"))
    CANDIDATE = (True, tr("it was one of our two candidates"))
    SIGNS = (True, tr("we saw signs of no one limb"))
    OTHER_LIMB = (True, tr("we pointed to another limb"))
    MISSED = (True, tr("we called the dog even"))
    LAME_UNTOLD = (True, tr("we could not tell"))
    EVEN = (False, tr("we called the dog even"))
    FALSE_ALARM = (False, tr("we reported signs"))
    SOUND_UNTOLD = (False, tr("we could not tell"))


def agreement(visit: Visit, gait: Gait) -> Agreement:
    if gait.verdict is Verdict.INCONCLUSIVE:
        return Agreement.LAME_UNTOLD if visit.is_lame else Agreement.SOUND_UNTOLD
    if gait.verdict is Verdict.EVEN:
        return Agreement.MISSED if visit.is_lame else Agreement.EVEN
    if not visit.is_lame:
        return Agreement.FALSE_ALARM
    if visit.limb in gait.limbs:
        return Agreement.SAME_LIMB if gait.uneven_limb else Agreement.CANDIDATE
    return Agreement.OTHER_LIMB if gait.limbs else Agreement.SIGNS


def agreements(
    workspace: Workspace, check_cancelled: Callable[[], None] = lambda: None
) -> Counter[Agreement]:
    """Of every visit that has a video and the vet's finding, whether we could judge it or not."""
    counts: Counter[Agreement] = Counter()
    filed = set(workspace.recordings.filed().values())
    for visit in workspace.animals.visits():
        if visit.limb and visit.id in filed:
            check_cancelled()
            counts[agreement(visit, visit_record(workspace, visit).gait)] += 1
    return counts


def agreement_words(counts: Counter[Agreement]) -> str:
    if not counts:
        return tr(
            "Give your own finding beside a dog's video, and this will show how often ours was the same."
        )
    parts = []
    for lame, opening in (
        (True, tr("You found a lame dog at {visits}:")),
        (False, tr("You found a sound dog at {visits}:")),
    ):
        own = {one.value[1]: counts[one] for one in Agreement if one.value[0] is lame}
        if total := sum(own.values()):
            lines = (
                tr("at {count}, {words}").format(count=count, words=words)
                for words, count in own.items()
                if count
            )
            parts.append("\n    ".join([opening.format(visits=counted(total, "visit", "visits")), *lines]))
    agreed = counts[Agreement.SAME_LIMB] + counts[Agreement.EVEN]
    whole = tr("We agreed with you at {agreed} of {visits}.")
    return "\n\n".join(
        [whole.format(agreed=agreed, visits=counted(counts.total(), "visit", "visits")), *parts]
    )
