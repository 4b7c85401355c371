"""released/ has what release 1.0 wrote for a few launch lines. They must still give those fields and values."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import launch

RELEASED = Path(__file__).with_name("released")
SPOTS = "threshold=150 method=ordered ! pixellistblobs"
CAPPED = "threshold=150 method=strongest max-points=25 ! pixellistblobs connectivity=4 max-blobs=2"
MOTION = (
    "reference=previous difference=signed compare=outside threshold=-90 threshold-high=90 method=ordered "
    "! pixellistblobs min-area=2"
)
# From a file's name to the frames' format, and what follows "pixellist" in the launch line.
LINES = {
    "spots.jsonl": ("GRAY8", f"{SPOTS} ! pixellistenc"),
    "capped.jsonl": ("GRAY8", f"{CAPPED} ! pixellistenc"),
    "motion.jsonl": ("GRAY8", f"{MOTION} ! pixellistenc"),
    "otsu.jsonl": ("GRAY16", "auto-threshold=otsu ! pixellistblobs ! pixellistenc points=false"),
    "peaks.csv": ("RGB", "channel=luma threshold=90 peak-radius=2 method=ordered ! pixellistenc format=csv"),
    "blobs.csv": ("GRAY8", f"{SPOTS} ! pixellistenc format=csv rows=blobs columns=standard"),
    "frames.csv": ("GRAY8", f"{CAPPED} ! pixellistenc format=csv rows=frames"),
    "counts.csv": ("GRAY16", "auto-threshold=sigma sigma=2 max-points=0 ! pixellistenc format=csv rows=frames"),
}


def frames_in(format):
    """Three moving spots on a texture, in integers so that every numpy makes the same."""
    y, x = np.mgrid[:24, :32]
    for i in range(3):
        frame = (7 * x + 13 * y + 5 * i) % 23
        for cx, cy, slant in ((6 + 3 * i, 5, 0), (20, 8 + 4 * i, 1), (31 - i, 22, 0)):
            u, v = x - cx, y - cy
            frame = np.maximum(frame, 250 - 17 * (u * u + v * v) + 22 * slant * u * v - 3 * u)
        yield {
            "GRAY8": frame.astype(np.uint8),
            "GRAY16": (frame * 201).astype("<u2"),
            "RGB": np.dstack([frame, frame // 2, x]).astype(np.uint8),
        }[format]


@pytest.mark.parametrize("name", LINES)
def test_a_line_gives_what_it_gave_in_the_release(raw, backend, name):
    format, elements = LINES[name]
    text = launch(f"{raw(*frames_in(format))} ! pixellist {backend} {elements} ! fdsink").stdout
    released = (RELEASED / name).read_text()
    if name.endswith(".csv"):
        assert text == released
        return
    assert len(text.splitlines()) == len(released.splitlines()) == 3
    for line, released_line in zip(text.splitlines(), released.splitlines()):
        then = json.loads(released_line)
        assert json.dumps(only_fields_of(then, json.loads(line))) == json.dumps(then)


def only_fields_of(then, now):
    if isinstance(then, dict):
        return {name: only_fields_of(then[name], now[name]) for name in then}
    if isinstance(then, list) and len(then) == len(now):
        return [only_fields_of(*pair) for pair in zip(then, now)]
    return now
