"""The benchmark. Start it with tools/bench, which builds first.

Every contender's answer is checked before it is timed.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Optional

import numpy as np

import jobs
import modes
import real
import release
import report
import scale
import stacks
import tracking
from helper import Helper
from peers import cpu as cpu_peers
from peers import gpu as gpu_peers
from scenes import GAUSSIAN_SPOTS, N_FRAMES, Blobs, Scene


class Run:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.helper = Helper(options.helper)
        self.rows: list[report.Row] = []
        self.use("GRAY8", "small", "1%")
        self.has_gpu = "skipped" not in self.measure("upload")
        self.rows.clear()

    def use(self, format: str, size: str, content: str, kind: type[Scene] = Scene) -> None:
        self.scene = kind(format, self.options.size or size, content)
        self.scene.save(self.folder / "scene.raw")
        self.expected: dict[modes.Rule, str] = {}

    def expect_nothing(self) -> None:
        """For answers that are recorded, or checked here. The helper is then told only how many frames there are."""
        self.expected[modes.plain] = " ".join("0" * len(self.scene.frames))

    def note(self, who: str, figures: report.Row, scene: Optional[str] = None) -> report.Row:
        self.rows.append({"scene": scene or str(self.scene), "who": who} | figures)
        return figures

    def rounds(self) -> Iterator[None]:
        """Repeats a loop's cases in turn, and keeps the median round of each.

        On a shared host a neighbour can halve a core's speed for seconds, which would fall on one side of a ratio.
        """
        first = len(self.rows)
        for _ in range(self.options.rounds):
            yield
        cases: dict[tuple[str, str], list[report.Row]] = {}
        for row in self.rows[first:]:
            cases.setdefault((row["scene"], row["who"]), []).append(row)
        self.rows[first:] = map(report.median_round, cases.values())

    def measure(
        self, kind: str, who: str = "", rule: modes.Rule = modes.plain, **options: object
    ) -> report.Row:
        if rule not in self.expected:
            self.expected[rule] = " ".join(str(rule(self.scene, i)) for i in range(N_FRAMES))
        options |= {"scene": self.folder / "scene.raw", "expect": self.expected[rule]}
        options.setdefault("copies", 2 if self.options.any_device or self.options.size else 64)
        options |= {"ms": int(self.options.seconds * 1e3), "any_device": int(self.options.any_device)}
        return self.note(who or kind, self.helper.ask(kind, **options))

    def ours(self, who: str, settings: str = "", rule: modes.Rule = modes.plain, **options: Any) -> None:
        on_gpu = who.startswith("gpu")
        if on_gpu and not self.has_gpu:
            self.note("gpu", {"skipped": "no OpenCL GPU"})
            return
        own, link, rest = settings.partition("!")
        words = f"threshold={self.scene.threshold} "
        words += "compare=below " if self.scene.is_on_white else ""
        words += f"backend=opencl {own}" if on_gpu else f"backend=cpu n-threads=1 {own}"
        # A property may be named once only, so the last mention wins.
        settings = " ".join({word.split("=")[0]: word for word in words.split()}.values())
        settings += f" {link}{rest}"
        options.setdefault("memory", "pool" if on_gpu else "recycled")
        figures = self.measure("pipeline", who, rule, caps=self.scene.caps, settings=settings, **options)
        path = options["memory"].replace("once", "copy") if on_gpu else "in-place"
        # The paths of other GPUs depend on their kind of memory.
        if not on_gpu or "NVIDIA" in figures["device"]:
            assert figures["path"] == path, f"{who} took the path {figures['path']}"

    def ours_as_text(self, who: str, settings: str, format: str) -> None:
        """The helper saves the first frame's text, and that is parsed and checked here."""
        path = self.folder / "first-frame.txt"
        options = "format=csv rows=blobs" if format == "csv" else "points=false"
        self.ours(who, f"{settings} ! pixellistenc {options}", modes.blobs, text=path)
        if "us" in self.rows[-1]:
            text = path.read_text()
            rows = list(csv.DictReader(text.splitlines())) if format == "csv" else json.loads(text)["blobs"]
            written = Blobs(*(np.array([float(row[name]) for row in rows]) for name in Blobs._fields))
            assert written.checksum() == modes.blobs(self.scene, 0), f"{who} wrote wrong blobs"

    @property
    def delay_frames(self) -> int:
        return max(10, int(self.options.seconds * 3000))

    @property
    def cache(self) -> Path:
        return self.options.cache or self.folder

    def peer(self, who: str, peer: Callable[..., float], *arguments: object) -> bool:
        try:
            self.note(who, {"us": peer(self.scene, self.options.seconds, *arguments)})
        except ImportError as error:
            self.note(who, {"skipped": str(error)})
        return "us" in self.rows[-1]


def scenes(run: Run) -> None:
    for size in ("1080p", "4K"):
        for format in ("RGB", "GRAY8", "NV12", "GRAY16_LE"):
            for content in ("0.01%", "1%", "50%", "discs"):
                run.use(format, size, content)
                if format != "NV12" and content == "0.01%":
                    run.measure("read")
                run.ours("gpu")
                run.ours("cpu")
                run.peer("OpenCV", cpu_peers.opencv)
                run.peer("numpy", cpu_peers.numpy)


def cpu(run: Run) -> None:
    """The cases that have a target, and each instruction set."""
    for format in ("RGB", "GRAY8"):
        for content in ("0.01%", "1%", "1% on white", "50%"):
            run.use(format, "1080p", content)
            run.measure("read")
            run.ours("cpu")
            for index in range(1, 3 if run.rows[-1]["device"] == "avx512" else 1):
                run.ours(f"cpu {('', 'avx2', 'sse2')[index]}", f"device={index}")
            run.ours("cpu threads", "n-threads=0")
            run.ours("gpu")
            run.peer("OpenCV", cpu_peers.opencv)
            run.peer("numpy", cpu_peers.numpy)


def options(run: Run) -> None:
    run.use("RGB", "1080p", "0.1%")
    all_modes = modes.all_modes(run.scene, run.folder)
    for _ in run.rounds():
        for name, (settings, rule) in all_modes.items():
            picture = {"mask": "mask-sample", "fixed": "reference-sample"}.get(name, "")
            for who in (f"gpu {name}", f"cpu {name}"):
                run.ours(who, settings, rule, picture=run.folder / picture if picture else "")
    run.use("GRAY8", "1080p", "0.1%")
    run.ours("cpu previous", "reference=previous threshold=150", modes.previous)
    run.peer("OpenCV previous", cpu_peers.opencv_difference)
    run.use("bits", "8MB", "0.01%")
    run.ours("gpu")
    run.ours("cpu")
    run.peer("numpy", cpu_peers.numpy)


def blobs(run: Run) -> None:
    every_blob = "! pixellistblobs"
    for content in GAUSSIAN_SPOTS:
        run.use("GRAY8", "1080p", content)
        run.note("counts", {"points": int(run.scene.lit(0).sum()), "blobs": len(run.scene.blobs(0).x)})
        for _ in run.rounds():
            run.measure("upload")
            for who in ("gpu", "cpu"):
                run.ours(f"{who} points")
                run.ours(f"{who} blobs", every_blob, modes.blobs)
                run.ours(f"{who} blobs delay", every_blob, modes.blobs, delay=run.delay_frames)
                run.ours_as_text(f"{who} JSON", every_blob, "jsonl")
                run.ours_as_text(f"{who} CSV", every_blob, "csv")
            size = {"width": run.scene.width, "height": run.scene.height}
            run.measure("steps", "cpu steps", modes.blobs, threshold=run.scene.threshold, **size)
            run.peer("OpenCV blobs", cpu_peers.opencv_blobs)
            for name, own_kernel in (("CuPy", False), ("CuPy with a kernel", True)):
                run.peer(name, gpu_peers.cupy_blobs, True, own_kernel)
                run.peer(f"{name} delay", gpu_peers.cupy_blobs, False, own_kernel)
            run.peer("NPP labels", gpu_peers.npp_labels, run.cache)


def shapes(run: Run) -> None:
    """Frames that are hard to label, at two sizes, to show that the time is linear."""
    for content in ("spiral", "checkerboard", "white"):
        for size in ("540p", "1080p"):
            run.use("GRAY8", size, content)
            for who in ("gpu blobs", "cpu blobs"):
                run.ours(who, "! pixellistblobs", modes.blobs, copies=2)
                if content == "checkerboard":
                    rule = modes.first_blobs_without_corners
                    run.ours(f"{who}, 4", "! pixellistblobs connectivity=4 max-blobs=1024", rule, copies=2)


def ours_on_both(run: Run, name: str, line: str) -> None:
    """The tests compare the CPU with the reference. Here its count must suit a real scene, and the GPU must match."""
    options = {"caps": run.scene.caps, "skip": max(16, len(run.scene.frames))}
    on_cpu = f"backend=cpu n-threads=1 {line}"
    run.expect_nothing()
    figures = run.measure("pipeline", f"cpu {name}", settings=on_cpu, memory="recycled", record=1, **options)
    if isinstance(run.scene, real.RealScene):
        run.scene.check_count(name, figures["count"])
    run.expected[modes.plain] = figures["checksums"]
    if run.has_gpu:
        run.measure("pipeline", f"gpu {name}", settings=f"backend=opencl {line}", memory="pool", **options)


def uneven(run: Run) -> None:
    """Backgrounds, the noise threshold, splitting, fits and the colour gate."""
    stars = {
        "blobs": f"{real.STARS} ! pixellistblobs",
        "split": f"{real.STARS} ! pixellistblobs split=true",
        "spots": "detect=spots ! pixellistblobs",
        "fitted": "detect=spots ! pixellistblobs fit=gaussian gain=1",
    }
    for format, content, cases, who, peer in (
        ("GRAY16_LE", "500 stars", stars, "SEP", real.sep),
        ("GRAY8", "movers", {"points": real.MOVERS}, "MOG2", real.mog2),
        ("RGB", "green", {"points": real.rivals.GREEN}, "OpenCV", real.in_range),
        ("NV12", "green", {"points": real.rivals.GREEN}, "OpenCV", real.in_range),
    ):
        run.use(format, "1080p", content, real.RealScene)
        for _ in run.rounds():
            for name, settings in cases.items():
                ours_on_both(run, name, settings)
            run.measure("upload")
            run.peer(who, peer)


def objects(run: Run) -> None:
    """detect=objects, from the frame to the tracks."""
    run.use("NV12", "1080p", "walkers", real.RealScene)
    for _ in run.rounds():
        ours_on_both(run, "blobs", "detect=objects ! pixellistblobs")
        ours_on_both(run, "tracks", "detect=objects ! pixellistblobs ! pixellisttrack")
        run.measure("upload")
        run.peer("MOG2", real.mog2_in_colour)


def gpu(run: Run) -> None:
    for size in ("1080p", "4K"):
        run.use("RGB", size, "0.1%")
        run.measure("upload")
        run.measure("upload", "upload pageable", memory="pageable")
        run.ours("gpu")
        run.ours("gpu capped", "max-points=65536")
        run.ours("gpu recycled", memory="recycled")
        run.ours("gpu once", memory="once")
        run.ours("gpu once, 1 thread", "n-threads=1", memory="once")
        if size == "1080p":
            run.ours("gpu 8 streams", streams=8)
        run.ours("cpu")
        for who in ("gpu delay", "cpu delay"):
            run.ours(who, delay=run.delay_frames)
        for suffix, pipelined in (("", True), (" delay", False)):
            run.peer(f"PyTorch pinned{suffix}", gpu_peers.pytorch, True, pipelined)
            run.peer(f"CuPy pinned{suffix}", gpu_peers.cupy, pipelined)
        run.peer("PyTorch pageable", gpu_peers.pytorch, False, True)
        run.peer("OpenCV", cpu_peers.opencv)
        run.peer("numpy", cpu_peers.numpy)


def measure_kernels(run: Run, *methods: str) -> None:
    shape = {"width": run.scene.width, "height": run.scene.height}
    batch = 2 if run.options.any_device else 500
    for method in methods:
        run.measure("kernels", f"kernels {method}", modes.plain, method=method, batch=batch, **shape)


def kernels(run: Run) -> None:
    for size in ("1080p", "4K"):
        for content in ("0.1%", "50%"):
            run.use("RGB", size, content)
            for _ in run.rounds():
                measure_kernels(run, "read", "claim", "append", "ordered", "atomic")
                run.peer("kernels CUB", gpu_peers.cub, run.cache)


def floors(run: Run) -> None:
    """Frames so small that the bus and the kernels have next to no work. What remains is the cost of each frame's
    calls, launches and transfers, which no faster kernel would save."""
    for format, name, settings in (
        ("GRAY8", "points", "threshold=200"),
        ("GRAY8", "blobs", "threshold=200 ! pixellistblobs"),
        ("GRAY8", "movers", real.MOVERS),
        ("GRAY16_LE", "stars", f"{real.STARS} ! pixellistblobs"),
        ("GRAY16_LE", "spots", "detect=spots spot-size=3 ! pixellistblobs"),
        ("NV12", "green", real.rivals.GREEN),
        ("NV12", "objects", "detect=objects object-size=12 ! pixellistblobs"),
    ):
        run.use(format, "tiny", "1%")
        for _ in run.rounds():
            ours_on_both(run, name, settings)
    run.use("RGB", "tiny", "0.1%")
    for _ in run.rounds():
        measure_kernels(run, "read", "claim", "append", "ordered")


def decode(run: Run) -> None:
    if not run.options.clip:
        run.note("decode", {"skipped": "give --clip, on a build with CUDA"})
        return
    source = f"multifilesrc location={run.options.clip} loop=true num-buffers=8 ! h264parse ! nvh264dec"
    on_gpu, sink = "video/x-raw(memory:CUDAMemory)", "appsink name=sink sync=false max-buffers=2"
    ours = "pixellist name=list threshold=200"
    right = run.helper.ask("launch", line=f"{source} ! video/x-raw ! {ours} backend=cpu ! {sink}")
    for streams, queue in ((1, ""), (8, ""), (8, "queue max-size-buffers=2 ! ")):
        scene = f"H.264 x{streams}" + (" with a queue" if queue else "")
        decoded = f"{source} ! {on_gpu} ! {queue}"
        run.note("decode", run.helper.ask("launch", line=f"{decoded}{sink}", streams=streams), scene)
        figures = run.helper.ask("launch", line=f"{decoded}{ours} ! {sink}", streams=streams)
        assert figures["checksum"] == right["checksum"] and figures["path"] == "cuda-shared", figures
        run.note("decode, gpu", figures, scene)


def start(run: Run) -> None:
    """From a launch line to the first frame, in a new process."""
    line = "videotestsrc num-buffers=1 ! video/x-raw,format=RGB,width=1920,height=1080 ! pixellist name=list"
    caches = dict.fromkeys(("CUDA_CACHE_PATH", "XDG_CACHE_HOME", "POCL_CACHE_DIR"), str(run.folder))
    for who in ("cpu", "opencl, first ever", "opencl")[: 3 if run.has_gpu else 1]:
        helper = Helper(run.options.helper, **caches)
        figures = helper.ask("launch", line=f"{line} backend={who.split(',')[0]} ! appsink name=sink")
        helper.close()
        run.note(who, {"us": figures["start_us"]}, "start-up")


def python(run: Run) -> None:
    script = Path(__file__).with_name("python_access.py")
    child = subprocess.run([sys.executable, script], capture_output=True, text=True)
    if child.returncode != 0:
        run.note("Python", {"skipped": child.stderr.splitlines()[-1]})
    for who, figure in zip(("Python array", "one copy"), child.stdout.split()):
        run.note(who, {"us": float(figure)}, "a million points")


SUITES = {
    suite.__name__: suite
    for suite in (
        jobs.lines, jobs.fit, jobs.auto, jobs.threads, stacks.batch, stacks.on_device, stacks.long_batch, objects,
        release.release, scale.scale, tracking.tracking, gpu, blobs, uneven, floors, shapes, kernels, decode, options,
        cpu, start, python, scenes,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"of {', '.join(SUITES)} (default: all)")
    parser.add_argument("--helper", required=True, help="the pixellist-bench program")
    parser.add_argument("--seconds", type=float, default=0.3, help="to time each case for")
    parser.add_argument("--rounds", type=int, default=3, help="how often the suites that are sensitive to noise repeat")
    parser.add_argument("--json", type=Path, help="write every figure here")
    parser.add_argument("--chart", type=Path, help="draw the headline figures here")
    parser.add_argument("--clip", type=Path, help="an H.264 byte stream for nvh264dec")
    parser.add_argument("--gpufit", type=Path, help="Gpufit, built as a shared library")
    parser.add_argument("--release", help="a program that runs the pixellist-bench of an earlier release")
    parser.add_argument("--cache", type=Path, help="a folder to keep the CUDA builds in")
    parser.add_argument("--size", choices=["small"], help="small frames, to try the benchmark")
    parser.add_argument("--any-device", action="store_true", help="let any OpenCL device be the GPU")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no suite is named {', '.join(unknown)}")

    with tempfile.TemporaryDirectory() as folder:
        run = Run(arguments, Path(folder))
        try:
            for name in arguments.suites or SUITES:
                SUITES[name](run)
        finally:
            report.print_table(run.rows)
            report.print_ratios(run.rows)
            report.print_steps(run.rows)
            scale.print_growth(run.rows)
            if arguments.json:
                arguments.json.write_text(json.dumps(run.rows, indent=1))
    if arguments.chart:
        report.draw_chart(run.rows, arguments.chart)


if __name__ == "__main__":
    main()
