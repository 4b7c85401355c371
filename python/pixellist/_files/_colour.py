"""Gives the frames of an RGB recording one shape: grey if it only stores grey, and otherwise colour."""

import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np

from .._arrays import Array
from .._errors import PixelListWarning
from ._refusal import FileError
from ._stack import Frames

N_SAMPLES = 5


def _is_grey(frame: Array) -> bool:
    return frame.ndim == 2 or all(np.array_equal(frame[..., 0], frame[..., plane]) for plane in (1, 2))


def _looks_grey(frames: Frames) -> bool:
    """Judged by frames from the start to the end. A blank one proves nothing, since colour clips also start black."""
    places = sorted({round(place) for place in np.linspace(0, len(frames.numbers) - 1, N_SAMPLES)})
    is_proven = len(places) == len(frames.numbers)
    for place in places:
        # The damage is reported when the user reaches it.
        with suppress(FileError):
            if not _is_grey(frame := frames.read(place)):
                return False
            is_proven = is_proven or frame.min() != frame.max()
    return is_proven


def settle_colour(path: Path, frames: Frames) -> Frames:
    """Readers may give the grey frames of an RGB recording with two axes or with three."""
    is_warned = False

    def read_colour(place: int) -> Array:
        frame = frames.read(place)
        return np.dstack([frame] * 3) if frame.ndim == 2 else frame

    def read_grey(place: int) -> Array:
        nonlocal is_warned
        if _is_grey(frame := frames.read(place)):
            return frame if frame.ndim == 2 else frame[..., 0]
        if not is_warned:
            is_warned = True
            warnings.warn(
                f"{path} is read as grey, but frame {frames.numbers[place]} has colour. Each pixel gives the largest "
                "of its red, green and blue. To read one of them, choose it with channel=N (--channel N).",
                PixelListWarning,
            )
        return np.asarray(frame.max(axis=2))

    return frames._replace(read=read_colour if frames.is_rgb and not _looks_grey(frames) else read_grey)
