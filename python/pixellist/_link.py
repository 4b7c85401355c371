"""Track ids for the rows of any table of places."""

import ctypes
import functools
from typing import Any, Optional

import numpy as np
import numpy.typing as npt

from ._errors import call, warn
from ._keywords import to_given_array
from ._library import Rows, library, take_text
from ._result import Reals
from ._table import BOX

Integers = npt.NDArray[np.int64]

# The linker takes a quarter of a pixel for the best that a place is known. With spots this many pixels apart, that is
# too little to matter.
SPACING = 64
# The field's size is judged by so many rows, without the outermost hundredth on each side.
N_SAMPLED = 4096
AREA_AND_BOX = ("area", *BOX)


def _list_columns(rows: Any) -> list[Any]:
    """Those of a record array, of a DataFrame or a dict, or of a table of astropy's, Arrow's or Polars'."""
    if names := getattr(getattr(rows, "dtype", None), "names", None):
        return list(names)
    return list(rows.keys() if hasattr(rows, "keys") else getattr(rows, "column_names", getattr(rows, "columns", ())))


def _is_plain(column: Any) -> bool:
    """Whether it holds numpy's own numbers, among which only NaN can stand for a missing one."""
    return isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"


def _read_column(rows: Any, name: str) -> npt.NDArray[Any]:
    """Integers stay as they are. Otherwise whatever is masked or missing becomes NaN."""
    column = rows[name]
    if hasattr(column, "isna") and not _is_plain(column) and column.isna().to_numpy().any():
        column = column.astype(object).where(column.notna(), np.nan)
    values: npt.NDArray[Any] = np.asarray(column)
    is_masked = isinstance(column, np.ma.MaskedArray) and column.mask.any()
    if values.ndim != 1:
        raise ValueError(f'The column "{name}" has the shape {values.shape}. Give one number for each row.')
    if values.dtype.kind in "iu" and not is_masked:
        return values
    try:
        if values.dtype.kind in "cmM":
            raise TypeError(f"it is of type {values.dtype}")
        values = values.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise TypeError(f'The column "{name}" must hold real numbers: {error}.') from None
    return np.where(column.mask, np.nan, values) if is_masked else values


def _read_table(rows: Any) -> tuple[npt.NDArray[Any], list[Reals]]:
    names = _list_columns(rows)
    if missing := [name for name in ("frame", "x", "y") if name not in names]:
        raise ValueError(
            f'link needs the columns "frame", "x" and "y", and this {type(rows).__name__} lacks "{missing[0]}". '
            f"It has: {', '.join(map(str, names)) or 'no named columns'}."
        )
    frames = _read_column(rows, "frame")
    axes = [np.ascontiguousarray(_read_column(rows, name), np.float64) for name in "xyz" if name in names]
    if any(len(axis) != len(frames) for axis in axes):
        lengths = ", ".join(str(len(column)) for column in (frames, *axes))
        raise ValueError(f"The columns differ in length: {lengths}. Give a frame and a place for each row.")
    return frames, axes


def _read_blob_columns(rows: Any, axes: list[Reals]) -> list[Reals]:
    """The areas and boxes of a table of blobs. There are none if its places have been moved out of their boxes."""
    if len(axes) > 2 or not set(AREA_AND_BOX) <= set(_list_columns(rows)):
        return []
    columns = [np.asarray(_read_column(rows, name), np.float64) for name in AREA_AND_BOX]
    if any(len(column) != len(axes[0]) for column in columns):
        return []
    is_inside = [(at >= start - 1) & (at <= start + side) for at, start, side in zip(axes, columns[1:], columns[3:])]
    return columns if np.count_nonzero(is_inside[0] & is_inside[1]) > 0.9 * len(axes[0]) else []


def _to_frame_numbers(frames: npt.NDArray[Any]) -> Integers:
    if frames.dtype.kind == "f" and len(odd := frames[(frames != np.floor(frames)) | (abs(frames) > 2.0**62)]):
        raise ValueError(f'The column "frame" must hold whole numbers, not {odd[0]:g}. Number the frames, for times.')
    return np.ascontiguousarray(frames, np.int64)


def _measure_field(axes: list[Reals], rows_per_frame: float, is_in_pixels: bool) -> tuple[float, float]:
    """The scale that brings the spots to their SPACING, and their volume then. A flat field is one spacing thick."""
    samples = np.sort([axis[:: len(axis) // N_SAMPLED + 1] for axis in axes])
    cut = samples.shape[1] // 100
    sides = np.sort(np.clip(samples[:, -1 - cut] / 2 - samples[:, cut] / 2, 0, 1e90))[::-1] * 2
    spacing = max((sides[:n].prod() / rows_per_frame) ** (1 / n) for n in range(1, len(sides) + 1))
    spacing = spacing if spacing > 1e-90 else 1
    # A power of two changes no comparison with max_distance.
    scale = 1 if is_in_pixels else 2.0 ** np.ceil(np.log2(SPACING / spacing))
    # One or two spots have been to only a small part of their field.
    whole_sides = np.maximum(sides, spacing) * (1 + 4 / rows_per_frame**2)
    return float(scale), float(np.prod(whole_sides * scale))


def _link_in_order(
    frames: Integers, axes: list[Reals], of_blobs: list[Reals], keywords: dict[str, object]
) -> tuple[npt.NDArray[np.uint32], Optional[str]]:
    """The ids of rows that are sorted by frame, and the library's warning."""
    later = np.flatnonzero(frames[1:] != frames[:-1]) + 1
    if len(axes) == 3 and (axes[2] == axes[2][:1]).all():
        axes = axes[:2]
    x, y, z, *_ = *(axis.ctypes.data for axis in axes), None
    scale, volume = _measure_field(axes, len(frames) / (len(later) + 1), bool(of_blobs)) if len(frames) else (1, 1)
    stride = max(int(np.gcd.reduce(frames[later] - frames[later - 1])), 1)
    given = to_given_array(keywords)
    ids, advice = np.zeros(len(frames), np.uint32), ctypes.c_void_p()
    addresses = tuple(column.ctypes.data for column in of_blobs)
    table = Rows(len(frames), frames.ctypes.data, x, y, z, scale, volume, stride, addresses)
    call(library.pxl_rows_link, table, given, len(given), ids.ctypes.data, advice)
    return ids, take_text(advice.value) if advice.value else None


def link(rows: Any, **keywords: object) -> Integers:
    """The id of each row's track, or 0 for a row that is in none.

        spots["track"] = pixellist.link(spots)

    The rows are a DataFrame, a record array or a dict of columns, with "frame", "x", "y" and perhaps "z". They may be
    in any order, and the places in any unit that is the same for all axes. Frames are whole numbers, and one that is
    missing is a gap. A row whose frame or place is NaN, infinite or masked gets 0. The areas and boxes of a
    table() of blobs are used too, as pixellisttrack uses them, so a blob in which two tracks have merged gets 0.

    The keywords are the properties of pixellisttrack: max_distance, max_missed, min_hits and motion. Without them it
    learns how the spots move. A track needs three sightings, and then all its rows have its id.
    """
    frames, axes = _read_table(rows)
    n_rows = len(frames)
    is_usable = functools.reduce(np.logical_and, map(np.isfinite, (frames, *axes)))
    order: Any = slice(None) if is_usable.all() else np.flatnonzero(is_usable)
    frames = _to_frame_numbers(frames[order])
    if (frames[1:] < frames[:-1]).any():
        # numpy sorts narrow integers by their digits, which is several times faster.
        counted = frames - frames.min()
        by_frame = np.argsort(counted.astype(np.min_scalar_type(counted.max())), kind="stable")
        frames, order = frames[by_frame], np.arange(n_rows)[order][by_frame]
    ids = np.zeros(n_rows, np.int64)
    groups = axes, _read_blob_columns(rows, axes)
    axes, of_blobs = ([np.ascontiguousarray(column[order]) for column in group] for group in groups)
    ids[order], advice = _link_in_order(frames, axes, of_blobs, keywords)
    if advice:
        warn(advice)
    return ids
