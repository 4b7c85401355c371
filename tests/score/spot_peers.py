"""SEP, trackpy and scikit-image's blob_log as finders of spots, each with the settings that its best user would try.

Each function gives, for every such setting, the places that it finds in each frame of a stack."""

import importlib
import itertools
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from synthetic import Array
from trackpy_python import fetch_trackpy

Sweep = Iterator[list[Array]]


def grain(stack: Array) -> float:
    """A pixel's noise, from the second differences of the first frame."""
    return float(np.median(np.abs(np.diff(np.diff(stack[0].astype(float), 2, 0), 2, 1))) / (6 * 0.6745))


def sep(stack: Array) -> Sweep:
    """With its filter and without, and with its own map of the noise or one level for the stack."""
    module: Any = importlib.import_module("sep")
    # Each call allocates this stack, so it is no larger than a frame can need.
    module.set_extract_pixstack(2 * stack[0].size)
    module.set_sub_object_limit(8192)
    frames = [np.ascontiguousarray(frame, np.float32) for frame in stack]
    skies = [module.Background(frame, bw=32, bh=32) for frame in frames]
    filters = [({}, (1.8, 2.2, 3, 5)), ({"filter_kernel": None}, (4, 5, 7))]
    for (options, thresholds), has_map in itertools.product(filters, (True, False)):
        for threshold in thresholds:
            tables = [
                module.extract(
                    frame - sky, threshold, err=sky.rms() if has_map else grain(stack), minarea=1, filter_type="conv",
                    deblend_cont=1e-5, deblend_nthresh=64, clean=False, **options,
                )
                for frame, sky in zip(frames, skies)
            ]
            yield [np.stack([table["x"], table["y"]], 1) for table in tables]


def trackpy(stack: Array) -> Sweep:
    """Its least mass only filters the table, so that is swept afterwards."""
    if not (python := fetch_trackpy()):
        return
    settings = [
        dict(diameter=diameter, separation=separation, noise_size=noise_size, characterize=False)
        for diameter, separation in ((3, 2), (5, 2), (5, 4), (7, 6))
        for noise_size in (0.5, 1)
    ]
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file, stack.astype(stack.dtype.newbyteorder("=")))
        file.flush()
        job = json.dumps({"stack": file.name, "settings": settings})
        answer = subprocess.check_output([python, "-I", Path(__file__).with_name("spots_peer.py")], input=job.encode())
    for frames in json.loads(answer):
        tables = [np.reshape(rows, (-1, 3)) for rows in frames]
        for least in grain(stack) * np.geomspace(1, 100, 14):
            yield [table[table[:, 2] > least, :2] for table in tables]


def blob_log(stack: Array) -> Sweep:
    """For spots of one size, a single scale does better than a range of them."""
    feature: Any = importlib.import_module("skimage.feature")
    frames = (stack - np.median(stack)) / grain(stack)
    for sigma, threshold in itertools.product((0.6, 0.7, 0.85, 1.2), (2, 2.7, 3.5, 5, 8)):
        yield [feature.blob_log(frame, sigma, sigma, 1, threshold, overlap=1)[:, 1::-1] for frame in frames]


PEERS = {"SEP": sep, "trackpy": trackpy, "`blob_log`": blob_log}
