"""Writes files whole or not at all."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import count
from pathlib import Path

import av
import cv2
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array

_TICK = Fraction(1, 90_000)


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yields a scratch path, which takes the place of `path` if the block ends without an error."""
    scratch = path.with_name(f".{secrets.token_hex(6)}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():
            # A pipe or a device must be written to, not replaced.
            yield path
        else:
            yield scratch
            scratch.replace(path)
    except (OSError, av.FFmpegError) as error:
        raise PainscopeError(
            f"{path} cannot be written: {error.strerror or error}. Choose another folder, or free some space."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: Path, text: str) -> None:
    with whole_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace")


def unused_path(folder: Path, stem: str, suffix: str) -> Path:
    names = (f"{stem}{suffix}" if number == 1 else f"{stem}-{number}{suffix}" for number in count(1))
    return next(folder / name for name in names if not (folder / name).exists())


def write_video(
    path: Path, frames: Iterable[tuple[float, Array]], width: int, height: int, rate: float
) -> None:
    """An H.264 MP4 that phones play, from each frame's time and RGB pixels. It carries no tags."""
    with (
        whole_file(path) as scratch,
        av.open(str(scratch.absolute()), "w", "mp4", options={"movflags": "faststart"}) as file,
    ):
        options = {"crf": "20", "preset": "veryfast"}
        stream = file.add_stream("libx264", Fraction(rate).limit_denominator(1001), options=options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = width + width % 2, height + height % 2, "yuv420p"
        codec = stream.codec_context
        stream.time_base = codec.time_base = _TICK
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        for time, pixels in frames:
            # H.264 needs even sides. Padding keeps every point where it is; scaling would not.
            padded: Array = cv2.copyMakeBorder(pixels, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
            frame = av.VideoFrame.from_numpy_buffer(padded, "rgb24").reformat(
                format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
            )
            frame.pts, frame.time_base = round(time / _TICK), _TICK
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
