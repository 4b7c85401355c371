"""Stacks of frames in Python: batch beside a loop and beside trackpy, and stacks that are on the GPU already."""

import importlib
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import real
from peers import gpu as gpu_peers
from scenes import Array

if TYPE_CHECKING:
    from run import Run

FITTED = {"detect": "spots", "fit": "gaussian"}
SIDE, N_MOLECULES = 256, 50


def film_molecules(n_frames: int) -> Array:
    """Each frame has other molecules, of about 2,000 photons. After 200 the frames repeat."""
    rng = np.random.default_rng(1)
    frames = [
        real.synthetic.expose_sensor(
            rng, 40 + real.synthetic.starlight(
                (SIDE, SIDE), rng.uniform(6, SIDE - 7, (N_MOLECULES, 2)), rng.uniform(1000, 3000, N_MOLECULES)
            ),
        )
        for _ in range(min(n_frames, 200))
    ]
    return np.array([frames[i % len(frames)] for i in range(n_frames)])


def time_stack(run: "Run", scene: str, who: str, work: Callable[[Any], Any], stack: Any, right: Array) -> None:
    """work() returns the x of all spots. A first call on a few frames builds any kernels."""
    work(stack[:4])
    start = time.perf_counter()
    found = work(stack)
    run.note(who, {"us": (time.perf_counter() - start) / len(stack) * 1e6}, scene)
    assert len(found) > 0 and np.allclose(found, right[: len(found)], rtol=0, atol=1e-3), f"{who} differs on {scene}"


def batch_of(**keywords: Any) -> Callable[[Any], Any]:
    return lambda stack: importlib.import_module("pixellist").batch(stack, **keywords)["x"]


def loop_of(**keywords: Any) -> Callable[[Any], Any]:
    finder = importlib.import_module("pixellist").Finder(**keywords)

    def work(stack: Any) -> Any:
        finder.reset()
        return np.concatenate([finder(frame).blobs["x"] for frame in stack])

    return work


def time_trackpy(run: "Run", scene: str, stack: Array) -> None:
    """It forks its workers, so it gets a process of its own."""
    np.save(path := run.folder / "stack.npy", stack)
    script = Path(__file__).parent / "peers/trackpy_batch.py"
    child = subprocess.run([sys.executable, script, path], capture_output=True, text=True)
    if child.returncode != 0:
        run.note("trackpy", {"skipped": child.stderr.splitlines()[-1]}, scene)
        return
    us, count = map(float, child.stdout.split())
    assert 0.8 < count / N_MOLECULES < 1.2, f"trackpy finds {count} of {N_MOLECULES} molecules"
    run.note("trackpy", {"us": us}, scene)


def time_bare_batch(run: "Run", scene: str, n_frames: int) -> None:
    """The ceiling for any back end: as many rows from frames that take next to no work."""
    stack = np.zeros((n_frames, 10, 2 * N_MOLECULES // 5), np.uint8)
    stack[:, ::2, ::2] = 255
    time_stack(run, scene, "bare batch", batch_of(), stack, np.nonzero(stack)[2])


def batch(run: "Run") -> None:
    scene, stack = "molecules", film_molecules(max(int(run.options.seconds * 40000), 20))
    right, few = batch_of(**FITTED, backend="cpu")(stack), stack[: max(len(stack) // 8, 10)]
    assert 0.9 < len(right) / len(stack) / N_MOLECULES < 1.1
    for _ in run.rounds():
        time_stack(run, scene, "batch", batch_of(**FITTED), stack, right)
        time_stack(run, scene, "cpu batch, 8 cores", batch_of(**FITTED, backend="cpu", n_threads=8), stack, right)
        time_stack(run, scene, "cpu batch, 1 core", batch_of(**FITTED, backend="cpu", n_threads=1), few, right)
        time_bare_batch(run, scene, len(stack))
        if run.has_gpu:
            time_stack(run, scene, "gpu batch", batch_of(**FITTED, backend="opencl"), few, right)
            time_stack(run, scene, "gpu loop", loop_of(**FITTED, backend="opencl"), few, right)
    time_trackpy(run, scene, stack[: len(stack) // 2])


def long_batch(run: "Run") -> None:
    """Ten times the frames, from a generator to a table of tracks. Each gets a process, for its peak memory."""
    np.save(path := run.folder / "stack.npy", film_molecules(1))
    for n_frames in (max(int(run.options.seconds * 20000), 20) * times for times in (1, 10)):
        command = [sys.executable, str(Path(__file__).with_name("long_batch.py")), str(path), str(n_frames)]
        us, peak_kib, table_kib, n_rows = map(float, subprocess.check_output(command).split())
        assert 0.9 < n_rows / n_frames / N_MOLECULES < 1.1
        run.note(f"{n_frames} frames", {"us": us, "peak_kib": peak_kib, "table_kib": table_kib}, "long batch")


def on_device(run: "Run") -> None:
    run.use("GRAY16_LE", "1080p", "500 drifting stars", real.RealScene)
    scene, stack = "stack of stars", np.array(run.scene.frames * max(int(run.options.seconds * 1000), 1))
    right = batch_of(detect="spots", backend="cpu")(stack)
    stacks = {"the host": stack} if run.has_gpu else {}
    for name, upload in (
        ("PyTorch", lambda: gpu_peers.load_torch().from_numpy(stack).cuda()),
        ("CuPy", lambda: importlib.import_module("cupy").asarray(stack)),
    ):
        try:
            stacks[name] = upload()
        except ImportError as error:
            run.note(name, {"skipped": str(error)}, scene)
    for _ in run.rounds():
        for name, frames in stacks.items():
            time_stack(run, scene, f"batch from {name}", batch_of(detect="spots"), frames, right)
            loop = loop_of(detect="spots", backend="opencl")
            time_stack(run, scene, f"loop from {name}", loop, frames[: max(len(stack) // 4, 8)], right)
