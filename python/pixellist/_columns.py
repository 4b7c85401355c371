"""numpy's types for the library's records. Those of blobs and tracks are made from its tables of columns."""

import ctypes
import functools
import itertools
from typing import Any

import numpy as np

from ._library import Column, ColumnType, RecordField, library

FORMATS: dict[int, str] = {
    ColumnType.REAL: "f8",
    ColumnType.COUNT: "u4",
    ColumnType.ID: "u4",
    ColumnType.INDEX: "i4",
    ColumnType.SUM: "u8",
    ColumnType.PEAK: "i4",
    ColumnType.BOX: "4u2",
    ColumnType.FLAG: "u4",
}


def _get_table(of_tracks: bool) -> dict[str, Column]:
    rows = itertools.takewhile(bool, (library.pxl_binding_get_column(of_tracks, i) for i in itertools.count()))
    return {row[0].name.decode().replace("-", "_"): row[0] for row in rows}


def _make_view(table: dict[str, Column], itemsize: int) -> np.dtype[np.void]:
    """The stored columns as they lie. All flags share one field."""
    stored = [(name, column) for name, column in table.items() if column.type in FORMATS]
    fields: dict[str, Any] = {
        "flags" if column.type == ColumnType.FLAG else name: (FORMATS[column.type], column.offset)
        for name, column in sorted(stored, key=lambda item: int(item[1].offset))
    }
    formats, offsets = zip(*fields.values())
    return np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": itemsize})


BLOB_COLUMNS = _get_table(of_tracks=False)
BLOB_FLAGS: dict[str, int] = {name: row.bit for name, row in BLOB_COLUMNS.items() if row.type == ColumnType.FLAG}
# These have to be asked for as real numbers where values are not whole.
SCALED = [name for name, row in BLOB_COLUMNS.items() if row.type in (ColumnType.SUM, ColumnType.PEAK)]

POINT_DTYPE = np.dtype([("x", "u2"), ("y", "u2"), ("value", "i4")])
REAL_POINT_DTYPE = np.dtype([("x", "u2"), ("y", "u2"), ("value", "f8")])
BLOB_DTYPE = _make_view(BLOB_COLUMNS, 80)
TRACK_DTYPE = _make_view(_get_table(of_tracks=True), 64)
SIGHTING_DTYPE = np.dtype(
    {
        "names": ["track", "blob", "frame"],
        "formats": [TRACK_DTYPE, BLOB_DTYPE, "u4"],
        "offsets": [0, TRACK_DTYPE.itemsize, TRACK_DTYPE.itemsize + BLOB_DTYPE.itemsize],
        "itemsize": 152,
    }
)


def is_known(name: str, flags: int) -> bool:
    """Whether a result with these flags has that column of blobs."""
    return not BLOB_COLUMNS[name].known_with or bool(BLOB_COLUMNS[name].known_with & flags)


@functools.cache
def list_unstored(flags: int) -> list[str]:
    """The columns of such a result that a blob's record has no field for."""
    return [name for name, row in BLOB_COLUMNS.items() if row.type not in FORMATS and is_known(name, flags)]


def make_blob_dtype(real_names: list[str]) -> np.dtype[np.void]:
    """The type of blobs in which these columns are real numbers, whether they are stored or not."""
    formats = {name: BLOB_DTYPE[name] for name in BLOB_DTYPE.names or ()} | dict.fromkeys(real_names, np.dtype("f8"))
    return np.dtype(list(formats.items()))


@functools.cache
def describe_blob_records(flags: int, is_whole: bool) -> tuple[np.dtype[np.void], "ctypes.Array[RecordField]"]:
    """The type of such a result's blobs, and the fields by which the library writes them, if it stores another."""
    real_names = list_unstored(flags) + ([] if is_whole else SCALED)
    if not real_names:
        return BLOB_DTYPE, (RecordField * 0)()
    dtype = make_blob_dtype(real_names)
    # Any flag's column shows where they all are.
    columns = BLOB_COLUMNS | {"flags": BLOB_COLUMNS["touches_edge"]}
    fields = [
        RecordField(ctypes.pointer(columns[name]), offset, 0 if name in real_names else own.itemsize)
        for name, (own, offset, *_) in (dtype.fields or {}).items()
    ]
    return dtype, (RecordField * len(fields))(*fields)
