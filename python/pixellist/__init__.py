"""Points, blobs and tracks of numpy images, with no pipeline.

    result = pixellist.find(image, detect="spots")
    x, y = result.blobs["x"], result.blobs["y"]
    pixellist.show(image, result)

    spots = pandas.DataFrame(pixellist.batch(pixellist.open("beads.tif"), detect="spots", fit="gaussian"))
    spots["track"] = pixellist.link(spots)

The work is done by the C library that is also under the GStreamer elements pixellist, pixellistblobs and
pixellisttrack. Their properties are the keywords, with underscores for dashes. GStreamer itself is not needed.
"""

from ._batch import batch
from ._errors import PixelListError, PixelListWarning
from ._files import Recording, open_recording
from ._find import find
from ._finder import Finder
from ._library import VERSION
from ._link import link
from ._result import Result
from ._show import show
from ._table import table

__version__ = VERSION
open = open_recording

__all__ = [
    "Finder", "PixelListError", "PixelListWarning", "Recording", "Result",
    "batch", "find", "link", "open", "show", "table",
]
