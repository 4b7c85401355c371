"""What one image gave."""

import ctypes
from collections.abc import Callable
from functools import cached_property
from typing import Any, Optional

import numpy as np
import numpy.typing as npt

from . import _columns
from ._arrays import Array
from ._errors import PixelListError, call
from ._library import Owned, ResultFlags, ResultView, library

Records = npt.NDArray[np.void]
Reals = npt.NDArray[np.float64]

LISTS = ("points", "point_noise", "blobs", "tracks", "early_sightings")
STALE = (
    "A running background is as large as its image, so it can be read only until the finder takes the next one. "
    "Read result.background or result.noise before that."
)


class _Memory:
    """Shows a result's memory to numpy without a copy, and keeps the result as long as the array lives."""

    def __init__(self, owner: Owned, address: int, size: int) -> None:
        self._owner = owner
        self.__array_interface__ = {"version": 3, "typestr": "|u1", "shape": (size,), "data": (address, True)}


def _freeze(array: Array) -> Array:
    array.flags.writeable = False
    return array


def copy_background(address: Optional[int]) -> Optional[bytes]:
    return ctypes.string_at(address, library.pxl_background_map_bytes(address)) if address else None


class Result:
    """One image's counts, and its lists as read-only arrays that are valid for as long as you keep them.

    All is in the image's own units. Values, sums and peaks are integers where the image's are and nothing was
    smoothed, subtracted or out of the range of uint16, and otherwise real numbers. A result can be pickled.
    """

    source = "pixellist"
    # The results of pipelines have it too.
    scale = 1

    def __init__(self, owned: Owned, read_running_background: Optional[Callable[[], Optional[bytes]]]) -> None:
        self._owned, self._view = owned, self._look_at(owned, with_points=False)
        self._read_running_background = read_running_background
        self._is_running = read_running_background is not None
        view = self._view
        self.width: int = view.width
        self.height: int = view.height
        self.threshold: float = int(view.threshold) if view.is_whole else view.threshold
        self.total: int = view.total
        self.stored: int = view.stored
        self.blobs_total: int = view.blobs_total
        self.tracker_frame: int = view.tracker_frame
        # In pixels, with detect="spots" once spots have been seen. Otherwise 0.
        self.spot_size: float = view.spot_size
        self._flags: int = view.flags
        # Later results may bring early sightings from so many frames, which end with this one.
        self._n_open_frames: int = view.n_open_frames

    @staticmethod
    def _look_at(owned: Owned, with_points: bool) -> ResultView:
        view = ResultView()
        call(library.pxl_binding_view_result, owned, with_points, view)
        return view

    def _share(self, address: Optional[int], length: int, dtype: np.dtype[Any]) -> Array:
        if not address or length == 0:
            return _freeze(np.empty(0, dtype))
        return np.asarray(_Memory(self._owned, address, length * dtype.itemsize)).view(dtype)

    def _complete_blobs(self, stored: Records, of_sightings: bool) -> Records:
        dtype, fields = _columns.describe_blob_records(self._flags, bool(self._view.is_whole))
        if not fields:
            return stored
        blobs = np.empty(len(stored), dtype)
        address = blobs.ctypes.data
        library.pxl_binding_write_records(self._owned, of_sightings, fields, len(fields), address, dtype.itemsize)
        return _freeze(blobs)

    def get_flags(self) -> int:
        """The bits of the C library's flags."""
        return self._flags

    def get_blobs_total(self) -> int:
        """How many blobs were found, exact even past the cap."""
        return self.blobs_total

    @property
    def overflow(self) -> bool:
        """Whether more pixels were selected than max_points keeps."""
        return bool(self._flags & ResultFlags.OVERFLOW)

    @cached_property
    def points(self) -> Records:
        """The selected pixels, with the fields x, y and value."""
        view = self._look_at(self._owned, with_points=True)
        stored = self._share(view.points, view.stored, _columns.POINT_DTYPE)
        if view.is_whole:
            return stored
        points = stored.astype(_columns.REAL_POINT_DTYPE)
        if view.values:
            points["value"] = self._share(view.values, view.stored, np.dtype(np.float64))
        else:
            points["value"] *= view.unit
        return _freeze(points)

    @cached_property
    def point_noise(self) -> Reals:
        """The standard deviation of each point's value. It is empty without auto_threshold="noise"."""
        view = self._look_at(self._owned, with_points=True)
        return _freeze(self._share(view.noise, view.stored, np.dtype(np.uint32)) * view.unit)

    @cached_property
    def blobs(self) -> Records:
        """By falling sum. A track of 0 is none."""
        return self._complete_blobs(self._share(self._view.blobs, self._view.blobs_stored, _columns.BLOB_DTYPE), False)

    @cached_property
    def tracks(self) -> Records:
        """By rising id. It is empty without track=True. A missed track's blob is -1."""
        return self._share(self._view.tracks, self._view.n_tracks, _columns.TRACK_DTYPE)

    @cached_property
    def early_sightings(self) -> Records:
        """Where the tracks that got their ids in this image were seen before: each has a track, a blob and a frame."""
        stored = self._share(self._view.sightings, self._view.n_sightings, _columns.SIGHTING_DTYPE)
        fields = {"track": stored["track"], "blob": self._complete_blobs(stored["blob"], True)}
        sightings = np.empty(len(stored), [*((name, own.dtype) for name, own in fields.items()), ("frame", "u4")])
        sightings["track"], sightings["blob"], sightings["frame"] = fields["track"], fields["blob"], stored["frame"]
        return _freeze(sightings)

    @cached_property
    def _background_map(self) -> Optional[bytes]:
        if not self._is_running:
            return copy_background(self._view.background)
        if not self._read_running_background:
            raise PixelListError(STALE)
        return self._read_running_background()

    def _expand_background(self, of_noise: bool) -> Optional[Reals]:
        if self._background_map is None:
            return None
        pixels = np.empty((self.height, self.width))
        is_measured = library.pxl_background_map_expand(self._background_map, of_noise, pixels.ctypes.data)
        return _freeze(pixels) if is_measured else None

    @cached_property
    def background(self) -> Optional[Reals]:
        """The background of each pixel, or None without one. It is NaN outside the region and deep within a mask."""
        return self._expand_background(of_noise=False)

    @cached_property
    def noise(self) -> Optional[Reals]:
        """The standard deviation of each pixel about the background, before any smoothing.

        It is None without a background, and for a local one without auto_threshold="noise".
        """
        return self._expand_background(of_noise=True)

    def __getstate__(self) -> dict[str, object]:
        """The lists are copied. A local background goes as its few nodes, and a running one if it has been read."""
        state = {name: getattr(self, name) for name in (*LISTS, *([] if self._is_running else ["_background_map"]))}
        left_out = ("_owned", "_view", "background", "noise")
        state |= {name: value for name, value in self.__dict__.items() if name not in left_out}
        return state | {"_read_running_background": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, **{name: _freeze(state[name]) for name in LISTS})

    def __repr__(self) -> str:
        def count(stored: int, total: int, items: str) -> str:
            return f"{stored}{'' if stored == total else f' of {total}'} {items}{'' if total == 1 else 's'}"

        parts = [count(self.stored, self.total, "point")]
        if self._flags & ResultFlags.HAS_BLOBS:
            parts.append(count(len(self.blobs), self.blobs_total, "blob"))
        if self._flags & ResultFlags.HAS_TRACKS:
            parts.append(count(len(self.tracks), len(self.tracks), "track"))
        if self.spot_size:
            parts.append(f"spot size {self.spot_size:g}")
        if self._flags & ResultFlags.NO_REFERENCE:
            parts.append("nothing to compare with yet")
        elif not self._flags & ResultFlags.HAS_NOISE:
            parts.append(f"threshold {self.threshold:g}")
        return f"<pixellist.Result of a {self.width}x{self.height} image: {', '.join(parts)}>"
