"""Finds the reader for a file: by its first bytes, since endings are often wrong, and otherwise by its ending."""

from contextlib import ExitStack
from pathlib import Path

from ._choice import Series, pick_series
from ._fits import open_fits
from ._hdf5 import open_hdf5
from ._npy import open_npy
from ._picture import open_picture
from ._refusal import FileError, blaming, quietly
from ._ser import open_ser
from ._stack import Stack
from ._tiff import open_tiff
from ._video import open_video

FITS_ENDINGS = tuple(f".{name}{packed}" for name in ("fits", "fit", "fts") for packed in ("", ".gz")) + (".fz",)
TIFF_ENDINGS = (".tif", ".tiff", ".btf", ".tf8", ".stk", ".lsm")
HDF5_ENDINGS = (".h5", ".hdf5", ".hdf", ".nxs")
PICTURE_ENDINGS = (".png", ".apng", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".jp2", ".pbm", ".pgm", ".ppm", ".pnm")
STILL_ENDINGS = (*FITS_ENDINGS, *TIFF_ENDINGS, *HDF5_ENDINGS, *PICTURE_ENDINGS, ".npy")

PICTURE_STARTS = (b"\x89PNG", b"GIF8")


def open_file(path: Path, series: Series, resources: ExitStack) -> Stack:
    """What must be closed afterwards is added to `resources`."""
    if not path.is_file():
        raise FileError(f"{path} is not a regular file. Save the frames to a file first.")
    with path.open("rb") as file:
        start, name = file.read(16), path.name.lower()
    if not start:
        raise FileError(f"{path} is empty. Copy or record it again.")
    with blaming(path), quietly():
        if start.startswith(b"SIMPLE  =") or start.startswith(b"\x1f\x8b") and name.endswith(FITS_ENDINGS):
            return open_fits(path, series, resources)
        if start.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
            return open_tiff(path, series, resources)
        # An HDF5 file may start with a block of the user's own.
        if start.startswith(b"\x89HDF") or name.endswith(HDF5_ENDINGS):
            return open_hdf5(path, series, resources)
        pick_series(path, series, [""])
        if start.startswith(b"\x93NUMPY"):
            return open_npy(path, resources)
        if start.startswith(b"LUCAM-RECORDER") or name.endswith(".ser"):
            return open_ser(path, resources)
        if start.startswith(PICTURE_STARTS) or name.endswith(STILL_ENDINGS):
            return open_picture(path, resources)
        return open_video(path, resources)
