"""What the writers of all formats share. Each leaves a valid file of whole rows, also when the disk is full."""

import abc
import io
import os
import stat
import sys
from pathlib import Path
from typing import Optional

from .._table import Table


class Writer(abc.ABC):
    """The file is made with the first rows, so a run that fails before those leaves an older file as it is.

    n_rows counts the rows that are safely in the file. After an OSError from write(), only close() may be called.
    """

    def __init__(self, path: Optional[Path]) -> None:
        self.path, self.n_rows = path, 0
        self._file: Optional[io.FileIO] = None
        # How many bytes have been appended.
        self._n_bytes = 0

    @abc.abstractmethod
    def write(self, rows: Table) -> None:
        """All pieces have the same columns."""

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _get_file(self) -> io.FileIO:
        if not self._file:
            self._file = io.FileIO(self.path, "w") if self.path else io.FileIO(sys.stdout.fileno(), "w", closefd=False)
        return self._file

    def _append(self, data: bytes) -> None:
        left = memoryview(data)
        while left:
            n_written = os.write(self._get_file().fileno(), left)
            self._n_bytes, left = self._n_bytes + n_written, left[n_written:]

    def _take_back_to(self, n_bytes: int) -> None:
        """Drops what was appended after so many bytes. A pipe or a device cannot give anything back."""
        file = self._get_file()
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            file.truncate(file.seek(n_bytes - self._n_bytes, os.SEEK_CUR))
        self._n_bytes = n_bytes
