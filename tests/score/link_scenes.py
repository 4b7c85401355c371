"""Seeded tables of places whose true links are known, for pixellist.link."""

from typing import Optional

import numpy as np

from public import Linked, list_links
from synthetic import Array


def to_table(paths: Array, is_seen: Optional[Array] = None) -> Linked:
    """From the places by frame, spot and axis. The column "spot" counts from 1."""
    frames, spots = np.nonzero(np.ones(paths.shape[:2]) if is_seen is None else is_seen)
    places = dict(zip("xyz", paths[frames, spots].T))
    return Linked({"frame": frames, **places, "spot": spots + 1}, list_links(frames, spots + 1))


def jaccard(truth: Linked, ids: Array) -> float:
    links = list_links(truth.rows["frame"], ids)
    return len(links & truth.links) / len(links | truth.links)


def share_with_one_id(truth: Linked, ids: Array) -> float:
    """Of the spots, those whose sightings all have one id, which no other spot has."""
    pairs = np.unique(np.c_[truth.rows["spot"], ids], axis=0)
    spots_of_id, ids_of_spot = np.bincount(pairs[:, 1]), np.bincount(pairs[:, 0])
    is_whole = (ids_of_spot[pairs[:, 0]] == 1) & (spots_of_id[pairs[:, 1]] == 1) & (pairs[:, 1] > 0)
    return float(is_whole.sum() / np.count_nonzero(ids_of_spot))


def walk(
    rng: np.random.Generator, n_spots: int, n_frames: int, step: float, spacing: float = 30, n_axes: int = 2
) -> Array:
    """Brownian paths from random places, with `step` rms along each axis."""
    starts = rng.uniform(0, spacing * n_spots ** (1 / n_axes), (n_spots, n_axes))
    return np.asarray(starts + rng.normal(0, step, (n_frames, n_spots, n_axes)).cumsum(0))


def circle(rng: np.random.Generator, n_spots: int, n_frames: int, speed: float, side: float) -> Array:
    """Paths at a steady `speed` round circles of their own, within a square."""
    radii = rng.uniform(0.2, 0.4, n_spots) * side
    angles = rng.uniform(0, 7, n_spots) + np.arange(n_frames)[:, None] * speed / radii * rng.choice((-1, 1), n_spots)
    middles = rng.uniform(0.4, 0.6, (n_spots, 2)) * side
    return np.asarray(middles + radii[:, None] * np.stack([np.cos(angles), np.sin(angles)], -1))


def flow(rng: np.random.Generator, disorder: float, n_frames: int = 40) -> Linked:
    """About 75 beads, 11 pixels apart, stream through a window at 8 pixels a frame. They lie on a lattice, give or
    take `disorder` pixels."""
    lattice = 11.0 * np.mgrid[-n_frames:10, :8].reshape(2, -1).T
    paths = lattice + rng.uniform(-disorder, disorder, lattice.shape) + np.arange(n_frames)[:, None, None] * (8, 0)
    paths += rng.normal(0, 0.1, paths.shape)
    is_seen = (paths[..., 0] >= 0) & (paths[..., 0] < 104)
    return to_table(paths, is_seen & (is_seen.sum(0) >= 3))


def slow_and_fast(rng: np.random.Generator, n_slow: int, n_fast: int, speed: float) -> Linked:
    slow = walk(rng, n_slow, 60, 0.3, 600 / np.sqrt(n_slow))
    return to_table(np.hstack([slow, circle(rng, n_fast, 60, speed, 600) + rng.normal(0, 0.1, (60, n_fast, 2))]))


def jolted(rng: np.random.Generator, n_spots: int, jolts: dict[int, tuple[float, float]]) -> Linked:
    """Slow spots, all of which the camera moves by a step in each of some frames."""
    paths = walk(rng, n_spots, 40, 0.3, 600 / np.sqrt(n_spots))
    for frame, step in jolts.items():
        paths[frame:] += step
    return to_table(paths)


def unrelated(rng: np.random.Generator, n_spots: int, n_frames: int = 8) -> Linked:
    return to_table(rng.uniform(0, 600, (n_frames, n_spots, 2)))
