"""Reads a picture, or the frames of an animated one, with Pillow."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np

from .._arrays import Array
from .._extras import require
from .._pictures import has_deep_colour, read_stored_values
from ._refusal import foreign
from ._stack import Key, Stack
from ._video import open_video


def _is_gif_cut(path: Path) -> bool:
    """A GIF has no count of frames, but ends with a semicolon."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 1024))
        return not file.read().rstrip(b"\0\r\n").endswith(b"\0;")


def open_picture(path: Path, resources: ExitStack) -> Stack:
    pillow, file = require("PIL.Image", "Pillow", f"Reading {path}"), resources.enter_context(path.open("rb"))
    try:
        image = pillow.open(file)
    except pillow.UnidentifiedImageError:
        raise foreign(path) from None
    # Pillow would keep only 8 of the 16 bits.
    if image.format == "PNG" and has_deep_colour(image):
        return open_video(path, resources)._replace(description="PNG", fps=None, timestamps=None)
    last = -1

    def read(index: Key) -> Array:
        nonlocal image, last
        # Pillow cannot always rewind an animation, and forgets how a picture was stored once it is loaded.
        if index[0] <= last:
            image = pillow.open(file)
        image.seek(last := index[0])
        values = read_stored_values(image, is_mask=False)
        # Pillow widens 16-bit grey to 32 bits.
        return values[..., :3] if values.ndim == 3 else values.astype(np.uint16) if image.mode == "I" else values

    # The further pictures in a camera's JPEG are previews.
    count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    # One more frame is counted for a cut, so that reading on raises the error.
    count += image.format == "GIF" and _is_gif_cut(path)
    fps = 1000 / image.info["duration"] if count > 1 and image.info.get("duration") else None
    is_rgb = image.mode not in ("1", "L", "I", "F") and not image.mode.startswith("I;16")
    return Stack("T", (count,), read, image.format, is_rgb or image.format == "GIF", fps)
