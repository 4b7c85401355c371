"""Links points with trackpy. tracks.py runs this with trackpy's own Python.

It reads a JSON object of search_range, memory and each frame's points, and writes each frame's ids."""

import json
import sys

import numpy as np
import trackpy

job = json.load(sys.stdin)
trackpy.quiet()
linked = trackpy.link_iter(map(np.array, job["frames"]), job["search_range"], memory=job["memory"])
json.dump({"version": trackpy.__version__, "ids": [[int(i) + 1 for i in ids] for _, ids in linked]}, sys.stdout)
