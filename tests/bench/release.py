"""This build beside an earlier release, on the jobs that both have."""

from typing import TYPE_CHECKING

import real
from helper import Helper
from scenes import Scene

if TYPE_CHECKING:
    from run import Run

# The caps are set, since earlier releases had low ones by default.
POINTS = "threshold={} max-points=262144"
BLOBS = "! pixellistblobs max-blobs=8192"
CASES: list[tuple[str, str, type[Scene], str, str]] = [
    ("RGB", "0.1%", Scene, "points", POINTS),
    ("GRAY8", "200 spots", Scene, "blobs", f"{POINTS} {BLOBS}"),
    ("GRAY8", "5000 spots", Scene, "blobs", f"{POINTS} {BLOBS}"),
    ("GRAY16_LE", "500 stars", real.RealScene, "stars", f"{real.STARS} max-points=262144 {BLOBS}"),
]
BACK_ENDS = {
    "one thread": ("backend=cpu n-threads=1", "recycled"),
    "all threads": ("backend=cpu", "recycled"),
    "gpu": ("backend=opencl", "pool"),
}


def release(run: "Run") -> None:
    """The other suites check this build's answers. Here both must find about as much."""
    if not run.options.release:
        run.note("release", {"skipped": "give --release"})
        return
    own, earlier = run.helper, Helper(run.options.release)
    for format, content, kind, name, settings in CASES:
        run.use(format, "1080p", content, kind)
        run.expect_nothing()
        for _ in run.rounds():
            for who, (back_end, memory) in BACK_ENDS.items():
                if who == "gpu" and not run.has_gpu:
                    continue
                line, counts = f"{back_end} {settings.format(getattr(run.scene, 'threshold', 0))}", []
                for age, helper in (("then", earlier), ("now", own)):
                    run.helper = helper
                    options = {"caps": run.scene.caps, "settings": line, "memory": memory, "record": 1, "copies": 16}
                    counts.append(run.measure("pipeline", f"{who} {name} {age}", **options)["count"])
                assert abs(counts[0] - counts[1]) < 0.05 * counts[0], f"The releases find {counts} on {run.scene}"
    earlier.close()
