"""Builds videos for tests."""

from fractions import Fraction
from itertools import islice

import av
import numpy as np

from painscope.media.video import Video

TICK = Fraction(1, 90_000)


def encode(
    path, pictures, times=None, codec="libx264", pix_fmt="yuv420p", options=None, muxer=None, prepare=None
):
    times = np.arange(len(pictures)) / 30 if times is None else times
    tick = Fraction(1, 30) if path.suffix == ".avi" or codec == "mpeg2video" else TICK
    with av.open(str(path), "w", options=muxer or {}) as file:
        # Lossless where it can be: x264's lossy output is not the same on every run.
        default = {"qp": "12" if options else "0", "preset": "veryfast"} if codec == "libx264" else {}
        stream = file.add_stream(codec, 30, options=default | (options or {}))
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        stream.codec_context.pix_fmt = pix_fmt
        stream.time_base = stream.codec_context.time_base = tick
        if prepare:
            prepare(stream)
        for time, picture in zip(times, pictures, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts, frame.time_base = round(time / tick), tick
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def numbered(count):
    """Frames whose eight bars spell their index in binary."""
    bits = (np.arange(count)[:, None] >> np.arange(8)) & 1
    return [np.tile((row * 255).astype(np.uint8).repeat(16)[:, None], (64, 1, 3)) for row in bits]


def number_in(picture):
    return int((picture[32, 8::16, 0] > 127) @ (1 << np.arange(8)))


def frames_of(path, start, stop):
    with Video(path) as video:
        return [frame.pixels() for frame in islice(video.frames(), start, stop)]
