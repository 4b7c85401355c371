"""One image at a time. Making a finder takes longer than using it, so the last few are kept for later calls."""

import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

import numpy as np
import numpy.typing as npt

from ._arrays import SAMPLE_TYPES, get_masked, to_frame, to_host
from ._errors import warn
from ._finder import WITH_MEMORY, Finder
from ._keywords import takes_file, takes_image
from ._library import ResultFlags, WarningCode
from ._result import Result

MAX_IDLE = 8
ABOUT_THE_IMAGE = (WarningCode.WHOLE_FRAME, WarningCode.FAINT_FRAME)
OVERFLOWS = (WarningCode.OVERFLOW, WarningCode.BLOBS_OVERFLOW)

Settings = dict[str, tuple[object, ...]]
# An image's width, height, type and channels.
Layout = tuple[int, ...]


@dataclass
class _Kept:
    """A finder warns of a setting only once. So such advice is kept too, with the layout of the image that drew it."""

    settings: Settings
    finder: Finder
    advice: list[str] = field(default_factory=list)
    layout: Layout = ()


# The one used last is at the end. A finder leaves the list while it works, so that threads do not wait for each other.
_idle: list[_Kept] = []
_lock = threading.Lock()


def _describe(name: str, value: object) -> tuple[object, ...]:
    """What must be equal for a finder to be used again. The caller may have changed an array or a file since."""
    if isinstance(value, (str, os.PathLike)) and takes_file(name) and os.path.isfile(value):
        return os.path.abspath(value), Path(value).read_bytes()
    if value is None or isinstance(value, (int, float, str, np.generic)):
        # True and 1 are equal, but only one of them may be right for the property.
        return type(value), value
    if takes_image(name) and get_masked(value) is None and (array := to_host(value, name)).dtype.kind in "buif":
        return type(value), array.dtype, array.shape, np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
    # This equals nothing else.
    return (object(),)


def _snapshot(settings: Settings) -> Settings:
    """Copy the arrays. A bytearray compares with a memoryview by memcmp, which is many times faster than bytes do."""
    return {
        name: tuple(bytearray(part) if isinstance(part, memoryview) else part for part in parts)
        for name, parts in settings.items()
    }


def _take_idle(settings: Settings, layout: Layout) -> Optional[_Kept]:
    with _lock:
        for index in reversed(range(len(_idle))):
            kept = _idle[index]
            if (not kept.advice or kept.layout == layout) and kept.settings == settings:
                return _idle.pop(index)
    return None


def _keep(kept: _Kept) -> None:
    kept.finder.reset()
    with _lock:
        _idle.append(kept)
        del _idle[:-MAX_IDLE]


def _describe_overflows(result: Result) -> Iterator[str]:
    """A finder warns only of a stream's first overflow, but here each call is a stream of its own."""
    flags = result.get_flags()
    text = "Overflow: the image has {1} {0}, and max_{0} keeps {2}. Raise max_{0}, or leave it out to keep all."
    if flags & ResultFlags.OVERFLOW:
        yield text.format("points", result.total, result.stored)
    if flags & ResultFlags.BLOBS_OVERFLOW:
        yield text.format("blobs", result.get_blobs_total(), len(result.blobs))


def _describe_whole_selection(result: Result) -> Iterator[str]:
    """A finder lets a white frame of 8 bits pass, since a stream may start with one. Here no other follows."""
    if result.stored == result.width * result.height > 1:
        yield (
            f"Every pixel is selected: all {result.total} pass the threshold of {result.threshold:g}. "
            'Set a threshold that suits the image, or background="local" with auto_threshold="noise".'
        )


def _describe_needs_of_a_sequence(keywords: dict[str, object]) -> Iterator[str]:
    for name, value in (("track", True), *WITH_MEMORY):
        if keywords.get(name) == value:
            yield (
                f"{name}={value!r} needs a sequence of images, and find() sees each one alone. "
                "Make one Finder with these keywords, and call it with each image."
            )


def find(image: npt.ArrayLike, *, blobs: bool = True, track: bool = False, **properties: object) -> Result:
    """Find the points and blobs of one image, as Finder(**properties)(image) does.

        result = find(image, threshold=200, min_area=3)
        x, y = result.blobs["x"], result.blobs["y"]

    No call depends on an earlier one. So use a Finder for detect="objects", reference="previous",
    background="running" and tracks, which need a sequence. See there for the keywords and the kinds of image.
    """
    frame = to_frame(image)
    layout = tuple(getattr(frame.described, name) for name in ("width", "height", "type", "n_channels"))
    keywords: dict[str, object] = {"blobs": blobs, "track": track, **properties}
    settings = {name: _describe(name, value) for name, value in keywords.items()}
    if not (kept := _take_idle(settings, layout)):
        kept = _Kept(_snapshot(settings), Finder(blobs=blobs, track=track, **properties))

    result, reports = kept.finder._find(frame)
    about_image = [text for code, text in reports if code in ABOUT_THE_IMAGE]
    kept.advice += [text for code, text in reports if code not in ABOUT_THE_IMAGE + OVERFLOWS]
    if not about_image and not kept.advice and frame.described.type != SAMPLE_TYPES["bit"]:
        about_image += _describe_whole_selection(result)
    kept.layout = layout
    texts = [*_describe_needs_of_a_sequence(keywords), *kept.advice, *about_image, *_describe_overflows(result)]
    # A finder never gives an id twice, so one that has given any is no longer as good as a new one.
    if not (track and len(result.tracks)):
        _keep(kept)
    for text in texts:
        warn(text)
    return result
