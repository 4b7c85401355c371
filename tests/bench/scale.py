"""How time and memory grow with ten times the pixels, the points, the blobs and the tracks."""

from typing import TYPE_CHECKING

import numpy as np

import modes
from report import Row
from scenes import N_FRAMES, SIZES, Array, Scene

if TYPE_CHECKING:
    from run import Run

CHAIN = "smooth=1 background=local auto-threshold=noise sigma=7 ! pixellistblobs split=true"
# What grows, and the scenes of its usual size and of ten times that.
GROWTHS = {
    "pixels": (("1080p", "stars"), ("10x", "stars")),
    **dict.fromkeys(("points", "blobs", "tracks"), (("1080p", "swarm of 5000"), ("1080p", "swarm of 50000"))),
}


class Swarm(Scene):
    """n_spots that never touch, and that each go round a square of one pixel, so that the frames make a loop.

    "stars" lie on a gradient, equally dense at any size. In a "swarm of N" they are squares of 3x3 pixels.
    The noise is bounded, so that exactly these are found.
    """

    def __post_init__(self) -> None:
        rng = np.random.default_rng(1)
        self.width, self.height = SIZES[self.size]
        self.threshold, self.is_on_white = 200, False
        are_stars = self.content == "stars"
        pitch, in_1080p = (48, 500) if are_stars else (6, int(self.content.split()[-1]))
        self.n_spots = in_1080p * self.width * self.height // (1920 * 1080)
        columns = self.width // pitch
        rows, places = np.divmod(rng.permutation(columns * (self.height // pitch))[: self.n_spots], columns)
        phases = rng.integers(0, N_FRAMES, self.n_spots)
        sky = np.linspace(20, 80, self.height).astype(np.uint8)[:, None]
        profile = np.array([2, 7, 11, 7, 2])
        for i in range(N_FRAMES):
            frame: Array = rng.integers(0, 7, (self.height, self.width), np.uint8) + sky
            corner = (phases + i) % 4
            top, left = rows * pitch + pitch // 4 + corner // 2, places * pitch + pitch // 4 + (corner + 1) // 2 % 2
            for y, x in np.ndindex(*((5, 5) if are_stars else (3, 3))):
                if are_stars:
                    frame[top + y, left + x] += np.uint8(profile[y] * profile[x])
                else:
                    frame[top + y, left + x] = rng.integers(201, 256, self.n_spots)
            self.frames.append(frame)
        self.values = self.frames


def measure_chain(run: "Run", who: str) -> None:
    """The tests compare the CPU with the reference. Here it must find every star, and the GPU must equal it."""
    assert isinstance(run.scene, Swarm)
    n = run.scene.n_spots
    line = f"{CHAIN} ! pixellisttrack"
    options = {"caps": run.scene.caps, "skip": N_FRAMES, "copies": 2, "peak": 1}
    if who.startswith("gpu"):
        run.measure("pipeline", who, settings=f"backend=opencl {line}", memory="pool", **options)
        return
    run.expect_nothing()
    on_cpu = f"backend=cpu n-threads=1 {line}"
    figures = run.measure("pipeline", who, settings=on_cpu, memory="recycled", record=1, **options)
    assert figures["count"] == n, f"{who} finds {figures['count']} of {n} on {run.scene}"
    run.expected[modes.plain] = figures["checksums"]


def measure(run: "Run", what: str, device: str) -> None:
    assert isinstance(run.scene, Swarm)
    n, who = run.scene.n_spots, f"{device} scale {what}"
    if what == "pixels":
        measure_chain(run, who)
    elif what == "points":
        run.ours(who, copies=2, peak=1)
    else:
        tracker = " ! pixellisttrack" if what == "tracks" else ""
        run.ours(who, f"! pixellistblobs{tracker}", modes.blobs, copies=2, peak=1, skip=N_FRAMES)
    if what in ("pixels", "tracks"):
        row = run.rows[-1]
        assert row["tracks"] == row["last_id"] == n, f"{who} did not keep one id for each of {n} spots: {row}"


def scale(run: "Run") -> None:
    """On the CPU with one thread, and on the GPU. Each stage's time includes those before it."""
    if not run.has_gpu:
        run.note("gpu", {"skipped": "no OpenCL GPU"})
    for scene in dict.fromkeys(scene for pair in GROWTHS.values() for scene in pair):
        run.use("GRAY8", *scene, Swarm)
        for what in (what for what, pair in GROWTHS.items() if scene in pair):
            measure(run, what, "cpu")
            if run.has_gpu and scene == GROWTHS[what][0]:
                # The driver's compiler would count towards the first peak.
                measure(run, what, "gpu")
                run.rows.pop()
            if run.has_gpu:
                measure(run, what, "gpu")


def print_growth(rows: list[Row]) -> None:
    """The heap is the host's. It leaves out the input frames, and a device's own and pinned memory."""
    for row in (row for row in rows if row["scene"] == "long batch"):
        print(f"A batch of {row['who']}: {row['peak_kib']:.0f} KiB resident, for a table of {row['table_kib']:.0f}")
    for what in GROWTHS:
        for device in ("cpu", "gpu"):
            if len(pair := [row for row in rows if row["who"] == f"{device} scale {what}"]) == 2:
                times, peaks = ([row[key] for row in pair] for key in ("us", "peak_kib"))
                print(
                    f"Ten times the {what + ',':7} {device}: "
                    f"{times[0]:7.0f} to {times[1]:7.0f} µs, {times[1] / times[0]:4.1f} times; peak heap "
                    f"{peaks[0]:7.0f} to {peaks[1]:7.0f} KiB, {peaks[1] / peaks[0]:4.1f} times"
                )
