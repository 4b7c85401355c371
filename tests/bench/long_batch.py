"""long_batch.py STACK.npy N: fits and tracks the first frame N times over, from a generator.

It prints the microseconds a frame, the peak resident KiB, and the table's KiB and rows.
"""

import itertools
import re
import sys
import time
from pathlib import Path

import numpy as np
import pixellist

frame, n_frames = np.load(sys.argv[1])[0], int(sys.argv[2])
start = time.perf_counter()
table = pixellist.batch(itertools.repeat(frame, n_frames), detect="spots", fit="gaussian", track=True)
us = (time.perf_counter() - start) / n_frames * 1e6
# getrusage() would count the peak of the process that started this one.
(peak_kib,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
print(us, peak_kib, table.nbytes / 1024, len(table))
