"""PyTorch's and CuPy's arrays on a real GPU."""

import importlib

import numpy as np
import pixellist
import pytest
from spot_clips import assert_same_table, make_clip

CLIP = make_clip(20, peak=150)


@pytest.fixture(params=["torch", "cupy"])
def upload(request):
    try:
        module = importlib.import_module(request.param)
        put = module.asarray if request.param == "cupy" else lambda array: module.from_numpy(array).cuda()
        put(np.zeros(1))
    except (ImportError, AssertionError, RuntimeError):
        pytest.skip(f"Only NVIDIA's driver gives {request.param} a GPU")
    return put


@pytest.mark.parametrize("dtype, path", [("u1", "cuda-copy"), ("u2", "cuda-copy"), ("f4", None)])
@pytest.mark.parametrize("part", [np.s_[:], np.s_[3:-2, 5:-8]])
def test_a_loop_gives_what_the_host_gives(upload, dtype, path, part):
    frames = (CLIP // 2).astype(dtype)
    keywords = {"detect": "spots", "fit": "gaussian", "track": True}
    on_gpu, on_host = pixellist.Finder(**keywords), pixellist.Finder(backend="cpu", **keywords)
    for there, here in zip(upload(frames), frames):
        expected = on_host(here[part]).blobs
        assert len(expected) >= 5
        assert_same_table(on_gpu(there[part]).blobs, expected)
    assert path in (None, on_gpu.stats["input-path"])


def test_a_batch_gives_what_the_host_gives(upload):
    expected = pixellist.batch(CLIP, detect="spots", backend="cpu")
    assert len(expected) > 100
    assert_same_table(pixellist.batch(upload(CLIP), detect="spots"), expected)


def test_work_that_is_still_queued_is_waited_for(upload):
    image, finder = upload(np.zeros((4000, 4000), np.uint8)), pixellist.Finder(threshold=200)
    for x in range(20):
        for _ in range(50):
            image *= 0
        image[3999, x] = 255
        assert finder(image).points["x"].tolist() == [x]
