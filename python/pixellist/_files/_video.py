"""Reads a video with PyAV. Its packets' timestamps give an exact count of frames, and a way to seek each one."""

import bisect
import itertools
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Optional

from .._arrays import Array
from .._extras import require
from ._refusal import FileError, cut_short, foreign
from ._stack import Key, Stack
from ._video_pixels import to_array


def open_video(path: Path, resources: ExitStack) -> Stack:
    av = require("av", "av", f"Reading {path}")
    def start() -> Any:
        return av.open(resources.enter_context(path.open("rb")), options={"protocol_whitelist": "none"})
    with start() as video:
        fps = float(video.streams.video[0].guessed_rate)
        count = sum(1 for packet in video.demux(video=0) if packet.size)
    state: list[Any] = [1 << 60, None]

    def read(index: Key) -> Array:
        if index[0] < state[0]:
            state[:] = 0, resources.enter_context(start()).decode(video=0)
        frame = next(itertools.islice(state[1], index[0] - state[0], None))
        state[0] = index[0] + 1
        return to_array(frame)

    return Stack("T", (count,), read, "video", True, fps)
