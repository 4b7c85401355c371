"""What the tests of pixellist.open share."""

import numpy as np
import pytest

from pixellist import open as open_recording


def make(*shape, dtype="u2"):
    """Noise over most of the type's range, so that a wrong order of bytes, rows or frames shows."""
    dtype, random = np.dtype(dtype), np.random.default_rng(1)
    if dtype.kind == "f":
        return random.normal(0, 1000, shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype.newbyteorder("=")).astype(dtype)


def check(path, expected, **choice):
    """The frames are the expected ones, in a loop and when read backwards."""
    with open_recording(path, **choice) as recording:
        frames = list(recording)
        assert len(recording) == len(frames) == len(expected)
        for frame, again, right in zip(frames, reversed(list(reversed(recording))), expected):
            assert frame.dtype == right.dtype.newbyteorder("=") and frame.shape == right.shape
            np.testing.assert_array_equal(frame, right)
            np.testing.assert_array_equal(again, right)
        return recording


def refuse(path, text, **choice):
    with pytest.raises(ValueError, match=text) as caught:
        list(open_recording(path, **choice))
    assert path.name in str(caught.value)


def check_cuts(path, expected, n_cuts=25, **choice):
    """Wherever the file is cut, the frames that come are right, and an error follows unless they are all there.

    Returns the most frames that came before an error.
    """
    whole, most = path.read_bytes(), 0
    cut = path.with_name("cut " + path.name)
    for length in np.linspace(1, len(whole) - 1, n_cuts).astype(int):
        cut.write_bytes(whole[:length])
        frames = []
        try:
            frames.extend(open_recording(cut, **choice))
            assert len(frames) == len(expected), length
        except ValueError as error:
            assert cut.name in str(error)
            most = max(most, len(frames))
        assert len(frames) <= len(expected) and all(map(np.array_equal, frames, expected)), length
    return most
