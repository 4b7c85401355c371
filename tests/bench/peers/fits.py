"""SEP's windowed centres and Gpufit's fits."""

import ctypes
import importlib
from pathlib import Path
from typing import Any, Optional

import numpy as np

from real import RealScene, rivals, synthetic
from scenes import Array

from .timing import time_calls

# Gpufit's numbers for a round Gaussian, and for maximum likelihood.
GAUSS_2D, MLE = 1, 1
RADIUS = 5


def sep_winpos(scene: RealScene, seconds: float) -> float:
    """As in real.sep(), and then its most exact centres."""
    sep: Any = importlib.import_module("sep")

    def recipe(frame: Array) -> Any:
        data, found = rivals.sep_extract(frame, 1.7)
        return sep.winpos(data, found["x"], found["y"], synthetic.STAR_WIDTH, subpix=0)[0]

    scene.check_count("SEP", len(recipe(scene.frames[0])))
    return time_calls(recipe, scene.frames, seconds)


def gpufit(scene: RealScene, seconds: float, library: Optional[Path]) -> float:
    """The fit alone, from cut-outs on the host to results there. It is given each star's place, and its width."""
    if not library:
        raise ImportError("give --gpufit")
    fit, frame, side = ctypes.CDLL(str(library.resolve())).gpufit, scene.frames[0], 2 * RADIUS + 1
    corners = np.clip(np.rint(scene.places) - RADIUS, 0, np.subtract(frame.shape[::-1], side)).astype(int)
    cuts = np.array([frame[y : y + side, x : x + side].ravel() for x, y in corners], np.float32)
    n, sky = len(cuts), np.median(cuts, 1)
    guesses = np.full((n, 5), RADIUS, np.float32)
    guesses[:, 0], guesses[:, 3], guesses[:, 4] = cuts[:, side * side // 2] - sky, synthetic.STAR_WIDTH, sky
    guesses[:, 0] = np.maximum(guesses[:, 0], np.sqrt(sky))
    is_free, found, chi2 = np.ones(5, np.int32), np.empty_like(guesses), np.empty(n, np.float32)
    states, steps = np.empty(n, np.int32), np.empty(n, np.int32)

    def at(array: Array) -> ctypes.c_void_p:
        return ctypes.c_void_p(array.ctypes.data)

    def recipe(_: object) -> None:
        status = fit(
            ctypes.c_size_t(n), ctypes.c_size_t(side * side), at(cuts), None, GAUSS_2D, at(guesses),
            ctypes.c_float(1e-3), 20, at(is_free), MLE, ctypes.c_size_t(0), None, at(found), at(states), at(chi2),
            at(steps),
        )
        assert status == 0

    recipe(None)
    assert np.median(np.abs(found[:, 1:3] + corners - scene.places)) < 0.2, "Gpufit's places are wrong"
    return time_calls(recipe, [None], seconds)
