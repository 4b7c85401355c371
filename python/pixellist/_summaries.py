"""One row for each track, from the rows of its sightings."""

import numpy as np

from ._arrays import Array


def summarise(sightings: dict[str, Array]) -> dict[str, Array]:
    """The sightings rise by frame. A result does not know its time, so the times are NaN."""
    order = np.argsort(sightings["id"], kind="stable")
    frames, ages, x, y = (sightings[name][order] for name in ("frame", "age", "x", "y"))
    ids, first, counts = np.unique(sightings["id"][order], return_index=True, return_counts=True)
    last = first + counts - 1
    steps = np.hypot(np.diff(x, prepend=0), np.diff(y, prepend=0))
    steps[first] = 0
    lengths, durations = np.add.reduceat(steps, first), ages[last] - ages[first]
    unknown = np.full(len(ids), np.nan)
    return {
        "id": ids,
        "first_frame": frames[first],
        "last_frame": frames[last],
        "first_time": unknown,
        "last_time": unknown,
        "sightings": counts,
        "first_x": x[first],
        "first_y": y[first],
        "last_x": x[last],
        "last_y": y[last],
        "path_length": lengths,
        "mean_speed": np.divide(lengths, durations, out=unknown.copy(), where=durations > 0),
    }
