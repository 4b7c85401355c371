"""The results of many frames as one flat table."""

from collections.abc import Iterable
from typing import Any, Literal, Union

import numpy as np

from ._frames import Array
from ._library import GstPixelList
from ._result import Result

Columns = dict[str, Array]

# The fields that a result holds as code values times its scale.
SCALED = ("value", "noise", "sum", "peak")
BOX = ("box_x", "box_y", "box_width", "box_height")


def _flatten(records: Array, scale: Array) -> Columns:
    """Integers become signed and wide, so that differences of them do not wrap."""
    columns: Columns = {}
    for name in records.dtype.names or ():
        values = records[name]
        if name == "box":
            columns.update(zip(BOX, values.T.astype(np.int64)))
        elif name == "flags":
            columns["touches_edge"] = values & int(GstPixelList.BlobFlags.TOUCHES_EDGE) != 0
            columns["list_overflowed"] = values & int(GstPixelList.BlobFlags.LIST_OVERFLOWED) != 0
        elif name in SCALED:
            columns[name] = values / scale
        else:
            columns[name] = values.astype(np.float64 if values.dtype.kind == "f" else np.int64)
    return columns


def _check(result: Result, frame: int, rows: str) -> None:
    if not isinstance(result, GstPixelList.Result):
        raise TypeError(
            f"Item {frame} is of type {type(result).__name__}, not a result. "
            "Give what a Finder returns, as in table(finder(image) for image in stack)."
        )
    if rows == "blobs" and not result.get_flags() & GstPixelList.Flags.HAS_BLOBS:
        raise ValueError(f'Result {frame} has only points. Use rows="points", or find it without blobs=False.')
    if rows == "tracks" and not result.get_flags() & GstPixelList.Flags.HAS_TRACKS:
        raise ValueError(f"Result {frame} was not tracked. Use a Finder with track=True.")


def table(
    results: Union[Result, Iterable[Result]], rows: Literal["blobs", "points", "tracks"] = "blobs"
) -> "np.recarray[Any, np.dtype[np.record]]":
    """One record array with a row for each blob, point or track, which pandas.DataFrame takes as it is.

    The column "frame" counts the results from 0. The others are the fields of result.blobs, result.points or
    result.tracks. A blob's box is four columns and its flags are two, and a point also has its "noise".

    "value", "noise", "sum" and "peak" are real numbers in code values, whatever the result's scale. A missing "noise"
    or "snr" is NaN, and a missing "track" is 0. The columns are the same for all results, and for none.

    The results may come from a generator, and none of them is kept.
    """
    dtypes = {"blobs": GstPixelList.BLOB_DTYPE, "points": GstPixelList.POINT_DTYPE, "tracks": GstPixelList.TRACK_DTYPE}
    if rows not in dtypes:
        raise ValueError(f'rows cannot be {rows!r}. It takes "blobs", "points" or "tracks".')

    # Each frame is only copied here. Converting all of them at once is many times faster for small lists.
    data, noise, counts, scales = bytearray(), [np.empty(0)], [], []
    for frame, result in enumerate(results if isinstance(results, Iterable) else [results]):
        _check(result, frame, rows)
        records = getattr(result, rows)
        data += records.tobytes()
        counts.append(len(records))
        scales.append(result.scale)
        if rows == "points":
            noise.append(own / result.scale if len(own := result.noise) else np.full(len(records), np.nan))

    frames = np.repeat(np.arange(len(counts), dtype=np.int64), counts)
    columns = {"frame": frames, **_flatten(np.frombuffer(data, dtypes[rows]), np.array(scales)[frames])}
    if rows == "points":
        columns["noise"] = np.concatenate(noise)
    dtype = [(name, values.dtype) for name, values in columns.items()]
    flat: np.recarray[Any, np.dtype[np.record]] = np.rec.fromarrays(list(columns.values()), dtype)
    return flat
