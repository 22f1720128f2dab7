"""Exports a photo or video with its overlay drawn in."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from painscope.core.geometry import Array
from painscope.core.output import unused_path, whole_file
from painscope.core.overlay import Layer
from painscope.core.results import Result
from painscope.media.output import write_video
from painscope.media.photos import read_photo
from painscope.media.thumbnails import to_jpeg
from painscope.media.video import Video
from painscope.reports.painter import drawn
from painscope.reports.shapes import frame_shapes


def export_overlay(
    result: Result,
    folder: Path,
    layers: Collection[Layer] = (Layer.BOXES, Layer.POINTS),
    check_cancelled: Callable[[], None] = lambda: None,
) -> Path:
    """Write NAME-overlay.jpg or .mp4 in the folder, numbered if that name is taken."""
    source = Path(result.path)

    def draw(picture: Array, index: int) -> Array:
        return drawn(picture, [shape for shape in frame_shapes(result, index) if shape.layer in layers])

    target = unused_path(folder, f"{source.stem}-overlay", ".jpg" if result.frame_count is None else ".mp4")
    if result.frame_count is None:
        with whole_file(target) as scratch:
            scratch.write_bytes(to_jpeg(draw(read_photo(source), 0), quality=90))
        return target

    def frames(video: Video) -> Iterator[tuple[float, Array]]:
        for frame in video.frames():
            check_cancelled()
            yield frame.time, draw(frame.pixels(), frame.index)

    with Video(source) as video:
        write_video(target, frames(video), video.width, video.height, len(video) / (video.duration or 1))
    return target
