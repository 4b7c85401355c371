"""What people use today, each as fast as we know how to write it.

A peer checks its answer and returns microseconds a frame. It raises ImportError
where it is not installed.
"""

import ctypes
import importlib
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import modes
from scenes import N_FRAMES, Array, Scene

BATCH = 8


def time_calls(work: Callable[[Any], object], frames: Sequence[Any], seconds: float) -> float:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < 4 or time.perf_counter() < end:
        start = time.perf_counter()
        for i in range(len(times) * BATCH, (len(times) + 1) * BATCH):
            work(frames[i % len(frames)])
        times.append((time.perf_counter() - start) / BATCH * 1e6)
    return statistics.median(times[1:])


def fastest(
    scene: Scene, recipes: Sequence[Callable[[Any], Any]], frames: Sequence[Any], seconds: float
) -> float:
    """Recipes return flat indices, or (x, y) pairs as OpenCV does."""
    for recipe in recipes:
        found = np.asarray(recipe(frames[0]))
        if found.ndim > 1:
            found = found.reshape(-1, 2) @ np.array([1, scene.width])
        assert np.array_equal(found, np.flatnonzero(scene.lit(0))), f"a peer is wrong on {scene}"
    return min(time_calls(recipe, frames, seconds) for recipe in recipes)


def load_opencv() -> Any:
    cv2: Any = importlib.import_module("cv2")
    cv2.setNumThreads(1)
    return cv2


def opencv(scene: Scene, seconds: float) -> float:
    cv2, height, limit = load_opencv(), scene.height, scene.threshold
    out = np.empty((height, scene.width), np.uint8)

    def threshold(grey: Array) -> Any:
        return cv2.findNonZero(cv2.threshold(grey, limit, 255, cv2.THRESH_BINARY, out)[1])

    recipes: list[Callable[[Any], Any]] = [lambda f: threshold(f[:height])]
    if scene.format == "GRAY16_LE":
        recipes = [lambda f: cv2.findNonZero(cv2.inRange(f, limit + 1, 65535, out))]
    elif scene.format == "RGB":
        recipes = [
            lambda f: threshold(cv2.cvtColor(f, cv2.COLOR_RGB2GRAY, out)),
            lambda f: cv2.findNonZero(cv2.bitwise_not(cv2.inRange(f, (0,) * 3, (limit,) * 3, out), out)),
        ]
    return fastest(scene, recipes, scene.rotation(), seconds)


def numpy(scene: Scene, seconds: float) -> float:
    out = np.empty((scene.height, scene.width), bool)

    def recipe(frame: Array) -> Array:
        if scene.format == "bits":
            return np.flatnonzero(np.unpackbits(frame).view(bool))
        if scene.format == "RGB":
            frame = np.maximum(np.maximum(frame[..., 0], frame[..., 1]), frame[..., 2])
        return np.flatnonzero(np.greater(frame[: scene.height], scene.threshold, out=out))

    return fastest(scene, [recipe], scene.rotation(), seconds)


def opencv_difference(scene: Scene, seconds: float) -> float:
    cv2, frames = load_opencv(), scene.rotation()
    out = np.empty_like(frames[0])

    def recipe(i: int) -> Any:
        cv2.absdiff(frames[i], frames[i - 1], out)
        return cv2.findNonZero(cv2.threshold(out, 150, 255, cv2.THRESH_BINARY, out)[1])

    found = recipe(1).reshape(-1, 2)[:, ::-1]
    assert np.array_equal(found, np.argwhere(modes.difference(scene, 1, 0) > 150))
    return time_calls(recipe, range(len(frames)), seconds)


def blob_checksum(scene: Scene, i: int) -> int:
    """As pull() in pipeline.c. The spots are round, so each is as wide as high."""
    stats = load_opencv().connectedComponentsWithStats(scene.lit(i).view(np.uint8))[2][1:]
    assert len(stats) == 200 and np.array_equal(stats[:, 2], stats[:, 3])
    return len(stats) + sum(int(area) ** 2 * (int(x) + 1) for x, _, _, _, area in stats)


def opencv_blobs(scene: Scene, seconds: float) -> float:
    cv2, frames = load_opencv(), scene.rotation()
    out = np.empty_like(frames[0])

    def with_labels(dtype: type, depth: int) -> float:
        labels: Array = np.empty(out.shape, dtype)

        def recipe(frame: Array) -> Any:
            cv2.threshold(frame, scene.threshold, 255, cv2.THRESH_BINARY, out)
            return cv2.connectedComponentsWithStats(out, labels, connectivity=8, ltype=depth)

        assert recipe(frames[0])[2][1:, 4].sum() == scene.lit(0).sum()
        return time_calls(recipe, frames, seconds)

    return min(with_labels(np.int32, cv2.CV_32S), with_labels(np.uint16, cv2.CV_16U))


def load_torch() -> Any:
    torch: Any = importlib.import_module("torch")
    if not torch.cuda.is_available():
        raise ImportError("PyTorch has no GPU")
    return torch


def pytorch(scene: Scene, seconds: float, pinned: bool) -> float:
    torch = load_torch()
    frames = [torch.from_numpy(frame) for frame in scene.rotation()]

    def with_amax(frame: Any) -> Any:
        return (frame.cuda(non_blocking=True).amax(2) > 200).view(-1).nonzero().view(-1).cpu()

    def with_any(frame: Any) -> Any:
        return (frame.cuda(non_blocking=True) > 200).any(2).view(-1).nonzero().view(-1).cpu()

    if pinned:
        frames = [frame.pin_memory() for frame in frames]
    return fastest(scene, [with_amax, with_any], frames, seconds)


def cupy(scene: Scene, seconds: float) -> float:
    cp: Any = importlib.import_module("cupy")
    pin = importlib.import_module("cupyx").empty_like_pinned
    on_device, frames = cp.empty(scene.frames[0].shape, np.uint8), []
    is_lit = cp.ElementwiseKernel(
        "raw uint8 p", "bool lit", "lit = max(p[3 * i], max(p[3 * i + 1], p[3 * i + 2])) > 200"
    )
    for frame in scene.rotation():
        frames.append(pin(frame))
        frames[-1][...] = frame

    def recipe(frame: Array) -> Any:
        on_device.set(frame, cp.cuda.get_current_stream())
        return cp.flatnonzero(is_lit(on_device, size=scene.width * scene.height)).get()

    return fastest(scene, [recipe], frames, seconds)


def cub(scene: Scene, seconds: float, folder: Path) -> float:
    """Kernels alone, queued back to back. PyTorch only lends the memory."""
    torch, library = load_torch(), folder / "cub_select.so"
    if not library.exists():
        if not shutil.which("nvcc"):
            raise ImportError("no nvcc")
        source = Path(__file__).with_name("cub_select.cu")
        flags = ["-O3", "-arch=native", "-shared", "-Xcompiler=-fPIC"]
        subprocess.run(["nvcc", *flags, str(source), "-o", str(library)], check=True)
    select, pixels = ctypes.CDLL(str(library)).select_rgb, scene.width * scene.height
    frames = [torch.from_numpy(frame).cuda() for frame in scene.rotation()]
    addresses = (ctypes.c_void_p * len(frames))(*(frame.data_ptr() for frame in frames))
    indices, count, scratch = (torch.zeros(n, dtype=torch.int32).cuda() for n in (pixels, 1, 1 << 20))

    def run(calls: int) -> None:
        buffers = (ctypes.c_void_p(t.data_ptr()) for t in (indices, count, scratch))
        assert select(addresses, len(frames), calls, pixels, *buffers, ctypes.c_size_t(4 << 20)) == 0

    run(N_FRAMES)
    assert np.array_equal(indices[: int(count)].cpu(), np.flatnonzero(scene.lit(N_FRAMES - 1)))
    return time_calls(run, [500], seconds) / 500
