"""Reads a series of a TIFF file with tifffile, which knows the layouts of ImageJ, OME and the microscopes' makers."""

import math
import operator
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, Optional

import numpy as np

from .._arrays import Array
from .._extras import require
from .._pictures import is_display_table
from ._choice import Series, find_likely, pick_series
from ._ome import load_ome_set
from ._raw import read_samples
from ._refusal import FileError, cut_short
from ._stack import Stack, read_in_blocks, to_stack
from ._tiff_pages import JPEG, YCBCR, is_chain_cut, is_description_cut, read_pages

RGB, PALETTE = 2, 3
SECONDS = {"sec": 1.0, "s": 1.0, "ms": 1e-3, "msec": 1e-3, "min": 60.0}
# tifffile's names for a series that is only a run of pages.
PLAIN_KINDS = ("generic", "uniform")
MANY_PAGES = 100


class Layout(NamedTuple):
    """`page` stands for all the pages. They lie one after another from `offset`, or else are listed in `pages`."""

    axes: str
    shape: tuple[int, ...]
    page: Any
    offset: Optional[int]
    pages: Any


def _lay_out_cut_imagej(path: Path, tiff: Any) -> Layout:
    """tifffile takes a cut ImageJ stack for plain pages. All of its frames lie between the first two headers."""
    page, settings = tiff.pages[0], tiff.imagej_metadata
    if not page.is_final or len(tiff.pages) > 1:
        raise cut_short(path)
    channels, slices = settings.get("channels", 1), settings.get("slices", 1)
    shape = (math.ceil(settings["images"] / slices / channels), slices, channels, *page.shape)
    return Layout("TZC" + page.axes, shape, page, page.dataoffsets[0], None)


def _lay_out(path: Path, tiff: Any, series: Series) -> Layout:
    if series is None and len(tiff.pages) > MANY_PAGES and all(tiff.pages[n].is_shaped for n in (0, 1, -1)):
        # Each page was written as a series. tifffile would compare every pair of them, in search of pyramids.
        tiff.is_shaped = False
    found = tiff.series
    areas = [each.keyframe.imagewidth * each.keyframe.imagelength for each in found]
    likely = find_likely({n: (each.size // each.keyframe.size, areas[n]) for n, each in enumerate(found)})
    is_plain = found[0].kind.lower() in PLAIN_KINDS
    if is_plain and tiff.is_ome and len(tiff.pages) > 1 and 'SizeC="1"' not in tiff.ome_metadata:
        raise FileError(f"{path} has OME-XML that does not fit its pages, so its channels are unknown. Save it again.")
    if is_plain and (tiff.imagej_metadata or {}).get("images", 1) > len(tiff.pages):
        return _lay_out_cut_imagej(path, tiff)

    # A writer that is given one frame at a time makes a series of each.
    are_pages = all(is_plain or found[number].size == found[number].keyframe.size for number in likely)
    if are_pages and series is None and len({(found[n].keyframe.shape, found[n].dtype) for n in likely}) == 1:
        pages = [page for number in likely for page in found[number]]
        if is_plain:
            pages.sort(key=operator.attrgetter("treeindex"))
        page = pages[0].keyframe
        # One more frame is counted for a cut, so that reading on raises the error.
        return Layout("Q" + page.axes, (len(pages) + is_chain_cut(tiff), *page.shape), page, None, pages)

    chosen = found[pick_series(path, series, [each.name or "" for each in found], likely)]
    is_contiguous = chosen.keyframe.parent is tiff and not chosen.is_multifile
    return Layout(chosen.axes, chosen.shape, chosen.keyframe, chosen.dataoffset if is_contiguous else None, chosen)


def _read_contiguous(path: Path, tiff: Any, offset: int, page: Any) -> Callable[[int], Array]:
    """This needs no header for each page, which ImageJ leaves out of large stacks."""
    dtype = page.dtype.newbyteorder(tiff.byteorder)
    return lambda number: read_samples(path, tiff.filehandle, offset + number * page.nbytes, dtype, page.size)


def _apply_palette(stack: Stack, page: Any) -> Stack:
    """A picture's palette holds its colours. A microscope's display table only tints the values, and is left out."""
    palette = (page.colormap.T >> 8 * (page.colormap.max() > 255)).astype(np.uint8)
    if is_display_table(palette):
        return stack
    return stack._replace(read=lambda index: np.take(palette, stack.read(index), axis=0), is_rgb=True)


def _read_rate(tiff: Any) -> Optional[float]:
    """ImageJ's "fps" is only the speed of its playback."""
    settings = tiff.imagej_metadata or {}
    interval = settings.get("finterval", 0) * SECONDS.get(settings.get("tunit", "sec"), 0)
    return 1 / interval if interval > 0 else None


def open_tiff(path: Path, series: Series, resources: ExitStack) -> Stack:
    tiff = resources.enter_context(require("tifffile", "tifffile", f"Reading {path}").TiffFile(path))
    if not tiff.pages or is_description_cut(tiff):
        raise cut_short(path)
    files, ome_rate = load_ome_set(path, tiff)
    axes, shape, page, offset, pages = _lay_out(path, tiff, series)
    is_rgb = page.photometric == RGB or page.photometric == YCBCR and page.compression in JPEG
    if not is_rgb or page.samplesperpixel not in (3, 4):
        axes = axes.replace("S", "C")
    if offset is None:
        read_page = read_pages(path, tiff, pages, files, resources)
    else:
        read_page = _read_contiguous(path, tiff, offset, page)

    description = "OME-TIFF" if tiff.is_ome else "ImageJ TIFF" if tiff.is_imagej else "TIFF"
    description += f" in {len(files)} files" * (len(files) > 1)
    stack = to_stack(axes, shape, read_in_blocks(shape, page.size, read_page), description)
    if page.samplesperpixel == 2 and any(page.extrasamples):
        # The second sample is alpha, and no channel to ask about.
        stack = stack._replace(shape=tuple(1 if axis == "C" else n for axis, n in zip(stack.axes, stack.shape)))
    if page.photometric == PALETTE and page.bitspersample <= 8 and not (tiff.is_ome or tiff.is_imagej):
        stack = _apply_palette(stack, page)
    return stack._replace(fps=ome_rate or _read_rate(tiff), files=files)
