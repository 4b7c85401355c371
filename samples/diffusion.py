#!/usr/bin/python3
"""Measure the diffusion constant of particles in a video, a stack or a folder of numbered images.

    diffusion.py frames/ --pixel-size 0.35 --fps 24 --dark

It finds the particles, links them into tracks, and fits a line to their mean squared displacement (MSD). In two
dimensions that is 4 D t, plus a constant that comes from the error of the positions and from motion blur.
"""

import argparse
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
import pandas
import pixellist
from matplotlib.figure import Figure

Array = npt.NDArray[Any]

# Longer lags have fewer independent steps, and would make the fit worse.
LAGS = np.arange(1, 5)
N_RESAMPLES = 200


class Fit(NamedTuple):
    """In pixels and frames. The error is a standard deviation, and NaN for a single track."""

    lags: Array
    msd: Array
    constant: float
    error: float
    offset: float


def number_by_time(recording: pixellist.Recording) -> Array:
    """A number for each frame, which skips those that a video has dropped. Otherwise they would shorten time."""
    if recording.times is None or not recording.fps:
        return np.asarray(recording.numbers)
    steps = np.maximum(np.rint(np.diff(recording.times) * recording.fps / 1e9), 1)
    return np.cumsum([0, *steps], dtype=int)


def find_tracks(recording: pixellist.Recording, numbers: Array, is_dark: bool, sigma: float) -> pandas.DataFrame:
    """A row for each sighting of a particle. One that the frame's edge cuts has a wrong centre, and is left out."""
    blobs = pixellist.batch(recording, detect="spots", compare="below" if is_dark else "above", sigma=sigma)
    blobs["frame"] = numbers[np.searchsorted(recording.numbers, blobs["frame"])]
    spots = pandas.DataFrame(blobs).assign(track=pixellist.link(blobs))
    return spots[(spots["track"] > 0) & ~spots["touches_edge"]]


def sum_steps(sightings: pandas.DataFrame, lags: Array) -> tuple[Array, Array]:
    """The sum of the squared steps and their number, with a row for each track and a column for each lag."""
    places = sightings.set_index(["track", "frame"])[["x", "y"]]
    squares = {}
    for lag in lags:
        later = sightings.assign(frame=sightings["frame"] - lag).set_index(["track", "frame"])[["x", "y"]]
        steps = (later - places).dropna()
        if len(steps) < 2:
            raise ValueError(
                f"Too few particles could be followed for {lag + 2} frames. Give a longer recording, --dark for "
                "dark particles, or a lower --sigma for faint ones."
            )
        # The mean step is a steady drift of the fluid or the stage, which is not diffusion.
        squares[lag] = ((steps - steps.mean()) ** 2).sum(axis=1)
    by_track = pandas.DataFrame(squares).groupby("track")
    return by_track.sum().to_numpy(), by_track.count().to_numpy()


def fit_msd(sightings: pandas.DataFrame, lags: Array) -> Fit:
    """The steps of one track overlap, so the error comes from drawing whole tracks at random (a bootstrap)."""
    sums, counts = sum_steps(sightings, lags)
    msd = sums.sum(axis=0) / counts.sum(axis=0)
    slope, offset = np.polyfit(lags, msd, 1)
    random = np.random.default_rng(0)
    draws = (random.integers(len(sums), size=len(sums)) for _ in range(N_RESAMPLES))
    slopes = [
        np.polyfit(lags, sums[drawn].sum(axis=0) / n_steps, 1)[0]
        for drawn in draws
        if (n_steps := counts[drawn].sum(axis=0)).all()
    ]
    return Fit(lags, msd, slope / 4, float(np.std(slopes)) / 4 if len(sums) > 1 else np.nan, offset)


class Units(NamedTuple):
    """The length of a pixel and the time of a frame, and the names of their units."""

    pixel: float
    length: str
    frame: float
    time: str

    def describe(self, fit: Fit) -> str:
        factor = self.pixel**2 / self.frame
        error = "" if np.isnan(fit.error) else f" ± {fit.error * factor:.2g}"
        return f"D = {fit.constant * factor:.4g}{error} {self.length}²/{self.time}"


def plot(sightings: pandas.DataFrame, fit: Fit, units: Units, path: Path) -> None:
    figure = Figure(figsize=(11, 4.5), layout="constrained")
    paths, line = figure.subplots(1, 2, width_ratios=(3, 2))
    for _, track in sightings.groupby("track"):
        paths.plot(track["x"].to_numpy() * units.pixel, track["y"].to_numpy() * units.pixel, linewidth=0.8)
    paths.set(title="Tracks", xlabel=f"x, {units.length}", ylabel=f"y, {units.length}", aspect="equal")
    paths.invert_yaxis()

    ends = np.array([0, fit.lags[-1]])
    line.plot(fit.lags * units.frame, fit.msd * units.pixel**2, "o", label="measured")
    line.plot(ends * units.frame, (4 * fit.constant * ends + fit.offset) * units.pixel**2, label="4 D t + constant")
    line.set(title=units.describe(fit), xlabel=f"lag, {units.time}", ylabel=f"MSD, {units.length}²")
    line.legend()
    figure.savefig(path, bbox_inches="tight")


def positive(text: str) -> float:
    if not 0 < float(text) < np.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return float(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("source", type=Path, help="anything that pixellist.open() reads")
    add("--pixel-size", type=positive, help="in µm; without it lengths are in pixels")
    add("--fps", type=positive, help="frames a second; without it a video's own rate counts, or time is in frames")
    add("--channel", type=int, help="of a recording that has several, the one to use, counted from 0")
    add("--z", type=int, help="of a recording that has several slices, the one to use, counted from 0")
    add("--dark", action="store_true", help="the particles are darker than the background")
    add("--sigma", type=positive, default=5, help="the threshold, in standard deviations of the noise (default: 5)")
    add("--plot", type=Path, default=Path("diffusion.png"), help="where the plot goes (default: diffusion.png)")
    options = parser.parse_args()
    if not options.plot.parent.is_dir():
        parser.error(f"There is no folder {options.plot.parent} for the plot. Create it first.")
    return options


def main() -> None:
    options = parse_options()
    try:
        recording = pixellist.open(options.source, options.channel, z=options.z)
        fps = options.fps or recording.fps
        units = Units(
            options.pixel_size or 1, "µm" if options.pixel_size else "px", 1 / (fps or 1), "s" if fps else "frame"
        )
        numbers = number_by_time(recording)
        sightings = find_tracks(recording, numbers, options.dark, options.sigma)
        # A folder may hold only every tenth frame, say.
        fit = fit_msd(sightings, LAGS * max(np.gcd.reduce(np.diff(numbers)), 1))
        rate = f", at {fps:g} frames a second" if fps else ""
        print(f"{units.describe(fit)} from {sightings['track'].nunique()} tracks{rate}")
        plot(sightings, fit, units, options.plot)
    except (ImportError, OSError, TypeError, ValueError, pixellist.PixelListError) as error:
        sys.exit(f"Error: {error}")
    print(f"The tracks and the fit: {options.plot}")


if __name__ == "__main__":
    main()
