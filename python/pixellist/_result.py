"""The type of a result. It is a PyGObject class, which type checkers cannot see into, so they get a description."""

from typing import TYPE_CHECKING, Protocol

import numpy as np
import numpy.typing as npt

from ._library import GstPixelList

if TYPE_CHECKING:

    class Result(Protocol):
        """One frame's counts, and its lists as read-only arrays that are valid for as long as you keep them."""

        source: str
        width: int
        height: int
        scale: int
        threshold: float
        total: int
        stored: int
        overflow: bool
        points: npt.NDArray[np.void]
        noise: npt.NDArray[np.float64]
        blobs: npt.NDArray[np.void]
        tracks: npt.NDArray[np.void]
        early_sightings: npt.NDArray[np.void]
        tracker_frame: int

        def get_flags(self) -> int:
            """The bits of GstPixelList.Flags."""

        def get_blobs_total(self) -> int:
            """How many blobs were found, exact even past the cap."""

else:
    Result = GstPixelList.Result
