"""Rows as Parquet, through pyarrow. Such a file cannot be read without its footer, so room is kept for that."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from .._arrays import Array
from .._extras import require
from .._library import VERSION
from .._table import Table
from .writer import Writer

GROUP_ROWS = 65536
# More than the headers and the footer take for one column of one group, and for one column of the schema.
BYTES_PER_COLUMN = 384


class ParquetWriter(Writer):
    def __init__(self, path: Path, settings: dict[str, Any]) -> None:
        super().__init__(path)
        self._arrow = require("pyarrow", "pyarrow", f"Writing {path}")
        self._parquet = require("pyarrow.parquet", "pyarrow", f"Writing {path}")
        self._metadata = {"pixellist": json.dumps({"version": VERSION, "settings": settings})}
        self._writer: Any = None
        self._waiting: list[Table] = []
        self._footer_bytes = 4096 + 3 * len(self._metadata["pixellist"])

    def write(self, rows: Table) -> None:
        self._waiting.append(rows)
        if sum(map(len, self._waiting)) >= GROUP_ROWS:
            self._write_waiting()

    def _write_waiting(self) -> None:
        rows: Array = np.concatenate(self._waiting)
        self._waiting = []
        columns = {name: self._arrow.array(np.ascontiguousarray(rows[name])) for name in rows.dtype.names or ()}
        group = self._arrow.table(columns, metadata=self._metadata)
        texts = [name for name in columns if rows.dtype[name].kind == "U"]
        # The least and the greatest text of a group are stored too.
        overhead = BYTES_PER_COLUMN * len(columns) + 4 * sum(rows.dtype[name].itemsize for name in texts)
        if not self._writer:
            self._footer_bytes += overhead
            self._reserve(0)
            self._writer = self._parquet.ParquetWriter(self._get_file(), group.schema, use_dictionary=texts)
        for n_rows in (len(group) >> halvings for halvings in range(len(group).bit_length())):
            try:
                self._reserve(2 * overhead + group[:n_rows].nbytes * 5 // 4)
            except OSError as error:
                failure = error
                continue
            self._writer.write_table(group[:n_rows])
            self.n_rows, self._footer_bytes = self.n_rows + n_rows, self._footer_bytes + overhead
            if n_rows == len(group):
                return
            break
        if len(group):
            raise failure

    def _reserve(self, n_bytes: int) -> None:
        file = self._get_file()
        os.posix_fallocate(file.fileno(), file.tell(), n_bytes + self._footer_bytes)

    def close(self) -> None:
        try:
            if self._waiting:
                self._write_waiting()
        finally:
            if self._writer:
                self._writer.close()
                self._get_file().truncate()
            super().close()
