"""One row for each track, from the rows of its sightings.

A stretch is a part of a track, with its two ends and the path between them. A sighting is the shortest. Stretches
can be joined as they come, so a long recording's sightings need not all be kept.
"""

from collections.abc import Sequence
from typing import Optional

import numpy as np

from ._arrays import Array

AT_ENDS = ("frame", "age", "x", "y")


def to_stretches(sightings: dict[str, Array]) -> dict[str, Array]:
    ends = {f"{end}_{name}": sightings[name] for end in ("first", "last") for name in AT_ENDS}
    n_rows = len(sightings["id"])
    return ends | {"id": sightings["id"], "sightings": np.ones(n_rows, np.int64), "path_length": np.zeros(n_rows)}


def join(stretches: dict[str, Array]) -> dict[str, Array]:
    """One stretch for each track. Those of a track must come in the order of their frames."""
    order = np.argsort(stretches["id"], kind="stable")
    own = {name: values[order] for name, values in stretches.items()}
    ids, first, counts = np.unique(own["id"], return_index=True, return_counts=True)
    between = np.hypot(own["first_x"] - np.roll(own["last_x"], 1), own["first_y"] - np.roll(own["last_y"], 1))
    between[first] = 0
    return {
        **{f"first_{name}": own[f"first_{name}"][first] for name in AT_ENDS},
        **{f"last_{name}": own[f"last_{name}"][first + counts - 1] for name in AT_ENDS},
        "id": ids,
        "sightings": np.add.reduceat(own["sightings"], first),
        "path_length": np.add.reduceat(own["path_length"] + between, first),
    }


def summarise(stretches: dict[str, Array]) -> dict[str, Array]:
    """A result does not know its time, so the times are NaN."""
    whole = join(stretches)
    durations, unknown = whole["last_age"] - whole["first_age"], np.full(len(whole["id"]), np.nan)
    return {
        **{name: whole[name] for name in ("id", "first_frame", "last_frame")},
        "first_time": unknown,
        "last_time": unknown,
        **{name: whole[name] for name in ("sightings", "first_x", "first_y", "last_x", "last_y", "path_length")},
        "mean_speed": np.divide(whole["path_length"], durations, out=unknown.copy(), where=durations > 0),
    }


def fill_times(summaries: Array, numbers: Sequence[int], times: Optional[Array]) -> None:
    """Gives a table of summaries the `times` of the frames with these `numbers`, if they are known."""
    if times is not None:
        for end in ("first", "last"):
            summaries[f"{end}_time"] = times[np.searchsorted(numbers, summaries[f"{end}_frame"])]
