"""Reads a series of a TIFF file with tifffile, which knows the layouts of ImageJ, OME and the microscopes' makers."""

import math
import struct
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Optional

import numpy as np

from .._arrays import Array
from .._extras import require
from ._choice import Series, pick_series
from ._raw import read_samples
from ._refusal import FileError, cut_short
from ._stack import Stack, read_in_blocks, to_stack
from ._tiff_pages import PageReader

RGB, YCBCR = 2, 6
SECONDS = {"sec": 1.0, "s": 1.0, "ms": 1e-3, "msec": 1e-3, "min": 60.0}


def _is_chain_cut(tiff: Any) -> bool:
    """The last page's link to a next one must be 0. tifffile stops quietly at one that leads past the file's end."""
    tiff.filehandle.seek(tiff.pages.next_page_offset)
    link = tiff.filehandle.read(tiff.tiff.offsetsize)
    return len(link) < tiff.tiff.offsetsize or struct.unpack(tiff.tiff.offsetformat, link)[0] >= tiff.filehandle.size


def _read_rate(tiff: Any) -> Optional[float]:
    settings = tiff.imagej_metadata or {}
    interval = settings.get("finterval", 0) * SECONDS.get(settings.get("tunit", "sec"), 0)
    return 1 / interval if interval > 0 else None


def _read_contiguous(path: Path, tiff: Any, offset: int, page: Any) -> Callable[[int], Array]:
    """This needs no header for each page, which ImageJ leaves out of large stacks."""
    dtype = page.dtype.newbyteorder(tiff.byteorder)
    return lambda number: read_samples(path, tiff.filehandle, offset + number * page.nbytes, dtype, page.size)


def open_tiff(path: Path, series: Series, resources: ExitStack) -> Stack:
    tifffile = require("tifffile", "tifffile", f"Reading {path}")
    tiff = resources.enter_context(tifffile.TiffFile(path))
    everything = tiff.series
    largest = max(each.keyframe.size for each in everything)
    likely = [number for number, each in enumerate(everything) if 4 * each.keyframe.size > largest]
    chosen = everything[pick_series(path, series, [each.name or "" for each in everything], likely)]
    page, axes, shape = chosen.keyframe, chosen.axes, chosen.shape
    if page.photometric not in (RGB, YCBCR):
        axes = axes.replace("S", "C")
    if chosen.dataoffset is not None:
        read_page = _read_contiguous(path, tiff, chosen.dataoffset, page)
    else:
        read_page = PageReader(path, list(chosen), resources).read
    stack = to_stack(axes, shape, read_in_blocks(shape, page.size, read_page), "TIFF")
    return stack._replace(fps=_read_rate(tiff))
