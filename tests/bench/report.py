"""The figures of a run as tables, ratios against the targets, and a chart."""

import importlib
from pathlib import Path
from typing import Any

Row = dict[str, Any]

FEW_STARS, MANY_STARS = (f"GRAY16_LE 1080p {n} drifting stars" for n in (500, 5000))
SWARM, LARGE_SWARM = (f"GRAY8 1080p swarm of {n}" for n in (5000, 50000))

# A scene, the slower contender, the faster one, and the bounds on their ratio.
TARGETS: list[tuple[str, str, str, float, float]] = [
    (FEW_STARS, "auto README", "upload", 0, 2),
    (MANY_STARS, "auto README", "upload", 0, 6),
    (MANY_STARS, "gpu fitted", "upload to fit", 0, 3),
    (MANY_STARS, "Gpufit", "gpu fitted", 6, 0),
    (MANY_STARS, "SEP winpos", "cpu fitted", 10, 0),
    (FEW_STARS, "gpu from file", "read file", 0, 1.25),
    (FEW_STARS, "cpu threads from file", "gpu from file", 1, 0),
    ("molecules", "gpu loop", "batch", 10, 0),
    ("molecules", "trackpy", "batch", 50, 0),
    ("molecules", "cpu batch, 1 core", "cpu batch, 8 cores", 6, 0),
    *(
        ("stack of stars", f"{way} from the host", f"{way} from {library}", 1, 0)
        for way in ("batch", "loop")
        for library in ("PyTorch", "CuPy")
    ),
    *((SWARM, who, "upload", 0, 4) for who in ("gpu CSV", "gpu CSV in memory")),
    *((f"{kind} 1080p 50%", "OpenCV", "cpu", 2, 0) for kind in ("RGB", "GRAY8")),
    ("bits 8MB 0.01%", "numpy", "cpu", 10, 0),
    *(("RGB 1080p 0.1%", f"cpu {mode}", "cpu append", 0, 2) for mode in ("previous", "otsu", "sigma")),
    ("RGB 1080p 0.1%", "cpu peaks", "cpu append", 0, 1.3),
    ("GRAY8 1080p 200 spots", "gpu blobs", "upload", 0, 2),
    *(("GRAY8 1080p 200 spots", peer, "gpu blobs", 20, 0) for peer in ("CuPy", "CuPy with a kernel")),
    *(("GRAY8 1080p 5000 spots", peer, "gpu blobs", 6, 0) for peer in ("CuPy", "CuPy with a kernel")),
    ("GRAY8 1080p 5000 spots", "NPP labels", "gpu blobs", 1, 0),
    *((f"GRAY8 1080p {n} spots", "cpu blobs", "cpu points", 0, 2.5) for n in (200, 5000)),
    *((f"GRAY8 1080p {n} spots", "OpenCV blobs", "cpu blobs", 4, 0) for n in (200, 5000)),
    *(("GRAY8 1080p 5000 spots", f"cpu {text}", "cpu points", 0, 5) for text in ("JSON", "CSV")),
    ("GRAY16_LE 1080p 500 stars", "gpu blobs", "upload", 0, 1.5),
    ("GRAY16_LE 1080p 500 stars", "gpu split", "upload", 0, 3),
    ("GRAY16_LE 1080p 500 stars", "SEP", "cpu split", 30, 0),
    ("GRAY8 1080p movers", "gpu points", "upload", 0, 1.3),
    ("GRAY8 1080p movers", "MOG2", "cpu points", 5, 0),
    ("NV12 1080p walkers", "gpu tracks", "upload", 0, 2),
    ("NV12 1080p walkers", "MOG2", "cpu tracks", 5, 0),
    *((f"{kind} 1080p green", "gpu points", "upload", 0, 1.3) for kind in ("RGB", "NV12")),
    *((f"{kind} 1080p green", "OpenCV", "cpu points", 2, 0) for kind in ("RGB", "NV12")),
    ("a million points", "Python array", "one copy", 0, 2),
    *(("RGB 1080p 0.1%", f"gpu {mode}", "gpu append", 0, 1.1) for mode in ("ordered", "capped")),
    *(
        ("RGB 1080p 0.1%", f"gpu {mode}", "gpu append", 0, 1.5)
        for mode in "strongest,luma,previous,signed,fixed,region,mask,otsu,sigma,peaks".split(",")
    ),
    *(
        (f"RGB {size} 0.1%", *target)
        for size in ("1080p", "4K")
        for target in (
            ("gpu", "upload", 0, 1.15),
            ("gpu recycled", "upload", 0, 1.1),
            ("gpu once", "upload pageable", 0, 1.1),
            ("gpu once, 1 thread", "upload pageable", 0, 1.1),
        )
    ),
    ("RGB 1080p 0.1%", "upload", "gpu 8 streams", 0.9, 0),
    *((f"H.264 {case}", "decode", "decode, gpu", 0.98, 0) for case in ("x1", "x8", "x8 with a queue")),
    ("RGB 1080p 0.1%", "kernels append", "kernels read", 0, 1.1),
    ("RGB 1080p 0.1%", "kernels CUB", "kernels append", 2, 0),
    ("RGB 4K 0.1%", "kernels CUB", "kernels append", 3.5, 0),
    *((f"RGB 1080p {lit}", "kernels CUB", "kernels ordered", 1.2, 0) for lit in ("0.1%", "50%")),
    ("RGB 4K 0.1%", "kernels CUB", "kernels ordered", 2.5, 0),
    *((f"RGB {size} 50%", "kernels CUB", "kernels append", 1, 0) for size in ("1080p", "4K")),
    ("RGB 4K 50%", "kernels CUB", "kernels ordered", 1, 0),
]
# One CPU thread is to be 4 times as fast as the best peer, or else within 1.2 times one plain read.
CPU_SCENES = [f"{kind} 1080p 1%{ground}" for kind in ("RGB", "GRAY8") for ground in ("", " on white")]


def median_round(rows: list[Row]) -> Row:
    """Of one case's rows, the one of median time, with the times of all of them."""
    if not (timed := [row for row in rows if "us" in row]):
        return rows[0]
    return sorted(timed, key=lambda row: row["us"])[len(timed) // 2] | {"rounds_us": [row["us"] for row in timed]}


def times_of(rows: list[Row]) -> dict[tuple[str, str], float]:
    return {(row["scene"], row["who"]): row["us"] for row in rows if "us" in row}


def print_table(rows: list[Row]) -> None:
    print("Microseconds a frame. 'delay' is one frame at a time; 'kernels' and NPP leave out upload and read-back.")
    for scene in dict.fromkeys(row["scene"] for row in rows if "us" in row):
        cells = (
            f"{row['who']} {row['us']:.1f}" + (f" (p99 {row['p99_us']:.0f})" if "p99_us" in row else "")
            for row in rows
            if row["scene"] == scene and "us" in row
        )
        print(f"{scene:26}| " + " | ".join(cells))
    for reason in sorted({f"{row['who']}: {row['skipped']}" for row in rows if "skipped" in row}):
        print("Skipped", reason)
    print("Devices:", ", ".join(sorted({row["device"] for row in rows if "device" in row})))


def print_ratio(scene: str, what: str, ratio: float, least: float, most: float) -> None:
    verdict = "met" if (ratio <= most if most else ratio >= least) else "MISSED"
    bound = f"<= {most}" if most else f">= {least}"
    print(f"{scene:22} {what:38} {ratio:6.2f} {bound:8} {verdict}")


def print_ratios(rows: list[Row]) -> None:
    times = times_of(rows)
    for scene, slower, faster, least, most in TARGETS:
        if (scene, slower) in times and (scene, faster) in times:
            print_ratio(scene, f"{slower} / {faster}", times[scene, slower] / times[scene, faster], least, most)
    for (scene, who), us in times.items():
        if "cpu threads" in who and (one := times.get((scene, who.replace(" threads", "")))):
            print_ratio(scene, f"{who} / one thread", us / one, 0, 1)
        if scene.startswith("process") and who == "auto":
            better = min(times[scene, "cpu threads"], times[scene, "gpu"])
            print_ratio(scene, "auto / the better back end", us / better, 0, 1.2)
        if scene.startswith("link") and who.startswith("50000"):
            print_ratio(scene, f"{who} / that of 5000", us / times[scene, who.replace("50000", "5000")], 0, 15)
        if who.endswith(" now"):
            print_ratio(scene, f"{who} / the earlier release", us / times[scene, who.replace("now", "then")], 0, 1)
        if scene == LARGE_SWARM and who.startswith("gpu CSV"):
            print_ratio(scene, f"{who} / that of 5000", us / times[SWARM, who], 0, 10)
    for scene in CPU_SCENES:
        if all((scene, who) in times for who in ("cpu", "read", "OpenCV", "numpy")):
            lead = min(times[scene, "OpenCV"], times[scene, "numpy"]) / times[scene, "cpu"]
            reads = times[scene, "cpu"] / times[scene, "read"]
            verdict = "met" if lead >= 4 or reads <= 1.2 else "MISSED"
            print(f"{scene:22} best peer / cpu {lead:.2f} >= 4, or cpu / read {reads:.2f} <= 1.2 {verdict}")


def print_steps(rows: list[Row]) -> None:
    for row in (row for row in rows if row["who"] == "cpu steps"):
        steps = {name: row[f"{name}_us"] for name in ("find", "label", "measure", "finish")}
        steps["the rest"] = row["us"] - sum(steps.values())
        print(
            f"{row['scene']:22} on the CPU: points {row['points_us']:.0f}, then "
            + ", ".join(f"{name} {us:.0f}" for name, us in steps.items())
            + f"; one plain read of the list {row['read_list_us']:.0f}"
        )


# For each panel: its scene, its title, and the contenders with their labels.
PANELS = [
    (
        FEW_STARS,
        "µs from frame to tracks in a CSV file (1080p GRAY16, 500 stars)",
        {
            "upload": "bare upload (ceiling)",
            "auto README": "pixellist, GPU",
            "cpu threads README": "pixellist, all CPU threads",
            "cpu README": "pixellist, one CPU thread",
        },
    ),
    (
        MANY_STARS,
        "µs from frame to fitted stars on the host (1080p GRAY16, 5,000 stars)",
        {
            "gpu fitted": "pixellist, GPU",
            "Gpufit": "Gpufit, the fit alone",
            "cpu fitted": "pixellist, one CPU thread",
            "SEP winpos": "SEP with winpos, one thread",
        },
    ),
]


def draw_chart(rows: list[Row], path: Path) -> None:
    times = times_of(rows)
    figure = importlib.import_module("matplotlib.figure").Figure((8, 4.2), layout="tight")
    for axes, (scene, title, names) in zip(figure.subplots(len(PANELS)), PANELS):
        bars = {name: times[scene, who] for who, name in names.items() if (scene, who) in times}
        colours = ["#1a7f37" if name.startswith("pixellist") else "#8c959f" for name in bars]
        axes.bar_label(axes.barh(list(bars), list(bars.values()), color=colours), fmt=" %.0f")
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_xlabel(title)
    figure.savefig(path, dpi=110)
