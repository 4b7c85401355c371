"""Reads a folder of numbered files as one recording, with one file open at a time."""

import bisect
import itertools
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Optional

from .._arrays import Array
from ._choice import Choice, ask_z_or_time, choose_frames, pick
from ._formats import open_file
from ._names import choose_series, number_files, split_by
from ._refusal import FileError
from ._stack import Frames


def _choose_files(folder: Path, choice: Choice) -> tuple[list[Path], Choice, list[str]]:
    """The choices that the names do not answer are returned, for each file to answer."""
    paths, series, notes = choose_series(folder, choice.series)
    choice = choice._replace(series=series)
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
    """Files of many frames follow one another, unless each is the slices of one time point."""
    paths, choice, notes = _choose_files(folder, choice)
    with ExitStack() as probing:
        stack = open_file(paths[0], choice.series, probing)
    axes = {axis: size for axis, size in zip(stack.axes, stack.shape) if size > 1}
    if choice.time is not None and "T" not in axes and len(paths) > 1:
        paths, choice = [paths[pick(folder, "time", choice.time, len(paths))]], choice._replace(time=None)

    files = _Files(choice, resources)
    first = files.open(paths[0])
    size, length = first.read(0).shape[:2], len(first.numbers)
    # Single pictures are not all opened to count them, since there may be a million.
    opened = map(files.open, paths if length > 1 or len(first.files) > 1 else [])
    contents = [(len(frames.numbers), frames.files) for frames in opened] or [(1, (path,)) for path in paths]
    counts = [count for count, _ in contents]
    if "Z" in axes and "T" not in axes and choice.z is None and len(paths) > 1 and len(set(counts)) == 1:
        raise ask_z_or_time(folder, length, len(paths))

    file_numbers, step, number_notes = number_files(folder, paths)
    starts = [0, *itertools.accumulate(counts)]
    # A missing file is taken to be as long as the first.
    skips = [(number - place) * length for place, number in enumerate(file_numbers)]
    numbers: Sequence[int] = range(starts[-1])
    if any(skips):
        numbers = [skip + n for skip, start, stop in zip(skips, starts, starts[1:]) for n in range(start, stop)]
    if step > 1 and length == 1:
        numbers = [step * number for number in numbers]
        number_notes.append(f"The numbers in the names of {folder} rise by {step}, so its frames are {step} apart.")

    def read(place: int) -> Array:
        number = bisect.bisect_right(starts, place) - 1
        path, frames = paths[number], files.open(paths[number])
        if len(frames.numbers) != counts[number]:
            raise FileError(f"{path} has {len(frames.numbers)} frames, unlike {paths[0].name}. Open it by itself.")
        if (frame := frames.read(place - starts[number])).shape[:2] != size:
            raise FileError(f"{path} has another size than {paths[0].name}. Give frames of one size.")
        return frame

    every_file = tuple(path for _, members in contents for path in members)
    description = first.description if len(paths) == 1 else f"folder of {first.description}"
    return Frames(numbers, read, description, first.is_rgb, first.fps, every_file, (*notes, *number_notes))
