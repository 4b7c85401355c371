"""Other people's video, with its truth. docs/scores.md credits each source. What is absent is None."""

import importlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Optional

import numpy as np

from public import find_file
from rivals import load_opencv
from synthetic import Array

# Each has a folder of numbered frames and one of masks, and is judged from this frame on.
MASKED_CLIPS = {
    "A highway": ("highway", 470),
    "Moving water": ("moving_bg", 800),
    "Changing light": ("illumination", 57),
    "A shaking camera": ("jitter", 800),
}
ROWS = 240
# In the masks of CDnet these are not judged. A shadow is 50, and counts as background.
UNJUDGED = (85, 170)


class MaskedClip(NamedTuple):
    """RGB frames, and for some of their indices the mask of the movers with that of the judged pixels."""

    frames: list[Array]
    truth: dict[int, tuple[Array, Array]]


def resize(image: Array, width: int, height: int) -> Array:
    cv2 = load_opencv()
    how = cv2.INTER_AREA if height < image.shape[0] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, (width, height), interpolation=how))


def read_picture(path: Path, mode: str) -> Array:
    pictures: Any = importlib.import_module("PIL.Image")
    image = np.asarray(pictures.open(path).convert(mode))
    return resize(image, round(image.shape[1] * ROWS / image.shape[0]), ROWS)


def masked_clip(name: str) -> Optional[MaskedClip]:
    folder, first = MASKED_CLIPS[name]
    if not (start := find_file(f"{folder}/input/in000001.jpg")):
        return None
    frames = [read_picture(path, "RGB") for path in sorted(start.parent.glob("in*.jpg"))]
    masks = {number - 1: read_picture(start.parents[1] / f"groundtruth/gt{number:06}.png", "L")
             for number in range(first, len(frames) + 1)}
    unjudged = UNJUDGED if folder == "highway" else ()
    return MaskedClip(frames, {index: (mask > 127, ~np.isin(mask, unjudged)) for index, mask in masks.items()})


def waving_trees() -> Optional[MaskedClip]:
    """Only one frame has a mask."""
    if not (path := find_file("WavingTrees/hand_segmented_00247.BMP")):
        return None
    mask = read_picture(path, "L") > 127
    frames = [read_picture(frame, "RGB") for frame in sorted(path.parent.glob("b0*.bmp"))]
    return MaskedClip(frames, {247: (mask, np.ones_like(mask))})


def read_video(path: Path, scale: float = 1) -> Iterator[Array]:
    av: Any = importlib.import_module("av")
    with av.open(str(path)) as file:
        for frame in file.decode(video=0):
            yield resize(frame.to_ndarray(format="rgb24"), round(frame.width * scale), round(frame.height * scale))


def people() -> Optional[tuple[Path, Array]]:
    """PETS 2009 S2L1, and rows of a frame from 0, a person's id, and the left, top, width and height of the box."""
    video, truth = find_file("vtest.avi"), find_file("people-tracking/gt.txt")
    return (video, np.loadtxt(truth, delimiter=",")[:, :6] - (1, 0, 0, 0, 0, 0)) if video and truth else None


def capture(name: str) -> Optional[Path]:
    folder = os.environ.get("PIXELLIST_TEST_DATA")
    return path if folder and (path := Path(folder, name)).exists() else None
