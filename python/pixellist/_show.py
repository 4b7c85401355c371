"""An image with its blobs, on matplotlib's axes."""

from typing import Any, Optional

import numpy as np
import numpy.typing as npt

from ._arrays import Array, get_masked, to_checked_array
from ._columns import BLOB_FLAGS
from ._extras import require
from ._library import ResultFlags
from ._result import Result
from ._stretch import choose_limits, shrink
from ._table import BOX, Table, table

# These differ from each other and from grey, also for most colour-blind people.
SOUND = "#ffe119"
FLAG_COLOURS = {
    "fit_failed": "#ff3b3b",
    "saturated": "#ff5ce1",
    "list_overflowed": "#ff9a3b",
    "masked": "#9d8cff",
    "aperture_cut": "#7dffb0",
    "touches_edge": "#3bd5ff",
    "blended": "#ff9a3b",
}
TRACK_COLOURS = np.array(["#3bd5ff", "#ff7ce8", "#8cff5c", "#ffb347", "#a9b4ff", "#4dffd2", "#ff6b6b"])
# With more than so many in view, ids would hide what they name.
MAX_IDS = 80
# A blob this many pixels wide has a shape worth seeing, and gets a box in place of a ring.
LEAST_BOXED = 40


def import_matplotlib(module: str) -> Any:
    return require(f"matplotlib.{module}", "matplotlib", "Drawing")


def _get_points_per_pixel(axes: Any) -> float:
    """How large a pixel of the image is drawn, in points."""
    room = axes.get_position(original=True).size * axes.figure.get_size_inches() * 72
    return float(min(room / np.abs(axes.viewLim.size)))


def _is_in_view(axes: Any, x: Array, y: Array) -> Array:
    view = axes.viewLim
    return np.asarray((view.xmin <= x) & (x <= view.xmax) & (view.ymin <= y) & (y <= view.ymax))


def _get_room(axes: Any, n_marks: int) -> float:
    """The side of the square that each of so many marks has to itself, in points."""
    return float(_get_points_per_pixel(axes) * (abs(axes.viewLim.size.prod()) / max(n_marks, 1)) ** 0.5)


def _rim(width: float) -> list[Any]:
    """A dark edge lets a light line of that width show on any ground."""
    return [import_matplotlib("patheffects").withStroke(linewidth=width, foreground="black", alpha=0.6)]


def to_values(image: npt.ArrayLike) -> Array:
    """Grey or RGB, with NaN for masked pixels."""
    values, masked = to_checked_array(image, "image"), get_masked(image)
    values = values[..., :3] if values.ndim == 3 else values
    if masked is not None and masked.any():
        values = values.astype(np.float64)
        values[masked] = np.nan
    return values


def draw_image(axes: Any, values: Array, limits: tuple[float, float], factor: int = 1, is_dark: bool = False) -> None:
    """It is stretched between the limits, and shrunk by the factor. The axes count in the image's own pixels."""
    height, width = values.shape[:2]
    shown, (low, high) = shrink(values, factor, is_dark) if factor > 1 else values, limits
    if shown.ndim == 3:
        shown, low, high = np.nan_to_num(np.clip((shown - np.float64(low)) / (high - low), 0, 1)), 0, 1
    extent = (-0.5, shown.shape[1] * factor - 0.5, shown.shape[0] * factor - 0.5, -0.5)
    axes.imshow(shown, cmap="gray", vmin=low, vmax=high, origin="upper", extent=extent)
    axes.set(xlim=(-0.5, width - 0.5), ylim=(height - 0.5, -0.5), facecolor="#203050")


def _outline(blobs: Table, margin: float, are_objects: bool) -> list[Array]:
    """The corners of a box or a ring around each blob, which leaves the blob itself uncovered."""
    left, top, width, height = (blobs[name][:, np.newaxis] for name in BOX)
    turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    radius = np.sqrt(blobs["area"][:, np.newaxis] / np.pi) + margin
    rings = np.dstack([blobs["x"][:, None] + radius * np.cos(turn), blobs["y"][:, None] + radius * np.sin(turn)])
    boxes = np.dstack([left - 0.5 + width * [0, 1, 1, 0], top - 0.5 + height * [0, 0, 1, 1]])
    is_large = (np.maximum(width, height)[:, 0] >= LEAST_BOXED) & (blobs["elongation"] > 1.5)
    return [box if are_objects or large else ring for box, ring, large in zip(boxes, rings, is_large)]


def write_id(axes: Any, track: int, x: float, y: float) -> None:
    """It stands above and to the right of the place, unless that is at the edge."""
    view, margin = axes.viewLim, 16 / _get_points_per_pixel(axes)
    axes.annotate(
        str(track), (min(x, view.xmax - 1.5 * margin), max(y, view.ymin + margin)), (2, 1), textcoords="offset points",
        color=TRACK_COLOURS[track % len(TRACK_COLOURS)], fontsize=9, weight="bold", path_effects=_rim(2), clip_on=True,
        annotation_clip=False,
    )


def draw_blobs(axes: Any, blobs: Table, are_objects: bool) -> None:
    """Flagged blobs are dashed, in the colour of their gravest flag. Marks get finer as they get crowded."""
    blobs = blobs[_is_in_view(axes, blobs["x"], blobs["y"])]
    room = _get_room(axes, len(blobs))
    width, margin = np.clip(room / 32, 0.3, 1.2), np.clip(room / 12, 0.6, 3) / _get_points_per_pixel(axes)
    is_left = np.ones(len(blobs), bool)
    for flag in (*(name for name in FLAG_COLOURS if name in (blobs.dtype.names or ())), None):
        is_chosen = is_left & blobs[flag] if flag else is_left
        is_left = is_left & ~is_chosen
        if is_chosen.any():
            marks = import_matplotlib("collections").PolyCollection(
                _outline(blobs[is_chosen], margin, are_objects),
                facecolors="none",
                edgecolors=FLAG_COLOURS[flag] if flag else SOUND,
                linestyles=[(0, (3, 1.2))] if flag else "solid",
                linewidths=width,
                path_effects=_rim(2 * width) if width > 0.7 else [],
                label=f"{np.count_nonzero(is_chosen):,} {(flag or 'with no flag').replace('_', ' ')}",
                zorder=3,
            )
            axes.add_collection(marks, autolim=False)

    tracked = blobs[blobs["track"] > 0]
    for blob in tracked if len(tracked) <= MAX_IDS else ():
        write_id(axes, blob["track"], blob["box_x"] + blob["box_width"], blob["box_y"])


def draw_trails(axes: Any, ids: Array, x: Array, y: Array) -> None:
    """Joins the sightings of each track, which come in the order of their frames."""
    order = np.argsort(ids, kind="stable")
    own_ids, starts = np.unique(ids[order], return_index=True)
    width = np.clip(_get_room(axes, len(np.unique(ids[_is_in_view(axes, x, y)]))) / 40, 0.4, 1.2)
    trails = import_matplotlib("collections").LineCollection(
        np.split(np.column_stack([x, y])[order], starts[1:]),
        colors=TRACK_COLOURS[own_ids % len(TRACK_COLOURS)],
        linewidths=width,
        path_effects=_rim(2 * width) if width > 0.9 else [],
    )
    axes.add_collection(trails, autolim=False)


def draw_points(axes: Any, points: Array) -> None:
    size = max(_get_points_per_pixel(axes), 1.5)
    axes.plot(points["x"], points["y"], "s", color=SOUND, markersize=size, markeredgewidth=0, alpha=0.6)


def draw_key(axes: Any) -> None:
    """It stands below the image, and says what the colours mean, if any blob is flagged."""
    marks, labels = axes.get_legend_handles_labels()
    if any(flag.replace("_", " ") in label for flag in BLOB_FLAGS for label in labels):
        key = axes.legend(
            marks, labels, loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=2.4, ncol=3, fontsize=8,
            facecolor="#303030", labelcolor="white", framealpha=1, handleheight=0.9, handlelength=1.4,
        )
        for sample in key.get_patches():
            sample.set_linewidth(1.2)


def show(image: npt.ArrayLike, result: Result, ax: Optional[Any] = None) -> Any:
    """Draw the image, stretched so that one sees its spots, with the result's blobs. Returns matplotlib's axes.

        pixellist.show(image, pixellist.find(image, detect="spots"))

    Spots get rings, and objects boxes. Flagged blobs are dashed, and tracked ones show their ids while they are few. A
    result without blobs shows its points. The axes count in pixels as the result does, with row 0 at the top. Without
    `ax` they are those of a new figure.
    """
    values = to_values(image)
    if not hasattr(result, "get_blobs_total"):
        raise TypeError(f"result is of type {type(result).__name__}. Give what find() or a Finder returns.")
    if values.shape[:2] != (result.height, result.width):
        raise ValueError(
            f"The image is {values.shape[1]}x{values.shape[0]}, but the result is of one of "
            f"{result.width}x{result.height}. Give the image that the result was found in."
        )
    axes = ax if ax is not None else import_matplotlib("pyplot").subplots(figsize=(8, 7), layout="constrained")[1]
    flags = int(result.get_flags())
    places = result.blobs if flags & ResultFlags.HAS_BLOBS else result.points
    draw_image(axes, values, choose_limits(values, places["x"], places["y"]))
    if flags & ResultFlags.HAS_BLOBS:
        draw_blobs(axes, table(result), bool(flags & ResultFlags.OF_OBJECTS))
        draw_key(axes)
    else:
        draw_points(axes, result.points)
    return axes
