"""Gait on the captioned clips: as they are, mirrored, and with a limp warped into the sound ones."""

from functools import partial
from pathlib import Path
from shutil import copyfile

import cv2

from painscope.core.skeleton import LEGS
from painscope.core.species import other_side
from painscope.evaluation.figures import share
from painscope.evaluation.gait_clips import gait_of, main_dog
from painscope.findings.gait.gait import OBVIOUS, Gait, Verdict
from painscope.inference.cards import Figure
from painscope.media.output import write_video
from painscope.media.video import Video
from painscope.simulation import warp
from painscope.training.datasets import read_table
from painscope.training.job import Job, log

_WARPED_STRIDES = 6
"""The fewest that a sound clip must have to take a limp."""


def _write_mirrored(source: Path, path: Path) -> None:
    with Video(source) as video:
        frames = ((frame.time, cv2.flip(frame.pixels(), 1)) for frame in video.frames())
        write_video(path, frames, video.width, video.height, 30)


def measure_videos(job: Job, most: int | None = None) -> list[Figure]:
    clips = [row for row in read_table(job.data / "dog-videos/clips.csv") if row["gait"]][:most]
    answers: dict[str, list[tuple[bool, str]]] = {}

    def note(name: str, holds: bool) -> None:
        answers.setdefault(name, []).append((holds, clip["dog"]))

    for number, clip in enumerate(clips):
        path = job.data / "dog-videos" / clip["file"]
        dog = main_dog(job, path, partial(copyfile, path))
        gait = dog[0][Gait] if dog else Gait()
        log.info("%s: %s", path.name, gait.in_words())
        note(f"Clips captioned as {clip['gait']} called uneven or abnormal", bool(gait.signs))
        note(f"Clips captioned as {clip['gait']} called even", gait.verdict is Verdict.EVEN)
        if clip["limb"]:
            note("Known limbs named", gait.uneven_limb == clip["limb"])
            note("Known limbs contradicted", bool(gait.limbs) and clip["limb"] not in gait.limbs)
        if clip["side_on"] == "1":
            mirrored = gait_of(job, (path, "mirrored"), partial(_write_mirrored, path))
            log.info("mirrored: %s", mirrored.in_words())
            same = mirrored.verdict is gait.verdict and set(mirrored.limbs) == set(
                map(other_side, gait.limbs)
            )
            note("Side-on clips whose mirrored, re-encoded copy gives the mirrored answer", same)
        if dog and clip["gait"] == "normal" and gait.count >= _WARPED_STRIDES:
            fore, hind = list(LEGS)[number % 2], list(LEGS)[3 - number % 2]
            for limb, size in ((fore, OBVIOUS["head"]), (hind, OBVIOUS["pelvis"])):
                key = (path, limb, warp, gait.strides["start"])
                limping = gait_of(job, key, partial(warp.write_limping, path, dog, limb, size))
                log.info("%s warped in: %s", limb, limping.in_words())
                note("Obvious limp named, when warped into a normal clip", limping.uneven_limb == limb)
        job.report("real clips", number + 1, len(clips))
    return [share(name, "dog-videos", *zip(*rows, strict=True)) for name, rows in answers.items()]
