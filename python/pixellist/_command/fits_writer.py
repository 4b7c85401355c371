"""Rows as a FITS binary table. astropy makes the headers, and the rows follow them as they come."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from .._extras import require
from .._library import VERSION
from .._table import Table
from .writer import Writer

BLOCK_BYTES = 2880
PRINTABLE = "".join(map(chr, range(32, 127)))


def _to_ascii(text: str) -> str:
    """FITS takes nothing else. Other characters are spelt as in a URL."""
    return quote(text, PRINTABLE, errors="backslashreplace")


class FitsWriter(Writer):
    """`names` are all the texts that a column may hold, since its width is fixed by the header."""

    def __init__(self, path: Path, settings: dict[str, Any], names: list[str]) -> None:
        super().__init__(path)
        self._fits = require("astropy.io.fits", "astropy", f"Writing {path}")
        self._settings, self._names = settings, {name: _to_ascii(name).encode() for name in names}
        self._headers: list[Any] = []

    def _make_headers(self, dtype: np.dtype[np.void]) -> None:
        units = [self._fits.PrimaryHDU(), self._fits.BinTableHDU(np.empty(0, dtype), name="PIXELLIST")]
        self._headers = [unit.header for unit in units]
        for header in self._headers:
            header["CREATOR"] = f"pixellist {VERSION}"
            header["COMMENT"] = "x and y count from 0, at the centre of the first pixel."
            for name, value in self._settings.items():
                header["HISTORY"] = _to_ascii(f"--{name.replace('_', '-')} {value}")

    def _encode_headers(self) -> bytes:
        self._headers[1]["NAXIS2"] = self.n_rows
        return "".join(header.tostring() for header in self._headers).encode()

    def write(self, rows: Table) -> None:
        text_type = f"S{max(map(len, self._names.values()))}"
        types = {name: rows.dtype[name] for name in rows.dtype.names or ()}
        stored = np.empty(
            len(rows), [(name, text_type if own.kind == "U" else own.newbyteorder(">")) for name, own in types.items()]
        )
        for name, own in types.items():
            if own.kind == "U":
                stored[name] = [self._names[text] for text in rows[name].tolist()]
            elif own.kind == "b":
                stored[name].view(np.uint8)[:] = np.where(rows[name], ord("T"), ord("F"))
            else:
                stored[name] = rows[name]
        if not self._headers:
            self._make_headers(stored.dtype)
            self._append(self._encode_headers())
        self._append_rows(stored.tobytes(), stored.itemsize)

    def _append_rows(self, data: bytes, row_bytes: int) -> None:
        """The file is whole after each call: its last block is filled up, and its header counts its rows."""
        start = len(self._encode_headers())
        self._take_back_to(start + self.n_rows * row_bytes)
        n_rows = self.n_rows + len(data) // row_bytes
        try:
            self._append(data + bytes(-(self._n_bytes + len(data)) % BLOCK_BYTES))
        except OSError:
            n_rows = min(n_rows, (self._n_bytes // BLOCK_BYTES * BLOCK_BYTES - start) // row_bytes)
            self._take_back_to(start + n_rows * row_bytes)
            self._append(bytes(-self._n_bytes % BLOCK_BYTES))
            raise
        finally:
            self.n_rows = n_rows
            os.pwrite(self._get_file().fileno(), self._encode_headers(), 0)
