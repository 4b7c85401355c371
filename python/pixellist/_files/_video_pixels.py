"""From a decoded video frame to an array: grey where the frame has no colour, and otherwise RGB."""

import re
from typing import Any

import numpy as np

from .._arrays import Array

# Lossy coding moves the chroma of a grey picture by up to this much, of 256.
CHROMA_NOISE = 2
PLANAR_YUV = re.compile(r"yuv[aj]?4\d\dp(\d+le)?")


def _view(plane: Any, dtype: str, samples: int = 1) -> Array:
    rows = np.frombuffer(plane, dtype, plane.height * plane.line_size // np.dtype(dtype).itemsize)
    return rows.reshape(plane.height, -1)[:, : plane.width * samples]


def _has_no_chroma(frame: Any, bits: int) -> bool:
    middle, noise = 1 << bits - 1, CHROMA_NOISE << bits - 8
    planes = (_view(plane, "<u2" if bits > 8 else "u1") for plane in frame.planes[1:3])
    return all(middle - noise <= plane.min() and plane.max() <= middle + noise for plane in planes)


def to_array(frame: Any, reformatter: Any) -> Array:
    """A frame's own `reformat` would set up a new converter every time."""
    name, bits = frame.format.name, frame.format.components[0].bits
    dtype = "<u2" if bits > 8 else "u1"
    if re.fullmatch(r"gray(\d+[lb]e)?", name):
        return _view(frame.planes[0], ">u2" if name.endswith("be") else dtype).copy()
    if PLANAR_YUV.fullmatch(name) and _has_no_chroma(frame, bits):
        return _view(reformatter.reformat(frame, format="gray16le" if bits > 8 else "gray").planes[0], dtype).copy()
    colours = _view(reformatter.reformat(frame, format="rgb48le" if bits > 8 else "rgb24").planes[0], dtype, 3)
    return colours.reshape(frame.height, frame.width, 3).copy()
