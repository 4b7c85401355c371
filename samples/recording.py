"""The frames of a video, a TIFF stack or a folder of numbered images, as grey arrays of their own depth."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Optional

import av
import cv2
import numpy.typing as npt

Array = npt.NDArray[Any]

IMAGE_SUFFIXES = {".bmp", ".jp2", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}


class Recording(NamedTuple):
    """The count and the rate are None where the files do not give them."""

    frames: Iterable[Array]
    n_frames: Optional[int]
    fps: Optional[float]


def list_frames(folder: Path) -> list[Path]:
    """The largest series of images whose names differ only in their numbers, with frame2 before frame10."""
    series = defaultdict(list)
    for path in sorted(folder.iterdir()):
        if path.is_file() and path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith("."):
            series[re.sub(r"\d+", "0", path.name.lower())].append(path)
    frames, *others = sorted(series.values(), key=len, reverse=True) or [[]]
    if len(frames) < 2:
        raise ValueError(f"{folder} has no series of images. Name them as in frame1.png, frame2.png and so on.")
    for other in others:
        if len(other) == len(frames):
            raise ValueError(f"{folder} has two series, {frames[0].name} and {other[0].name}. Move one elsewhere.")
        print(f"Leaving out {len(other)} image(s) such as {other[0].name}", file=sys.stderr)
    return sorted(frames, key=lambda path: [int(number) for number in re.findall(r"\d+", path.stem)])


def read_pages(path: Path) -> list[Array]:
    is_read, pages = cv2.imreadmulti(str(path), flags=cv2.IMREAD_ANYDEPTH)
    if not is_read:
        raise ValueError(f"{path} is damaged or not an image. Replace it.")
    return list(pages)


def read_images(paths: list[Path]) -> Iterator[Array]:
    shape = None
    for path in paths:
        for page in read_pages(path):
            if page.shape != (shape := shape or page.shape):
                raise ValueError(f"{path} has another size than {paths[0].name}. Give frames of one size.")
            yield page


def read_video(video: av.container.InputContainer) -> Iterator[Array]:
    with video:
        for frame in video.decode(video=0):
            yield frame.to_ndarray(format="gray16le" if frame.format.components[0].bits > 8 else "gray")


def open_recording(source: Path) -> Recording:
    if not source.exists():
        raise FileNotFoundError(f"{source} does not exist. Give a video, a TIFF stack or a folder of images.")
    if source.is_dir():
        paths = list_frames(source)
        return Recording(read_images(paths), len(paths), None)
    if source.suffix.lower() in IMAGE_SUFFIXES:
        pages = read_pages(source)
        return Recording(pages, len(pages), None)
    video = av.open(str(source.resolve()))
    if not video.streams.video:
        raise ValueError(f"{source} has no video. Give a video, a TIFF stack or a folder of images.")
    stream = video.streams.video[0]
    fps = float(stream.guessed_rate or 0)
    # Matroska gives the duration, but no count of frames.
    n_frames = stream.frames or round((video.duration or 0) / av.time_base * fps)
    return Recording(read_video(video), n_frames or None, fps or None)
