"""Reads a dataset of an HDF5 file with h5py."""

import math
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from .._extras import require
from ._choice import Series, find_likely, pick_series
from ._refusal import FileError
from ._stack import Stack, guess_axes, to_stack

# A compressed chunk that spans many frames is unpacked again for each of them, unless it fits the cache.
CACHE_BYTES = 96 << 20
# A dataset with a shorter side is taken for a table.
MIN_SIDE = 8


def _find_likely(shapes: list[tuple[int, ...]]) -> list[int]:
    sizes = {}
    for number, shape in enumerate(shapes):
        *outer, height, width = shape[: guess_axes(shape).index("X") + 1]
        if min(height, width) >= MIN_SIDE:
            sizes[number] = math.prod(outer), height * width
    return find_likely(sizes)


def open_hdf5(path: Path, series: Series, resources: ExitStack) -> Stack:
    h5py = require("h5py", "h5py", f"Reading {path}")
    file = resources.enter_context(h5py.File(path, "r", rdcc_nbytes=CACHE_BYTES, rdcc_nslots=10007))
    found: dict[str, Any] = {}

    def add(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and item.ndim > 1 and item.size and item.dtype.kind in "buif":
            found[name] = item

    file.visititems(add)
    # The visit does not follow links, but a name may.
    if isinstance(series, str) and series.strip("/") not in found:
        add(series.strip("/"), file.get(series))
    if not found:
        raise FileError(f"{path} has no dataset of images. Give a file with an array of two or more axes.")
    name = list(found)[pick_series(path, series, list(found), _find_likely([each.shape for each in found.values()]))]
    dataset = found[name]
    stack = to_stack(guess_axes(dataset.shape), dataset.shape, dataset.__getitem__, f"HDF5, dataset {name}")
    return stack._replace(files=tuple(dict.fromkeys([path, Path(dataset.file.filename)])))
