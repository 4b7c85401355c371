"""PyTorch, CuPy, CUB and NPP.

A peer that is `pipelined` uploads frames ahead on a second stream, as our frames in
flight do. Otherwise it takes one frame at a time.
"""

import ctypes
import importlib
import itertools
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from scenes import N_FRAMES, Array, Scene

from .timing import FRAMES_AHEAD, Recipe, fastest_for_blobs, fastest_for_points, time_calls

N_SLOTS = FRAMES_AHEAD + 2


def pipelined_recipe(upload: Callable[[int, Any], None], work: Callable[[int], Any]) -> Recipe:
    """work() returns its answer on the host, so its slot is free again by then."""
    calls = itertools.count()

    def recipe(frame: Any) -> Any:
        call = next(calls)
        upload(call % N_SLOTS, frame)
        return work((call - FRAMES_AHEAD) % N_SLOTS) if call >= FRAMES_AHEAD else None

    return recipe


def load_torch() -> Any:
    torch: Any = importlib.import_module("torch")
    if not torch.cuda.is_available():
        raise ImportError("PyTorch has no GPU")
    return torch


def pytorch(scene: Scene, seconds: float, pinned: bool, pipelined: bool) -> float:
    torch = load_torch()
    frames = [torch.from_numpy(frame) for frame in scene.rotation()]
    if pinned:
        frames = [frame.pin_memory() for frame in frames]

    def with_upload(kernels: Recipe) -> Recipe:
        if not pipelined:
            return lambda frame: kernels(frame.cuda(non_blocking=True))
        stream, slots = torch.cuda.Stream(), [frames[0].cuda() for _ in range(N_SLOTS)]
        events = [torch.cuda.Event() for _ in slots]

        def upload(slot: int, frame: Any) -> None:
            with torch.cuda.stream(stream):
                slots[slot].copy_(frame, non_blocking=True)
            events[slot].record(stream)

        def work(slot: int) -> Any:
            events[slot].wait()
            return kernels(slots[slot])

        return pipelined_recipe(upload, work)

    recipes = [
        with_upload(lambda frame: (frame.amax(2) > 200).view(-1).nonzero().view(-1).cpu()),
        with_upload(lambda frame: (frame > 200).any(2).view(-1).nonzero().view(-1).cpu()),
    ]
    return fastest_for_points(scene, recipes, frames, seconds)


def pinned_for_cupy(scene: Scene) -> list[Array]:
    frames = []
    for frame in scene.rotation():
        frames.append(importlib.import_module("cupyx").empty_like_pinned(frame))
        frames[-1][...] = frame
    return frames


def with_cupy_upload(scene: Scene, kernels: Recipe, pipelined: bool) -> Recipe:
    cp: Any = importlib.import_module("cupy")
    stream = cp.cuda.Stream(non_blocking=True)
    slots = [cp.empty(scene.frames[0].shape, np.uint8) for _ in range(N_SLOTS)]
    events = [cp.cuda.Event(disable_timing=True) for _ in slots]

    def one_at_a_time(frame: Array) -> Any:
        slots[0].set(frame, cp.cuda.get_current_stream())
        return kernels(slots[0])

    def upload(slot: int, frame: Array) -> None:
        slots[slot].set(frame, stream)
        events[slot].record(stream)

    def work(slot: int) -> Any:
        cp.cuda.get_current_stream().wait_event(events[slot])
        return kernels(slots[slot])

    return pipelined_recipe(upload, work) if pipelined else one_at_a_time


def cupy(scene: Scene, seconds: float, pipelined: bool) -> float:
    cp: Any = importlib.import_module("cupy")
    is_lit = cp.ElementwiseKernel(
        "raw uint8 p", "bool lit", "lit = max(p[3 * i], max(p[3 * i + 1], p[3 * i + 2])) > 200"
    )

    def kernels(frame: Any) -> Any:
        return cp.flatnonzero(is_lit(frame, size=scene.width * scene.height)).get()

    return fastest_for_points(scene, [with_cupy_upload(scene, kernels, pipelined)], pinned_for_cupy(scene), seconds)


def cupy_blobs(scene: Scene, seconds: float, pipelined: bool, own_kernel: bool) -> float:
    """ndimage.label, and then weighted centres: by the library's functions, or by a kernel in CUDA C."""
    cp: Any = importlib.import_module("cupy")
    label, corners = importlib.import_module("cupyx.scipy.ndimage").label, np.ones((3, 3), bool)
    labels = cp.empty((scene.height, scene.width), np.int32)
    rows, columns = cp.indices(labels.shape, np.float32).reshape(2, -1)
    add_moments = cp.ElementwiseKernel(
        "int32 label, uint8 value", "raw uint64 sums",
        f"""if (label) {{
              atomicAdd(&sums[3 * label - 3], (unsigned long long) value * (i % {scene.width}));
              atomicAdd(&sums[3 * label - 2], (unsigned long long) value * (i / {scene.width}));
              atomicAdd(&sums[3 * label - 1], (unsigned long long) value);
            }}""",
    )

    def centres(sums: Array) -> Array:
        return sums[:, :2] / sums[:, 2:]

    def with_kernel(frame: Any) -> Array:
        sums = cp.zeros((label(frame > scene.threshold, corners, labels), 3), np.uint64)
        return centres(add_moments(labels, frame, sums).get())

    def with_whole_frame(frame: Any) -> Array:
        label(frame > scene.threshold, corners, labels)
        weights = frame.ravel().astype(np.float32)
        sums = [cp.bincount(labels.ravel(), terms) for terms in (weights * columns, weights * rows, weights)]
        return centres(cp.stack(sums, 1).get()[1:])

    def with_lit_pixels(frame: Any) -> Array:
        lit = frame > scene.threshold
        sums = cp.zeros((label(lit, corners, labels) + 1, 3), np.float64)
        places = cp.flatnonzero(lit)
        weights = frame.ravel()[places].astype(np.float64)
        terms = cp.stack((weights * columns[places], weights * rows[places], weights), 1)
        cp.add.at(sums, labels.ravel()[places], terms)
        return centres(sums.get()[1:])

    ways = [with_kernel] if own_kernel else [with_whole_frame, with_lit_pixels]
    recipes = [with_cupy_upload(scene, kernels, pipelined) for kernels in ways]
    return fastest_for_blobs(scene, recipes, pinned_for_cupy(scene), seconds)


def load_cuda_source(name: str, folder: Path, *libraries: str) -> ctypes.CDLL:
    """Builds NAME.cu, from beside this file, unless the folder has it already."""
    built = folder / f"{name}.so"
    if not built.exists():
        if not shutil.which("nvcc"):
            raise ImportError("no nvcc")
        folder.mkdir(parents=True, exist_ok=True)
        flags = ["-O3", "-arch=native", "-shared", "-Xcompiler=-fPIC", *libraries]
        subprocess.run(["nvcc", str(Path(__file__).with_name(f"{name}.cu")), *flags, "-o", str(built)], check=True)
    return ctypes.CDLL(str(built))


def addresses_of(tensors: list[Any]) -> Any:
    return (ctypes.c_void_p * len(tensors))(*(tensor.data_ptr() for tensor in tensors))


def cub(scene: Scene, seconds: float, folder: Path) -> float:
    """Kernels alone, queued back to back. PyTorch only lends the memory."""
    torch, pixels = load_torch(), scene.width * scene.height
    select = load_cuda_source("cub_select", folder).select_rgb
    frames = [torch.from_numpy(frame).cuda() for frame in scene.rotation()]
    addresses = addresses_of(frames)
    indices, count, scratch = (torch.zeros(n, dtype=torch.int32).cuda() for n in (pixels, 1, 1 << 20))

    def run(calls: int) -> None:
        buffers = (ctypes.c_void_p(t.data_ptr()) for t in (indices, count, scratch))
        assert select(addresses, len(frames), calls, pixels, *buffers, ctypes.c_size_t(4 << 20)) == 0

    run(N_FRAMES)
    assert np.array_equal(indices[: int(count)].cpu(), np.flatnonzero(scene.lit(N_FRAMES - 1)))
    return time_calls(run, [500], seconds) / 500


def npp_labels(scene: Scene, seconds: float, folder: Path) -> float:
    """Labels alone, of masks that are on the device already: no upload, no moments, no read-back."""
    torch = load_torch()
    label = load_cuda_source("npp_label", folder, "-lnppif", "-lnppc").label_masks
    masks = [torch.from_numpy(scene.lit(i)).cuda() for i in range(N_FRAMES)]
    addresses = addresses_of(masks)
    labels, scratch = (torch.zeros(n * masks[0].numel(), dtype=torch.int32).cuda() for n in (1, 4))

    def run(calls: int) -> None:
        buffers = (ctypes.c_void_p(t.data_ptr()) for t in (labels, scratch))
        size = ctypes.c_size_t(4 * scratch.numel())
        assert label(addresses, len(masks), calls, scene.width, scene.height, *buffers, size) == 0

    run(1)
    n_found, n_right = len(labels[masks[0].view(-1)].unique()), len(scene.blobs(0).x)
    assert abs(n_found - n_right) <= n_right / 100, f"NPP finds {n_found} of {n_right} blobs"
    return time_calls(run, [20], seconds) / 20
