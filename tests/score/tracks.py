#!/usr/bin/python3
"""Prints the scores of pixellisttrack and pixellistline as Markdown tables: tracks.py [SECTION...]

It needs the build's plugin, typelib and override in its environment. PIXELLIST_TEST_SEED picks other scenes."""

import os

import numpy as np
import tracks_scenes as scenes
from tables import print_sections, print_table
from tracks_pipeline import blobs_by_frame

SEED = 100 * int(os.environ.get("PIXELLIST_TEST_SEED", 0))


def score_markers(speed, settings, seeds):
    """For each of the settings: the changes of id in all clips, and the share of the sightings that have an id."""
    totals = np.zeros((len(settings), 3), int)
    for seed in seeds:
        clip = scenes.Markers(seed, speed)
        frames = list(clip.frames())
        for total, own in zip(totals, settings):
            total += clip.score(blobs_by_frame(f"{clip.FIND} ! pixellisttrack {own}", frames))
    return [(changes, with_id / sightings) for changes, with_id, sightings in totals]


def markers():
    def row(speed):
        settings = "", "motion=none max-distance=20"
        (changes, share), (without, _) = score_markers(speed, settings, range(SEED, SEED + 9))
        return speed, changes, without, f"{share:.1%}"

    header = ("Pixels a frame", "Changes of id", "With `motion=none max-distance=20`", "Sightings with an id")
    print_table("Crossing markers", header, map(row, (4, 10)))


def score_runners(seed, **timing):
    """How many of the runners have one id throughout, and that of their own."""
    clip = scenes.Runners(seed)
    ids = clip.ids_of_each(blobs_by_frame(f"{clip.FIND} ! pixellisttrack", clip.frames(), 3, seed=seed, **timing))
    return sum(len(own) == 1 and ids.count(own) == 1 for own in ids)


def dropped():
    def row(framerate, jitter):
        n_kept = sum(score_runners(SEED + i, framerate=framerate, jitter=jitter) for i in range(5))
        return f"`{framerate}`", jitter, f"{n_kept} of 60"

    rows = (row(framerate, jitter) for framerate in ("25/1", "0/1") for jitter in (0, 0.1, 0.2))
    print_table("Every third frame dropped", ("Frame rate", "Jitter, in frames", "Spots that keep one id"), rows)


def score_laser(find, seeds, **scene):
    """The share of the columns that have a centre, and its rms error."""
    errors, n_columns = [], 0
    for seed in seeds:
        frame, truth = scenes.laser(seed, **scene)
        blobs = blobs_by_frame(f"{find} ! pixellistline", [frame])[0]
        errors.extend(blobs["y"] - truth[blobs["x"].astype(int)])
        n_columns += len(truth)
    return len(errors) / n_columns, np.sqrt(np.mean(np.square(errors)))


def line():
    def row(settings, noise):
        share, error = score_laser(f"pixellist {settings}", range(SEED, SEED + 5), noise=noise)
        return f"`{settings}`", noise, f"{share:.1%}", f"{error:.3f}"

    all_settings = ("threshold=30", "threshold=30 smooth=1", "background=local auto-threshold=noise")
    rows = (row(settings, noise) for settings in all_settings for noise in (2, 4))
    print_table("Laser line", ("`pixellist`", "Noise", "Columns with a centre", "Error, px rms"), rows)


if __name__ == "__main__":
    print_sections(markers, dropped, line)
