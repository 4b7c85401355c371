"""Arrays on a GPU in every layout, with a mock of CUDA's driver. test_gpu_arrays.py has the real ones."""

import ctypes

import numpy as np
import pixellist
import pytest
from conftest import BUILD
from spot_clips import assert_same_table, make_clip

ON_GPU = 1 << 63
CLIP = make_clip(6, peak=150)
SPOTS = {"detect": "spots", "backend": "cpu"}


@pytest.fixture(scope="module", autouse=True)
def driver():
    return ctypes.CDLL(BUILD / "tests/python/libcuda.so.1")


class ByInterface:
    def __init__(self, array, **changes):
        self.array, fields = array, array.__array_interface__
        self.__cuda_array_interface__ = {**fields, "data": (fields["data"][0] | ON_GPU, False), **changes}

    def __iter__(self):
        return map(ByInterface, self.array)


class ByDlpack:
    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, stream):
        capsule = self.array.__dlpack__()
        prototype = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_uint64), ctypes.py_object, ctypes.c_char_p)
        prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")[0] |= ON_GPU
        return capsule


VIEWS = {
    "plain": lambda image: image,
    "cropped": lambda image: image[3:-2, 5:-8],
    "upside down": lambda image: image[::-1],
    "mirrored": lambda image: image[:, ::-1],
    "transposed": lambda image: image.T,
    "colour": lambda image: np.stack([image] * 3, axis=-1),
    "planes": lambda image: np.stack([image] * 3).transpose(1, 2, 0),
}


@pytest.mark.parametrize("wrap", [ByInterface, ByDlpack])
@pytest.mark.parametrize("dtype", ["u1", "u2", "i4", "f2", "f4"])
@pytest.mark.parametrize("view", VIEWS)
def test_it_gives_what_the_host_gives(wrap, dtype, view):
    image = VIEWS[view]((CLIP[0] // 2).astype(dtype))
    expected = pixellist.find(image, **SPOTS).blobs
    assert len(expected) >= 5
    assert_same_table(pixellist.find(wrap(image), **SPOTS).blobs, expected)


def test_a_stack_and_a_generator_that_refills_one_array_give_the_same_batch():
    def refill():
        image = np.empty_like(CLIP[0])
        for frame in CLIP:
            image[:] = frame
            yield ByInterface(image)

    expected = pixellist.batch(CLIP, **SPOTS)
    for frames in (ByInterface(CLIP), refill()):
        assert_same_table(pixellist.batch(frames, n_threads=3, **SPOTS), expected)


def test_a_mask_may_be_on_the_gpu():
    mask = np.arange(CLIP[0].size).reshape(CLIP[0].shape) % 128 > 60
    expected = pixellist.find(CLIP[0], mask_sample=mask, **SPOTS).blobs
    assert 0 < len(expected) < 9
    assert_same_table(pixellist.find(CLIP[0], mask_sample=ByInterface(mask), **SPOTS).blobs, expected)


@pytest.mark.parametrize("dtype", ["u2", "f4"])
def test_the_copy_waits_in_the_arrays_stream(driver, dtype):
    pixellist.find(ByInterface(CLIP[0].astype(dtype), stream=77), **SPOTS)
    assert ctypes.c_void_p.in_dll(driver, "last_stream").value == 77


def test_bad_arrays_are_refused_and_the_finder_goes_on():
    finder = pixellist.Finder(**SPOTS)
    with pytest.raises(pixellist.PixelListError, match="still valid"):
        finder(ByInterface(CLIP[0], data=(4096, False)))
    with pytest.raises(TypeError, match="mask_sample"):
        finder(ByInterface(CLIP[0], mask=object()))
    with pytest.raises(ValueError, match="shape"):
        finder(ByInterface(CLIP))
    assert len(finder(ByInterface(CLIP[0])).blobs) == 9
