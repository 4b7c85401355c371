"""Points, blobs and tracks as numpy arrays: the PyGObject override of GstPixelList.

    result = GstPixelList.get_result(sample)
    result.points["x"], result.blobs["sum"], result.total, result.overflow
"""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Optional, TypeVar

import numpy as np
import numpy.typing as npt
from gi.module import get_introspection_module
from gi.overrides import override
from gi.repository import GLib, Gst

_module: Any = get_introspection_module("GstPixelList")
_Item = TypeVar("_Item", bound=np.generic)

__all__ = [
    "BLOB_DTYPE",
    "POINT_DTYPE",
    "Result",
    "SIGHTING_DTYPE",
    "TRACK_DTYPE",
    "buffer_add_pixel_list_meta",
    "buffer_get_nth_pixel_list_meta",
    "buffer_get_pixel_list_meta",
    "get_metas",
    "get_result",
]

POINT_DTYPE = np.dtype([("x", "u2"), ("y", "u2"), ("value", "i4")])
BLOB_DTYPE = np.dtype(
    {
        "names": ["x", "y", "angle", "elongation", "sum", "area", "peak", "box", "flags", "track", "size", "snr"],
        "formats": ["f8", "f8", "f8", "f8", "u8", "u4", "i4", "4u2", "u4", "u4", "f8", "f8"],
        "offsets": [0, 8, 16, 24, 32, 40, 44, 48, 56, 60, 64, 72],
        "itemsize": 80,
    }
)
TRACK_DTYPE = np.dtype(
    {
        "names": ["x", "y", "vx", "vy", "id", "age", "missed", "blob"],
        "formats": ["f8", "f8", "f8", "f8", "u4", "u4", "u4", "i4"],
        "offsets": [0, 8, 16, 24, 32, 36, 40, 44],
        "itemsize": 64,
    }
)
SIGHTING_DTYPE = np.dtype(
    {
        "names": ["track", "blob", "frame"],
        "formats": [TRACK_DTYPE, BLOB_DTYPE, "u4"],
        "offsets": [0, 64, 144],
        "itemsize": 152,
    }
)

# With smooth or a background the library holds these fields in 1/256 of the image's units.
_SCALED = ("value", "sum", "peak")
# The library's columns that a GstPixelListBlob has no field for, by their names in numpy.
_FURTHER_COLUMNS = {
    name.replace("-", "_"): name for name in _module.list_blob_columns() if name not in (BLOB_DTYPE.names or ())
}


class _Memory:
    """Shows a GBytes to numpy without a copy, and lives as long as the array."""

    def __init__(self, data: GLib.Bytes) -> None:
        self._data = data
        self.__array_interface__ = {
            "version": 3,
            "typestr": "|u1",
            "shape": (data.get_size(),),
            "data": (data.get_region(1, 0, data.get_size()), True),
        }


def _as_array(data: GLib.Bytes, dtype: np.dtype[_Item]) -> npt.NDArray[_Item]:
    if data.get_size() == 0:
        return np.empty(0, dtype)
    return np.asarray(_Memory(data)).view(dtype)


def _with_real_fields(dtype: np.dtype[np.void]) -> np.dtype[np.void]:
    fields = [(name, dtype[name]) for name in dtype.names or ()]
    return np.dtype(
        [(name, "f8" if name in _SCALED else _with_real_fields(own) if own.names else own) for name, own in fields]
    )


def _append_fields(records: npt.NDArray[np.void], further: dict[str, npt.NDArray[Any]]) -> npt.NDArray[np.void]:
    fields = {name: records[name] for name in records.dtype.names or ()} | further
    joined = np.empty(len(records), [(name, values.dtype, values.shape[1:]) for name, values in fields.items()])
    for name, values in fields.items():
        joined[name] = values
    joined.flags.writeable = False
    return joined


def _divide(records: npt.NDArray[np.void], scale: int) -> None:
    for name in records.dtype.names or ():
        if name in _SCALED:
            records[name] /= scale
        elif records.dtype[name].names:
            _divide(records[name], scale)


_REAL_DTYPES = {dtype: _with_real_fields(dtype) for dtype in (POINT_DTYPE, BLOB_DTYPE, SIGHTING_DTYPE)}


@override
class Result(_module.Result):  # type: ignore[misc]
    """One frame's list, in the image's own units. If the device failed, reading it raises GLib.Error.

    Values, sums, peaks, noise and the threshold are integers, or real numbers with smooth or a background.
    """

    def _counted(self) -> Any:
        """Raise if the device has failed. Unlike wait(), this brings only the counts to the host."""
        if self.get_flags() & _module.Flags.FAILED:
            self.wait()
        return self

    def _checked_array(self, data: GLib.Bytes, dtype: np.dtype[_Item]) -> npt.NDArray[_Item]:
        """A read that failed gave no data, and has set the flag by now."""
        self._counted()
        return _as_array(data, dtype)

    def _in_own_units(self, data: GLib.Bytes, dtype: np.dtype[np.void]) -> npt.NDArray[np.void]:
        """Real numbers need a copy. It is kept, since programs ask for one field at a time."""
        if (scale := self.get_scale()) == 1:
            return self._checked_array(data, dtype)
        copies: dict[np.dtype[np.void], npt.NDArray[np.void]] = self.__dict__.setdefault("_copies", {})
        if dtype not in copies:
            records = self._checked_array(data, dtype).astype(_REAL_DTYPES[dtype])
            _divide(records, scale)
            records.flags.writeable = False
            copies[dtype] = records
        return copies[dtype]

    def _complete(self, blobs: npt.NDArray[np.void], get_column: Callable[[str], GLib.Bytes]) -> npt.NDArray[np.void]:
        """Add the columns that the C struct has no field for, such as those of a fit."""
        names = {field: name for field, name in _FURTHER_COLUMNS.items() if self.has_blob_column(name)}
        further = {field: _as_array(get_column(name), np.dtype("f8")) for field, name in names.items()}
        return _append_fields(blobs, further) if further else blobs

    @property
    def source(self) -> str:
        return str(self.get_source())

    @property
    def width(self) -> int:
        return int(self.get_width())

    @property
    def height(self) -> int:
        return int(self.get_height())

    @property
    def scale(self) -> int:
        """Always 1. get_scale() is the scale of the C functions, such as get_threshold()."""
        return 1

    @property
    def threshold(self) -> float:
        threshold, scale = int(self._counted().get_threshold()), int(self.get_scale())
        return threshold if scale == 1 else threshold / scale

    @property
    def spot_size(self) -> float:
        return float(self.get_spot_size())

    @property
    def total(self) -> int:
        return int(self._counted().get_total())

    @property
    def stored(self) -> int:
        return int(self._counted().get_stored())

    @property
    def overflow(self) -> bool:
        return bool(self._counted().get_flags() & _module.Flags.OVERFLOW)

    @property
    def points(self) -> npt.NDArray[np.void]:
        """A read-only array with the fields of POINT_DTYPE, valid for as long as you keep it."""
        return self._in_own_units(self.get_point_bytes(), POINT_DTYPE)

    @property
    def noise(self) -> npt.NDArray[np.float64]:
        """The same of each point's noise; empty without auto-threshold=noise."""
        noise = self._checked_array(self.get_noise_bytes(), np.dtype(np.uint32)) / float(self.get_scale())
        noise.flags.writeable = False
        return noise

    point_noise = noise

    @property
    def blobs(self) -> npt.NDArray[np.void]:
        """The same of BLOB_DTYPE; empty without pixellistblobs or pixellistline. A track of 0 is none."""
        return self._complete(self._in_own_units(self.get_blob_bytes(), BLOB_DTYPE), self.get_blob_column)

    @property
    def tracks(self) -> npt.NDArray[np.void]:
        """The same of TRACK_DTYPE, by rising id; empty without pixellisttrack. A missed track's blob is -1."""
        return self._checked_array(self.get_track_bytes(), TRACK_DTYPE)

    @property
    def early_sightings(self) -> npt.NDArray[np.void]:
        """The same of SIGHTING_DTYPE: where the tracks that got their ids in this frame were seen before."""
        sightings = self._in_own_units(self.get_early_sighting_bytes(), SIGHTING_DTYPE)
        blobs = self._complete(stored := sightings["blob"], self.get_early_sighting_column)
        return sightings if blobs is stored else _append_fields(sightings, {"blob": blobs})

    @property
    def tracker_frame(self) -> int:
        """The number by which early sightings refer to this frame."""
        return int(self.get_tracker_frame())


class _MappedPoint(NamedTuple):
    frame_x: float
    frame_y: float


# In C a meta lives only as long as its buffer. So Python gets a copy, which lies on an empty buffer that it keeps
# alive, and which has the original's map as numbers. PyGObject cannot override a struct that has no GType, so the
# class is changed in place.
Meta: Any = _module.Meta
_parent_field, _result_field, _map_point_in_c = Meta.meta, Meta.result, Meta.map_point


def _get_parent(meta: Meta) -> Gst.Meta:
    parent = _parent_field.__get__(meta)
    parent._holder = meta._holder
    return parent


def _get_result(meta: Meta) -> Result:
    """The list, valid for as long as you keep it."""
    result: Result = _result_field.__get__(meta).ref()
    return result


def _map_point(meta: Meta, x: float, y: float) -> _MappedPoint:
    """Where a position in the frame that pixellist saw lies in the buffer's visible frame."""
    (xx, xy), (yx, yy) = meta._steps
    return _MappedPoint(xx * x + yx * y + meta._origin[0], xy * x + yy * y + meta._origin[1])


Meta.meta, Meta.result, Meta.map_point = property(_get_parent), property(_get_result), _map_point


def _copy_meta(borrowed: Optional[Meta]) -> Optional[Meta]:
    if borrowed is None:
        return None
    holder = Gst.Buffer.new()
    meta = _module.buffer_add_pixel_list_meta(holder, borrowed.result)
    origin, *ends = (_map_point_in_c(borrowed, x, y) for x, y in ((0, 0), (1, 0), (0, 1)))
    meta._holder, meta._origin = holder, origin
    meta._steps = [(x - origin[0], y - origin[1]) for x, y in ends]
    return meta


def buffer_add_pixel_list_meta(buffer: Gst.Buffer, result: Result) -> Optional[Meta]:
    """Attach a list to a writable buffer."""
    return _copy_meta(_module.buffer_add_pixel_list_meta(buffer, result))


def buffer_get_nth_pixel_list_meta(buffer: Gst.Buffer, index: int) -> Optional[Meta]:
    """Metas count in the order that they were added."""
    return _copy_meta(_module.buffer_get_nth_pixel_list_meta(buffer, index))


def buffer_get_pixel_list_meta(buffer: Gst.Buffer) -> Optional[Meta]:
    """The meta of the first pixellist element."""
    return buffer_get_nth_pixel_list_meta(buffer, 0)


def _borrow_metas(frame: Gst.Buffer | Gst.Sample) -> Iterator[Meta]:
    """The buffer's own metas, which must not outlive it."""
    buffer = frame.get_buffer() if isinstance(frame, Gst.Sample) else frame
    for index in itertools.count():
        if not (meta := _module.buffer_get_nth_pixel_list_meta(buffer, index)):
            return
        yield meta


def get_metas(frame: Gst.Buffer | Gst.Sample) -> list[Meta]:
    """The metas of a buffer or sample, valid for as long as you keep them."""
    return [meta for meta in map(_copy_meta, _borrow_metas(frame)) if meta]


def get_result(
    frame: Gst.Buffer | Gst.Sample, source: Optional[str] = None
) -> Optional[Result]:
    """The list of the first pixellist element, or of the one named source."""
    for meta in _borrow_metas(frame):
        result: Result = meta.result
        if source in (None, result.source):
            return result
    return None
