"""Checks where the table and the preview are to go, before any work is done."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Optional

from .arguments import Job
from .csv_writer import CsvWriter
from .fits_writer import FitsWriter
from .parquet_writer import ParquetWriter
from .writer import Writer

FITS_ENDINGS = (".fits", ".fit", ".fts")
# A name with no ending may be that of a pipe or a device.
TABLE_ENDINGS = (".csv", ".txt", "", ".parquet", *FITS_ENDINGS)
PICTURE_ENDINGS = (".png", ".pdf", ".svg")


def to_cell(path: str) -> str:
    """The same path in a form that a spreadsheet does not take for a formula, a number or a date."""
    text = os.fsencode(path).decode(errors="backslashreplace")
    return text if re.fullmatch(r"(\.{0,2}/.*|[^\W\d].*(\.[^\W\d]\w*|/))", text, re.S) else f"./{text}"


def _is_our_own(path: Path) -> bool:
    """Previews and FITS tables name their maker near their start."""
    with path.open("rb") as file:
        start = file.read(4096)
    return not start or b"pixellist " in start


def _check_target(option: str, target: Path, endings: tuple[str, ...], inputs: Iterable[Path]) -> None:
    if target.is_dir() or not target.parent.is_dir():
        cause = "is a folder" if target.is_dir() else "lies in a folder that does not exist"
        raise ValueError(f"{option} {target} {cause}. Give the name of a file in a folder that exists.")
    for source in inputs if target.is_file() else ():
        if source.exists() and source.samefile(target):
            raise ValueError(f"{option} {target} would replace an input. Give another name.")
        # The shell makes that of "-o *.fits", whose first file is then not among the inputs.
        is_alike = source.suffix.lower() == target.suffix.lower() and source.parent == target.parent
        if is_alike and not _is_our_own(target):
            raise ValueError(f"{option} {target} would replace a file like the inputs. Delete it, or give another.")
    if target.suffix.lower() not in endings:
        known = ", ".join(filter(None, endings))
        raise ValueError(f"{option} {target} has an ending of no format that can be written. Use one of {known}.")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise ValueError(f"{option} {target} may not be written. Give another name, or change the permissions.")


def check_targets(job: Job, files: Iterable[Path]) -> None:
    """`files` are those that the frames come from."""
    pictures = (value for name, value in job.keywords.items() if name.endswith("_location"))
    inputs = [*map(Path, (*job.paths, *pictures)), *files]
    targets: list[tuple[str, Optional[Path], tuple[str, ...]]]
    targets = [("-o", job.output, TABLE_ENDINGS), ("--preview", job.preview, PICTURE_ENDINGS)]
    for option, target, endings in targets:
        if target:
            _check_target(option, target, endings, inputs)


def make_writer(job: Job) -> Writer:
    ending = job.output.suffix.lower() if job.output else ""
    settings = {name: value for name, value in (job.keywords | job.choice).items() if value is not None}
    settings["rows"] = job.rows
    if job.output and ending == ".parquet":
        return ParquetWriter(job.output, settings)
    if job.output and ending in FITS_ENDINGS:
        return FitsWriter(job.output, settings, [to_cell(path) for path in job.paths])
    return CsvWriter(job.output)
