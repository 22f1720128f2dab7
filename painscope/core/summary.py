"""A result in one line."""

from painscope.core.language import counted, tr
from painscope.core.results import Result
from painscope.core.scale import Standing


def summary(result: Result) -> str:
    if result.status == "error":
        return result.message or ""
    parts = []
    judged = sum(animal.standing is not Standing.NOT_JUDGED for animal in result.flock)
    flagged = sum(animal.to_do for animal in result.flock)
    counts = tr(", {judged} judged, {count} to look at").format(judged=judged, count=flagged)
    counts = counts if judged else tr(", not judged")
    if result.sheep_seen:
        parts.append(tr("{count} sheep").format(count=result.sheep_seen) + counts)
    if result.dogs and result.frame_count is None:
        parts.append(counted(len(result.dogs), "dog", "dogs"))
    elif result.dogs:
        parts.append(counted(len(result.dogs), "dog track", "dog tracks"))
        for finding in sorted(result.dogs[0].findings, key=lambda one: bool(one.standing)):
            parts += [(f"{finding.title}: " * bool(finding.standing) + finding.headline).lower()]
    added = len(result.animals) - len(result.dogs) - len(result.faces)
    if added or result.added_species:
        seen = counted(added, "{} sighting", "{} sightings").format(result.species or tr("animal"))
        parts.append(seen + counts * bool(result.flock))
    found = "; ".join(filter(None, parts)) or tr("No dog or sheep found")
    found += tr(" (by the paper's method)") * (result.engine == "paper")
    return f"{found}. {result.message}" if result.message else found
