"""Points and blobs as numpy arrays: the PyGObject override of GstPixelList.

    result = GstPixelList.get_result(sample)
    result.points["x"], result.blobs["sum"], result.total, result.overflow
"""

from typing import Any, Optional

import numpy as np
import numpy.typing as npt
from gi.module import get_introspection_module
from gi.overrides import override
from gi.repository import GLib, Gst

_module: Any = get_introspection_module("GstPixelList")

__all__ = ["BLOB_DTYPE", "POINT_DTYPE", "Result", "get_metas", "get_result"]

POINT_DTYPE = np.dtype([("x", "u2"), ("y", "u2"), ("value", "i4")])
BLOB_DTYPE = np.dtype(
    {
        "names": ["x", "y", "angle", "elongation", "sum", "area", "peak", "box", "flags"],
        "formats": ["f8", "f8", "f8", "f8", "u8", "u4", "i4", "4u2", "u4"],
        "itemsize": 80,
    }
)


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


def _as_array(data: GLib.Bytes, dtype: np.dtype[np.void]) -> npt.NDArray[np.void]:
    if data.get_size() == 0:
        return np.empty(0, dtype)
    return np.asarray(_Memory(data)).view(dtype)


@override
class Result(_module.Result):  # type: ignore[misc]
    """One frame's list. If the device failed, reading it raises GLib.Error."""

    def _waited(self) -> Any:
        self.wait()
        return self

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
    def threshold(self) -> int:
        return int(self._waited().get_threshold())

    @property
    def total(self) -> int:
        return int(self._waited().get_total())

    @property
    def stored(self) -> int:
        return int(self._waited().get_stored())

    @property
    def overflow(self) -> bool:
        return bool(self._waited().get_flags() & _module.Flags.OVERFLOW)

    @property
    def points(self) -> npt.NDArray[np.void]:
        """A read-only array of POINT_DTYPE, valid for as long as you keep it."""
        return _as_array(self._waited().get_point_bytes(), POINT_DTYPE)

    @property
    def blobs(self) -> npt.NDArray[np.void]:
        """The same of BLOB_DTYPE; empty without pixellistblobs."""
        return _as_array(self.get_blob_bytes(), BLOB_DTYPE)


def get_metas(frame: Gst.Buffer | Gst.Sample) -> list[Any]:
    """The metas of a buffer or sample. Use them only while you hold that."""
    buffer = frame.get_buffer() if isinstance(frame, Gst.Sample) else frame
    metas: list[Any] = []
    while meta := _module.buffer_get_nth_pixel_list_meta(buffer, len(metas)):
        metas.append(meta)
    return metas


def get_result(
    frame: Gst.Buffer | Gst.Sample, source: Optional[str] = None
) -> Optional[Result]:
    """The list of the first pixellist element, or of the one named source."""
    for meta in get_metas(frame):
        result: Result = meta.result.ref()
        if source in (None, result.source):
            return result
    return None
