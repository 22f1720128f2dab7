"""Copies of videos, and checks of photos, for exports that must not say where or by whom they were taken."""

import re
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.sidedata.sidedata import Type as SideData
from PIL import Image

from painscope.core.errors import PainscopeError
from painscope.core.output import unused_path, whole_file
from painscope.media.video import Video, open_container

_TAGS_IN_FRAMES = re.compile(rb"\x20\x0c\x9a\x66MDPM|Exif\x00\x00(?:II|MM)")
"""AVCHD camcorders write their position into the coded frames, and so may Motion JPEG."""
_TICK = Fraction(1, 90_000)
_SAME_SECONDS = 1e-4
_PLAIN_JPEG_SEGMENTS = (b"JFIF\x00", b"ICC_PROFILE\x00", b"Adobe")
_PLAIN_PNG_FIELDS = {
    "dpi",
    "aspect",
    "gamma",
    "srgb",
    "chromaticity",
    "icc_profile",
    "transparency",
    "interlace",
}
_ENDINGS = {"JPEG": b"\xff\xd9", "PNG": b"IEND\xaeB`\x82"}


def is_untagged(photo: Image.Image, path: Path) -> bool:
    """A JPEG or PNG with only pixels and colours: no EXIF, XMP, IPTC, comment or appended clip."""
    if photo.format not in _ENDINGS or not path.read_bytes().endswith(_ENDINGS[photo.format]):
        return False
    if photo.format == "JPEG":
        return all(content.startswith(_PLAIN_JPEG_SEGMENTS) for _, content in getattr(photo, "applist", ()))
    # Text may follow the pixels.
    photo.load()
    return set(photo.info) <= _PLAIN_PNG_FIELDS


def untagged_video(source: Path, target: Path) -> Path:
    """Writes the picture alone: no tags, sound or data streams. Every frame keeps its number, time and turn.

    The coded frames are copied. Where that cannot be done they are encoded again, and the path ends in .mp4.
    """
    with Video(source) as video:
        try:
            with whole_file(target) as scratch:
                _remux(video, scratch)
        except _CannotRemuxError:
            target = unused_path(target.parent, target.stem, ".mp4")
            with whole_file(target) as scratch:
                _encode(video, scratch)
    return target


class _CannotRemuxError(Exception):
    pass


def _output(video: Video, path: Path) -> av.container.OutputContainer:
    """The one tag that is kept is the rate of slow motion, without which a gait would be mistimed."""
    options = {"movflags": "use_metadata_tags"} if video.capture_rate else {}
    file = av.open(str(path.absolute()), "w", options=options)
    if video.capture_rate:
        file.metadata["com.android.capture.fps"] = str(video.capture_rate)
    return file


def _remux(video: Video, path: Path) -> None:
    try:
        with open_container(video.path) as original, _output(video, path) as file:
            stream = original.streams.best("video")
            assert stream is not None
            copy = file.add_stream_from_template(stream, opaque=True)
            copy.time_base = stream.time_base
            for packet in original.demux(stream):
                if _TAGS_IN_FRAMES.search(bytes(packet)):
                    raise _CannotRemuxError
                if packet.size:
                    packet.stream = copy
                    file.mux(packet)
        with Video(path) as written:
            alike = (len(written), written.width, written.height) == (len(video), video.width, video.height)
            if not (alike and np.allclose(written.times, video.times, rtol=0, atol=_SAME_SECONDS)):
                raise _CannotRemuxError
    except (av.FFmpegError, ValueError, PainscopeError) as error:
        raise _CannotRemuxError from error


def _encode(video: Video, path: Path) -> None:
    first = video.frame(0).raw
    with open_container(video.path) as original:
        picture = original.streams.best("video")
        assert isinstance(picture, av.VideoStream)
        stretch, rate = picture.sample_aspect_ratio, picture.average_rate
    with _output(video, path) as file:
        # a53cc and udu_sei would copy what the camera wrote into the frames.
        options = {"crf": "14", "preset": "veryfast", "a53cc": "0", "udu_sei": "0"}
        stream = file.add_stream("libx264", rate or 30, options=options)
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height = first.width, first.height
        codec.pix_fmt = "yuv444p" if first.width % 2 or first.height % 2 else "yuv420p"
        codec.colorspace, codec.color_range = first.colorspace, first.color_range
        codec.color_primaries, codec.color_trc = first.color_primaries, first.color_trc
        codec.sample_aspect_ratio = stretch or Fraction(1)
        stream.time_base = codec.time_base = _TICK
        if turn := first.side_data.get(SideData.DISPLAYMATRIX):
            stream.set_display_matrix(np.frombuffer(bytes(turn), np.int32).tolist())
        frames = video.frames()
        shown = next(frames)
        for index, time in enumerate(video.times):
            # A frame that cannot be decoded is filled with the next, so that later ones keep their numbers.
            if shown.index < index:
                shown = next(frames, shown)
            shown.raw.pts, shown.raw.time_base = round(time / _TICK), _TICK
            file.mux(stream.encode(shown.raw))
        file.mux(stream.encode())
