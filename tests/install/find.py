"""Uses the installed pixellist module, and prints a blob's centre, its track and where the module lies."""

from pathlib import Path

import numpy as np
import pixellist

image = np.zeros((4, 8), np.uint8)
image[1, 2:4] = 200
blobs = pixellist.table(pixellist.find(image, track=True, min_hits=1))
assert Path(pixellist.__file__).with_name("py.typed").exists()
print(blobs["x"], blobs["track"], pixellist.__file__)
