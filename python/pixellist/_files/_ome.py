"""Finds the files of an OME-TIFF set. Its XML lists them, and lies in each of them, in one, or in a companion file."""

import html
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Optional

from .._extras import require
from ._refusal import FileError, blaming, quietly

SECONDS = {"s": 1.0, "ms": 1e-3, "µs": 1e-6, "min": 60.0, "h": 3600.0}


def _find_values(xml: str, attribute: str) -> list[str]:
    return list(dict.fromkeys(html.unescape(value) for _, value in re.findall(rf"\s{attribute}=([\"'])(.*?)\1", xml)))


def _read_master(path: Path, master: Path) -> str:
    if not master.is_file():
        raise FileError(f"{path} is part of a set that {master.name} describes. Put that file beside it.")
    if master.name.lower().endswith((".ome", ".xml")):
        xml = master.read_text("utf-8")
    else:
        xml = require("tifffile", "tifffile", f"Reading {path}").tiffcomment(master)
    # tifffile would take the master's UUID for that of the file that it has open.
    return re.sub(r"(<(?:\w+:)?OME\b[^>]*?)\sUUID=[\"'][^\"']*.", r"\1", xml, count=1)


def load_ome_set(path: Path, tiff: Any) -> tuple[tuple[Path, ...], Optional[float]]:
    """Give tifffile the whole set's XML. Returns the files, which are only `path` in any other TIFF, and the rate."""
    if not (xml := tiff.ome_metadata):
        return (path,), None
    masters = [path.parent / name for name in _find_values(xml, "MetadataFile")]
    if masters:
        xml = _read_master(path, masters[0])
    parts = _find_values("".join(re.findall(r"<(?:\w+:)?UUID\s[^>]*>", xml)), "FileName")
    if len(parts) < 2:
        # A lone file may have been renamed since it listed itself.
        xml, parts = re.sub(r"<((?:\w+:)?UUID)\s[^>]*>[^<]*</\1>", "", xml), []
    tiff.pages[0].description = xml
    # tifffile would go by Micro-Manager's own index, which does not show that a file is missing.
    tiff.is_mmstack = False

    steps, units = _find_values(xml, "TimeIncrement"), _find_values(xml, "TimeIncrementUnit") or ["s"]
    interval = float(steps[0]) * SECONDS.get(units[0], 0) if len(steps) == 1 else 0
    files = dict.fromkeys([path, *masters, *(path.parent / name for name in parts)])
    return tuple(files), 1 / interval if interval > 0 else None


def list_ome_set(path: Path) -> tuple[Path, ...]:
    """A damaged file is a set of one. It is reported if it turns out to be one of the frames."""
    tifffile = require("tifffile", "tifffile", f"Reading {path}")
    with suppress(FileError), blaming(path), quietly(), tifffile.TiffFile(path) as tiff:
        return load_ome_set(path, tiff)[0]
    return (path,)
