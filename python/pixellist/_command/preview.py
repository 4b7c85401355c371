"""The picture that shows whether to believe the table."""

import math
import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Optional

import numpy as np

from .._arrays import Array
from .._batch import Found
from .._library import VERSION, ResultFlags
from .._show import draw_blobs, draw_image, draw_key, draw_points, draw_trails, import_matplotlib, to_values, write_id
from .._stretch import choose_limits
from .._table import Table, table

MAX_PANELS = 6
MAX_SIGHTINGS = 100_000
# With up to so many tracks, those that are not in the frame have their ids on their trails.
MAX_NAMED_TRAILS = 30
DOTS_PER_INCH = 120
# The longer side of a frame that is shown alone, of one among several, and of a close-up, in inches.
LONE_SIDE, SHARED_SIDE, CLOSE_UP_SIDE = 9.0, 5.5, 5.0
# A close-up is so many spots wide. A frame gets one if it is several times as wide.
CLOSE_UP_SPOTS = 32


@dataclass
class Panel:
    """One input's frame in which most was found, and its first sightings of tracks."""

    name: str
    best: Optional[Found] = None
    sightings: list[Array] = field(default_factory=list)
    n_sightings: int = 0
    _most: tuple[float, ...] = ()

    def add_frame(self, found: Found) -> None:
        """Objects count by their areas, so that they are shown whole. A flash of noise has no tracks."""
        result, flags = found.result, found.result.get_flags()
        amounts = result.blobs["area"] if flags & ResultFlags.OF_OBJECTS else np.ones(len(result.blobs))
        amount = amounts[result.blobs["track"] > 0].sum(), amounts.sum(), result.total
        if amount > self._most and self.n_sightings < MAX_SIGHTINGS:
            self.best, self._most = found, amount

    def add_sightings(self, rows: Table) -> None:
        if self.n_sightings < MAX_SIGHTINGS:
            self.sightings.append(np.column_stack([rows["id"], rows["x"], rows["y"]]))
            self.n_sightings += len(rows)


def _draw_marks(axes: Any, panel: Panel, found: Found) -> None:
    flags = found.result.get_flags()
    if panel.n_sightings:
        ids, x, y = np.concatenate(panel.sightings).T
        draw_trails(axes, ids.astype(int), x, y)
        tracks = np.unique(ids)
        for track in tracks if len(tracks) <= MAX_NAMED_TRAILS else ():
            own = np.flatnonzero(ids == track)
            middle = own[len(own) // 2]
            if track not in found.result.blobs["track"] and axes.viewLim.contains(x[middle], y[middle]):
                write_id(axes, int(track), x[middle], y[middle])
    if flags & ResultFlags.HAS_BLOBS:
        draw_blobs(axes, table(found.result), bool(flags & ResultFlags.OF_OBJECTS))
    else:
        draw_points(axes, found.result.points)
    axes.tick_params(labelsize=8)


def _place_close_up(found: Found) -> Optional[tuple[int, int, int]]:
    """The left, top and side of a square around the blob that lies nearest to the middle of them all."""
    result = found.result
    side = max(round(CLOSE_UP_SPOTS * result.spot_size), 100)
    if not result.spot_size or not len(result.blobs) or min(result.width, result.height) < 3 * side:
        return None
    x, y = result.blobs["x"], result.blobs["y"]
    nearest = np.argmin(np.hypot(x - np.median(x), y - np.median(y)))
    left = int(np.clip(x[nearest] - side / 2, 0, result.width - side))
    return left, int(np.clip(y[nearest] - side / 2, 0, result.height - side)), side


def _draw_panel(axes: Any, close_axes: Any, panel: Panel, found: Found, is_dark: bool) -> None:
    result, values = found.result, to_values(found.image)
    has_blobs = result.get_flags() & ResultFlags.HAS_BLOBS
    places = result.blobs if has_blobs else result.points
    limits = choose_limits(values, places["x"], places["y"])
    dots = axes.get_position(original=True).size * axes.figure.get_size_inches() * DOTS_PER_INCH
    draw_image(axes, values, limits, max(round(max(result.width / dots[0], result.height / dots[1])), 1), is_dark)
    _draw_marks(axes, panel, found)
    draw_key(axes)
    name = textwrap.fill(panel.name, int(max(dots[0], 500)) // 11, max_lines=2)
    count = f"{len(places):,} {'blob' if has_blobs else 'point'}{'s' * (len(places) != 1)}"
    axes.set_title(f"{name}\nframe {found.number}: {count}", fontsize=10, parse_math=False)
    if close_axes and (square := _place_close_up(found)):
        left, top, side = square
        part, x, y = values[top : top + side, left : left + side], places["x"] - left, places["y"] - top
        is_inside = (np.minimum(x, y) >= 0) & (np.maximum(x, y) < side)
        draw_image(close_axes, part, choose_limits(part, x[is_inside], y[is_inside]))
        close_axes.images[0].set_extent((left - 0.5, left + side - 0.5, top + side - 0.5, top - 0.5))
        close_axes.set(xlim=(left - 0.5, left + side - 0.5), ylim=(top + side - 0.5, top - 0.5))
        _draw_marks(close_axes, panel, found)
        close_axes.set_title(f"The white square. Spot size {result.spot_size:g} px", fontsize=10)
        axes.add_patch(import_matplotlib("patches").Rectangle((left, top), side, side, fill=False, color="white"))


def save_preview(path: Path, panels: list[Panel], is_dark: bool) -> None:
    """The axes have sizes in inches, so that the marks' sizes are known. The file is cropped to what is drawn."""
    shown = [(panel, panel.best) for panel in panels if panel.best]
    figure = import_matplotlib("figure").Figure(figsize=(1, 1), dpi=DOTS_PER_INCH)
    side, n_columns = LONE_SIDE if len(shown) == 1 else SHARED_SIDE, math.ceil(len(shown) ** 0.5)
    top, row_height = 0.0, 0.0
    for place, (panel, found) in enumerate(shown):
        if place % n_columns == 0:
            top, row_height = top - row_height, 0
        pixels = np.array([found.result.width, found.result.height])
        width, height = side * pixels / pixels.max()
        row_height = max(row_height, height + 1.5)
        axes = figure.add_axes((place % n_columns * (side + 0.8), top - height, width, height))
        close_axes = None
        if len(shown) == 1 and _place_close_up(found):
            close_axes = figure.add_axes((width + 0.7, -CLOSE_UP_SIDE, CLOSE_UP_SIDE, CLOSE_UP_SIDE))
        _draw_panel(axes, close_axes, panel, found, is_dark)
    maker = {"Software" if path.suffix.lower() == ".png" else "Creator": f"pixellist {VERSION}"}
    figure.savefig(path, bbox_inches="tight", metadata=maker)
