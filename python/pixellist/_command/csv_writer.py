"""Rows as CSV in UTF-8. As in pixellistenc's, flags are true or false and a missing number is an empty field."""

import bisect
import itertools

import numpy as np

from .._arrays import Array
from .._table import Table
from .writer import Writer

# Python's objects take many times the memory of the numbers, so only this many rows become text at once.
ROWS_AT_ONCE = 8192


def _quote(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',;\t"\r\n') else text


def _to_fields(column: Array) -> list[str]:
    """A real number gets the fewest digits that read back as the same one."""
    if column.dtype.kind == "b":
        return list(map(("false", "true").__getitem__, column.tolist()))
    if column.dtype.kind == "U":
        quoted = {text: _quote(text) for text in set(column.tolist())}
        return list(map(quoted.__getitem__, column.tolist()))
    fields = list(map(repr, column.tolist()))
    for row in np.flatnonzero(np.isnan(column)):
        fields[row] = ""
    return fields


class CsvWriter(Writer):
    def write(self, rows: Table) -> None:
        names = rows.dtype.names or ()
        if self._n_bytes == 0:
            self._append_lines([",".join(names)], are_rows=False)
        for start in range(0, len(rows), ROWS_AT_ONCE):
            columns = [_to_fields(rows[name][start : start + ROWS_AT_ONCE]) for name in names]
            self._append_lines(list(map(",".join, zip(*columns))), are_rows=True)

    def _append_lines(self, lines: list[str], are_rows: bool) -> None:
        start, n_whole = self._n_bytes, len(lines)
        try:
            self._append("\n".join([*lines, ""]).encode())
        except OSError:
            ends = list(itertools.accumulate((len(line.encode()) + 1 for line in lines), initial=start))
            n_whole = bisect.bisect_right(ends, self._n_bytes) - 1
            self._take_back_to(ends[n_whole])
            raise
        finally:
            self.n_rows += n_whole * are_rows
