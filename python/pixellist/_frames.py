"""From numpy arrays to frames that the elements can read, with a copy only where the layout needs one."""

import functools
from typing import Any, NamedTuple, Optional

import numpy as np
import numpy.typing as npt

from ._library import Gst

Array = npt.NDArray[Any]

MAX_SIDE = 65535
MAX_FRAME_BYTES = 2**31 - 1

# From the sample's type and the number of channels to GStreamer's name for the format.
FORMATS = {
    ("|u1", 1): "GRAY8", ("<u2", 1): "GRAY16_LE", (">u2", 1): "GRAY16_BE",
    ("|u1", 3): "RGB", ("|u1", 4): "RGBA", ("<u2", 4): "RGBA64_LE", (">u2", 4): "RGBA64_BE",
}
# The same for channels that lie backwards in memory, as in the usual view of an OpenCV image, bgr[..., ::-1].
REVERSED_FORMATS = {("|u1", 3): "BGR", ("|u1", 4): "ABGR", ("<u2", 4): "ABGR64_LE", (">u2", 4): "ABGR64_BE"}


class Frame(NamedTuple):
    """Rows of pixels at an address, which is valid for as long as `pixels` is kept.

    `masked` is true at the pixels that the array's own mask hides, or is None if that hides none.
    """

    pixels: Array
    address: int
    size: int
    stride: int
    caps: Gst.Caps
    masked: Optional[Array]
    is_bit_mask: bool


@functools.lru_cache(maxsize=64)
def _make_caps(kind: str, width: int, height: int) -> Gst.Caps:
    return Gst.Caps.from_string(f"{kind}, width={width}, height={height}, framerate=0/1")


def _check_type(image: object, array: Array, name: str) -> None:
    if array.dtype.kind == "f":
        raise TypeError(
            f"{name} is of {array.dtype}, but pixellist works on integers. Scale it to 0..65535 and round it: "
            f"for values from 0 to 1, ({name}.clip(0, 1) * 65535).round().astype('uint16')."
        )
    if array.dtype.kind not in "bui":
        found = f"an array of {array.dtype}" if array.ndim else f"of type {type(image).__name__}"
        raise TypeError(
            f"{name} is {found}. Give an array of bool, uint8 or uint16, as from {name}.astype('uint16') or, "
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


def _to_unsigned(array: Array, name: str) -> Array:
    """The new type depends only on the old one, never on the values, so that the frames of a sequence match."""
    least, most = int(array.min()), int(array.max())
    if least < 0 or most > 65535:
        raise ValueError(
            f"{name} has values from {least} to {most}, but pixellist reads 0..65535. Shift or scale it into "
            f"that range, or cut off the rest with {name}.clip(0, 65535)."
        )
    if array.itemsize > 2:
        return np.ascontiguousarray(array, np.uint16)
    same_bytes: Array = array.view(array.dtype.str.replace("i", "u"))
    return same_bytes


def get_masked(image: object) -> Optional[Array]:
    """The pixels that a masked array of numpy's or astropy's hides in any channel. None if there are none."""
    mask = getattr(image, "mask", None)
    # The mask of a DataFrame is a method.
    if not isinstance(mask, (np.ndarray, np.bool_, bool)) or not np.any(mask):
        return None
    hidden = np.broadcast_to(np.asarray(mask, bool), np.shape(np.asarray(image)))
    return np.asarray(hidden.any(axis=tuple(range(2, hidden.ndim))))


def _to_pixels(image: object, masked: Optional[Array], name: str) -> Array:
    """An array of bool, or of a type and shape in FORMATS. It is 0 where the image is masked."""
    array = np.asarray(image)
    _check_type(image, array, name)
    _check_shape(array.shape, name)
    if masked is not None:
        array = array.copy()
        array[masked] = 0
    if array.dtype.kind == "b":
        return array if array.ndim == 2 else np.asarray(array[..., :3].any(axis=2))
    if array.dtype.kind == "i" or array.itemsize > 2:
        array = _to_unsigned(array, name)
    if array.itemsize == 2 and array.shape[2:] == (3,):
        # GStreamer has no 16-bit RGB without a fourth channel.
        opaque = np.full((*array.shape[:2], 4), 65535, np.uint16)
        opaque[..., :3] = array
        return opaque
    return array


def _is_readable(pixels: Array) -> bool:
    """Whether each row's bytes follow one another, and the rows go forwards within the limit of a frame."""
    row, stride = pixels[0], pixels.strides[0]
    return bool(row.flags.c_contiguous) and row.nbytes <= stride <= MAX_FRAME_BYTES // len(pixels)


def _describe(pixels: Array, formats: dict[tuple[str, int], str]) -> str:
    return "video/x-raw, format=" + formats[pixels.dtype.str, pixels.shape[2] if pixels.ndim == 3 else 1]


def to_frame(image: object) -> Frame:
    """Describe an image where it lies, or else a copy of it."""
    masked = get_masked(image)
    pixels = _to_pixels(image, masked, "image")
    height, width = pixels.shape[:2]
    if is_bit_mask := pixels.dtype.kind == "b":
        # As bytes of 0 and 1 it would pass no usual threshold. In a bit mask each set bit is selected.
        pixels, kind = np.packbits(pixels, axis=1), "video/x-bitmask, bit-order=msb"
    elif pixels.ndim == 3 and pixels.strides[2] < 0:
        pixels, kind = pixels[..., ::-1], _describe(pixels, REVERSED_FORMATS)
    else:
        kind = _describe(pixels, FORMATS)

    row_bytes = pixels.nbytes // height
    if _is_readable(pixels):
        stride = pixels.strides[0]
    else:
        pixels, stride = np.ascontiguousarray(pixels), row_bytes
    size = (height - 1) * stride + row_bytes
    return Frame(pixels, pixels.ctypes.data, size, stride, _make_caps(kind, width, height), masked, is_bit_mask)


def to_sample(image: object, name: str) -> Gst.Sample:
    """A copy of a mask or reference, so that the caller may change the array. Errors call it `name`."""
    pixels = _to_pixels(image, get_masked(image), name)
    if pixels.dtype.kind == "b":
        pixels = pixels.astype(np.uint8)
    height, width = pixels.shape[:2]
    rows = np.ascontiguousarray(pixels).reshape(height, -1).view(np.uint8)
    # GStreamer takes rows to be padded to 4 bytes.
    buffer = Gst.Buffer.new_wrapped(np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4))).tobytes())
    return Gst.Sample.new(buffer, _make_caps(_describe(pixels, FORMATS), width, height), None, None)
