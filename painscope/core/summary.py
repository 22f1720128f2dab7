"""A result in one line."""

from painscope.core.language import counted, tr
from painscope.core.results import Result
from painscope.core.scale import Standing


def summary(result: Result) -> str:
    if result.status == "error":
        return result.message or ""
    parts = []
    if result.sheep_seen:
        flagged = sum(face.to_do for face in result.faces)
        parts.append(
            tr("{sheep_seen} sheep, {sheep_judged} judged, {flagged} to look at").format(
                sheep_seen=result.sheep_seen, sheep_judged=result.sheep_judged, flagged=flagged
            )
        )
    if result.dogs:
        parts.append(
            counted(len(result.dogs), "dog", "dogs")
            if result.frame_count is None
            else counted(len(result.dogs), "dog track", "dog tracks")
        )
        if result.frame_count is not None:
            parts.append(result.dogs[0].gait.headline.lower())
        if level := result.dogs[0].pain.level:
            parts.append(tr("pain: {level}").format(level=level.words.lower()))
    if others := result.others:
        standings = [level.standing for animal in others.animals if (level := others.verdict(animal)[1])]
        parts.append(
            counted(len(others.animals), "{} sighting", "{} sightings").format(result.species or tr("animal"))
        )
        if standings:
            judged = sum(standing is not Standing.NOT_JUDGED for standing in standings)
            parts[-1] += tr(", {judged} judged, {count} to look at").format(
                judged=judged, count=sum(standing.flagged for standing in standings)
            )
    found = ("; ".join(parts) or tr("No dog or sheep found")) + tr(" (by the paper's method)") * (
        result.engine == "paper"
    )
    return f"{found}. {result.message}" if result.message else found
