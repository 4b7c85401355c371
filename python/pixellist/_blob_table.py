"""The table of one finder's blobs, which the library writes in place.

On many cores a small frame takes less time than table() spends on its result."""

import ctypes
from collections.abc import Iterable

import numpy as np

from ._columns import BLOB_COLUMNS
from ._library import RecordField, library
from ._result import Result
from ._table import BOX, Table, tabulate


def _describe_row(dtype: np.dtype[np.void]) -> "ctypes.Array[RecordField]":
    """All but its frame. A box's columns follow one another, and are written together."""
    offsets = {name: field[1] for name, field in (dtype.fields or {}).items() if name not in ("frame", *BOX[1:])}
    offsets["box"] = offsets.pop(BOX[0])
    fields = [RecordField(ctypes.pointer(BLOB_COLUMNS[name]), offset) for name, offset in offsets.items()]
    return (RecordField * len(fields))(*fields)


def tabulate_blobs(results: Iterable[tuple[int, Result]]) -> Table:
    """As tabulate(). The first result gives the columns, which its finder's settings decide."""
    rest = iter(results)
    first = next(rest, None)
    rows = np.array(tabulate([first] if first else [], "blobs"))
    fields, n_rows = _describe_row(rows.dtype), len(rows)
    address = rows.ctypes.data
    for frame, result in rest:
        end = n_rows + result._view.blobs_stored
        if end > len(rows):
            rows.resize(end + end // 8, refcheck=False)
            address = rows.ctypes.data
        start = address + n_rows * rows.itemsize
        library.pxl_binding_write_rows(result._owned, frame, fields, len(fields), start, rows.itemsize)
        n_rows = end
    rows.resize(n_rows, refcheck=False)
    table: Table = rows.view(np.recarray)
    return table
