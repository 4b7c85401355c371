#!/usr/bin/python3
"""Prints how well and how fast spots are linked, beside trackpy, as Markdown tables: links.py [SECTION...]

It needs the build in its environment, as tools/score provides. public.py says where the data is looked for."""

import itertools
import subprocess
import tempfile
import time
import timeit
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Optional

import numpy as np
import pandas
import pixellist

import link_scenes as scenes
import public
from synthetic import Array
from tables import print_sections, print_table
from trackpy_python import fetch_trackpy

# From square pixels a frame to square micrometres a second, for the colloids.
DIFFUSION_UNIT = 24 / 2.85**2


def ask_trackpy(settings: Iterable[tuple[float, int, bool]], **arrays: Array) -> Optional[dict[str, Array]]:
    """As tracks_peer.py answers, or None if trackpy cannot be had."""
    if not (python := fetch_trackpy()):
        return None
    with tempfile.TemporaryDirectory() as folder:
        job, answer = Path(folder, "job.npz"), Path(folder, "answer.npz")
        np.savez(job, settings=list(settings), **arrays)
        subprocess.run([python, "-I", Path(__file__).with_name("tracks_peer.py"), job, answer], check=True)
        return dict(np.load(answer))


def compare(name: str, truth: public.Linked, distances: Iterable[float]) -> tuple[object, ...]:
    settings = list(itertools.product(distances, (0, 2), (False, True)))
    ours = f"{scenes.jaccard(truth, pixellist.link(truth.rows)):.3f}"
    if not (peer := ask_trackpy(settings, **truth.rows)):
        return name, f"{len(truth.links):,}", ours, "not run", ""
    best, (distance, _, predicts) = max(zip((scenes.jaccard(truth, ids) for ids in peer["ids"]), settings))
    return name, f"{len(truth.links):,}", ours, f"{best:.3f}", f"{distance} px" + ", predicting" * predicts


def sets() -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        # Longer distances only lower trackpy's score, and can take it many minutes.
        for name, read, distances in (
            ("Yeast", public.yeast, (20, 30, 40, 50, 60)),
            ("Muscle cells", public.muscle_cells, (40, 50, 60, 80, 100)),
            ("A crowd", public.crowd, (20, 30, 40, 50, 60)),
        ):
            yield compare(name, truth, distances) if (truth := read()) else (name, "absent", "", "", "")
        for step in (1, 3):
            truth = scenes.to_table(scenes.walk(np.random.default_rng(0), 500, 40, step))
            yield compare(f"Our random walk, steps of {step} px", truth, step * np.arange(3, 6))

    print_table("Links: Jaccard index", ("Set", "True links", "Ours", "trackpy", "Its setting"), rows())


def diffusion_constant(rows: Any, lags: Array) -> float:
    """In pixels and frames, from the slope of the mean squared displacement, less the drift."""
    places = pandas.DataFrame({name: rows[name] for name in ("id", "frame", "x", "y")}).set_index(["id", "frame"])

    def steps(lag: int) -> Any:
        later = places.reset_index()
        return (later.assign(frame=later["frame"] - lag).set_index(["id", "frame"]) - places).dropna()

    drift = steps(1).groupby("frame").mean().cumsum()
    places -= drift.reindex(places.index.get_level_values("frame") - 1, fill_value=0).to_numpy()
    return float(np.polyfit(lags, [(steps(lag) ** 2).sum(axis=1).mean() for lag in lags], 1)[0] / 4)


def track_colloids(stack: Array) -> Any:
    finder = pixellist.Finder(detect="spots", compare="below", track=True, backend="cpu")
    return pixellist.table(map(finder, stack), rows="tracks")


def colloids() -> None:
    def row(name: str, rows: Any) -> tuple[object, ...]:
        constants = (DIFFUSION_UNIT * diffusion_constant(rows, np.arange(1, most + 1)) for most in (4, 10, 24))
        return name, f"{len(rows['id']):,}", *(f"{constant:.3f}" for constant in constants)

    if (stack := public.bulk_water()) is None:
        return public.skip("the colloids")
    table = [row("Ours", track_colloids(stack))]
    if peer := ask_trackpy([(5, 3, False)], stack=stack):
        table.append(row("trackpy", peer | {"id": peer["ids"][0]}))
    print_table("Colloids: D in µm²/s", ("Tracker", "Sightings", "From lags of up to 4 frames", "10", "24"), table)


def speed() -> None:
    def row(n_spots: int, share_missing: float) -> tuple[object, ...]:
        rng = np.random.default_rng(0)
        paths = scenes.walk(rng, n_spots, round(1e6 / (1 - share_missing) / n_spots), step=1)
        rows = scenes.to_table(paths, rng.random(paths.shape[:2]) >= share_missing).rows
        table, ours, theirs = pandas.DataFrame(rows), [], []
        # A shared machine's speed changes from second to second, so they take turns, and each has its best time.
        for _ in range(3):
            ours.append(timeit.timeit(lambda: pixellist.link(table), timer=time.process_time, number=1))
            if peer := ask_trackpy([(5, 3 if share_missing else 0, False)], **rows):
                theirs.append(peer["seconds"][0])
        compared = (f"{min(theirs):.1f}", f"{min(theirs) / min(ours):.0f}") if theirs else ("not run", "")
        return f"{n_spots:,}", f"{share_missing:.0%}", f"{min(ours):.3f}", *compared

    header = ("Spots a frame", "Missing", "Ours, s", "trackpy, s", "Ratio")
    print_table("A million rows", header, itertools.starmap(row, ((100, 0), (1000, 0), (1000, 0.05), (10000, 0))))


if __name__ == "__main__":
    print_sections(sets, colloids, speed)
