"""Reads the frames of a file or a folder. Each format is read by its own field's library, imported when needed."""

import os
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import Optional, Union

from .._errors import PixelListWarning
from ._choice import Choice, choose_frames
from ._colour import settle_colour
from ._folder import open_folder
from ._formats import open_file
from ._recording import Recording

__all__ = ["Recording", "open_recording"]


def open_recording(
    path: Union[str, "os.PathLike[str]"],
    channel: Optional[int] = None,
    *,
    z: Optional[int] = None,
    time: Optional[int] = None,
    series: Union[int, str, None] = None,
) -> Recording:
    """The frames of a FITS, TIFF, SER, HDF5 or .npy file, a video, a picture or a folder, read as they are needed.

    `channel` picks one of several channels, or one plane of a colour picture. A file with both slices and times needs
    `z` or `time`, and the other axis is then the frames. `series` picks an HDF5 dataset, a FITS extension, a TIFF's
    position or one of a folder's series of names, by number or by name. All numbers count from 0.

    A file that is damaged or foreign, or needs one of these choices, raises ValueError. A file that is cut short gives
    its whole frames where it can, and raises ValueError at the cut.
    """
    source, choice = Path(path), Choice(channel, z, time, series)
    if not os.fspath(path) or not source.exists():
        raise FileNotFoundError(f"{path} does not exist. Give the path of a file, or of a folder of pictures.")
    with ExitStack() as resources:
        if source.is_dir():
            frames = open_folder(source, choice, resources)
        else:
            frames = choose_frames(source, open_file(source, series, resources), choice)
        frames = settle_colour(source, frames)
        for note in frames.notes:
            warnings.warn(note, PixelListWarning, stacklevel=2)
        recording = Recording(source, frames, resources.pop_all())
    return recording
