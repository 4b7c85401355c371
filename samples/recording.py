"""The frames of a video, a TIFF stack or a folder of numbered images, as grey arrays of their own depth."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Optional, TypeVar

import av
import cv2
import numpy as np
import numpy.typing as npt
import tifffile

Array = npt.NDArray[Any]
Item = TypeVar("Item")

# As microscopes name the files of one channel, in t003_c2.tif or img_channel001_time003.tif.
CHANNEL_IN_NAME = re.compile(r"(?<![a-z])(?:c|ch|channel)[_-]?(\d+)", re.IGNORECASE)
IMAGE_SUFFIXES = {".bmp", ".jp2", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}


class Recording(NamedTuple):
    """The count and the rate are None where the files do not give them."""

    frames: Iterable[Array]
    n_frames: Optional[int]
    fps: Optional[float]


def pick_channel(channels: list[Item], channel: Optional[int], source: Path) -> Item:
    """Channels count from 1, as in ImageJ."""
    if (count := len(channels)) == 1:
        return channels[0]
    if channel is None or not 1 <= channel <= count:
        raise ValueError(f"{source} has {count} channels. Choose one with --channel, from 1 to {count}.")
    return channels[channel - 1]


def split_channels(paths: list[Path]) -> list[list[Path]]:
    """The files of each channel. A number is a channel's only if it repeats, since c1.png, c2.png may be frames."""
    channels = defaultdict(list)
    for path in paths:
        channels[tuple(map(int, CHANNEL_IN_NAME.findall(path.stem)))].append(path)
    return [channels[key] for key in sorted(channels)] if len(channels) < len(paths) else [paths]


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


def decode_pages(path: Path) -> list[Array]:
    is_read, pages = cv2.imreadmulti(str(path), flags=cv2.IMREAD_ANYDEPTH)
    if not is_read:
        raise ValueError(f"{path} is damaged or not an image. Replace it.")
    return list(pages)


def read_stored_pages(series: tifffile.TiffPageSeries) -> Array:
    """Unlike OpenCV, this ignores a display table, and reads the stacks that ImageJ writes with one page header."""
    stack: Array = series.asarray()
    if "S" in series.axes:
        samples = np.moveaxis(stack, series.axes.index("S"), 0)
        stack = np.tensordot((0.299, 0.587, 0.114), samples[:3], 1) if len(samples) > 2 else samples[0]
        stack = stack.round().astype(series.dtype)
    return stack.reshape(-1, *stack.shape[-2:])


def read_tiff(path: Path, channel: Optional[int]) -> list[Array]:
    """Stacks call their frames times, slices or just pages, so any one axis but that of the channels is time."""
    try:
        with tifffile.TiffFile(path) as tiff:
            first = tiff.series[0]
            axes = [(axis, size) for axis, size in zip(first.axes, first.shape) if axis not in "YXS" and size > 1]
            # tifffile has few codecs of its own.
            is_compressed = first.keyframe.compression != tifffile.COMPRESSION.NONE
            pages = [] if is_compressed else [page for series in tiff.series for page in read_stored_pages(series)]
    except (tifffile.TiffFileError, ValueError, IndexError) as error:
        raise ValueError(f"{path} is damaged or not an image ({error}). Replace it.") from error
    pages = pages or decode_pages(path)
    names = [axis for axis, _ in axes]
    if len(names) - names.count("C") > 1:
        raise ValueError(f"{path} has the axes {first.axes}. Save one slice at one position, or a projection.")
    if "C" not in names:
        return pages
    numbers = np.arange(len(pages)).reshape([size for _, size in axes])
    return [pages[n] for n in pick_channel(list(np.moveaxis(numbers, names.index("C"), 0)), channel, path).flat]


def read_pages(path: Path, channel: Optional[int]) -> list[Array]:
    return read_tiff(path, channel) if path.suffix.lower() in (".tif", ".tiff") else decode_pages(path)


def read_images(paths: list[Path], channel: Optional[int]) -> Iterator[Array]:
    shape = None
    for path in paths:
        for page in read_pages(path, channel):
            if page.shape != (shape := shape or page.shape):
                raise ValueError(f"{path} has another size than {paths[0].name}. Give frames of one size.")
            yield page


def read_video(video: av.container.InputContainer) -> Iterator[Array]:
    with video:
        for frame in video.decode(video=0):
            yield frame.to_ndarray(format="gray16le" if frame.format.components[0].bits > 8 else "gray")


def open_recording(source: Path, channel: Optional[int]) -> Recording:
    if not source.exists():
        raise FileNotFoundError(f"{source} does not exist. Give a video, a TIFF stack or a folder of images.")
    if source.is_dir():
        paths = pick_channel(split_channels(list_frames(source)), channel, source)
        return Recording(read_images(paths, channel), len(paths), None)
    if source.suffix.lower() in IMAGE_SUFFIXES:
        pages = read_pages(source, channel)
        return Recording(pages, len(pages), None)
    video = av.open(str(source.resolve()))
    if not video.streams.video:
        raise ValueError(f"{source} has no video. Give a video, a TIFF stack or a folder of images.")
    stream = video.streams.video[0]
    fps = float(stream.guessed_rate or 0)
    # Matroska gives the duration, but no count of frames.
    n_frames = stream.frames or round((video.duration or 0) / av.time_base * fps)
    return Recording(read_video(video), n_frames or None, fps or None)
