"""One image at a time. Making a finder takes longer than using it, so the last few are kept for later calls."""

import os
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Optional

import numpy as np
import numpy.typing as npt

from ._finder import Finder
from ._keywords import takes_file, takes_image
from ._result import Result

MAX_IDLE = 8

Settings = dict[str, tuple[object, ...]]


class _Idle(NamedTuple):
    settings: Settings
    finder: Finder


# The one used last is at the end. A finder leaves the list while it works, so that threads do not wait for each other.
_idle: list[_Idle] = []
_lock = threading.Lock()


def _describe(name: str, value: object) -> tuple[object, ...]:
    """What must be equal for a finder to be used again. The caller may have changed an array or a file since."""
    if isinstance(value, (str, os.PathLike)) and takes_file(name) and os.path.isfile(value):
        return os.path.abspath(value), Path(value).read_bytes()
    if value is None or isinstance(value, (int, float, str, np.generic)):
        # True and 1 are equal, but only one of them may be right for the property.
        return type(value), value
    if takes_image(name) and (array := np.asarray(value)).dtype.kind in "bui":
        return type(value), array.dtype, array.shape, np.ascontiguousarray(array).data
    # This equals nothing else.
    return (object(),)


def _snapshot(settings: Settings) -> Settings:
    """Copy the arrays. A bytearray compares with a memoryview by memcmp, which is many times faster than bytes do."""
    return {
        name: tuple(bytearray(part) if isinstance(part, memoryview) else part for part in parts)
        for name, parts in settings.items()
    }


def _take_idle(settings: Settings) -> Optional[_Idle]:
    with _lock:
        for index in reversed(range(len(_idle))):
            if _idle[index].settings == settings:
                return _idle.pop(index)
    return None


def _get_finder(keywords: Mapping[str, object]) -> _Idle:
    """A finder that behaves as a new one does."""
    settings = {name: _describe(name, value) for name, value in keywords.items()}
    idle = _take_idle(settings)
    if idle and idle.finder._is_like_new:
        idle.finder.reset()
        return idle
    return _Idle(_snapshot(settings), Finder(**keywords))  # type: ignore[arg-type]


def find(image: npt.ArrayLike, *, blobs: bool = True, track: bool = False, **properties: object) -> Result:
    """Find the points and blobs of one image, as Finder(**properties)(image) does.

        result = find(image, threshold=200, min_area=3)
        x, y = result.blobs["x"], result.blobs["y"]

    No call depends on an earlier one. So use a Finder for reference="previous", background="running" and tracks,
    which need a sequence. See there for the keywords and the kinds of image.
    """
    idle = _get_finder({"blobs": blobs, "track": track, **properties})
    result = idle.finder._find(image)
    if track and len(result.tracks):
        idle.finder._is_like_new = False
    with _lock:
        _idle.append(idle)
        del _idle[:-MAX_IDLE]
    return result
