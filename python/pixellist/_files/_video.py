"""Reads a video with PyAV. The timestamps of its packets give an exact count of frames, and a way to seek each one."""

import bisect
import functools
import itertools
import logging
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Optional

import numpy as np

from .._arrays import Array
from .._extras import require
from ._refusal import FileError, cut_short, foreign
from ._stack import Key, Stack
from ._video_pixels import to_array
from ._video_end import is_cut, list_packets

# FFmpeg also makes pictures of text files.
TEXT_FORMATS = ("tty", "bin", "xbin", "adf", "idf")
# So many frames at the start are decoded to see whether each packet is one frame.
N_CHECKED = 8

# Older releases of PyAV log FFmpeg's remarks, and Python prints those that have no handler.
logging.getLogger("libav").addHandler(logging.NullHandler())


class _Video:
    """Decodes forwards, and seeks only to go back or to pass a key frame."""

    def __init__(self, path: Path, resources: ExitStack) -> None:
        self._path, self._av = path, require("av", "av", f"Reading {path}")
        self._opened = resources.enter_context(ExitStack())
        self._reformatter = self._av.video.reformatter.VideoReformatter()
        self.is_cut = is_cut(path)
        self._open()
        self.codec, self.fps = self._stream.codec_context.name, float(self._stream.guessed_rate or 0) or None
        self._times: list[int] = []
        self._keys: list[int] = []
        self.count = self._index()
        self._rewind()

    def _open(self) -> None:
        """FFmpeg gets an open file and no protocols, so no name or playlist can make it open anything else."""
        self._opened.close()
        file, options = self._opened.enter_context(self._path.open("rb")), {"protocol_whitelist": "none"}
        try:
            self._container = self._av.open(file, container_options=options)
        except UnicodeDecodeError:
            # Only older releases of PyAV fail on tags that are not UTF-8, and only they have this keyword.
            file.seek(0)
            self._container = self._av.open(file, container_options=options, metadata_errors="replace")
        except (self._av.FFmpegError, OSError):
            raise (cut_short if self.is_cut else foreign)(self._path) from None
        self._opened.callback(self._container.close)
        if not self._container.streams.video or self._container.format.name in TEXT_FORMATS:
            raise foreign(self._path)
        self._stream = self._container.streams.video[0]
        self._stream.thread_type = "AUTO"
        self._opened.callback(self._drain)

    def _drain(self) -> None:
        """PyAV 10 frees a decoder while it holds the GIL, which a thread that is still at work needs for logging."""
        with suppress(self._av.FFmpegError, ValueError):
            self._stream.decode(None)

    def _rewind(self) -> None:
        self._open()
        self._frames, self._next = self._decode(), 0
        self._last: Optional[Any] = None

    def _decode(self) -> Iterator[Any]:
        # A cut file's last packet may be only a part, and reading it may fail.
        packets = self._until_damage(self._container.demux(self._stream))
        whole = (packet for packet in packets if packet.size and not (packet.is_corrupt and self.is_cut))
        for packet in itertools.chain(whole, [None]):
            yield from self._stream.decode(packet)

    def _until_damage(self, items: Iterator[Any]) -> Iterator[Any]:
        try:
            yield from items
        except self._av.FFmpegError:
            self.is_cut = True

    def _index(self) -> int:
        packets, is_short = list_packets(self._path, self._container, self._av.FFmpegError)
        self.is_cut |= is_short
        self._rewind()
        start = [frame.pts for frame in self._until_damage(itertools.islice(self._frames, N_CHECKED))]
        if start and None not in start and all(packet.pts is not None for packet in packets):
            # A clip that was trimmed without coding it again has packets before its first frame and after its last.
            self._times = times = sorted(packet.pts for packet in packets if packet.pts >= start[0])
            self._keys = sorted(packet.pts for packet in packets if packet.is_key)
            if times[:N_CHECKED] == start and len(set(times)) == len(times) and self._keys:
                end = [frame.pts for frame in self._until_damage(self._seek(self._keys[-1]))]
                if end and end == times[bisect.bisect_left(times, end[0]) :][: len(end)]:
                    # Frames are stored out of order, so those shown after the last one stored have gaps at a cut.
                    return bisect.bisect(times, min(end[-1], packets[-1].dts or 0) if self.is_cut else end[-1])
        # Raw streams and some old codecs have no such timestamps, and can only be counted by decoding them.
        self._times = []
        self._rewind()
        return sum(1 for _ in self._until_damage(self._frames))

    def _seek(self, time: int) -> Iterator[Any]:
        """The frames from one at or before `time`. Some containers land too late, and are then asked for less."""
        place = bisect.bisect_right(self._keys, time)
        for key in reversed(self._keys[max(1, place - 3) : place]):
            with suppress(self._av.FFmpegError):
                self._container.seek(key, stream=self._stream)
                first = next(frames := self._decode(), None)
                if first is not None and first.pts is not None and first.pts <= time:
                    return itertools.chain([first], frames)
        self._rewind()
        return self._frames

    def _find(self, number: int) -> Any:
        if not self._times:
            if number < self._next:
                self._rewind()
            return next(itertools.islice(self._frames, number - self._next, None), None)
        time = self._times[number]
        group = functools.partial(bisect.bisect, self._keys)
        if number < self._next or group(time) > group(self._times[self._next]):
            self._frames = self._seek(time)
        frame = next((frame for frame in self._frames if frame.pts is None or frame.pts >= time), None)
        return frame if frame is not None and frame.pts == time else None

    def list_timestamps(self, count: int) -> Optional[Array]:
        """Nanoseconds since the first frame. The frame that stands for a cut repeats the last time."""
        if not self._times:
            return None
        ticks = np.take(np.subtract(self._times, self._times[0]), np.arange(count), mode="clip")
        return np.asarray(np.rint(ticks * float(self._stream.time_base * 10**9)), np.int64)

    def read(self, index: Key) -> Array:
        if (number := index[0]) >= self.count:
            raise cut_short(self._path)
        if self._last is None or number != self._next - 1:
            try:
                self._last = None
                self._last = self._find(number)
            finally:
                # After a failure the next frame is sought afresh.
                self._next = self.count if self._last is None else number + 1
        if self._last is None or self._last.is_corrupt:
            raise FileError(f"{self._path} is damaged or cut short at frame {number}. Copy or record it again.")
        return to_array(self._last, self._reformatter)


def open_video(path: Path, resources: ExitStack) -> Stack:
    video = _Video(path, resources)
    # One more frame is counted for a cut, so that reading on raises the error.
    count = video.count + video.is_cut
    timestamps = video.list_timestamps(count)
    return Stack("T", (count,), video.read, f"{video.codec} video", True, video.fps, timestamps=timestamps)
