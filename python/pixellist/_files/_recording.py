"""The sequence of frames that pixellist.open returns."""

import copy
import operator
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Optional, SupportsIndex, Union, overload

import numpy as np

from .._arrays import Array
from ._refusal import FileError
from ._stack import Frames


class _Reader:
    """The open files that a recording shares with its slices. They are closed when the last of those is dropped."""

    def __init__(self, path: Path, frames: Frames, resources: ExitStack) -> None:
        self._path, self._read, self._lock = path, frames.read, threading.Lock()
        self.close = weakref.finalize(self, resources.close)

    def read(self, place: int) -> Array:
        with self._lock:
            if not self.close.alive:
                raise ValueError(f"{self._path} is closed. Read its frames before closing it, or open it again.")
            frame = self._read(place)
        return np.require(frame, frame.dtype.newbyteorder("="), ["C", "W"])


class Recording:
    """The frames of a file or a folder, as numpy arrays that are read when they are asked for.

    It can be iterated again and again, indexed and sliced. `numpy.asarray` reads all of it.

    path         What was opened.
    files        Every file that the frames come from.
    numbers      Each frame's number. They rise, and skip where a numbered file is missing.
    fps          Frames a second, or None if the file does not say.
    times        Each frame's time in nanoseconds, from a video's timestamps or else from fps, or None.
    description  A few words on the format.
    """

    def __init__(self, path: Path, frames: Frames, resources: ExitStack) -> None:
        self.path = path
        self.files: list[Path] = list(frames.files)
        self.numbers: Sequence[int] = frames.numbers
        self.fps: Optional[float] = frames.fps
        self.description: str = frames.description
        self._timestamps = frames.timestamps
        self._places = range(len(frames.numbers))
        self._reader = _Reader(path, frames, resources)
        # A file without one whole frame is refused at once.
        try:
            first = self._reader.read(0)
        except BaseException:
            self.close()
            raise
        self._layout = first.shape, first.dtype

    @property
    def times(self) -> Optional[Array]:
        if self._timestamps is not None or not self.fps:
            return self._timestamps
        return np.asarray(np.rint(np.multiply(self.numbers, 1e9 / self.fps)), np.int64)

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Array]:
        return map(self._reader.read, self._places)

    @overload
    def __getitem__(self, index: SupportsIndex) -> Array: ...

    @overload
    def __getitem__(self, index: slice) -> "Recording": ...

    def __getitem__(self, index: Union[SupportsIndex, slice]) -> Union[Array, "Recording"]:
        if isinstance(index, slice):
            if index.indices(len(self))[2] < 0:
                raise ValueError("A recording's slice must run forwards. Use reversed(recording) to go backwards.")
            part = copy.copy(self)
            part._places, part.numbers = self._places[index], self.numbers[index]
            part._timestamps = None if self._timestamps is None else self._timestamps[index]
            return part
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"{self.path} has {len(self)} frames, so it has no frame {index}.")
        return self._reader.read(self._places[index])

    def __array__(self, dtype: Any = None, copy: Optional[bool] = None) -> Array:
        if copy is False:
            raise FileError(f"{self.path} is not in memory, so its frames must be copied. Leave out copy=False.")
        stack = np.empty((len(self), *self._layout[0]), self._layout[1] if dtype is None else dtype)
        for place, frame in enumerate(self):
            # The files of a folder may differ in depth.
            if dtype is None:
                stack = stack.astype(np.promote_types(stack.dtype, frame.dtype), copy=False)
            stack[place] = frame
        return stack

    def close(self) -> None:
        """Close the files, also for the slices of this recording."""
        self._reader.close()

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        (height, width, *colour), dtype = self._layout
        frames = f"{len(self)} frame{'s' * (len(self) != 1)} of {width} x {height} {'RGB ' * len(colour)}{dtype}"
        rate = f", {self.fps:g} fps" if self.fps else ""
        return f"<Recording {str(self.path)!r}: {frames}, {self.description}{rate}>"
