"""From numpy arrays to those that the library reads, with a copy only where the layout needs one."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Optional

import numpy as np
import numpy.typing as npt

from . import _gpu_arrays, _library

Array = npt.NDArray[Any]

MAX_SIDE = 65535
MAX_FRAME_BYTES = 2**31 - 1

# The library's PxlSampleType of each kind and size of sample.
SAMPLE_TYPES = {name: number for number, name in enumerate("bit u1 u2 u4 u8 i1 i2 i4 i8 f4 f8".split())}


class Frame(NamedTuple):
    """An image as the library is told of it, which is valid for as long as the rest is kept."""

    described: _library.Array
    pixels: object
    masked: Optional[Array]


def _check_type(image: object, array: Array, name: str) -> None:
    if array.dtype.kind == "c":
        raise TypeError(f"{name} is an array of {array.dtype}. Give real numbers, as from abs({name}) or {name}.real.")
    if array.dtype.kind not in "buif":
        found = f"an array of {array.dtype}" if array.ndim else f"of type {type(image).__name__}"
        raise TypeError(
            f"{name} is {found}. Give an array of numbers, as from {name}.astype('float32') or, "
            "for a file, numpy.asarray(PIL.Image.open(path))."
        )


def _advise_on_shape(shape: tuple[int, ...], name: str) -> str:
    if len(shape) < 2:
        return f"Use {name}.reshape(height, width)."
    if 1 in shape:
        return f"Drop its axes of length 1 with {name}.squeeze()."
    if len(shape) == 3 and shape[2] == 2:
        return f"Pick one channel, as in {name}[..., 0]."
    if len(shape) == 3 and shape[0] in (3, 4):
        return f"If its first axis is the colour, use numpy.moveaxis({name}, 0, -1). Give a stack one image at a time."
    return f"Give a stack one image at a time, as in {name}[0], or pick one channel, as in {name}[..., 0]."


def _check_shape(shape: tuple[int, ...], name: str) -> None:
    if 0 in shape:
        raise ValueError(f"{name} is empty: its shape is {shape}. Give at least one pixel; check how it was sliced.")
    if len(shape) < 2 or shape[2:] not in ((), (3,), (4,)):
        raise ValueError(
            f"{name} has the shape {shape}, not (height, width), (height, width, 3) or (height, width, 4). "
            + _advise_on_shape(shape, name)
        )
    if shape[0] > MAX_SIDE or shape[1] > MAX_SIDE:
        raise ValueError(f"{name} has the shape {shape}, past the limit of {MAX_SIDE} a side. Slice it into tiles.")


def to_host(image: object, name: str) -> Array:
    """Errors call it `name`."""
    if _gpu_arrays.is_on_gpu(image):
        return _gpu_arrays.download(_gpu_arrays.describe(image, name))
    return np.asarray(image)


def to_checked_array(image: object, name: str) -> Array:
    """Errors call it `name`."""
    array = to_host(image, name)
    _check_type(image, array, name)
    _check_shape(array.shape, name)
    return array


def get_masked(image: object) -> Optional[Array]:
    """The pixels that a masked array of numpy's or astropy's hides in any channel. None for any other array."""
    mask = getattr(image, "mask", None)
    # The mask of a DataFrame is a method.
    if not isinstance(mask, (np.ndarray, np.bool_, bool)):
        return None
    hidden = np.broadcast_to(np.asarray(mask, bool), np.shape(np.asarray(image)))
    return np.ascontiguousarray(hidden.any(axis=2) if hidden.ndim == 3 else hidden)


def _narrow(array: Array) -> Array:
    """Integers that fit 16 unsigned bits become those, which the library reads several times as fast."""
    if array.dtype.kind == "i" or (array.dtype.kind == "u" and array.itemsize > 2):
        if array.min() < 0 or array.max() > 65535:
            return array
        if array.itemsize > 2:
            return np.ascontiguousarray(array, np.uint16)
        same_bytes: Array = array.view(array.dtype.str.replace("i", "u"))
        return same_bytes
    return array


def _to_readable_type(array: Array) -> Array:
    if array.dtype.kind == "f" and array.itemsize not in (4, 8):
        return array.astype(np.float32 if array.itemsize < 4 else np.float64)
    if array.dtype.str[1:] == "u2" and array.shape[2:] == (3,):
        opaque = np.full((*array.shape[:2], 4), 65535, np.uint16)
        opaque[..., :3] = array
        return opaque
    return array


def _is_readable(pixels: Array) -> bool:
    """Whether each row's bytes follow one another, and the rows go forwards within the limit of a frame."""
    row, stride = pixels[0], pixels.strides[0]
    return bool(row.flags.c_contiguous) and row.nbytes <= stride <= MAX_FRAME_BYTES // len(pixels)


def _describe(array: Array, masked: Optional[Array], name: str) -> Frame:
    height, width = array.shape[:2]
    if array.dtype.kind == "b":
        # As bytes of 0 and 1 it would pass no usual threshold. In a bit mask each set bit is selected.
        pixels, sample = np.packbits(array if array.ndim == 2 else array[..., :3].any(axis=2), axis=1), "bit"
    else:
        pixels = _to_readable_type(array)
        sample = pixels.dtype.str[1:]
    if pixels.nbytes > MAX_FRAME_BYTES:
        raise ValueError(f"{name} has {pixels.nbytes} bytes, past the limit of 2 GiB. Slice it into tiles.")
    # So lie the channels in the usual view of an OpenCV image, bgr[..., ::-1].
    if is_reversed := pixels.ndim == 3 and pixels.strides[2] < 0:
        pixels = pixels[..., ::-1]
    if _is_readable(pixels):
        stride = pixels.strides[0]
    else:
        pixels, stride = np.ascontiguousarray(pixels), pixels.nbytes // height

    n_channels, is_big_endian = pixels.shape[2] if pixels.ndim == 3 else 1, pixels.dtype.str[0] == ">"
    described = _library.Array(
        pixels.ctypes.data, stride, width, height, SAMPLE_TYPES[sample], n_channels, is_reversed, is_big_endian,
        None if masked is None else masked.ctypes.data,
    )
    return Frame(described, pixels, masked)


def _describe_on_gpu(array: _gpu_arrays.GpuArray) -> Optional[Frame]:
    """None unless the kernels can read it as it lies."""
    _check_shape(array.shape, "image")
    (height, width), sample = array.shape[:2], array.dtype.str[1:]
    n_channels, packed = (*array.shape, 1)[2], _gpu_arrays.get_packed_strides(array.shape, array.dtype)
    stride = array.strides[0] if height > 1 else packed[0]
    if sample not in ("u1", "u2") or (sample, n_channels) == ("u2", 3) or array.strides[1:] != packed[1:]:
        return None
    if not packed[0] <= stride <= MAX_FRAME_BYTES // height:
        return None
    described = _library.Array(
        array.address, stride, width, height, SAMPLE_TYPES[sample], n_channels, False, array.dtype.str[0] == ">",
        is_on_gpu=True, cuda_stream=array.stream,
    )
    return Frame(described, array.owner, None)


def to_frame(image: object, is_remembered: bool = False) -> Frame:
    """Describe an image where it lies, or else a copy of it.

    With `is_remembered` it is compared with other images. So its description then depends only on its type, and never
    on its values or on how much its mask hides.
    """
    if _gpu_arrays.is_on_gpu(image) and (frame := _describe_on_gpu(_gpu_arrays.describe(image, "image"))):
        return frame
    array, masked = to_checked_array(image, "image"), get_masked(image)
    if is_remembered:
        return _describe(array, masked, "image")
    return _describe(_narrow(array), masked if masked is not None and masked.any() else None, "image")


def describe_stack(stack: object) -> Optional[Iterator[Frame]]:
    """What to_frame() gives for each image of an array, several times as fast. None unless it reads them as they lie.

    Other integers are left out, since their values decide how they are read."""
    if type(stack) is not np.ndarray or len(stack) == 0 or stack.dtype.str[1:] not in ("u1", "u2", "f4", "f8"):
        return None
    first, step = to_frame(stack[0]).described, stack.strides[0]

    def shift(index: int) -> Frame:
        described = _library.Array.from_buffer_copy(first)
        described.data += index * step
        return Frame(described, stack, None)

    return map(shift, range(len(stack))) if first.data == stack.ctypes.data else None


def to_reference(image: object, name: str) -> Frame:
    array, masked = to_checked_array(image, name), get_masked(image)
    if masked is not None:
        array = array.copy()
        array[masked] = 0
    return _describe(array.astype(np.uint8) if array.dtype.kind == "b" else _narrow(array), masked, name)


def to_mask(image: object, name: str) -> Frame:
    """It leaves out the pixels that are black, undefined or masked. Alpha does not count."""
    array, own = to_checked_array(image, name), get_masked(image)
    colours = array[..., :3] if array.ndim == 3 else array[..., np.newaxis]
    masked = ~colours.any(axis=2) | ~np.isfinite(colours).all(axis=2)
    masked = np.ascontiguousarray(masked if own is None else masked | own)
    return Frame(_library.Array(width=array.shape[1], height=len(array), masked=masked.ctypes.data), None, masked)
