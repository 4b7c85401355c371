"""Points, blobs and tracks of numpy images, with no pipeline.

    result = pixellist.find(image, smooth=1, background="local", auto_threshold="noise")
    x, y = result.blobs["x"], result.blobs["y"]

    finder = pixellist.Finder(threshold=200, min_area=3, track=True)
    rows = pixellist.table(finder(image) for image in stack)

The work is done by the C library that is also under the GStreamer elements pixellist, pixellistblobs and
pixellisttrack. Their properties are the keywords, with underscores for dashes. GStreamer itself is not needed.
"""

from ._errors import PixelListError, PixelListWarning
from ._find import find
from ._finder import Finder
from ._link import link
from ._result import Result
from ._table import table

__all__ = ["Finder", "PixelListError", "PixelListWarning", "Result", "find", "link", "table"]
