"""Analyses any file. The window, the command line and Python all come through here."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from painscope.analysis.dog_video import DogVideoRun
from painscope.analysis.engine import Engine, default_engine
from painscope.analysis.picture import find_animals, judged
from painscope.analysis.sheep_video import SheepVideoRun
from painscope.analysis.watch import Cancelled, Watch
from painscope.core.errors import PainscopeError
from painscope.core.results import Result, Species
from painscope.dog.findings import dogs_from, still_track
from painscope.dog.pain import why_unscored
from painscope.media.files import check_readable, expand, is_video
from painscope.media.photos import read_photo
from painscope.media.thumbnails import scene
from painscope.media.video import Video

log = logging.getLogger("painscope")
AnyPath = str | os.PathLike[str]


def analyse(
    path: AnyPath,
    species: Species | None = None,
    *,
    engine: Engine | None = None,
    watch: Watch | None = None,
    resume: Result | None = None,
) -> Result:
    """Analyse one photo or video, of the given species or of whichever is in it.

    A file that cannot be read raises nothing: its result has the status "error", and a message.
    `resume` is a stopped result of the same video, to go on from.
    """
    if species not in (None, "dog", "sheep"):
        raise ValueError(f'species must be "dog", "sheep" or None, not {species!r}')
    file, blank, watching = Path(path), Result(os.fspath(path)), watch or Watch()

    def run() -> Result:
        watching.check()
        check_readable(file)
        steps = _video if is_video(file) else _photo
        return steps(file, resume or blank, species, engine or default_engine(), watching)

    return explained(blank.path, run)


def explained(path: str, run: Callable[[], Result]) -> Result:
    """Whatever one file does, the others must go on."""
    name = Path(path).name
    try:
        return run()
    except Cancelled:
        message = f"The analysis of {name} was stopped. Open it again to finish."
    except PainscopeError as error:
        message = str(error)
    except Exception as error:
        log.exception("Analysing %s failed", path)
        message = f"Painscope failed on {name} ({error!r}). Please report this, with the file."
    return Result(path, "error", message)


def analyse_all(paths: AnyPath | Iterable[AnyPath], species: Species | None = None) -> Iterator[Result]:
    """Analyse files and folders, one result at a time, in the command line's order."""
    for path in expand([paths] if isinstance(paths, str | os.PathLike) else paths):
        yield analyse(path, species)


def _photo(file: Path, blank: Result, species: Species | None, engine: Engine, watch: Watch) -> Result:
    picture = read_photo(file)
    found = find_animals(picture, engine, species, watch, engine.exact_pose)
    dogs = dogs_from([still_track(dog) for dog in found.dogs], engine.clip_model.evidence)
    return replace(
        blank,
        species=found.species,
        width=picture.shape[1],
        height=picture.shape[0],
        dogs=[replace(dog, pain=replace(dog.pain, reason=why_unscored(dog))) for dog in dogs],
        faces=judged(picture, found.faces, engine, watch),
        faceless=found.faceless,
        scene=scene(picture) if found.sheep_weight else b"",
    )


def _video(file: Path, start: Result, species: Species | None, engine: Engine, watch: Watch) -> Result:
    with Video(file) as video:
        unfinished = "The analysis has not reached the end. Open the file again to finish."
        start = replace(
            start, status="partial", message=unfinished, stopped=True, width=video.width, height=video.height
        )
        of_sheep = (species or start.species or _species_in(video, engine, watch)) == "sheep"
        run = (SheepVideoRun if of_sheep else DogVideoRun)(video, start, engine)
        try:
            run.run(watch)
        except Cancelled:
            result = run.so_far()
            reached = video.times[max(0, (result.frame_count or 0) - 1)]
            return replace(
                result, message=f"The analysis was stopped at {reached:.1f} s. Open the file again to finish."
            )
        finished = replace(run.so_far(), stopped=False, followed=[])
        return replace(finished, status="partial" if video.damage else "ok", message=video.damage)


def _species_in(video: Video, engine: Engine, watch: Watch) -> Species:
    """By a vote of frames from all through the video. With no votes it is searched for a dog."""
    votes = []
    for frame in video.some_frames(np.unique(np.linspace(0, len(video) - 1, 7).astype(int))):
        found = find_animals(frame.pixels(), engine, None, watch, engine.quick_pose)
        votes.append(found.species)
        if "sheep" not in votes and any(dog.presence > 0.9 for dog in found.dogs):
            break
    return "sheep" if votes.count("sheep") > votes.count("dog") else "dog"
