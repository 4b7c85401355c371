"""Takes each input through a finder into the table, and keeps count for the closing line."""

import contextlib
import sys
from pathlib import Path
from typing import Optional

import numpy as np

from .._batch import find_each
from .._errors import PixelListError
from .._files import Recording
from .._finder import Finder
from .._library import ResultFlags
from .._progress import Progress
from .._table import Table, to_table
from .arguments import Job, spell_as_options
from .preview import MAX_PANELS, Panel
from .rows import Rows
from .targets import to_cell
from .writer import Writer

# What bad input or a failing device raises. Anything else is a fault of ours, and deserves its traceback.
FAILURES = (OSError, ValueError, TypeError, ImportError, MemoryError, PixelListError)


class CannotWrite(Exception):
    """Its cause is the OSError, which is kept apart from those of reading."""


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"


class Run:
    def __init__(self, job: Job, writer: Writer) -> None:
        self._job, self._writer = job, writer
        self._progress: Optional[Progress] = None
        self.panels: list[Panel] = []
        # The signal that has asked for a stop, or 0.
        self.signal = 0
        self.has_failed = False
        self.n_frames = 0
        self._n_inputs = self._n_found = self._n_tracks = 0
        self._spot_sizes: list[float] = []
        self._devices: dict[str, None] = {}
        self._description = ""

    def say(self, text: str) -> None:
        if self._progress:
            self._progress.hide()
        print(f"pixellist: {spell_as_options(text)}", file=sys.stderr)

    def fail(self, error: BaseException, path: str = "") -> None:
        text = str(error) or "There is too little memory. Give smaller frames, or a region with --roi-width."
        self.say(f"error: {text}" if path.rstrip("/").removeprefix("./") in text else f"error: {path}: {text}")
        self.has_failed = True

    def _write(self, rows: Rows, path: str, panel: Optional[Panel], is_last: bool) -> None:
        piece, sightings = rows.take(is_last)
        if panel and sightings is not None:
            panel.add_sightings(sightings)
        if piece is None:
            return
        if self._progress and not self._job.output:
            self._progress.hide()
        try:
            self._writer.write(_with_file(piece, path) if len(self._job.paths) > 1 else piece)
        except OSError as error:
            raise CannotWrite from error

    def take_input(self, path: str, recording: Recording, finder: Finder) -> None:
        """The rows of the frames before a failure or a signal are still written."""
        rows = Rows(self._job.rows, bool(self._job.keywords.get("track")), recording)
        panel = Panel(Path(to_cell(path)).name) if self._job.preview and len(self.panels) < MAX_PANELS else None
        self.panels += [panel] if panel else []
        self._n_inputs, self._description = self._n_inputs + 1, recording.description
        self._progress = Progress(len(recording), recording.path.name[-30:])
        last_id, spot_size = 0, 0.0
        try:
            with contextlib.closing(find_each(finder, recording)) as each:
                for found in each:
                    result = found.result
                    self.n_frames += 1
                    self._n_found += result.stored if self._job.rows == "points" else len(result.blobs)
                    if result.get_flags() & ResultFlags.HAS_TRACKS and len(result.tracks):
                        last_id = max(last_id, int(result.tracks["id"][-1]))
                    spot_size = result.spot_size
                    self._progress.advance()
                    if panel:
                        panel.add_frame(found)
                    if rows.add(found.number, result):
                        self._write(rows, path, panel, is_last=False)
                    if self.signal:
                        break
        except FAILURES as error:
            self.fail(error, path)
        finally:
            self._progress.close()
            self._progress = None
            self._n_tracks += last_id
            self._spot_sizes += [spot_size] if spot_size else []
            if (stats := finder.stats)["backend"] != "none":
                self._devices[f"{'the CPU' if stats['backend'] == 'cpu' else 'OpenCL'} ({stats['device']})"] = None
        self._write(rows, path, panel, is_last=True)

    def describe(self) -> str:
        """What was found and in what, the spot size, and the device."""
        thing = {"spots": "spot", "objects": "object"}.get(self._job.keywords["detect"], "blob")
        found = _count(self._n_found, "point" if self._job.rows == "points" else thing)
        if self._job.keywords.get("track"):
            found += f" and {_count(self._n_tracks, 'track')}"
        source = f"of {self._n_inputs} inputs" if self._n_inputs > 1 else f"({self._description})"
        parts = [f"{found} in {_count(self.n_frames, 'frame')} {source}"]
        if self._spot_sizes:
            least, most = min(self._spot_sizes), max(self._spot_sizes)
            parts.append(f"spot size {least:g}{f' to {most:g}' * (most > least)} px")
        elif self._job.keywords["detect"] == "spots":
            parts.append("spot size unknown")
        return ", ".join([*parts, *(f"on {device}" for device in self._devices)])


def _with_file(piece: Table, path: str) -> Table:
    columns = {name: piece[name] for name in piece.dtype.names or ()}
    return to_table({"file": np.full(len(piece), to_cell(path)), **columns})
