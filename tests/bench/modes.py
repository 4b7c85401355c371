"""One option at a time: its properties, and in numpy what it should select."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from scenes import Array, Scene, checksum

# From a scene and a frame's index to the checksum of the right list.
Rule = Callable[[Scene, int], int]


def plain(scene: Scene, i: int) -> int:
    return checksum(scene.lit(i), scene.values[i])


def blobs(scene: Scene, i: int) -> int:
    return scene.blobs(i).checksum()


def first_blobs_without_corners(scene: Scene, i: int) -> int:
    return scene.blobs(i, corners=False, cap=1024).checksum()


def difference(scene: Scene, i: int, other: int) -> Array:
    apart: Array = np.abs(scene.frames[i].astype(np.int16) - scene.frames[other])
    return apart.max(axis=2) if scene.format == "RGB" else apart


def above(values: Array, threshold: float) -> int:
    return checksum(values > threshold, values)


def previous(scene: Scene, i: int) -> int:
    return above(difference(scene, i, i - 1), 150)


def otsu(values: Array) -> int:
    counts = np.bincount(values.ravel()).astype(float)
    below, sums = counts.cumsum(), (counts * np.arange(len(counts))).cumsum()
    gap = (sums[-1] * below - sums * below[-1])[:-1] ** 2
    return int(np.argmax(gap / np.maximum(below * (below[-1] - below), 1)[:-1]))


def strongest(scene: Scene, i: int) -> int:
    values, places = scene.values[i], np.flatnonzero(scene.lit(i))
    kept = np.zeros(values.shape, bool)
    kept.ravel()[places[np.argsort(255 - values.ravel()[places], kind="stable")[:100]]] = True
    return checksum(kept, values)


def peaks(scene: Scene, i: int) -> int:
    values, lit = np.pad(scene.values[i], 3), scene.lit(i)
    for y, x in zip(*np.nonzero(lit)):
        lit[y, x] = np.argmax(values[y : y + 7, x : x + 7]) == 24
    return checksum(lit, scene.values[i])


def left_half(scene: Scene, i: int) -> int:
    return checksum(scene.lit(i) & (np.arange(scene.width) < scene.width // 2), scene.values[i])


def luma(scene: Scene, i: int) -> int:
    return above((scene.frames[i] @ np.array([9798, 19235, 3735]) + 16384) >> 15, 200)


def all_modes(scene: Scene, folder: Path) -> dict[str, tuple[str, Rule]]:
    """For an RGB scene. Writes the mask and the reference into the folder, as raw frames."""
    mask = np.zeros_like(scene.frames[0])
    mask[:, : scene.width // 2] = 255
    mask.tofile(folder / "mask-sample")
    scene.frames[0].tofile(folder / "reference-sample")
    return {
        "append": ("", plain),
        "ordered": ("method=ordered", plain),
        "strongest": ("method=strongest max-points=100", strongest),
        "capped": ("max-points=65536", plain),
        "luma": ("channel=luma", luma),
        "previous": ("reference=previous threshold=150", previous),
        "signed": (
            "reference=previous difference=signed threshold=150",
            lambda s, i: above(s.values[i].astype(np.int16) - s.values[i - 1], 150),
        ),
        "fixed": (
            "reference=fixed threshold=150",
            lambda s, i: above(difference(s, i, 0), 150),
        ),
        "region": (f"roi-width={scene.width // 2}", left_half),
        "mask": ("", left_half),
        # The floor keeps the list sparse: with so few lit, Otsu splits the noise.
        "otsu": (
            "auto-threshold=otsu auto-threshold-floor=200",
            lambda s, i: above(s.values[i], max(otsu(s.values[i]), 200)),
        ),
        "sigma": (
            "auto-threshold=sigma",
            lambda s, i: above(s.values[i], np.floor(s.values[i].mean() + 5 * s.values[i].std())),
        ),
        "peaks": ("peak-radius=3", peaks),
    }
