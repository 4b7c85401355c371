"""The C library's structs and functions, as its headers declare them. Other threads run during each call."""

import ctypes
import enum
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any, Optional


class Error(ctypes.Structure):
    """GError"""

    _fields_ = [("domain", c_uint32), ("code", c_int), ("message", c_char_p)]


class Given(ctypes.Structure):
    """PxlGiven"""

    _fields_ = [("name", c_char_p), ("kind", c_int), ("number", c_double), ("text", c_char_p)]


class Array(ctypes.Structure):
    """PxlArray"""

    _fields_ = [
        ("data", c_void_p),
        ("stride_bytes", c_size_t),
        *((name, c_uint32) for name in ("width", "height", "type", "n_channels", "is_reversed", "is_big_endian")),
        ("masked", c_void_p),
        ("is_on_gpu", c_uint32),
        ("cuda_stream", c_void_p),
    ]


class Column(ctypes.Structure):
    """PxlColumn"""

    _fields_ = [
        ("name", c_char_p),
        *((name, c_uint32) for name in ("uses", "type", "offset", "bit")),
        ("compute", c_void_p),
        ("known_with", c_uint32),
    ]


class RecordField(ctypes.Structure):
    """PxlRecordField"""

    _fields_ = [("column", POINTER(Column)), ("offset", c_uint32), ("stored_bytes", c_uint32)]


class Choice(ctypes.Structure):
    """PxlChoice"""

    _fields_ = [("value", c_int), ("name", c_char_p), ("description", c_char_p)]


class Option(ctypes.Structure):
    """PxlOption"""

    _fields_ = [
        ("step", c_int),
        ("name", c_char_p),
        *((name, c_int) for name in ("timing", "type")),
        ("offset", c_size_t),
        *((name, c_double) for name in ("default_value", "least", "most")),
        ("choices", POINTER(Choice)),
        ("description", c_char_p),
    ]


class Figures(ctypes.Structure):
    """PxlFigures"""

    _fields_ = [
        ("frames", c_uint64),
        ("overflowed_frames", c_uint64),
        ("largest_total", c_uint32),
        *((name, c_char_p) for name in ("backend", "device", "input_path")),
        ("spot_size", c_double),
    ]


class Learnt(ctypes.Structure):
    """PxlLearnt"""

    _fields_ = [
        ("motion", c_char_p),
        *((name, c_double) for name in ("max_distance", "prediction_error", "steadiness", "flow_x", "flow_y")),
        ("jolts", c_uint64),
    ]


class Rows(ctypes.Structure):
    """PxlRows"""

    _fields_ = [
        ("n_rows", c_uint64),
        *((name, c_void_p) for name in ("frames", "x", "y", "z")),
        *((name, c_double) for name in ("scale", "volume")),
        ("stride", c_int64),
        ("blob_columns", c_void_p * 5),
    ]


class ResultView(ctypes.Structure):
    """PxlResultView"""

    _fields_ = [
        *((name, c_uint32) for name in ("width", "height", "flags", "total", "stored", "blobs_total", "blobs_stored")),
        *((name, c_uint32) for name in ("n_tracks", "n_sightings", "tracker_frame", "n_open_frames", "is_whole")),
        *((name, c_double) for name in ("threshold", "unit", "spot_size")),
        *((name, c_void_p) for name in ("points", "values", "noise", "blobs", "tracks", "sightings", "background")),
    ]


# Each of these has the members of the C enum with the same name, in their order.
ErrorCode = enum.IntEnum(
    "ErrorCode", "FRAME SETTINGS NOT_FOUND MEMORY TOO_LARGE BUILD DEVICE OPTION_NAME OPTION_TYPE OPTION_VALUE", start=0
)
WarningCode = enum.IntEnum(
    "WarningCode",
    "OVERFLOW BLOBS_OVERFLOW WHOLE_FRAME FAINT_FRAME NOTHING EVERYTHING NO_EFFECT PICTURE DEVICE TRACKS",
    start=0,
)
GivenKind = enum.IntEnum("GivenKind", "NOTHING BOOLEAN NUMBER TEXT IMAGE OTHER", start=0)
ColumnType = enum.IntEnum("ColumnType", "REAL COMPUTED MEASURED COUNT ID INDEX SUM PEAK BOX FLAG", start=0)
Step = enum.IntEnum("Step", "FINDER POINTS BLOBS TRACKS LINE OUTPUT", start=0)
OptionType = enum.IntEnum("OptionType", "BOOLEAN INT UINT REAL THRESHOLD CHOICE TEXT FILE IMAGE", start=0)
ColumnUses = enum.IntFlag("ColumnUses", "STANDARD FURTHER WITH_TRACK IF_KNOWN LAST_WITH_TRACK")
ResultFlags = enum.IntFlag(
    "ResultFlags",
    "OVERFLOW COUNT_ONLY NO_REFERENCE HAS_BLOBS BLOBS_OVERFLOW FAILED HAS_NOISE HAS_TRACKS "
    "OF_SPOTS HAS_MEASUREMENTS HAS_FIT HAS_APERTURE OF_OBJECTS",
)

# An installed module has its own copy of the library: from Meson in its folder, and from a wheel in one beside that.
# In a checkout, "meson devenv" shows the loader the built one.
_package = Path(__file__).parent
_copies = [folder / "libpixellist-python.so" for folder in (_package, _package.with_name(".pixellist.mesonpy.libs"))]
library = ctypes.CDLL(next((str(copy) for copy in _copies if copy.exists()), "libpixellist.so.0"))

_FAILS = POINTER(POINTER(Error))
_SIGNATURES: dict[str, tuple[Optional[type], list[Any]]] = {
    "array_finder_new": (c_void_p, [POINTER(Given), c_uint32, _FAILS]),
    "array_finder_free": (None, [c_void_p]),
    "array_finder_get_finder": (c_void_p, [c_void_p]),
    "array_finder_set_picture": (c_int, [c_void_p, c_int, POINTER(Array), c_char_p, _FAILS]),
    "array_finder_find": (c_void_p, [c_void_p, POINTER(Array), _FAILS]),
    "array_finder_read_background": (c_int, [c_void_p, POINTER(c_void_p), _FAILS]),
    "array_finder_reset": (None, [c_void_p]),
    "batch_new": (c_void_p, [c_void_p, c_double]),
    "batch_free": (None, [c_void_p]),
    "batch_give": (c_uint32, [c_void_p, POINTER(Array), c_uint64, c_uint32]),
    "batch_take": (c_void_p, [c_void_p, _FAILS]),
    "cuda_copy": (c_int, [c_void_p, c_void_p, c_size_t, c_void_p, _FAILS]),
    "finder_pop_warning": (c_void_p, [c_void_p, POINTER(c_int)]),
    "finder_get_figures": (Figures, [c_void_p]),
    "finder_get_learnt": (Learnt, [c_void_p]),
    "rows_link": (c_int, [POINTER(Rows), POINTER(Given), c_uint32, c_void_p, POINTER(c_void_p), _FAILS]),
    "result_unref": (None, [c_void_p]),
    "background_map_bytes": (c_size_t, [c_void_p]),
    "background_map_expand": (c_int, [c_char_p, c_int, c_void_p]),
    "binding_view_result": (c_int, [c_void_p, c_int, POINTER(ResultView), _FAILS]),
    "binding_write_records": (None, [c_void_p, c_int, POINTER(RecordField), c_uint32, c_void_p, c_size_t]),
    "binding_write_rows": (None, [c_void_p, c_int64, POINTER(RecordField), c_uint32, c_void_p, c_size_t]),
    "binding_get_version": (c_char_p, []),
    "binding_get_option": (POINTER(Option), [c_uint32]),
    "binding_get_column": (POINTER(Column), [c_int, c_uint32]),
    "binding_free": (None, [c_void_p]),
    "binding_free_error": (None, [POINTER(Error)]),
}
for _name, (_result, _arguments) in _SIGNATURES.items():
    _function = getattr(library, "pxl_" + _name)
    _function.restype, _function.argtypes = _result, _arguments

VERSION: str = library.pxl_binding_get_version().decode()


def take_text(address: int) -> str:
    """A string that the library has handed over. This frees it."""
    text = ctypes.string_at(address).decode(errors="replace")
    library.pxl_binding_free(address)
    return text


class Owned:
    """An object of the library's, which is freed with this."""

    def __init__(self, address: int, free: Any) -> None:
        self._as_parameter_, self._free = c_void_p(address), free

    def __del__(self) -> None:
        self._free(self._as_parameter_)
