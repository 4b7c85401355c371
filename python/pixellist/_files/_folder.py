"""Reads a folder of numbered files as one recording, with one file open at a time."""

import bisect
import itertools
from contextlib import ExitStack
from pathlib import Path
from typing import Optional

from .._arrays import Array
from ._choice import Choice, ask_z_or_time, choose_frames, pick
from ._formats import open_file
from ._names import choose_series, list_series, number_frames, split_by
from ._refusal import FileError
from ._stack import Frames


def _choose_files(folder: Path, choice: Choice) -> tuple[list[Path], Choice, list[str]]:
    """The choices that the names do not answer are returned, for each file to answer."""
    found = list_series(folder)
    longest = max(found.values(), key=len)
    if len(split_by(longest, "series")) > 1 or sum(2 * len(paths) > len(longest) for paths in found.values()) > 1:
        paths, notes = choose_series(folder, choice.series)
        choice = choice._replace(series=None)
    else:
        paths, notes = choose_series(folder, None)
    if len(channels := split_by(paths, "channel")) > 1:
        paths, choice = channels[pick(folder, "channel", choice.channel, len(channels))], choice._replace(channel=None)
    if len(slices := split_by(paths, "z")) > 1:
        n_times = min(map(len, slices))
        if choice.z is None and choice.time is None:
            raise ask_z_or_time(folder, len(slices), n_times)
        if choice.z is None:
            paths = [each[pick(folder, "time", choice.time, n_times)] for each in slices]
            return paths, choice._replace(time=None), notes
        paths, choice = slices[pick(folder, "z", choice.z, len(slices))], choice._replace(z=None)
    return paths, choice, notes


class _Files:
    """Keeps the file that was last asked for open."""

    def __init__(self, choice: Choice, resources: ExitStack) -> None:
        self._choice, self._resources = choice, resources.enter_context(ExitStack())
        self._last: Optional[tuple[Path, Frames]] = None

    def open(self, path: Path) -> Frames:
        if self._last is None or self._last[0] != path:
            self._last = None
            self._resources.close()
            self._last = path, choose_frames(path, open_file(path, self._choice.series, self._resources), self._choice)
        return self._last[1]


def open_folder(folder: Path, choice: Choice, resources: ExitStack) -> Frames:
    paths, inner, notes = _choose_files(folder, choice)
    files = _Files(inner, resources)
    first = files.open(paths[0])
    size = first.read(0).shape[:2]
    if len(first.numbers) == 1:
        numbers, gaps = number_frames(folder, paths)
        counts = [1] * len(paths)
    else:
        counts, gaps = [len(files.open(path).numbers) for path in paths], []
        numbers = range(sum(counts))
    starts = [0, *itertools.accumulate(counts)]

    def read(place: int) -> Array:
        number = bisect.bisect_right(starts, place) - 1
        frame = files.open(paths[number]).read(place - starts[number])
        if frame.shape[:2] != size:
            raise FileError(f"{paths[number]} has another size than {paths[0].name}. Give frames of one size.")
        return frame

    description = f"folder of {first.description}"
    return Frames(numbers, read, description, first.is_rgb, first.fps, tuple(paths), (*notes, *gaps))
