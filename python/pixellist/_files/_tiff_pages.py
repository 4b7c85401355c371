"""Decodes the pages of a TIFF series, which may lie in several files."""

import functools
import importlib.util
import struct
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import numpy as np

from .._arrays import Array
from .._extras import require
from .._pictures import (
    TIFF_DESCRIPTION, TIFF_ORIENTATION, TIFF_PHOTOMETRIC, WHITE_IS_ZERO, read_stored_values, turn_back,
)
from ._refusal import FileError, cut_short, quietly

# tifffile unpacks these by itself: none, Deflate under its two numbers, and LZMA.
OWN_COMPRESSIONS = (1, 8, 32946, 34925)
FLOAT_PREDICTOR = 3
JPEG = (6, 7)
# Values of the tag for the photometric interpretation.
YCBCR, CIELAB = 6, 8
LOSSLESS_JPEG_MARKER, JPEG_SCAN_MARKER = b"\xff\xc3", b"\xff\xda"


def is_chain_cut(tiff: Any) -> bool:
    """The last page's link to a next one must be 0. tifffile stops quietly at one that leads past the file's end."""
    tiff.filehandle.seek(tiff.pages.next_page_offset)
    link = tiff.filehandle.read(tiff.tiff.offsetsize)
    return len(link) < tiff.tiff.offsetsize or bool(struct.unpack(tiff.tiff.offsetformat, link)[0])


def is_description_cut(tiff: Any) -> bool:
    """OME's XML lies at the file's end. tifffile drops a tag that reaches past it, and then mixes up the channels."""
    form, file, page = tiff.tiff, tiff.filehandle, tiff.pages[0]
    file.seek(page.offset)
    (count,) = struct.unpack(form.tagnoformat, file.read(form.tagnosize))
    codes = [struct.unpack(form.byteorder + "H", file.read(form.tagsize)[:2])[0] for _ in range(count)]
    return TIFF_DESCRIPTION in codes and TIFF_DESCRIPTION not in page.tags


def _needs_codecs(path: Path) -> FileError:
    return FileError(
        f'{path} is damaged, or its kind of compression needs imagecodecs. Run "pip install imagecodecs", '
        "or save it without compression."
    )


def _would_pillow_misread(page: Any) -> bool:
    key, file = page.keyframe, page.parent.filehandle
    if key.compression in JPEG:
        # It gives lossless JPEG as a blank page, with no error.
        file.seek(page.dataoffsets[0])
        if LOSSLESS_JPEG_MARKER in file.read(page.databytecounts[0]).partition(JPEG_SCAN_MARKER)[0]:
            return True
    elif key.photometric in (YCBCR, CIELAB):
        # It converts these channels, which are to be read as they are stored.
        return True
    # It swaps the bytes of wide big-endian samples twice.
    return bool(key.bitspersample > 16 and page.parent.byteorder == ">")


def _decode_with_pillow(path: Path, page: Any, open_image: Callable[[str], Any]) -> Array:
    """tifffile needs imagecodecs for LZW and JPEG, and Debian has no package of that."""
    key = page.keyframe
    try:
        with quietly():
            image = open_image(page.parent.filehandle.path)
            image.seek(page.index)
            orientation = image.tag_v2.get(TIFF_ORIENTATION, 1)
            values = np.asarray(image) if image.mode == "P" else read_stored_values(image, is_mask=False)
    except ImportError:
        raise
    except Exception as error:
        raise _needs_codecs(path) from error
    if values.itemsize < key.dtype.itemsize or values.size != key.size:
        raise _needs_codecs(path)
    values = turn_back(values, orientation)
    # Pillow inverts these for the eye.
    is_untagged = image.mode == "L" and TIFF_PHOTOMETRIC not in image.tag_v2
    if is_untagged or image.mode == "1" and key.photometric == WHITE_IS_ZERO:
        values = ~values
    return np.asarray(np.moveaxis(values, -1, 0) if key.axes[0] == "S" else values, key.dtype)


def read_pages(
    path: Path, tiff: Any, pages: Any, files: Sequence[Path], resources: ExitStack
) -> Callable[[int], Array]:
    """`pages` has None for a page that the file promises and lacks."""
    has_codecs = importlib.util.find_spec("imagecodecs") is not None
    images = resources.enter_context(ExitStack())

    @functools.lru_cache(maxsize=1)
    def open_image(name: str) -> Any:
        images.close()
        return require("PIL.Image", "Pillow", f"Reading {path}").open(images.enter_context(open(name, "rb")))

    def decode(page: Any) -> Array:
        key, file = page.keyframe, page.parent.filehandle
        # JPEG's decoders would fill in what is missing.
        if key.compression != 1 and max(map(sum, zip(page.dataoffsets, page.databytecounts))) > file.size:
            raise cut_short(Path(file.path))
        is_packed = key.bitspersample not in (1, 8, 16, 32, 64)
        if has_codecs or key.compression in OWN_COMPRESSIONS and key.predictor != FLOAT_PREDICTOR and not is_packed:
            return np.asarray(page.asarray())
        # Pillow would scale packed samples.
        if is_packed or _would_pillow_misread(page):
            raise _needs_codecs(path)
        # Pillow's libtiff would print its own complaints.
        if is_chain_cut(page.parent):
            raise cut_short(Path(file.path))
        return _decode_with_pillow(path, page, open_image)

    def read(number: int) -> Array:
        if number >= len(pages) or (page := pages[number]) is None:
            if missing := [file.name for file in files if not file.exists()]:
                raise FileError(f"{path} is part of a set that lacks {missing[0]}. Put all of the set in one folder.")
            raise cut_short(path)
        if page.parent is tiff:
            return decode(page)
        # tifffile leaves the other files of a set closed, since there may be thousands.
        page.parent.filehandle.open()
        with closing(page.parent.filehandle):
            return decode(page)

    return read
