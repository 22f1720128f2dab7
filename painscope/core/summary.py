"""A result in one line."""

from painscope.core.gait import LIMB_WORDS
from painscope.core.results import Result
from painscope.core.sheep import Standing


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def summary(result: Result) -> str:
    if result.status == "error":
        return result.message or ""
    parts = []
    if result.sheep_seen:
        flagged = sum(face.judgement.standing.flagged for face in result.faces)
        parts.append(f"{result.sheep_seen} sheep, {result.sheep_judged} judged, {flagged} to look at")
    if result.dogs:
        parts.append(counted(len(result.dogs), "dog" if result.frame_count is None else "dog track"))
        if limb := result.dogs[0].gait.uneven_limb:
            parts.append(f"{LIMB_WORDS[limb]} uneven")
        if standing := result.dogs[0].pain.standing:
            parts.append(f"pain: {standing.value.lower()}")
    if others := result.others:
        standings = [standing for animal in others.animals if (standing := others.standing(animal))]
        parts.append(counted(len(others.animals), f"{result.species or 'animal'} sighting"))
        if standings:
            judged = sum(standing is not Standing.NOT_JUDGED for standing in standings)
            parts[-1] += f", {judged} judged, {sum(standing.flagged for standing in standings)} to look at"
    found = ("; ".join(parts) or "No dog or sheep found") + " (by the paper's method)" * (
        result.engine == "paper"
    )
    return f"{found}. {result.message}" if result.message else found
