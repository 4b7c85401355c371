"""How near to the truth the centres of spots come, beside the best that is possible."""

import numpy as np
import pytest
from conftest import records
from scipy.special import ndtr

# A camera's: pixels, electrons of sky, electrons of read noise, and code values at one for each electron.
SPOT_SIGMA, SKY, READ_NOISE, PEDESTAL = 1.3, 100, 3, 1000
PITCH, SPOTS_A_SIDE = 20, 40


def light(centre, electrons):
    """The mean of each pixel in the cell of a Gaussian spot."""
    across, down = (np.diff(ndtr((np.arange(PITCH + 1) - 0.5 - at) / SPOT_SIGMA)) for at in centre)
    return SKY + electrons * np.outer(down, across)


def cramer_rao_bound(centres, electrons):
    """The least rms error in x of any unbiased estimate, from the Fisher information."""
    step, variances = np.array([1e-4, 0]), []
    for centre in centres:
        slope = (light(centre + step, electrons) - light(centre - step, electrons)) / (2 * step[0])
        variances.append(1 / np.sum(slope**2 / (light(centre, electrons) + READ_NOISE**2 + 1 / 12)))
    return np.sqrt(np.mean(variances))


@pytest.mark.parametrize("electrons", [3000, 10000, 30000])
def test_centres_by_excess_come_within_15_percent_of_the_bound(backend, raw, electrons):
    rng = np.random.default_rng(electrons)
    centres = PITCH / 2 + rng.uniform(-0.5, 0.5, (SPOTS_A_SIDE, SPOTS_A_SIDE, 2))
    mean = np.block([[light(centre, electrons) for centre in row] for row in centres])
    frame = np.round(rng.poisson(mean) + rng.normal(PEDESTAL, READ_NOISE, mean.shape)).astype("<u2")
    threshold = round(PEDESTAL + SKY + 2 * np.sqrt(SKY + READ_NOISE**2))
    line = f"{raw(frame)} ! pixellist {backend} threshold={threshold} max-points=-1"

    (record,) = records(f"{line} ! pixellistblobs weight=excess min-area=12 max-blobs=-1", "points=false")
    cells, found = np.divmod([(blob["x"], blob["y"]) for blob in record["blobs"]], PITCH)
    assert len(found) == len(np.unique(cells, axis=0)) == SPOTS_A_SIDE**2
    errors = found - centres[cells[:, 1].astype(int), cells[:, 0].astype(int)]
    ratio = np.sqrt(np.mean(errors**2)) / cramer_rao_bound(centres[0], electrons)
    assert 0.95 < ratio < 1.15
