"""Reads samples that lie one after another in a file. A memory map would keep every page that it has read resident."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .._arrays import Array
from ._refusal import cut_short
from ._stack import Key, read_in_blocks


def read_samples(path: Path, file: Any, offset: int, dtype: "np.dtype[Any]", count: int) -> Array:
    samples = np.empty(count, dtype)
    file.seek(offset)
    if file.readinto(samples.view(np.uint8).data) != samples.nbytes:
        raise cut_short(path)
    return samples if dtype.isnative else samples.astype(dtype.newbyteorder("="))


def read_raw(
    path: Path, file: Any, offset: int, dtype: "np.dtype[Any]", axes: str, shape: Sequence[int]
) -> Callable[[Key], Array]:
    """Index an array in C order that starts at `offset`."""
    size = math.prod(shape[axes.index("Y") :])
    return read_in_blocks(
        shape, size, lambda number: read_samples(path, file, offset + number * size * dtype.itemsize, dtype, size)
    )
