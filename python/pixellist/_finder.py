"""A sequence of images through one of the library's finders."""

import ctypes
import functools
import os
import threading
from typing import Optional, Union

import numpy.typing as npt

from ._arrays import Frame, to_frame
from ._errors import PixelListError, call, warn
from ._keywords import to_given_array, to_pictures
from ._library import Owned, library, take_text
from ._result import STALE, Result, copy_background

GATE = ("hue_min", "hue_max", "saturation_min")
# The keywords with which a finder compares each image with earlier ones.
WITH_MEMORY = (("detect", "objects"), ("reference", "previous"), ("background", "running"))


class Finder:
    """Finds the points, blobs and tracks of a sequence of images, one a call.

        finder = Finder(threshold=200, min_area=3, track=True)
        for image in stack:
            print(finder(image).tracks["id"])

    The keywords are the properties of pixellist and pixellistblobs, with underscores for dashes. blobs=False stops
    at the points. track=True adds pixellisttrack and its properties. mask_sample and reference_sample take arrays,
    which are copied.

    An unknown keyword or a value of the wrong type raises TypeError, and a value that cannot work ValueError.

    detect="objects", reference="previous", background="running" and the tracks carry on from one call to the next.
    Threads may share a finder, and then take turns.
    """

    def __init__(self, *, blobs: bool = True, track: bool = False, **properties: object) -> None:
        given = to_given_array({"blobs": blobs, "track": track, **properties})
        self._owned = Owned(call(library.pxl_array_finder_new, given, len(given)), library.pxl_array_finder_free)
        for is_mask, picture, name in to_pictures(properties):
            described, title = picture.described, os.fsencode(name)
            call(library.pxl_array_finder_set_picture, self._owned, is_mask, described, title)
        self._inner = library.pxl_array_finder_get_finder(self._owned)
        self._is_tracking = track
        self._is_running = properties.get("background") == "running"
        # A colour gate takes only unsigned integers, so for one the others have to be narrowed.
        has_memory = any(properties.get(name) == value for name, value in WITH_MEMORY)
        self._remembers_types = has_memory and not any(name in properties for name in GATE)
        self._lock = threading.Lock()
        # It changes with each image and each reset.
        self._turn = 0

    def __call__(self, image: npt.ArrayLike) -> Result:
        """Find what is in the next image, while other Python threads run.

        The image is of integers or floats of any size, or of bool. Its shape is (height, width), or (height, width, 3)
        for RGB or (height, width, 4) for RGBA. Thresholds and results are in its own units. In an image of bool the
        true pixels are the points, whatever the threshold. NaN, infinities and the pixels that a masked array hides
        are left out. The image may be changed as soon as the call returns. It may also be on a CUDA GPU, as a PyTorch
        tensor or a CuPy array is.

        After an exception the finder is still usable.
        """
        result, reports = self._find(to_frame(image, self._remembers_types))
        for _, text in reports:
            warn(text)
        return result

    def _pop_warnings(self) -> list[tuple[int, str]]:
        reports, code = [], ctypes.c_int()
        while text := library.pxl_finder_pop_warning(self._inner, code):
            reports.append((code.value, take_text(text)))
        return reports

    def _find(self, frame: Frame) -> tuple[Result, list[tuple[int, str]]]:
        """The result, and the code and text of each of its warnings. Those of a frame that fails are dropped."""
        with self._lock:
            self._turn += 1
            try:
                address = call(library.pxl_array_finder_find, self._owned, frame.described)
                owned = Owned(address, library.pxl_result_unref)
            finally:
                reports = self._pop_warnings()
            read_background = functools.partial(self._read_background, self._turn) if self._is_running else None
        return Result(owned, read_background), reports

    def _read_background(self, turn: int) -> Optional[bytes]:
        address = ctypes.c_void_p()
        with self._lock:
            if turn != self._turn:
                raise PixelListError(STALE)
            call(library.pxl_array_finder_read_background, self._owned, address)
        try:
            return copy_background(address.value)
        finally:
            library.pxl_binding_free(address)

    def reset(self) -> None:
        """Start a new sequence: forget the previous image and the running background, and end all tracks."""
        with self._lock:
            self._turn += 1
            library.pxl_array_finder_reset(self._owned)

    @property
    def stats(self) -> dict[str, Union[int, float, str]]:
        """What the stats properties of pixellist and pixellisttrack have, such as "device" and "max-distance"."""
        with self._lock:
            parts = [library.pxl_finder_get_figures(self._inner)]
            parts += [library.pxl_finder_get_learnt(self._inner)] if self._is_tracking else []
        values = {name.replace("_", "-"): getattr(part, name) for part in parts for name, _ in part._fields_}
        return {name: value.decode() if isinstance(value, bytes) else value for name, value in values.items()}
