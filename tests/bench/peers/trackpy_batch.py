"""Prints the microseconds and the molecules for each frame of a .npy stack, by trackpy.batch on all cores."""

import importlib
import sys
import time
from typing import Any

import numpy as np

trackpy: Any = importlib.import_module("trackpy")
trackpy.quiet()
stack = np.load(sys.argv[1])
# It is spared each spot's size and shape, and the forked workers inherit what numba has compiled here.
keywords = {"diameter": 7, "minmass": 300, "characterize": False, "engine": "numba"}
trackpy.locate(stack[0], **keywords)
start = time.perf_counter()
found = trackpy.batch(stack, processes="auto", **keywords)
print((time.perf_counter() - start) / len(stack) * 1e6, len(found) / len(stack))
