"""The latest pieces of work, for the first page."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from painscope.media.files import is_video
from painscope.reports.flock import gather_documents
from painscope.session import views
from painscope.session.flocks import Flocks
from painscope.session.library import Entry, Library, Reading

_MOST = 3


@dataclass(frozen=True)
class RecentWork:
    """A flock's check, or a video."""

    entry: Entry
    name: str
    day: str
    answer: views.Answer


def plan_recent(library: Library, flocks: Flocks) -> Callable[[], tuple[list[RecentWork], Reading]]:
    checks = flocks.checks()
    pieces = {
        max(one.recording.id for one in each if one.recording): (key, each) for key, each in checks.items()
    }
    latest: list[tuple[str, str, list[Entry]]] = []
    for entry in reversed(library.entries):
        if (recording := entry.recording) and recording.id in pieces:
            (flock, day), entries = pieces[recording.id]
            latest.append((flocks.name_of(flock), day, entries))
        elif recording and is_video(entry.path) and not entry.has_sheep:
            visit = library.visit_of(entry)
            name = library.animals[visit.animal].title if visit else Path(entry.path).stem
            latest.append((name, visit.date if visit else recording.date, [entry]))
        if len(latest) == _MOST:
            break
    reading = Reading(library.workspace, (entry for *_, entries in latest for entry in entries))

    visits = {entry: library.visit_of(entry) for _, _, (entry, *_) in latest}

    def work() -> tuple[list[RecentWork], Reading]:
        found = []
        for name, day, entries in latest:
            documents = {one: entry for entry in entries if (one := reading.document(entry))}
            results = [document.result for document in documents]
            if any(result.flock_seen for result in results):
                flock = gather_documents(list(documents), {})
                answer = views.Answer(flock.standing, flock.headline()[0])
                found.append(
                    RecentWork(
                        next(entry for one, entry in documents.items() if one.result.flock_seen),
                        name,
                        day,
                        answer,
                    )
                )
            elif results:
                dogs = views.dogs_of(results[0])
                answer = (
                    views.dog_answer(results[0], dogs[0], visits[entries[0]])
                    if dogs
                    else views.file_answer(results[0])
                )
                found.append(RecentWork(entries[0], name, day, answer))
        return found, reading

    return work
