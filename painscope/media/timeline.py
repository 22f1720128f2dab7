"""Where each frame of a video lies in time, found from its packets without decoding them."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import av
import numpy as np
from av.container import InputContainer

STREAM_FORMATS = ("mpegts", "mpeg")
"""They have no index and no length of their own, and camcorders write them in parts."""
_JOINABLE_FORMATS = (*STREAM_FORMATS, "matroska,webm")
_LONGEST_GAP_SECONDS = 10
"""FFmpeg's own rule: in a stream, a longer gap is a new clock and not a pause."""
_MOST_REORDERED_FRAMES = 32


@dataclass
class _Part:
    """A stretch of the file with one clock."""

    position: int
    stamps: list[int] = field(default_factory=list)
    keys: list[tuple[int, int | None]] = field(default_factory=list)
    """Each key frame's stamp and position."""
    strays: list[int] = field(default_factory=list)
    """The stamps of its last frames, if FFmpeg has made them up from the next part's clock."""
    shift: int = 0
    """Added to its stamps, so that it follows the part before."""


class FrameTimes:
    """Stamps are in the stream's time base. Files that were joined byte by byte get one clock."""

    def __init__(
        self, container: InputContainer, stream: av.VideoStream, check_cancelled: Callable[[], None]
    ) -> None:
        self._format, self.tick = container.format.name, float(stream.time_base or 0)
        self.counted = self._format == "avi"
        """AVI stores no presentation times: its frames are counted, and timed in order of decoding."""
        self.last_length = 0
        self.cut_short = False
        self._parts = [_Part(0)]
        self._strays: dict[int, int] = {}
        self._scan(container, stream, check_cancelled)
        for before, part in pairwise(self._parts):
            last = np.unique(before.stamps)[-9:]
            step = np.median(np.diff(last)) if len(last) > 1 else max(1, self.last_length)
            for stray in before.strays:
                before.stamps.append(int(max(before.stamps) + step))
                self._strays[stray] = before.stamps[-1]
            part.shift = int(max(before.stamps) + before.shift + step) - min(part.stamps)
        self.stamps = np.unique([stamp + part.shift for part in self._parts for stamp in part.stamps])
        self.keys = {stamp + part.shift: position for part in self._parts for stamp, position in part.keys}
        """By its stamp, where in the file each key frame is."""

    @property
    def joined(self) -> bool:
        return len(self._parts) > 1

    def is_broken(self, packet: av.Packet) -> bool:
        """A transport stream also marks the whole frames at a join, so there the decoder is left to judge."""
        return packet.is_corrupt and self._format != "mpegts"

    def retimed(self, packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
        positions, shift = [part.position for part in self._parts], 0
        for packet in packets:
            if packet.pos is not None:
                shift = self._parts[bisect_right(positions, packet.pos) - 1].shift
            if self.joined and packet.pts is not None:
                packet.pts = shift + (
                    self._strays.get(packet.pts, packet.pts) if self._is_stray(packet) else packet.pts
                )
            yield packet

    def _scan(
        self, container: InputContainer, stream: av.VideoStream, check_cancelled: Callable[[], None]
    ) -> None:
        end, latest = 0.0, 0
        try:
            for packet in container.demux():
                check_cancelled()
                stamp = packet.dts if self.counted or packet.pts is None else packet.pts
                if stamp is None or not packet.size or not packet.time_base:
                    continue
                if packet.stream_index == stream.index:
                    self.cut_short = packet.is_corrupt
                    if self.is_broken(packet):
                        continue
                    if self._is_stray(packet):
                        self._parts[-1].strays.append(stamp)
                        continue
                    if self._parts[-1].stamps and packet.pos and self._is_join(packet, stamp - latest):
                        self._parts.append(_Part(packet.pos))
                    part = self._parts[-1]
                    latest = max(latest, stamp) if part.stamps else stamp
                    if packet.is_keyframe:
                        part.keys.append((stamp, packet.pos))
                    if not packet.is_discard:
                        part.stamps.append(stamp)
                        self.last_length = packet.duration or 0
                elif stream.duration:
                    continue
                end = max(end, (stamp + (packet.duration or 0)) * float(packet.time_base))
        except av.FFmpegError:
            self.cut_short = True
        self._parts[1:] = [part for part in self._parts[1:] if part.stamps]
        if stream.duration:
            declared = ((stream.start_time or 0) + stream.duration) * self.tick
        else:
            declared = (container.duration or 0) / av.time_base
        self.cut_short |= not self.joined and declared - end > 0.25

    def _is_stray(self, packet: av.Packet) -> bool:
        if self._format != "mpeg" or packet.pts is None or packet.dts is None:
            return False
        return (packet.pts - packet.dts) * self.tick > _LONGEST_GAP_SECONDS

    def _is_join(self, packet: av.Packet, ahead: int) -> bool:
        """`ahead` is from the latest frame so far. Other frames may be reordered, but a key frame never is."""
        if self._format not in _JOINABLE_FORMATS:
            return False
        if ahead > 0:
            return self._format in STREAM_FORMATS and ahead * self.tick > _LONGEST_GAP_SECONDS
        reach = max(_MOST_REORDERED_FRAMES * self.last_length * self.tick, 1)
        return -ahead * self.tick > (0 if packet.is_keyframe else reach)
