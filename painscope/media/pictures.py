"""A photo, or one frame of a video, read the same way."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from painscope.core.geometry import Array
from painscope.media.files import check_readable, is_video
from painscope.media.photos import read_photo
from painscope.media.video import Video


def read_pictures(path: Path, indices: Iterable[int]) -> Iterator[Array]:
    check_readable(path)
    if is_video(path):
        with Video(path) as video:
            yield from (frame.pixels() for frame in video.some_frames(indices))
    else:
        yield from (read_photo(path) for _ in indices)


def read_picture(path: Path, index: int) -> Array:
    (picture,) = read_pictures(path, [index])
    return picture
