"""What a format's reader returns, and what is left of it once the user has chosen a channel or a slice."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Optional

import numpy as np

from .._arrays import Array

# It indexes an array with a number on some axes, and the whole of the others.
Key = tuple[Any, ...]


class Stack(NamedTuple):
    """All the planes of one series in a file.

    Each axis has a letter: T for time, Z for slices, C for channels, R for the stage's positions, and any other for an
    axis of unknown meaning. `read` takes an index on each, and gives (height, width), or (height, width, 3) for RGB.
    `timestamps` has each frame's own time in nanoseconds, for a format whose frames may be unevenly spaced.
    """

    axes: str
    shape: tuple[int, ...]
    read: Callable[[Key], Array]
    description: str
    is_rgb: bool = False
    fps: Optional[float] = None
    files: tuple[Path, ...] = ()
    timestamps: Optional[Array] = None


class Frames(NamedTuple):
    """`read` takes a place in `numbers`. The notes are warnings for the user."""

    numbers: Sequence[int]
    read: Callable[[int], Array]
    description: str
    is_rgb: bool
    fps: Optional[float]
    files: tuple[Path, ...]
    notes: tuple[str, ...] = ()
    timestamps: Optional[Array] = None


def guess_axes(shape: Sequence[int]) -> str:
    """The axes of a bare array. A short last axis is the colour or the channel, since no frame is so narrow."""
    last = "YX" if len(shape) < 3 or shape[-1] > 4 else "YXS" if shape[-1] > 2 else "YXC"
    return "Q" * (len(shape) - len(last)) + last


def to_stack(axes: str, shape: Sequence[int], read: Callable[[Key], Array], description: str) -> Stack:
    """The stack of an array whose axes include Y and X, and S if it is RGB or RGBA."""
    outer = [place for place, axis in enumerate(axes) if axis not in "YXS"]
    inner = [axis for axis in axes if axis in "YXS"]

    def read_plane(index: Key) -> Array:
        chosen = dict(zip(outer, index))
        plane = read(tuple(chosen.get(place, slice(None)) for place in range(len(axes))))
        return np.moveaxis(plane, inner.index("S"), -1)[..., :3] if "S" in inner else plane

    names, sizes = "".join(axes[place] for place in outer), tuple(shape[place] for place in outer)
    return Stack(names, sizes, read_plane, description, "S" in inner)


def read_in_blocks(shape: Sequence[int], block_size: int, read_block: Callable[[int], Array]) -> Callable[[Key], Array]:
    """Index an array that is stored as numbered blocks of `block_size` samples, such as the pages of a TIFF."""
    split = next(place for place in range(len(shape)) if math.prod(shape[place:]) == block_size)

    def read(key: Key) -> Array:
        if slice(None) in key[:split]:
            place = key.index(slice(None))
            return np.stack([read((*key[:place], index, *key[place + 1 :])) for index in range(shape[place])])
        number = int(np.ravel_multi_index(key[:split], shape[:split])) if split else 0
        plane: Array = read_block(number).reshape(shape[split:])[key[split:]]
        return plane

    return read
