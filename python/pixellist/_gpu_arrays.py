"""Arrays in a CUDA GPU's memory, as PyTorch, CuPy and others describe them by DLPack or __cuda_array_interface__."""

import ctypes
import math
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any, NamedTuple, Optional

import numpy as np
import numpy.typing as npt

from ._errors import call
from ._library import library

# DLPack's numbers for CUDA's own and managed memory, for its default stream, and for the kinds of numbers.
CUDA_DEVICES, DEFAULT_STREAM = (2, 13), 1
KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}


class _Tensor(ctypes.Structure):
    """DLTensor"""

    _fields_ = [
        ("data", c_void_p),
        *((name, c_int32) for name in ("device_type", "device_id", "ndim")),
        ("kind", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        *((name, POINTER(c_int64)) for name in ("shape", "strides")),
        ("byte_offset", c_uint64),
    ]


_open_capsule = ctypes.PYFUNCTYPE(POINTER(_Tensor), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class GpuArray(NamedTuple):
    """It is valid while its owner is kept, and ready after the work in its CUDA stream. Strides are in bytes."""

    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]
    stream: Optional[int]
    owner: object


def get_packed_strides(shape: tuple[int, ...], dtype: np.dtype[Any]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) * dtype.itemsize for axis in range(len(shape)))


def _has_dlpack(image: Any) -> bool:
    return hasattr(image, "__dlpack_device__") and image.__dlpack_device__()[0] in CUDA_DEVICES


def is_on_gpu(image: object) -> bool:
    return not isinstance(image, np.ndarray) and (_has_dlpack(image) or hasattr(image, "__cuda_array_interface__"))


def _from_dlpack(image: Any, name: str) -> GpuArray:
    """A capsule that nobody has claimed lets go of the memory when it is freed."""
    capsule = image.__dlpack__(stream=DEFAULT_STREAM)
    tensor = _open_capsule(capsule, b"dltensor")[0]
    if tensor.kind not in KINDS or tensor.lanes != 1:
        raise TypeError(f"{name} has numbers of a type that numpy lacks, such as bfloat16. Convert them to float32.")
    shape, dtype = tuple(tensor.shape[: tensor.ndim]), np.dtype(f"{KINDS[tensor.kind]}{tensor.bits // 8}")
    if tensor.strides:
        strides = tuple(stride * dtype.itemsize for stride in tensor.strides[: tensor.ndim])
    else:
        strides = get_packed_strides(shape, dtype)
    return GpuArray((tensor.data or 0) + tensor.byte_offset, shape, strides, dtype, None, capsule)


def describe(image: Any, name: str) -> GpuArray:
    """The image is on a GPU, and errors call it `name`."""
    if _has_dlpack(image):
        return _from_dlpack(image, name)
    fields = image.__cuda_array_interface__
    if fields.get("mask") is not None:
        raise TypeError(f"{name} is a masked array on a GPU. Give its values alone, and the mask as mask_sample.")
    shape, dtype = tuple(fields["shape"]), np.dtype(fields["typestr"])
    strides = tuple(fields.get("strides") or get_packed_strides(shape, dtype))
    return GpuArray(fields["data"][0], shape, strides, dtype, fields.get("stream"), image)


def download(array: GpuArray) -> npt.NDArray[Any]:
    """All that lies between its first and last bytes comes along."""
    if 0 in array.shape:
        return np.empty(array.shape, array.dtype)
    reaches = [stride * (length - 1) for length, stride in zip(array.shape, array.strides)]
    lead = -sum(reach for reach in reaches if reach < 0)
    span = np.empty(sum(abs(reach) for reach in reaches) + array.dtype.itemsize, np.uint8)
    call(library.pxl_cuda_copy, span.ctypes.data, array.address - lead, span.size, array.stream)
    return np.ndarray(array.shape, array.dtype, span, lead, array.strides)
