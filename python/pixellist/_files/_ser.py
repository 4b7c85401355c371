"""Reads SER, the planetary cameras' format: a header, raw frames, and perhaps a timestamp for each."""

import math
import os
import struct
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, Optional

import numpy as np

from ._raw import read_raw, read_samples
from ._refusal import foreign
from ._stack import Stack, to_stack

HEADER = struct.Struct("<18x6i136x")
RGB, BGR = 100, 101
MOSAICS = {8: "RGGB", 9: "GRBG", 10: "GBRG", 11: "BGGR", 16: "CYYM", 17: "YCMY", 18: "YMCY", 19: "MYYC"}
TICKS_A_SECOND = 10**7


def _read_rate(path: Path, file: BinaryIO, offset: int, count: int) -> Optional[float]:
    if count < 2 or os.path.getsize(path) < offset + 8 * count:
        return None
    ticks = read_samples(path, file, offset, np.dtype("<i8"), count)
    return TICKS_A_SECOND * (count - 1) / span if (span := int(ticks[-1]) - int(ticks[0])) > 0 else None


def open_ser(path: Path, resources: ExitStack) -> Stack:
    file = resources.enter_context(path.open("rb"))
    colour, order, width, height, bits, count = HEADER.unpack(file.read(HEADER.size))
    if colour not in (0, RGB, BGR, *MOSAICS) or min(width, height) < 1 or not 1 <= bits <= 16 or count < 0:
        raise foreign(path)
    # The specification has 1 for little-endian, but the usual programs write and read 0.
    dtype = np.dtype("u1" if bits <= 8 else ">u2" if order else "<u2")
    axes, frame = ("TYXS", (height, width, 3)) if colour in (RGB, BGR) else ("TYX", (height, width))
    frame_bytes = math.prod(frame) * dtype.itemsize
    # A recorder that was interrupted has not filled in the count.
    count = count or math.ceil((os.path.getsize(path) - HEADER.size) / frame_bytes)
    read = read_raw(path, file, HEADER.size, dtype, axes, (count, *frame))

    description = "SER, 8-bit" if bits <= 8 else "SER, big-endian" if order else "SER, little-endian"
    description += f", {MOSAICS[colour]} mosaic" if colour in MOSAICS else ""
    stack = to_stack(axes, (count, *frame), (lambda key: read(key)[..., ::-1]) if colour == BGR else read, description)
    return stack._replace(fps=_read_rate(path, file, HEADER.size + count * frame_bytes, count))
