"""Many frames through one finder, on every core."""

import collections
import contextlib
import itertools
import os
from collections.abc import Generator, Iterable, Iterator, Sized
from typing import Any, Literal, NamedTuple

import numpy as np
import numpy.typing as npt

from ._arrays import Frame, describe_stack, get_masked, to_frame
from ._blob_table import tabulate_blobs
from ._errors import call, warn
from ._files import Recording, open_recording
from ._finder import Finder
from ._gpu_arrays import is_on_gpu
from ._library import Owned, library
from ._progress import Progress
from ._result import Result
from ._summaries import fill_times
from ._table import Table, tabulate

MAX_SKIPPED = 2**31 - 1
NO_TIME = 2**64 - 1


class Found(NamedTuple):
    """A frame's number, its image and its result."""

    number: int
    image: npt.ArrayLike
    result: Result


class _Placed(NamedTuple):
    """An image with its number, its timestamp, and how many frames are missing before it.

    Unless it is fleeting, it stays as it is when the next one is asked for."""

    number: int
    image: npt.ArrayLike
    timestamp: int = NO_TIME
    n_skipped: int = 0
    is_fleeting: bool = False


def _copy(image: npt.ArrayLike) -> npt.ArrayLike:
    array, masked = np.array(image), get_masked(image)
    if masked is None:
        return array
    hidden = np.broadcast_to(masked[..., np.newaxis] if array.ndim == 3 else masked, array.shape)
    return np.ma.MaskedArray(array, hidden.copy())  # type: ignore[no-untyped-call]


def _place_recording(recording: Recording) -> tuple[Iterator[_Placed], float]:
    """Its frames, and the nominal time between them in nanoseconds, or 0."""
    steps = np.diff(recording.numbers).astype(int)
    stride = max(int(np.gcd.reduce(steps)), 1)
    skipped = [0, *np.minimum(steps // stride - 1, MAX_SKIPPED).tolist()]
    timestamps = itertools.repeat(NO_TIME) if recording._timestamps is None else map(int, recording._timestamps)
    placed = map(_Placed, map(int, recording.numbers), recording, timestamps, skipped)
    return placed, 1e9 * stride / recording.fps if recording.fps else 0.0


def _place_images(frames: Iterable[npt.ArrayLike]) -> Iterator[_Placed]:
    # A generator may fill one array again and again.
    is_stable = isinstance(frames, (np.ndarray, list, tuple)) or is_on_gpu(frames)
    for number, image in enumerate(frames):
        if is_stable or is_on_gpu(image):
            yield _Placed(number, image, is_fleeting=not is_stable)
        else:
            yield _Placed(number, _copy(image) if np.ndim(image) else image)


def find_each(finder: Finder, frames: Iterable[npt.ArrayLike]) -> Generator[Found, None, None]:
    """What the finder gives for each frame, in order. If a frame cannot be read, those before it still come."""
    given: collections.deque[tuple[int, npt.ArrayLike, Frame]] = collections.deque()

    def take() -> Found:
        owned = Owned(call(library.pxl_batch_take, address), library.pxl_result_unref)
        number, image, _ = given.popleft()
        for _, text in finder._pop_warnings():
            warn(text)
        return Found(number, image, Result(owned, None))

    placed, period = _place_recording(frames) if isinstance(frames, Recording) else (_place_images(frames), 0.0)
    described = describe_stack(frames)
    address = library.pxl_batch_new(finder._owned, period)
    try:
        failure = None
        while True:
            try:
                number, image, timestamp, n_skipped, is_fleeting = next(placed)
                frame = next(described) if described else to_frame(image, finder._remembers_types)
            except StopIteration:
                break
            except Exception as error:
                failure = error
                break
            given.append((number, image, frame))
            n_due = library.pxl_batch_give(address, frame.described, timestamp, n_skipped)
            for _ in range(len(given) if is_fleeting else n_due):
                yield take()
        while given:
            yield take()
        if failure:
            raise failure
    finally:
        library.pxl_batch_free(address)


def _to_frames(frames: Any) -> Iterable[npt.ArrayLike]:
    """One grey image counts as one frame."""
    if isinstance(frames, (str, os.PathLike)):
        return open_recording(frames)
    shape: tuple[int, ...] = getattr(frames, "shape", ())
    if len(shape) == 2:
        return [frames]
    if len(shape) == 3 and shape[2] in (3, 4):
        raise ValueError(
            f"frames has the shape {shape}, as one colour image has. Give that as [image], or frames that are so "
            "narrow as list(frames)."
        )
    if not isinstance(frames, Iterable) and not hasattr(frames, "__getitem__"):
        raise TypeError(f"frames is of type {type(frames).__name__}. Give an array of frames, or an iterable of them.")
    iterable: Iterable[npt.ArrayLike] = frames
    return iterable


def batch(
    frames: Iterable[npt.ArrayLike],
    *,
    rows: Literal["blobs", "points", "tracks", "summaries"] = "blobs",
    missed: bool = False,
    **keywords: Any,
) -> Table:
    """The table() of what one Finder(**keywords) finds in these frames, on every core.

        spots = pandas.DataFrame(pixellist.batch(stack, detect="spots", fit="gaussian"))

    The frames are an array whose first axis counts them, any iterable of images, or what open() returns. The last
    keeps its own frame numbers and times, so a missing file or a dropped frame is a gap. Only a few frames are held
    at a time. n_threads limits the cores, and a terminal shows a progress bar.
    """
    finder, frames = Finder(**keywords), _to_frames(frames)
    progress = Progress(len(frames) if isinstance(frames, Sized) else None)

    def count(each: Iterable[Found]) -> Iterator[tuple[int, Result]]:
        for found in each:
            progress.advance()
            yield found.number, found.result

    with contextlib.closing(progress), contextlib.closing(find_each(finder, frames)) as each:
        found = tabulate_blobs(count(each)) if rows == "blobs" and not missed else tabulate(count(each), rows, missed)
    if rows == "summaries" and isinstance(frames, Recording):
        fill_times(found, frames.numbers, frames.times)
    return found
