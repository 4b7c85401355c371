"""Other people's data, from the folder that PIXELLIST_PUBLIC_DATA names. docs/spots.md credits each source.

That folder has a clone of each repository. What is absent is None."""

import csv
import importlib
import os
import warnings
from pathlib import Path
from typing import Any, Optional

import numpy as np

from synthetic import Array

NANOMETRES_PER_PIXEL = 100
MOLECULES = {
    "Low density": "2DGauss_FFL_LD/Benchmark/2DGauss_FFL_LD_Benchmark",
    "Medium": "2DGauss_FFL_MD/Benchmark/2DGauss_FFL_MD_Benchmark",
    "High": "2DGauss_FFL_HD/Benchmark/2DGauss_FFL_HD_Benchmark",
    "Dense": "2DGauss_MD/Validate/2DGauss_MD_Validate",
}


def find_file(ending: str) -> Optional[Path]:
    """Clones may lie anywhere in the folder, and have any names."""
    folder = os.environ.get("PIXELLIST_PUBLIC_DATA")
    return next(Path(folder).rglob(ending), None) if folder else None


def read_stack(ending: str) -> Optional[Array]:
    tifffile: Any = importlib.import_module("tifffile")
    return np.asarray(tifffile.imread(path)) if (path := find_file(ending)) else None


def molecules(name: str) -> Optional[list[tuple[Array, Array]]]:
    """Each frame with its true places."""
    stack, truth = read_stack(MOLECULES[name] + "_Frame.tif"), find_file(MOLECULES[name] + "_xy.csv")
    if stack is None or not truth:
        return None
    with open(truth) as file:
        rows = np.array([[row["Frame"], row["x (nm)"], row["y (nm)"]] for row in csv.DictReader(file)], float)
    places = rows[:, 1:] / NANOMETRES_PER_PIXEL - 0.5
    return [(frame, places[rows[:, 0] == number]) for number, frame in enumerate(stack, 1)]


def spitzer() -> Optional[tuple[Array, Array]]:
    """The image as astropy reads it, and the places of its catalogue's stars."""
    image, catalogue = find_file("spitzer_example_image.fits"), find_file("spitzer_example_catalog.xml")
    if not image or not catalogue:
        return None
    fits, table, wcs = (importlib.import_module(f"astropy.{name}") for name in ("io.fits", "table", "wcs"))
    with warnings.catch_warnings():
        # astropy mends the header's dates and the catalogue's units, and says so.
        warnings.simplefilter("ignore")
        pixels, header = fits.getdata(image, header=True)
        stars = table.Table.read(catalogue)
        return pixels, np.transpose(wcs.WCS(header).all_world2pix(stars["l"], stars["b"], 0))


def stuck_beads() -> Optional[Array]:
    return read_stack("video/stuck.tif")
