"""Links rows with trackpy. links.py runs this with trackpy's own Python: tracks_peer.py JOB.npz ANSWER.npz

The job has the columns frame, x and y, or else a stack of dark beads to locate. It also has settings: rows of a
search range, a memory and whether to predict. The answer has the columns, and for each setting the ids and the
seconds that they took."""

import sys
import time

import numpy as np
import pandas
import trackpy

job = np.load(sys.argv[1])
trackpy.quiet()
if "stack" in job:
    # These are the settings of trackpy's own tutorial for that video.
    table = trackpy.batch(job["stack"], 11, minmass=20, invert=True, processes=1, characterize=False)
else:
    table = pandas.DataFrame({name: job[name] for name in ("frame", "x", "y")})
table = table[["frame", "x", "y"]].reset_index(drop=True)
# numba compiles at its first use, which is not to be timed.
trackpy.link(pandas.DataFrame({"frame": [0, 0, 1, 1], "x": [0, 1.0] * 2, "y": 0.0}), 3, link_strategy="numba")
all_ids, seconds = [], []
for distance, memory, predicts in job["settings"]:
    start = time.process_time()
    link = trackpy.predict.NearestVelocityPredict().link_df if predicts else trackpy.link
    # Where a group of rivals is too large for it, the adaptive search shortens the distance instead of failing.
    linked = link(table, distance, memory=int(memory), link_strategy="numba", adaptive_stop=distance / 100)
    seconds.append(time.process_time() - start)
    all_ids.append(linked["particle"].sort_index().to_numpy() + 1)
np.savez(sys.argv[2], ids=all_ids, seconds=seconds, **table)
