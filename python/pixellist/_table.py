"""The results of many frames as one flat table."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, Union

import numpy as np

from ._arrays import Array
from ._columns import BLOB_COLUMNS, BLOB_FLAGS, POINT_DTYPE, TRACK_DTYPE, is_known, list_unstored, make_blob_dtype
from ._library import ColumnUses, ResultFlags
from ._result import Result
from ._summaries import summarise, to_stretches

Columns = dict[str, Array]
Table = np.recarray[Any, np.dtype[np.record]]
# Results with the numbers of their frames, which rise.
Numbered = Iterable[tuple[int, Result]]

# These are real numbers in a table, also where a result holds integers.
REAL = ("value", "sum", "peak")
BOX = ("box_x", "box_y", "box_width", "box_height")
# A row of a track ends with these of its blob, and with those that are measured.
WITH_TRACK = [
    flat
    for name, column in BLOB_COLUMNS.items()
    if column.uses & (ColumnUses.WITH_TRACK | ColumnUses.LAST_WITH_TRACK)
    for flat in (BOX if name == "box" else [name])
]
MEASURED = [name for name, column in BLOB_COLUMNS.items() if column.known_with]


def _flatten(records: Array) -> Columns:
    """Integers become signed and wide, so that differences of them do not wrap."""
    columns: Columns = {}
    for name in records.dtype.names or ():
        values = records[name]
        if name == "box":
            columns.update(zip(BOX, values.T.astype(np.int64)))
        elif name == "flags":
            columns.update((flag, values & bit != 0) for flag, bit in BLOB_FLAGS.items())
        else:
            columns[name] = values.astype(np.float64 if name in REAL or values.dtype.kind == "f" else np.int64)
    return columns


def _check_each(results: Numbered, rows: str) -> Iterator[tuple[int, Result]]:
    for frame, result in results:
        # The result of a pipeline will do too.
        if not hasattr(result, "get_blobs_total"):
            raise TypeError(
                f"Item {frame} is of type {type(result).__name__}, not a result. "
                "Give what a Finder returns, as in table(finder(image) for image in stack)."
            )
        if rows == "blobs" and not int(result.get_flags()) & ResultFlags.HAS_BLOBS:
            raise ValueError(f'Result {frame} has only points. Use rows="points", or find it without blobs=False.')
        if rows in ("tracks", "summaries") and not int(result.get_flags()) & ResultFlags.HAS_TRACKS:
            raise ValueError(f"Result {frame} was not tracked. Use a Finder with track=True.")
        yield frame, result


class _Rows:
    """Records from many frames. They are only copied until the end, which is many times faster for small lists."""

    def __init__(self, dtype: np.dtype[np.void]) -> None:
        # A run of frames shares one type. That changes only between results of different settings or types.
        self._runs = [(dtype, bytearray())]
        self._frames: list[int] = []
        self._counts: list[int] = []

    def add(self, frame: int, records: Array) -> None:
        if records.dtype != self._runs[-1][0]:
            self._runs.append((records.dtype, bytearray()))
        self._runs[-1][1].extend(records.tobytes())
        self._frames.append(frame)
        self._counts.append(len(records))

    def to_columns(self) -> Columns:
        runs = [_flatten(np.frombuffer(data, dtype)) for dtype, data in self._runs]
        frames = np.repeat(np.array(self._frames, np.int64), self._counts)
        columns = {"frame": frames}
        # Only measured columns can be missing from a run.
        for name in dict.fromkeys(name for run in runs for name in run):
            parts = [run[name] if name in run else np.full(len(run["x"]), np.nan) for run in runs]
            columns[name] = np.concatenate(parts)
        return columns


def _put_measured_last(columns: Columns, flags: int) -> Columns:
    """Of the measured columns it keeps those that results with these flags have."""
    usual = {name: values for name, values in columns.items() if name not in MEASURED}
    return usual | {name: columns[name] for name in MEASURED if is_known(name, flags)}


def _blob_columns(results: Numbered) -> Columns:
    rows, flags = _Rows(make_blob_dtype(list_unstored(0))), 0
    for frame, result in results:
        rows.add(frame, result.blobs)
        flags |= int(result.get_flags())
    return _put_measured_last(rows.to_columns(), flags)


def _point_columns(results: Numbered) -> Columns:
    rows, noise = _Rows(POINT_DTYPE), [np.empty(0)]
    for frame, result in results:
        rows.add(frame, result.points)
        noise.append(own if len(own := result.point_noise) else np.full(result.stored, np.nan))
    return rows.to_columns() | {"noise": np.concatenate(noise)}


def _track_columns(results: Numbered, missed: bool) -> Columns:
    """An early sighting names its frame by the tracker's count. One whose frame is not in the table is left out."""
    tracks, blobs, flags = _Rows(TRACK_DTYPE), _Rows(make_blob_dtype(list_unstored(0))), 0
    frames: dict[int, int] = {}
    for frame, result in results:
        frames[result.tracker_frame] = frame
        flags |= int(result.get_flags())
        indices, early = result.tracks["blob"], result.early_sightings
        tracks.add(frame, result.tracks)
        blobs.add(frame, result.blobs[indices[indices >= 0]])
        for number in np.unique(early["frame"]).tolist() if len(early) else ():
            if number in frames:
                own = early[early["frame"] == number]
                tracks.add(frames[number], own["track"])
                blobs.add(frames[number], own["blob"])
    columns = tracks.to_columns()
    is_seen = columns["missed"] == 0
    for name, values in _put_measured_last(blobs.to_columns(), flags).items():
        if name in WITH_TRACK or name in MEASURED:
            columns[name] = np.full(len(is_seen), np.nan if values.dtype.kind == "f" else 0, values.dtype)
            columns[name][is_seen] = values
    # Within a frame the ids rise already, since later rows belong to tracks that got theirs later.
    order = np.argsort(columns["frame"], kind="stable")
    if not missed:
        order = order[is_seen[order]]
    return {name: values[order] for name, values in columns.items()}


def to_table(columns: Columns) -> Table:
    flat: Table = np.rec.fromarrays(list(columns.values()), [(name, own.dtype) for name, own in columns.items()])
    return flat


def tabulate(results: Numbered, rows: str, missed: bool = False) -> Table:
    """As table(), for results that have their own numbers."""
    if rows not in ("blobs", "points", "tracks", "summaries"):
        raise ValueError(f'rows cannot be {rows!r}. It takes "blobs", "points", "tracks" or "summaries".')
    if missed and rows != "tracks":
        raise ValueError('missed=True is for rows="tracks". Give both, or leave it out.')

    checked = _check_each(results, rows)
    if rows == "tracks":
        return to_table(_track_columns(checked, missed))
    if rows == "summaries":
        return to_table(summarise(to_stretches(_track_columns(checked, missed))))
    return to_table(_blob_columns(checked) if rows == "blobs" else _point_columns(checked))


def table(
    results: Union[Result, Iterable[Result]],
    rows: Literal["blobs", "points", "tracks", "summaries"] = "blobs",
    *,
    missed: bool = False,
) -> Table:
    """One record array with a row for each blob, point or sighting of a track, which pandas.DataFrame takes as it is.

    The column "frame" counts the results from 0. The others are the fields of result.blobs, result.points or
    result.tracks. A blob's box is four columns and each of its flags is one, and a point also has its "noise".

    A track that got an id has a row for every frame that it was seen in, from the first. With missed=True it also
    has one for each frame that missed it, with the place where it was expected. A row ends with the size, the box
    and the measurements of its blob, which are NaN or 0 where it was missed. rows="summaries" has one row for each
    track instead: its first and last frame and place, its sightings, its path's length and its mean speed.

    "value", "noise", "sum" and "peak" are real numbers in the image's own units. A missing "noise" or "snr" is NaN,
    and a missing "track" is 0. The columns are the same for all results, and for none, but for those that
    come with detect="spots", a fit or an aperture.

    The results may come from a generator, and none of them is kept.
    """
    return tabulate(enumerate(results if isinstance(results, Iterable) else [results]), rows, missed)
