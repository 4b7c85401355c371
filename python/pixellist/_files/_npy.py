"""Reads numpy's .npy files. Only the header is left to numpy, so nothing is ever unpickled."""

import functools
import math
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from .._arrays import Array
from ._raw import read_raw, read_samples
from ._refusal import FileError
from ._stack import Key, Stack, guess_axes, to_stack

BATCH_BYTES = 64 << 20


def _read_fortran(path: Path, file: BinaryIO, dtype: "np.dtype[Any]", shape: tuple[int, ...]) -> Callable[[Key], Array]:
    """In Fortran order each frame is spread over the whole file, so one pass over it gathers a batch of them."""
    offset, slab = file.tell(), math.prod(shape[:-1])
    length = max(1, BATCH_BYTES // (math.prod(shape[1:]) * dtype.itemsize))

    @functools.lru_cache(maxsize=1)
    def gather(start: int, stop: int) -> Array:
        batch = np.empty((stop - start, *shape[1:]), dtype, order="F")
        for last in range(shape[-1]):
            samples = read_samples(path, file, offset + last * slab * dtype.itemsize, dtype, slab)
            batch[..., last] = samples.reshape(shape[:-1], order="F")[start:stop]
        return batch

    def read(key: Key) -> Array:
        if key[0] == slice(None):
            return np.array(gather(0, shape[0])[key], order="C")
        start = key[0] // length * length
        return np.array(gather(start, min(start + length, shape[0]))[(key[0] - start, *key[1:])], order="C")

    return read


def open_npy(path: Path, resources: ExitStack) -> Stack:
    file = resources.enter_context(path.open("rb"))
    npy: Any = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, is_fortran, dtype = read_header(file)
    if dtype.kind not in "buif" or len(shape) < 2 or 0 in shape:
        raise FileError(f"{path} holds an array of {dtype} with the shape {shape}. Save images of real numbers.")
    axes = guess_axes(shape)
    if is_fortran:
        return to_stack(axes, shape, _read_fortran(path, file, dtype, shape), "NumPy array")
    return to_stack(axes, shape, read_raw(path, file, file.tell(), dtype, axes, shape), "NumPy array")
