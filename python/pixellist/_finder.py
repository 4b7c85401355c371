"""A sequence of images through one set of elements."""

import warnings
from typing import Optional, Union

import numpy as np
import numpy.typing as npt

from ._errors import PixelListWarning, to_exception
from ._frames import Array, Frame, get_masked, to_frame, to_sample
from ._keywords import to_properties
from ._library import GLib, Gst, GstPixelList
from ._result import Result


class Finder:
    """Finds the points, blobs and tracks of a sequence of images, one a call.

        finder = Finder(threshold=200, min_area=3, track=True)
        for image in stack:
            print(finder(image).tracks["id"])

    The keywords are the properties of pixellist and pixellistblobs, with underscores for dashes. blobs=False stops
    at the points. track=True adds pixellisttrack and its properties. mask_sample and reference_sample take arrays,
    which are copied.

    An unknown keyword or a value of the wrong type raises TypeError, and a value that cannot work ValueError.

    reference="previous", background="running" and the tracks carry on from one call to the next. Threads may
    share a finder, and then take turns.
    """

    def __init__(self, *, blobs: bool = True, track: bool = False, **properties: object) -> None:
        try:
            self._finder = GstPixelList.Finder.new(to_properties({"blobs": blobs, "track": track, **properties}))
        except GLib.Error as error:
            raise to_exception(error) from None
        is_subtracted = properties.get("reference") == "fixed"
        self._masked_in_reference = get_masked(properties.get("reference_sample")) if is_subtracted else None
        self._last_mask: Optional[tuple[Array, Gst.Sample]] = None

    def __call__(self, image: npt.ArrayLike) -> Result:
        """Find what is in the next image, while other Python threads run.

        The image is of bool, uint8 or uint16, or of other integers from 0 to 65535. Its shape is (height, width), or
        (height, width, 3) for RGB or (height, width, 4) for RGBA. In an image of bool the true pixels are the points,
        whatever the threshold. Pixels that a masked array hides are left out. The image may be changed as soon as the
        call returns.

        After an exception the finder is still usable.
        """
        result, texts = self._find(to_frame(image))
        for text in texts:
            warnings.warn(text, PixelListWarning, stacklevel=2)
        return result

    def _make_mask(self, frame: Frame) -> Optional[Gst.Sample]:
        """Leaves out what is masked in the image or the reference. The elements read a sample only if it is new."""
        masks = [mask for mask in (frame.masked, self._masked_in_reference) if mask is not None]
        if not masks:
            return None
        # A reference of another size is left for the elements to refuse.
        masked = masks[0] | masks[-1] if masks[0].shape == masks[-1].shape else masks[0]
        last = self._last_mask
        if last is None or not np.array_equal(last[0], masked):
            last = self._last_mask = masked.copy(), to_sample(~masked, "mask")
        return last[1]

    def _find(self, frame: Frame) -> tuple[Result, list[str]]:
        """The result and its warnings. Those of a frame that fails are dropped."""
        mask = self._make_mask(frame)
        try:
            result: Result = self._finder.find_masked(frame.address, frame.size, frame.stride, frame.caps, mask)
        except GLib.Error as error:
            raise to_exception(error) from None
        finally:
            texts: list[str] = list(iter(self._finder.pop_warning, None))
        return result, texts

    def reset(self) -> None:
        """Start a new sequence: forget the previous image and the running background, and end all tracks."""
        self._finder.reset()

    @property
    def stats(self) -> dict[str, Union[int, str]]:
        """The stats property of pixellist, with keys such as "frames", "backend" and "device"."""
        stats = self._finder.get_stats()
        return {name: stats.get_value(name) for name in map(stats.nth_field_name, range(stats.n_fields()))}
