"""Decodes the pages of a TIFF series, which may lie in several files."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from .._arrays import Array


class PageReader:
    def __init__(self, path: Path, pages: Sequence[Any], resources: ExitStack) -> None:
        self._pages = pages

    def read(self, number: int) -> Array:
        values: Array = self._pages[number].asarray()
        return values
