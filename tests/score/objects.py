#!/usr/bin/python3
"""Prints what detect=objects finds beside OpenCV's subtractors, as Markdown tables: objects.py [SECTION...]

It needs the build in its environment, as tools/score provides. PIXELLIST_PUBLIC_DATA names the folder of other
people's clips, and PIXELLIST_TEST_DATA that of the mouse and the cars."""

import itertools
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

import public_video
import rivals
from object_measures import count_crossings, f1_score, follow, our_masks, score_mouse, tracking_accuracy
from public import skip
from public_video import capture, read_video
from synthetic import Array
from tables import print_sections, print_table

PEERS = ("MOG2", "KNN")
CARS_SIZE, MOUSE_SIZE = (768, 432), (640, 480)


def masks() -> None:
    clips = {name: public_video.masked_clip(name) for name in public_video.MASKED_CLIPS}
    scores = {}
    for name, clip in (clips | {"Swaying trees": public_video.waving_trees()}).items():
        if clip:
            scores[name] = [f1_score(find, clip) for find in (our_masks(), *map(rivals.cleaned_subtractor, PEERS))]
        else:
            skip(name)
    if scores:
        scores["Mean"] = list(np.mean(list(scores.values()), 0))
        rows = ((name, *(f"{f1:.3f}" for f1 in row)) for name, row in scores.items())
        print_table("Masks, F1", ("Clip", "Ours", *PEERS), rows)


def follow_with(peer: str, frames: Iterable[Array], closing: int = 7) -> Array:
    """The peer's masks go through our blobs and tracker, with the settings that detect=objects gives those."""
    rest = iter(frames)
    first = next(rest)
    find, least_area = rivals.cleaned_subtractor(peer, closing), round(first.shape[0] * first.shape[1] / 1600)
    return follow((find(frame) > 0 for frame in itertools.chain([first], rest)), min_area=least_area, min_hits=5)


def followers() -> dict[str, Callable[[Iterable[Array]], Array]]:
    return {
        "Ours": lambda frames: follow(frames, detect="objects"),
        "MOG2": lambda frames: follow_with("MOG2", frames),
        "MOG2, closed by 3x3": lambda frames: follow_with("MOG2", frames, 3),
        "KNN": lambda frames: follow_with("KNN", frames),
        "KNN, closed by 3x3": lambda frames: follow_with("KNN", frames, 3),
    }


def people() -> None:
    if not (found := public_video.people()):
        return skip("PETS 2009")
    frames = list(read_video(found[0], 0.5))
    scores = {name: tracking_accuracy(run(frames), found[1], 0.5) for name, run in followers().items()}
    rows = ((name, f"{score.mota:.1f}", *score[1:]) for name, score in scores.items())
    print_table("People", ("Masks", "MOTA", "False", "Missed", "Changes of id"), rows)


def describe_mouse(tracks: Array, truth: Path, scale: float = 1) -> tuple[object, ...]:
    share, n_ids = score_mouse(tracks, np.loadtxt(truth, delimiter=",", skiprows=1), scale)
    return f"{share:.1%}", n_ids, len(np.unique(tracks["id"]))


def describe_cars(tracks: Array, scale: float = 1) -> tuple[object, ...]:
    return count_crossings(tracks, CARS_SIZE[1] * scale), len(np.unique(tracks["id"]))


HEADER = ("Mouse found", "Its ids", "All ids", "Cars that cross", "All ids")


def find_captures() -> list[Path]:
    paths = [path for name in ("mouse.mp4", "mouse.csv", "cars.mp4") if (path := capture(name))]
    if len(paths) < 3:
        print("Skipped the mouse and the cars: not in the folder that PIXELLIST_TEST_DATA names\n")
    return paths if len(paths) == 3 else []


def captures() -> None:
    if paths := find_captures():
        mouse, truth, cars = paths
        rows = ((name, *describe_mouse(run(read_video(mouse)), truth), *describe_cars(run(read_video(cars))))
                for name, run in followers().items() if "3x3" not in name)
        print_table("A mouse and four cars", ("Masks", *HEADER), rows)


def follow_in_pipeline(video: Path, size: tuple[int, int], scale: float, format: str, rows: str = "tracks") -> Array:
    with tempfile.TemporaryDirectory() as folder:
        caps = f"video/x-raw,format={format},width={round(size[0] * scale)},height={round(size[1] * scale)}"
        line = (
            f"! qtdemux ! avdec_h264 ! videoscale ! videoconvert ! {caps} ! pixellist detect=objects ! pixellistblobs "
            f"! pixellisttrack ! pixellistenc format=csv rows={rows} ! filesink location=out"
        )
        subprocess.check_call(["gst-launch-1.0", "-q", "filesrc", f"location={video}", *line.split()], cwd=folder)
        return np.atleast_1d(np.genfromtxt(Path(folder, "out"), None, delimiter=",", names=True, encoding="utf-8"))


def formats() -> None:
    def row(scale: float, format: str) -> tuple[object, ...]:
        mouse, truth, cars = paths
        of_mouse = describe_mouse(follow_in_pipeline(mouse, MOUSE_SIZE, scale, format), truth, scale)
        return scale, format, *of_mouse, *describe_cars(follow_in_pipeline(cars, CARS_SIZE, scale, format), scale)

    if paths := find_captures():
        rows = itertools.starmap(row, itertools.product((0.5, 1, 2), ("GRAY8", "RGB", "NV12")))
        print_table("The same at other sizes and in other formats", ("Size", "Format", *HEADER), rows)


if __name__ == "__main__":
    print_sections(masks, people, captures, formats)
