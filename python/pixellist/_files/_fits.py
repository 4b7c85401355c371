"""Reads an image or a cube of a FITS file. astropy parses the headers and unpacks compressed tiles."""

import gzip
import math
import re
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from .._arrays import Array
from .._extras import require
from ._choice import Series, find_likely, pick_series
from ._raw import read_raw
from ._refusal import FileError
from ._stack import Stack, to_stack

STORED_TYPES = {8: "u1", 16: ">i2", 32: ">i4", 64: ">i8", -32: ">f4", -64: ">f8"}
# The usual names of extensions that only describe the science image.
COMPANION = re.compile(
    r"ERR|DQ|MASK|BPM|VAR|WHT|WEIGHT|UNCERT|SIGMA|FLAG|QUAL|THUMB|PREVIEW|PSF|^(CON|CTX|AREA|SAMP|TIME)$"
)


def _to_physical(stored: Array, header: Any) -> Array:
    """FITS has no unsigned integers past 8 bits, so cameras shift them by BZERO. They stay integers here."""
    scale, zero, bits = header.get("BSCALE", 1), header.get("BZERO", 0), 8 * stored.itemsize
    values = stored = stored.astype(stored.dtype.newbyteorder("="), copy=False)
    if (stored.dtype.kind, scale, zero) == ("i", 1, 1 << bits - 1):
        unsigned = np.dtype(f"u{stored.itemsize}")
        values = stored.view(unsigned) ^ unsigned.type(1 << bits - 1)
    elif (scale, zero) != (1, 0):
        values = stored.astype(np.promote_types(stored.dtype, np.float32)) * float(scale) + float(zero)
    if stored.dtype.kind != "f" and isinstance(header.get("BLANK"), int):
        values = values.astype(np.promote_types(values.dtype, np.float32))
        values[stored == header["BLANK"]] = np.nan
    return values


def _choose_unit(path: Path, fits: Any, units: Any, series: Series) -> int:
    """The series are numbered as FITS numbers its extensions."""
    kinds = (fits.PrimaryHDU, fits.ImageHDU, fits.CompImageHDU)
    images = {
        number: unit for number, unit in enumerate(units)
        if isinstance(unit, kinds) and not isinstance(unit, fits.GroupsHDU) and len(unit.shape) > 1 and all(unit.shape)
    }
    if not images:
        raise FileError(f"{path} has no image, or is cut short before it. Give a whole FITS image or cube.")
    science = {number: unit for number, unit in images.items() if not COMPANION.search(unit.name.upper())} or images
    likely = find_likely({n: (math.prod(unit.shape[:-2]), math.prod(unit.shape[-2:])) for n, unit in science.items()})
    if (number := pick_series(path, series, [unit.name for unit in units], likely)) not in images:
        raise FileError(f"{path} has no image in extension {number}. Set series (--series) to one of {list(images)}.")
    return number


def open_fits(path: Path, series: Series, resources: ExitStack) -> Stack:
    fits = require("astropy.io.fits", "astropy", f"Reading {path}")
    # Given a name, astropy would download one that looks like a URL.
    file = resources.enter_context(path.open("rb"))
    is_gzipped = file.peek(2).startswith(b"\x1f\x8b")
    units = resources.enter_context(fits.open(file, memmap=False, do_not_scale_image_data=True))
    unit = units[number := _choose_unit(path, fits, units, series)]
    header, shape = unit.header.copy(), unit.shape
    axes = "".join("C" if header.get(f"CTYPE{axis}") == "STOKES" else "Q" for axis in range(len(shape), 2, -1)) + "YX"
    description = "FITS" + f", extension {number}" * (number > 0)
    if isinstance(unit, fits.CompImageHDU):
        # Before astropy 5.3 the tiles can only be unpacked all at once.
        tiles = unit.section if hasattr(unit, "section") else unit.data
        return to_stack(axes, shape, lambda key: _to_physical(np.array(tiles[key]), header), f"tiled {description}")
    # astropy's own sections would unpack a gzipped file from its start for every frame.
    data = resources.enter_context(gzip.open(path)) if is_gzipped else file
    read = read_raw(path, data, unit.fileinfo()["datLoc"], np.dtype(STORED_TYPES[header["BITPIX"]]), axes, shape)
    return to_stack(axes, shape, lambda key: _to_physical(read(key), header), description)
