"""Locates spots with trackpy. spots.py runs this with trackpy's own Python.

It reads a JSON object of a stack's .npy file and a list of trackpy.locate's keywords. For each of those it writes each
frame's spots, as x, y and mass."""

import json
import sys
import warnings

import numpy as np
import trackpy

warnings.simplefilter("ignore")
job = json.load(sys.stdin)
stack = np.load(job["stack"])
found = [[trackpy.locate(frame, **keywords) for frame in stack] for keywords in job["settings"]]
json.dump([[table[["x", "y", "mass"]].values.tolist() for table in tables] for tables in found], sys.stdout)
