"""Uses the installed pixellist module, and prints a blob's centre, its track and where the module lies."""

import sys
from pathlib import Path

import numpy as np
import pixellist

image = np.zeros((4, 8), np.uint8)
image[1, 2:4] = 200
blobs = pixellist.table(pixellist.Finder(track=True, min_hits=1)(image))
assert pixellist.find(image / -1e6, compare="below", threshold=-1e-4).blobs["x"] == blobs["x"]
assert Path(pixellist.__file__).with_name("py.typed").exists()
assert "gi" not in sys.modules and "libgst" not in Path("/proc/self/maps").read_text()
print(blobs["x"], blobs["track"], pixellist.__file__)
