"""Brings an image of any depth into the range of a screen, so that one sees what was found in it."""

from typing import Any

import numpy as np

from ._arrays import Array

# The limits are judged by about so many pixels.
N_SAMPLED = 250_000
# So many percent of the pixels may be clipped at each end, which takes care of hot and dead ones.
CLIPPED = 0.5
# The usual pixel is at most this bright, from 0 to 1, so that light marks show on it.
BRIGHTEST_GROUND = 0.55


def choose_limits(image: Array, x: Array, y: Array) -> tuple[float, float]:
    """The values to show as black and as white, for an image with blobs at these places.

    Spots often cover fewer pixels than are clipped, and then only the noise would set the limits. So those reach at
    least to the middle of a usual blob, bright or dark.
    """
    step = max(round((image.shape[0] * image.shape[1] / N_SAMPLED) ** 0.5), 1)
    sample = image[::step, ::step].astype(np.float64)
    if not np.isfinite(sample).any():
        return 0, 1
    low, usual, high = np.percentile(sample[np.isfinite(sample)], (CLIPPED, 50, 100 - CLIPPED))
    rows, columns = (np.clip(np.rint(at), 0, side - 1).astype(int) for at, side in zip((y, x), image.shape))
    middles = image[rows, columns].astype(np.float64)
    if len(middles := middles[np.isfinite(middles)]):
        low, high = min(low, np.median(middles)), max(high, np.median(middles))
    if low == high:
        values = image[np.isfinite(image)]
        low, high = float(values.min()), float(values.max())
    high = max(high, low + (usual - low) / BRIGHTEST_GROUND)
    return float(low), float(high if high > low else low + max(abs(low), 1))


def shrink(image: Array, factor: int, is_dark: bool) -> Array:
    """Each block of pixels gives its brightest, or darkest. A mean would hide small spots."""
    choose: Any = np.fmin if is_dark else np.fmax
    for axis in (0, 1):
        image = choose.reduceat(image, np.arange(0, image.shape[axis], factor), axis)
    return image
