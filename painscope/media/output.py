"""Writes videos."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

from painscope.core.geometry import Array
from painscope.core.output import whole_file

_TICK = Fraction(1, 90_000)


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
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = width + width % 2, height + height % 2, "yuv420p"
        stream.time_base = codec.time_base = _TICK
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        codec.thread_type, converter = "AUTO", VideoReformatter()
        for time, pixels in frames:
            # H.264 needs even sides. Padding keeps every point where it is; scaling would not.
            padded: Array = (
                cv2.copyMakeBorder(pixels, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
                if height % 2 or width % 2
                else pixels
            )
            frame = converter.reformat(
                av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(padded), "rgb24"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
            frame.pts, frame.time_base = round(time / _TICK), _TICK
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
