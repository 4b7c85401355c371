#!/usr/bin/python3
"""Prints what we find beside what SEP and OpenCV find, as Markdown tables: quality.py [SECTION...]

It needs the build in its environment, as tools/score provides. PIXELLIST_TEST_SEED picks other scenes, and
PIXELLIST_TEST_DATA names the folder of real captures."""

import itertools
import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pixellist
from PIL import Image
from scipy import spatial

import rivals
import synthetic
from synthetic import Array
from tables import print_sections, print_table

SEED = int(os.environ.get("PIXELLIST_TEST_SEED", 0))
STARS: dict[str, Any] = dict(detect="spots")
MOVERS: dict[str, Any] = dict(
    background="running", auto_threshold="noise", compare="outside", sigma=4, auto_threshold_floor=15
)
STAR_FRAME = (500, 620)
SEP_BOXES, SEP_THRESHOLDS = (16, 32, 64), np.arange(1.4, 2.65, 0.1)
# SEP's defaults leave close pairs whole, and merge faint stars into bright neighbours. So others are tried too.
SEP_OPTIONS = [dict(deblend_cont=share, clean=clean) for share in (0.005, 1e-4) for clean in (True, False)]


def our_stars(frame: Array, **changes: Any) -> Array:
    blobs = pixellist.find(frame, **STARS | changes).blobs
    return np.stack([blobs["x"], blobs["y"]], 1)


def pair_up(found: Array, truth: Array, reach: float = 2) -> dict[int, int]:
    """From the index of a true place to that of the one found for it: one to one, and nearest first."""
    near = spatial.KDTree(truth).sparse_distance_matrix(spatial.KDTree(found), reach, output_type="ndarray")
    pairs: dict[int, int] = {}
    taken = set()
    for true, own, _ in np.sort(near, order="v").tolist():
        if true not in pairs and own not in taken:
            pairs[true] = own
            taken.add(own)
    return pairs


def count_stars(find: Callable[[Array], Array], fields: Sequence[tuple[Array, Array]]) -> tuple[int, int]:
    """The true and the false detections in all fields."""
    lists = [(find(frame), truth) for frame, truth in fields]
    n_true = sum(len(pair_up(*both)) for both in lists)
    return n_true, sum(len(found) for found, _ in lists) - n_true


def sep_at(n_false: int, fields: Sequence[tuple[Array, Array]], boxes: Iterable[int] = SEP_BOXES) -> float:
    """The stars that SEP finds with its best settings, at the threshold where it makes as many false detections."""
    best = 0.0
    for box, options in itertools.product(boxes, SEP_OPTIONS):
        last = None
        for threshold in SEP_THRESHOLDS:
            found, false = count_stars(lambda frame: rivals.sep_stars(frame, threshold, box, **options), fields)
            if false <= n_false:
                best = max(best, float(np.interp(n_false, (false, last[1]), (found, last[0]))) if last else found)
                break
            last = found, false
        else:
            # It never makes as few, so it gets the count of its strictest threshold all the same.
            best = max(best, found)
    return best


def star_fields(sky: str, n: int) -> list[tuple[Array, Array]]:
    return [synthetic.star_field(np.random.default_rng([SEED, i]), sky, STAR_FRAME, 250) for i in range(n)]


def stars() -> None:
    def row(sky: str) -> tuple[str, ...]:
        fields = star_fields(sky, 12)
        n, (found, false) = sum(len(truth) for _, truth in fields), count_stars(our_stars, fields)
        theirs = sep_at(false, fields)
        return sky, f"{false / len(fields):.1f}", f"{found / n:.1%}", f"{theirs / n:.1%}", f"{found / theirs:.1%}"

    print_table("Stars", ("Sky", "False a frame", "We find", "SEP finds", "Ours of SEP's"), map(row, synthetic.SKIES))


def false_by_place(n_frames: int, sigma: float, smooth: int = 2) -> list[float]:
    """False detections for each million pixels of starless skies: in the outer 2 pixels, the next 14, and inside."""
    counts, (height, width) = np.zeros(3), STAR_FRAME
    for i in range(n_frames):
        frame = synthetic.star_field(np.random.default_rng([SEED, i]), "gradient", STAR_FRAME, 0)[0]
        x, y = our_stars(frame, sigma=sigma, smooth=smooth).T
        counts += np.histogram(np.min([x, y, width - 1 - x, height - 1 - y], 0), (-1, 1.5, 15.5, np.inf))[0]
    areas = -np.diff([(height - 2 * margin) * (width - 2 * margin) for margin in (0, 2, 16)] + [0])
    return list(counts / areas / n_frames * 1e6)


def edges() -> None:
    rows = ((sigma, *(f"{rate:.1f}" for rate in false_by_place(400, sigma))) for sigma in (5, 4))
    print_table("False stars for each million pixels", ("`sigma`", "Outermost 2 px", "Next 14 px", "Inside"), rows)


def share_split(find: Callable[[Array], Array], distance: float, n_frames: int) -> float:
    fields = [synthetic.star_pairs(np.random.default_rng([SEED, i]), distance) for i in range(n_frames)]
    found = [np.isin(range(len(truth)), list(pair_up(find(frame), truth, 1.5))) for frame, truth in fields]
    return float(np.reshape(found, (-1, 2)).all(1).mean())


def pairs() -> None:
    def row(apart: float) -> tuple[object, ...]:
        theirs = [share_split(partial(rivals.sep_stars, threshold=1.7, **options), apart, 6) for options in SEP_OPTIONS]
        return apart, *(f"{share:.1%}" for share in (share_split(our_stars, apart, 6), theirs[0], max(theirs)))

    print_table("Equal spots with both found", ("Pixels apart", "Ours", "SEP", "SEP, tuned"), map(row, (3.5, 4, 5)))


def to_mask(points: Array, shape: tuple[int, ...]) -> Array:
    mask = np.zeros(shape[:2], bool)
    mask[points["y"], points["x"]] = True
    return mask


def our_movers(**changes: Any) -> Callable[[Array], Array]:
    finder = pixellist.Finder(blobs=False, **MOVERS | changes)
    return lambda frame: to_mask(finder(frame).points, frame.shape)


def f1_score(find: Callable[[Array], Array], clip: Sequence[tuple[Array, Array]]) -> float:
    """Over the frames that have movers."""
    masks = [(find(frame) > 0, moving) for frame, moving in clip]
    found, truth = np.array([both for both in masks if both[1].any()]).swapaxes(0, 1)
    return float(2 * (found & truth).sum() / (found.sum() + truth.sum()))


def motion() -> None:
    def row(name: str, step: float, is_black: bool) -> tuple[str, ...]:
        clip = list(synthetic.street(np.random.default_rng(SEED), step, 600, is_black))
        settings = itertools.product((50, 200, 500, 2000), (16, 36, 64, 144), (False, True))
        tuned = max(f1_score(rivals.mog2(*setting), clip) for setting in settings)
        return name, *(f"{f1:.3f}" for f1 in (f1_score(our_movers(), clip), f1_score(rivals.mog2(), clip), tuned))

    clips = [(f"Exposure × {step}", step, False) for step in (1, 1.3, 0.7, 2, 0.5)] + [("A black scene", 1.3, True)]
    print_table("Moving pixels, F1", ("Clip", "Ours", "MOG2", "MOG2, tuned"), itertools.starmap(row, clips))


def green_masks(frame: Array, format: str) -> tuple[Array, Array]:
    """Ours from the frame in that format, and OpenCV's from what videoconvert makes of that."""
    height, width = frame.shape[:2]
    with tempfile.TemporaryDirectory() as folder:
        frame.tofile(Path(folder, "in"))
        line = (
            f"filesrc location=in ! rawvideoparse format=rgb width={width} height={height} ! videoconvert "
            f"! video/x-raw,format={format} ! pixellist {rivals.GREEN} ! tee name=both ! queue "
            "! videoconvert ! video/x-raw,format=RGB ! filesink location=out both. ! queue ! pixellistenc ! fdsink"
        )
        record = json.loads(subprocess.check_output(["gst-launch-1.0", "-q", *line.split()], cwd=folder))
        converted = np.fromfile(Path(folder, "out"), np.uint8).reshape(frame.shape)
    x, y, _ = np.reshape(record["points"], (-1, 3)).T.astype(int)
    return to_mask(np.rec.fromarrays((x, y), names="x,y"), frame.shape), rivals.green_range(frame.shape)(converted) > 0


def green_overlaps(light: float, format: str, n_frames: int) -> list[float]:
    """Our intersection over union with the targets, and OpenCV's."""
    scenes = [synthetic.green_targets(np.random.default_rng([SEED, i]), light) for i in range(n_frames)]
    truth = np.array([target for _, target in scenes])
    both = np.array([green_masks(frame, format) for frame, _ in scenes]).swapaxes(0, 1)
    return [float((masks & truth).sum() / (masks | truth).sum()) for masks in both]


def colour() -> None:
    formats = ("RGB", "NV12", "YUY2")
    rows = (
        (light, *("{:.3f} / {:.3f}".format(*green_overlaps(light, format, 4)) for format in formats))
        for light in (0.25, 0.5, 1, 1.3)
    )
    print_table("A green target, IoU: ours / `inRange`", ("Light", *formats), rows)


def captures() -> None:
    def row(name: str) -> tuple[object, ...]:
        frame = np.array(Image.open(next(Path(folder).glob(f"{name}_*.png"))))
        ours, theirs, clear = our_stars(frame), rivals.sep_stars(frame, 1.7), rivals.sep_stars(frame, 3)
        return name, len(ours), len(theirs), len(pair_up(ours, theirs)), f"{len(pair_up(ours, clear))} of {len(clear)}"

    if not (folder := os.environ.get("PIXELLIST_TEST_DATA")):
        print("Skipped the real captures: PIXELLIST_TEST_DATA names no folder\n")
        return
    header = ("Capture", "Our spots", "SEP's", "In both", "SEP's clear ones that we find")
    print_table("Real captures", header, map(row, ("starfield", "microscopy")))


if __name__ == "__main__":
    print_sections(stars, edges, pairs, motion, colour, captures)
