"""Checks and times a peer's recipes."""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from scenes import N_FRAMES, Scene

Recipe = Callable[[Any], Any]

BATCH = N_FRAMES
# A pipelined recipe answers for the frame that it was given this many calls before.
FRAMES_AHEAD = 2


def time_calls(work: Recipe, frames: Sequence[Any], seconds: float) -> float:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < 4 or time.perf_counter() < end:
        start = time.perf_counter()
        for i in range(len(times) * BATCH, (len(times) + 1) * BATCH):
            work(frames[i % len(frames)])
        times.append((time.perf_counter() - start) / BATCH * 1e6)
    return statistics.median(times[1:])


def answer_for(recipe: Recipe, frame: Any) -> Any:
    return [recipe(frame) for _ in range(FRAMES_AHEAD + 1)][-1]


def fastest_for_points(scene: Scene, recipes: Sequence[Recipe], frames: Sequence[Any], seconds: float) -> float:
    """Recipes return flat indices, or (x, y) pairs as OpenCV does."""
    for recipe in recipes:
        found = np.asarray(answer_for(recipe, frames[0]))
        if found.ndim > 1:
            found = found.reshape(-1, 2) @ np.array([1, scene.width])
        assert np.array_equal(found, np.flatnonzero(scene.lit(0))), f"a peer is wrong on {scene}"
    return min(time_calls(recipe, frames, seconds) for recipe in recipes)


def fastest_for_blobs(scene: Scene, recipes: Sequence[Recipe], frames: Sequence[Any], seconds: float) -> float:
    """Recipes return (x, y) pairs. The check lets a peer get by with unweighted centres."""
    right = scene.blobs(0)
    for recipe in recipes:
        found = np.asarray(answer_for(recipe, frames[0]))
        assert len(found) == len(right.x), f"a peer finds {len(found)} of {len(right.x)} blobs on {scene}"
        for axis, centres in enumerate((right.x, right.y)):
            assert np.abs(np.sort(found[:, axis]) - np.sort(centres)).mean() < 0.25, f"a peer is wrong on {scene}"
    return min(time_calls(recipe, frames, seconds) for recipe in recipes)
