"""Picks the channel, slice, time and series that the user has asked for, and asks where that is still open."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import NamedTuple, Optional, Union

from .._arrays import Array
from ._refusal import FileError, blaming
from ._stack import Frames, Key, Stack

Series = Union[int, str, None]

NOUNS = {"channel": "channel", "z": "slice", "time": "time point", "series": "position"}
MAX_LISTED = 12
# An image has at least this many times the pixels of its thumbnail.
THUMBNAIL_RATIO = 4


class Choice(NamedTuple):
    channel: Optional[int]
    z: Optional[int]
    time: Optional[int]
    series: Series


def pick(path: Path, keyword: str, index: Series, count: int) -> int:
    """An axis of one needs no choice."""
    if index is None and count == 1:
        return 0
    if index is not None and not isinstance(index, Integral):
        raise TypeError(f"{keyword} is {index!r}. Give a whole number, counted from 0.")
    if index is not None and 0 <= int(index) < count:
        return int(index)
    found = f"{path} has {count} {NOUNS[keyword]}{'s' * (count > 1)}"
    found += "" if index is None else f", so {keyword}={index} is out of range"
    if count == 1:
        raise FileError(f"{found}. Leave out {keyword} (--{keyword}).")
    raise FileError(f"{found}. Choose one with {keyword}=N (--{keyword} N), from 0 to {count - 1}.")


def pick_series(path: Path, series: Series, names: Sequence[str], likely: Optional[Sequence[int]] = None) -> int:
    """Any series can be asked for. With no choice there must be only one of the `likely` ones, which default to all."""
    likely = likely or range(len(names))
    if series is None and len(likely) == 1:
        return likely[0]
    named = [number for number, name in enumerate(names) if name.casefold() == str(series).strip("/").casefold()]
    if isinstance(series, str) and len(named) == 1:
        return named[0]
    if str(series).isdecimal() and int(str(series)) < len(names):
        return int(str(series))
    listed = [f"{number} ({name})" if name else str(number) for number, name in enumerate(names[:MAX_LISTED])]
    listed += [f"and so on to {len(names) - 1}"] * (len(names) > MAX_LISTED)
    found = f"{path} has {len(names)} series" + ("" if series is None else f", and {series!r} does not name one")
    raise FileError(f"{found}. Choose one with series=N (--series N), by number or name: {', '.join(listed)}.")


def find_likely(sizes: Mapping[int, tuple[int, int]]) -> list[int]:
    """Of series with these counts of frames and areas, those that are no thumbnail, nor one image beside a stack."""
    kinds = set(sizes.values())

    def is_lesser(count: int, area: int) -> bool:
        is_thumbnail = any(frames >= count and pixels >= THUMBNAIL_RATIO * area for frames, pixels in kinds)
        return is_thumbnail or count == 1 and any(frames > 1 and pixels >= area for frames, pixels in kinds)

    return [number for number, size in sizes.items() if not is_lesser(*size)]


def ask_z_or_time(path: Path, n_slices: int, n_times: int) -> FileError:
    return FileError(
        f"{path} has {n_slices} slices at each of {n_times} time points. Choose a slice with z=N (--z N), "
        f"from 0 to {n_slices - 1}, or a time point with time=N (--time N), from 0 to {n_times - 1}."
    )


def _name_axes(path: Path, stack: Stack, choice: Choice) -> dict[str, int]:
    """The place of each keyword's axis. Those of unknown meaning take the given keywords, in OME-Zarr's order."""
    long = [place for place, size in enumerate(stack.shape) if size > 1]
    keywords = {"T": "time", "C": "channel", "Z": "z", "R": "series"}
    places = {keywords[stack.axes[place]]: place for place in long if stack.axes[place] in keywords}
    unknown = [place for place in long if place not in places.values()]
    # A lone axis is the frames, so that channel=0 may still mean the only channel.
    can_be_channel = len(long) > 1 and not stack.is_rgb
    free = [name for name in ("time", "z", "channel") if name not in places and (name != "channel" or can_be_channel)]
    if len(unknown) > len(free):
        raise FileError(f"{path} has too many axes, of lengths {stack.shape}. Save a part of it with fewer.")
    free.sort(key=lambda name: getattr(choice, name) is None)
    return places | dict(zip(sorted(free[: len(unknown)], key=["time", "channel", "z"].index), unknown))


def _pick_colour(path: Path, stack: Stack, channel: Optional[int]) -> Stack:
    def read(index: Key) -> Array:
        frame = stack.read(index)
        return frame if frame.ndim == 2 else frame[..., channel]

    pick(path, "channel", channel, 3)
    return stack._replace(read=read, is_rgb=False)


def choose_frames(path: Path, stack: Stack, choice: Choice) -> Frames:
    """The planes along the one axis that is left."""
    if 0 in stack.shape:
        raise FileError(f"{path} has no frames. Record or save it again.")
    places = _name_axes(path, stack, choice)
    if stack.is_rgb and choice.channel is not None and "channel" not in places:
        stack, choice = _pick_colour(path, stack, choice.channel), choice._replace(channel=None)
    sizes = dict.fromkeys(["channel", "z", "time"], 1) | {name: stack.shape[place] for name, place in places.items()}
    running = [name for name in ("z", "time") if name in places and getattr(choice, name) is None]
    chosen = {name: pick(path, name, getattr(choice, name), sizes[name]) for name in sizes if name not in running}
    if len(running) > 1:
        raise ask_z_or_time(path, sizes["z"], sizes["time"])

    def read(number: int) -> Array:
        index = {place: chosen.get(name, number) for name, place in places.items()}
        with blaming(path):
            return stack.read(tuple(index.get(place, 0) for place in range(len(stack.axes))))

    numbers, fps = range(sizes[running[0]] if running else 1), stack.fps if running == ["time"] else None
    timestamps = stack.timestamps if running == ["time"] else None
    return Frames(numbers, read, stack.description, stack.is_rgb, fps, stack.files or (path,), timestamps=timestamps)
