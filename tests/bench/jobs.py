"""Whole jobs, as a user runs them: launch lines from a source to a file, and processes from their start."""

import itertools
import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

import modes
import real
import scale
from helper import Helper
from peers import fits
from report import Row
from scenes import Scene

if TYPE_CHECKING:
    from run import Run

CAMERA = "benchsrc name=source"
TRACKS = "! pixellistblobs ! pixellisttrack ! pixellistenc format=csv rows=tracks"
BLOBS = "! pixellistblobs ! pixellistenc format=csv rows=blobs"
# The sink's thread reads each frame's blobs.
READER = "queue max-size-buffers=24 max-size-bytes=0 ! fakesink name=sink"
CHECKED_FRAMES = 5
BACK_ENDS = {"cpu": "backend=cpu n-threads=1", "cpu threads": "backend=cpu", "gpu": "backend=opencl", "auto": ""}


def use(run: "Run", format: str, size: str, content: str, kind: type[Scene]) -> None:
    run.use(format, size, content, kind)
    run.expect_nothing()


def time_line(run: "Run", who: str, line: str, **options: object) -> Row:
    """A file would end during the warm-up."""
    warm_ms = 0 if line.startswith("filesrc") else int(run.options.seconds * 2000)
    return run.measure("line", who, line=line, caps=run.scene.caps, warm_ms=warm_ms, **options)


def contenders(run: "Run", *wanted: str) -> list[str]:
    if not run.has_gpu:
        run.note("gpu", {"skipped": "no OpenCL GPU"})
    return [who for who in wanted if run.has_gpu or who.startswith("cpu")]


def read_first_frames(path: Path) -> list[str]:
    """Their rows, without any column for the time of day."""
    with path.open() as file:
        column = [*next(file).split(","), "clock-time"].index("clock-time")
        rows = itertools.takewhile(lambda row: not row.startswith(f"{CHECKED_FRAMES},"), file)
        cells = (row.split(",", column + 1) for row in rows)
        return [",".join(row[:column] + row[column + 1 :]) for row in cells]


def time_plain_write(run: "Run", who: str, path: Path, n_frames: float) -> None:
    """The ceiling for a line that ends in a file: writing as much for each frame, and doing nothing else."""
    text = bytes(int(path.stat().st_size / n_frames))
    with path.open("wb", buffering=0) as file:
        start = time.perf_counter()
        for _ in range(256):
            file.write(text)
        run.note(who, {"us": (time.perf_counter() - start) / 256 * 1e6, "bytes": len(text)})


def to_csv(run: "Run", name: str, source: str, settings: str, n_true: int, *back_ends: str) -> None:
    """The tests compare one CPU thread with the reference. Here its count must suit the scene, and all equal it."""
    path, right = run.folder / "rows.csv", None
    for who in contenders(run, "cpu", *back_ends):
        line = f"{source} ! pixellist name=list {BACK_ENDS[who]} {settings} ! filesink name=sink location={path}"
        figures = time_line(run, f"{who} {name}", line, wait_for="opencl" if who == "auto" else "")
        right = right or read_first_frames(path)
        assert read_first_frames(path) == right, f"{who} wrote other rows than one CPU thread on {run.scene}"
        assert 0.6 < len(right) / CHECKED_FRAMES / n_true < 1.7, f"{len(right)} rows for {run.scene}"
    time_plain_write(run, f"write {name}", path, figures["frames"])
    os.remove(path)


def fitted(run: "Run") -> None:
    assert isinstance(run.scene, real.RealScene)
    right = None
    for who in contenders(run, "cpu", "cpu threads", "gpu"):
        line = f"{CAMERA} ! pixellist name=list {BACK_ENDS[who]} detect=spots ! pixellistblobs fit=gaussian ! {READER}"
        figures = time_line(run, f"{who} fitted", line)
        right = right or figures
        run.scene.check_count(who, figures["count"])
        assert figures["count"] == right["count"] and abs(figures["places"] - right["places"]) < 1, (figures, right)


def below_the_fit(run: "Run") -> None:
    """Ceilings for the fit on a GPU: finding the stars, that with one nearly empty trip to the device, and a fit
    without the two trips for the gain."""
    steps = {"found": "", "one trip": "saturation=60000", "given gain": "fit=gaussian gain=1"}
    for who in contenders(run, "gpu"):
        for name, settings in steps.items():
            line = f"{CAMERA} ! pixellist name=list {BACK_ENDS[who]} detect=spots ! pixellistblobs {settings}"
            time_line(run, f"{who} {name}", f"{line} ! {READER}")


def save_recording(run: "Run", n_frames: int) -> str:
    """Returns the start of a line that reads it."""
    path, scene = run.folder / "frames.raw", run.scene
    with path.open("wb") as file:
        file.writelines(frame.tobytes() for frame in itertools.islice(itertools.cycle(scene.frames), n_frames))
    return f"filesrc location={path} ! rawvideoparse format=gray16-le width={scene.width} height={scene.height}"


def lines(run: "Run") -> None:
    """The README's line from a camera and from a file, and plain spots to CSV."""
    for content in ("500 drifting stars", "5000 drifting stars"):
        use(run, "GRAY16_LE", "1080p", content, real.RealScene)
        assert isinstance(run.scene, real.RealScene)
        n_true = run.scene.n_true
        recording = save_recording(run, 320) if content.startswith("500 ") else ""
        for _ in run.rounds():
            run.measure("upload")
            to_csv(run, "README", CAMERA, f"detect=spots {TRACKS}", n_true, "cpu threads", "auto")
            if recording:
                time_line(run, "read file", f"{recording} ! fakesink name=sink")
                to_csv(run, "from file", recording, f"detect=spots {TRACKS}", n_true, "cpu threads", "gpu")
    for content in ("swarm of 5000", "swarm of 50000"):
        use(run, "GRAY8", "1080p", content, scale.Swarm)
        assert isinstance(run.scene, scale.Swarm)
        for _ in run.rounds():
            run.measure("upload")
            to_csv(run, "CSV", CAMERA, f"threshold=200 {BLOBS}", run.scene.n_spots, "cpu threads", "gpu")
            for who in contenders(run, "gpu"):
                line = f"{CAMERA} ! pixellist name=list {BACK_ENDS[who]} threshold=200 {BLOBS} ! fakesink name=sink"
                time_line(run, f"{who} CSV in memory", line)


def fit(run: "Run") -> None:
    for content in ("500 drifting stars", "5000 drifting stars"):
        use(run, "GRAY16_LE", "1080p", content, real.RealScene)
        for _ in run.rounds():
            run.measure("upload", "upload to fit")
            fitted(run)
            below_the_fit(run)
            run.peer("SEP winpos", fits.sep_winpos)
            run.peer("Gpufit", fits.gpufit, run.options.gpufit)


def threads(run: "Run") -> None:
    """The CPU with its threads and with one, from nearly dark frames to half lit ones."""
    for content in ("0.01%", "1%", "10%", "50%"):
        run.use("GRAY8", "1080p", content)
        for _ in run.rounds():
            for who, settings in (("cpu", "n-threads=1"), ("cpu threads", "n-threads=0")):
                run.ours(f"{who} points", settings)
                run.ours(f"{who} blobs", f"{settings} ! pixellistblobs", modes.blobs, copies=2)


def time_process(run: "Run", who: str, source: str) -> None:
    line = f"{source} ! pixellist name=list {BACK_ENDS[who]} detect=spots {TRACKS} ! fakesink name=sink"
    expect = run.expected[modes.plain]
    start = time.perf_counter()
    helper = Helper(run.options.helper)
    figures = helper.ask(
        "line", line=line, caps=run.scene.caps, scene=run.folder / "scene.raw", expect=expect, copies=2, whole=1
    )
    helper.close()
    run.note(who, figures | {"us": (time.perf_counter() - start) * 1e6}, f"process, {source.split('=')[-1]} frames")


def auto(run: "Run") -> None:
    """From a process's start to its end, with each back end. These figures are for all frames together."""
    for size, n_frames in (("1080p", 1), ("256", 30), ("1080p", max(int(run.options.seconds * 40000), 40))):
        use(run, "GRAY16_LE", size, "500 drifting stars", real.RealScene)
        for _ in run.rounds():
            for who in contenders(run, "cpu threads", "gpu", "auto"):
                time_process(run, who, f"{CAMERA} num-buffers={n_frames}")
