"""Turns a stream of results into pieces of one table, without keeping the results for long."""

import time
from typing import Optional

import numpy as np

from .._arrays import Array
from .._files import Recording
from .._result import Result
from .._summaries import fill_times, join, summarise, to_stretches
from .._table import Table, tabulate, to_table

# A piece ends after so many seconds, or when its results hold so many points. Tabulating each frame alone would
# take longer than finding the spots of a small one.
PIECE_SECONDS = 0.5
PIECE_POINTS = 500_000


class Rows:
    """A track gets its id some frames after it is first seen. Those frames are held back, so all its rows have it."""

    def __init__(self, kind: str, is_tracking: bool, recording: Recording) -> None:
        self._kind, self._is_tracking, self._recording = kind, is_tracking, recording
        self._held: list[tuple[int, Result]] = []
        self._n_points, self._started = 0, time.monotonic()
        self._stretches: list[dict[str, Array]] = []

    def add(self, number: int, result: Result) -> bool:
        """Returns whether it is time to take a piece."""
        self._held.append((number, result))
        self._n_points += result.stored + 100
        return self._n_points >= PIECE_POINTS or time.monotonic() >= self._started + PIECE_SECONDS

    def take(self, is_last: bool) -> tuple[Optional[Table], Optional[Table]]:
        """The rows that can no longer change, and the sightings of tracks in their frames. Either may be None."""
        held = self._held
        self._n_points, self._started = 0, time.monotonic()
        n_final = len(held) if is_last or not held else len(held) - held[-1][1]._n_open_frames
        if n_final <= 0:
            return self._summarise(None, is_last), None
        self._held, sightings = held[n_final:], None
        if self._is_tracking:
            sightings = tabulate(held, "tracks")
            sightings = sightings[sightings["frame"] <= held[n_final - 1][0]]
        if self._kind == "summaries":
            return self._summarise(sightings, is_last), sightings
        if self._kind == "tracks":
            return sightings, sightings
        rows = tabulate(held[:n_final], self._kind)
        if self._kind == "blobs" and sightings is not None:
            rows["track"][np.searchsorted(rows["frame"], sightings["frame"]) + sightings["blob"]] = sightings["id"]
        return rows, sightings

    def _summarise(self, sightings: Optional[Table], is_last: bool) -> Optional[Table]:
        if sightings is not None:
            self._stretches.append(join(to_stretches({name: sightings[name] for name in sightings.dtype.names or ()})))
        if not self._stretches or not (is_last or len(self._stretches) >= 16):
            return None
        whole = join({name: np.concatenate([part[name] for part in self._stretches]) for name in self._stretches[0]})
        self._stretches = [] if is_last else [whole]
        if not is_last:
            return None
        summaries = to_table(summarise(whole))
        fill_times(summaries, self._recording.numbers, self._recording.times)
        return summaries
