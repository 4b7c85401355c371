"""Seeded clips of spots, for the tests of batch, show and the command."""

import numpy as np


def make_clip(n_frames=12, n_spots=9, shape=(96, 128), sigma=1.5, peak=400, seed=0):
    """Spots that start on a grid and wander, on a sky of 100. Their width and peak may be given for each frame."""
    random = np.random.default_rng(seed)
    side = int(np.ceil(n_spots**0.5))
    start = (np.stack(np.divmod(np.arange(n_spots), side), 1) + 0.5) / side * shape
    paths = start + random.normal(0, 0.3, (n_frames, n_spots, 2)).cumsum(axis=0)
    frames = []
    for places, width, height in zip(paths, np.broadcast_to(sigma, n_frames), np.broadcast_to(peak, n_frames)):
        down, across = (np.exp(-((np.arange(n) - at[:, None]) ** 2) / (2 * width**2)) for n, at in zip(shape, places.T))
        frames.append(random.poisson(100 + height * down.T @ across))
    return np.array(frames, np.uint16)


def assert_same_table(found, expected):
    assert found.dtype.names == expected.dtype.names
    for name in expected.dtype.names:
        np.testing.assert_array_equal(found[name], expected[name], name)
