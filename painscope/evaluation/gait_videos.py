"""Gait on the captioned clips: how often it can be assessed, and whether its answer holds when the clip changes."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from painscope.analysis.engine import Engine
from painscope.core.gait import Gait
from painscope.core.geometry import Array
from painscope.core.species import other_side
from painscope.evaluation.figures import share
from painscope.evaluation.pictures import analysed
from painscope.inference.cards import Figure
from painscope.media.output import write_video
from painscope.media.video import Video
from painscope.training.datasets import read_table
from painscope.training.job import log


def _gait(path: Path, engine: Engine) -> Gait:
    return next((dog.gait for dog in analysed(path, engine).dogs), Gait())


def _limb_after(path: Path, engine: Engine, change: Callable[[Array], Array], every: int = 1) -> str | None:
    with TemporaryDirectory() as scratch, Video(path) as video:
        height, width = change(video.frame(0).pixels()).shape[:2]
        frames = (
            (frame.time, change(frame.pixels())) for frame in video.frames() if frame.index % every == 0
        )
        write_video(changed := Path(scratch, "clip.mp4"), frames, width, height, 30 / every)
        return _gait(changed, engine).uneven_limb


def measure_videos(data: Path, engine: Engine) -> list[Figure]:
    clips = [row for row in read_table(data / "dog-videos/clips.csv") if row["side_on"] == "1" or row["gait"]]
    answers: dict[str, list[tuple[bool, str]]] = {}

    def note(name: str, holds: bool) -> None:
        answers.setdefault(name, []).append((holds, clip["dog"]))

    for clip in clips:
        path = data / "dog-videos" / clip["file"]
        gait = _gait(path, engine)
        limb = gait.uneven_limb
        log.info("%s: %s", path.name, gait.in_words())
        if clip["gait"] == "normal":
            note("Clips captioned as normal with a limb named", bool(limb))
        if clip["limb"]:
            note("Captioned limbs contradicted", limb not in (None, clip["limb"]))
        if clip["side_on"] == "1":
            note("Side-on clips assessed", not gait.hindrance)
            if clip["gait"] == "abnormal":
                note("Side-on clips captioned as abnormal with a limb named", bool(limb))
            flipped = _limb_after(path, engine, lambda picture: cv2.flip(picture, 1))
            lesser = {
                _limb_after(path, engine, cv2.pyrDown),
                _limb_after(path, engine, lambda same: same, every=2),
            }
            log.info("flipped: %s; at half the resolution or frame rate: %s", flipped, lesser)
            note(
                "Side-on clips whose flipped copy gives the mirrored answer",
                flipped == (limb and other_side(limb)),
            )
            note(
                "Side-on clips naming another limb at half the resolution or frame rate",
                not lesser <= {None, limb},
            )
    return [share(name, "dog-videos", *zip(*rows, strict=True)) for name, rows in answers.items()]
