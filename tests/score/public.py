"""Other people's data, from the folder that PIXELLIST_PUBLIC_DATA names. docs/scores.md credits each source.

That folder has a clone of each repository. What is absent is None."""

import csv
import importlib
import os
import warnings
from pathlib import Path
from typing import Any, NamedTuple, Optional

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


def skip(what: str) -> None:
    print(f"Skipped {what}: not in the folder that PIXELLIST_PUBLIC_DATA names\n")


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


class Linked(NamedTuple):
    """True places as columns, and the true links as pairs of rows in successive frames."""

    rows: dict[str, Array]
    links: set[tuple[int, int]]


def list_links(frames: Array, ids: Array, mothers: Optional[dict[int, int]] = None) -> set[tuple[int, int]]:
    """An id of 0 is none. A daughter's first sighting is linked to her mother's last."""
    rows = {(frame, own): row for row, (frame, own) in enumerate(zip(frames.tolist(), ids.tolist())) if own}
    earlier = (rows.get((frame - 1, own), rows.get((frame - 1, (mothers or {}).get(own)))) for frame, own in rows)
    return {(first, second) for first, second in zip(earlier, rows.values()) if first is not None}


def cells(folder: str, x: str, y: str, every: int) -> Optional[Linked]:
    table, lineage = find_file(f"{folder}/regionprops.csv"), find_file(f"{folder}/02_GT/TRA/man_track.txt")
    if not table or not lineage:
        return None
    with open(table) as file:
        rows = np.array([[row["frame"], row["track"], row[x], row[y]] for row in csv.DictReader(file)], float)
    rows = rows[rows[:, 0] % every == 0]
    frames, mothers = rows[:, 0].astype(int) // every, dict(np.loadtxt(lineage, int)[:, [0, 3]].tolist())
    links = list_links(frames, rows[:, 1].astype(int), mothers)
    return Linked({"frame": frames, "x": rows[:, 2], "y": rows[:, 3]}, links)


def yeast() -> Optional[Linked]:
    return cells("organized_data/TestSet3", "Position_X", "Position_Y", every=1)


def muscle_cells() -> Optional[Linked]:
    return cells("organized_data/BMP2_updated", "x", "y", every=20)


def crowd() -> Optional[Linked]:
    """Every second of the frames that it has, at 40 pixels a metre."""
    if not (path := find_file("students03/obsmat.txt")):
        return None
    rows = np.loadtxt(path)
    frames = np.unique(rows[:, 0], return_inverse=True)[1]
    rows, frames = rows[frames % 2 == 0], frames[frames % 2 == 0] // 2
    return Linked({"frame": frames, "x": 40 * rows[:, 2], "y": 40 * rows[:, 4]}, list_links(frames, rows[:, 1]))


def bulk_water() -> Optional[Array]:
    """300 frames of dark beads, 24 a second, at 2.85 pixels a micrometre."""
    if not (first := find_file("bulk_water/bulk_water_000.png")):
        return None
    pictures: Any = importlib.import_module("PIL.Image")
    return np.array([np.asarray(pictures.open(path).convert("L")) for path in sorted(first.parent.glob("*.png"))])
