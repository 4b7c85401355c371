"""Reads the file of a mask or a reference: FITS with astropy, and anything else with Pillow.

Pillow makes a picture for the eye, so what it has done to the stored values is undone here.
"""

import importlib
import os
from types import ModuleType
from typing import Any, BinaryIO, Union

import numpy as np

from ._arrays import Array

LOSSY_FORMATS = ("JPEG", "MPO")
# Pillow does not tell whether a file of these formats was compressed with loss.
PERHAPS_LOSSY_FORMATS = ("WEBP", "JPEG2000", "AVIF", "HEIF")
TIFF_PHOTOMETRIC, TIFF_DESCRIPTION, TIFF_ORIENTATION, WHITE_IS_ZERO = 262, 270, 274, 0
# Neighbours in a display table differ by no more than this in R, G or B.
MAX_TABLE_STEP = 32


def _import(module: str, package: str, name: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise ImportError(f'{name}: Reading it needs {package}. Run "pip install {package}".') from None


def _read_fits(file: BinaryIO, name: str) -> Array:
    """The first image, with NaN for BLANK."""
    with _import("astropy.io.fits", "astropy", name).open(file, memmap=False, uint=False) as units:
        images = [unit for unit in units if unit.is_image and unit.shape]
        if not images:
            raise ValueError("it has no image")
        values: Array = np.array(images[0].data[(0,) * (len(images[0].shape) - 2)])
    # Unsigned integers are stored with an offset, and so come as floats.
    is_whole = values.dtype.kind == "f" and np.all((values >= 0) & (values <= 65535) & (values == np.round(values)))
    return values.astype(np.uint16) if is_whole else values


def is_display_table(palette: Array) -> bool:
    """A palette that was chosen for a picture's colours jumps about, or repeats one colour. A table is smooth."""
    steps = np.abs(np.diff(palette.astype(int), axis=0)).max(axis=1, initial=0)
    return bool(np.count_nonzero(steps) > 192 and steps.max() <= MAX_TABLE_STEP)


def _has_display_table(image: Any) -> bool:
    is_from_imagej = str(getattr(image, "tag_v2", {}).get(TIFF_DESCRIPTION)).startswith("ImageJ=")
    return is_from_imagej or is_display_table(np.reshape(image.getpalette("RGB"), (-1, 3)))


def has_deep_colour(image: Any) -> bool:
    """Whether the file has 16 bits for each colour, of which Pillow keeps 8."""
    return bool(image.tile and image.mode in ("RGB", "RGBA", "LA") and ";16" in str(image.tile[0][3]))


def read_stored_values(image: Any, is_mask: bool) -> Array:
    decoder, _, _, details = image.tile[0] if image.tile else ("", None, None, "")
    largest = details[1] if decoder.startswith("ppm") and image.mode != "1" else None
    if image.mode in ("L", "I", "F", "1") or image.mode.startswith("I;16"):
        is_cut = image.format == "JPEG2000" and image.mode != "L"
    else:
        is_cut = ";16" in str(details) and image.format != "BMP" or (largest or 0) > 255
        if image.mode != "P" or not _has_display_table(image):
            image = image.convert("RGBA" if image.mode in ("RGBA", "LA", "P") else "RGB")
    if is_cut and not is_mask:
        raise ValueError("Pillow does not give the deep samples of this format as they are stored")

    # Its size is known only once it is loaded, since that may turn it.
    image.load()
    values = np.asarray(image)
    if largest:
        return np.asarray(np.round(values * (largest / (65535 if image.mode == "I" else 255))), values.dtype)
    is_inverted = image.mode == "L" and getattr(image, "tag_v2", {}).get(TIFF_PHOTOMETRIC) == WHITE_IS_ZERO
    return 255 - values if is_inverted else values


def turn_back(values: Array, orientation: int) -> Array:
    """Pillow turns a TIFF as its tag says. Orientations 1 to 4 are flips, and 5 to 8 the same with the axes swapped."""
    if orientation > 4:
        values, orientation = values.swapaxes(0, 1), {5: 1, 6: 4, 7: 3, 8: 2}.get(orientation, 1)
    return values[:: -1 if orientation in (3, 4) else 1, :: -1 if orientation in (2, 3) else 1]


def _read_with_pillow(file: BinaryIO, is_mask: bool, name: str) -> Array:
    with _import("PIL.Image", "Pillow", name).open(file) as image:
        is_lossy = image.format in LOSSY_FORMATS or "jpeg" in str(image.info.get("compression"))
        may_be_lossy = image.format in PERHAPS_LOSSY_FORMATS
        orientation = getattr(image, "tag_v2", {}).get(TIFF_ORIENTATION, 1)
        values = turn_back(read_stored_values(image, is_mask), orientation)
    if not (is_mask and (is_lossy or may_be_lossy)):
        return values
    # Lossy compression puts noise into the black.
    brightness = values[..., :3].max(axis=2) if values.ndim == 3 else values
    is_bright = np.asarray(brightness > brightness.max() / 2)
    if may_be_lossy and brightness[~is_bright].any():
        raise ValueError("its dark shades may be meant, or may be the noise of compression")
    return is_bright


def read_picture(path: Union[str, "os.PathLike[str]"], is_mask: bool, name: str) -> Array:
    """The values as they are stored, with the file's first row first. Errors call it `name`."""
    if not os.path.isfile(path):
        raise FileNotFoundError(f"{name}: It is missing, or not a file. Give the path of an image file.")
    with open(path, "rb") as file:
        is_fits = file.read(9) == b"SIMPLE  ="
        file.seek(0)
        try:
            return _read_fits(file, name) if is_fits else _read_with_pillow(file, is_mask, name)
        except (OSError, ValueError, TypeError, SyntaxError) as error:
            raise ValueError(
                f"{name}: It cannot be read ({error}). Save it as a grey PNG, TIFF or FITS, or give it as an array."
            ) from None
