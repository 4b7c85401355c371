"""Seeded scenes with uneven light and noise, and the truth about each. (0, 0) is the top-left pixel's centre."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import numpy.typing as npt
from scipy import ndimage, special

Array = npt.NDArray[Any]
Shape = tuple[int, int]

SKIES = ("flat", "gradient", "nebula", "crowded", "8 bits", "hot pixels")
STAR_WIDTH = 1.3


def starlight(shape: Shape, places: Array, fluxes: Array, width: float = STAR_WIDTH) -> Array:
    """Gaussian spots of that standard deviation, each integrated over the pixels."""
    reach = int(6 * width) + 1
    light = np.zeros((shape[0] + 2 * reach, shape[1] + 2 * reach))
    edges = np.arange(-reach, reach + 2) - 0.5
    for place, flux in zip(places, fluxes):
        x, y = nearest = np.rint(place).astype(int)
        across, down = np.diff(special.ndtr((edges - (place - nearest)[:, None]) / width))
        light[y : y + 2 * reach + 1, x : x + 2 * reach + 1] += flux * np.outer(down, across)
    return light[reach:-reach, reach:-reach]


def to_samples(light: Array, dtype: type) -> Array:
    samples: Array = np.rint(light).clip(0, np.iinfo(dtype).max).astype(dtype)
    return samples


def expose_sensor(rng: np.random.Generator, electrons: Array) -> Array:
    """A 16-bit sensor with a pedestal of 500 and a read noise of 5."""
    return to_samples(rng.poisson(electrons) + rng.normal(500, 5, electrons.shape), np.uint16)


def star_field(rng: np.random.Generator, sky: str, shape: Shape, n: int) -> tuple[Array, Array]:
    """A frame and its stars. Their signal-to-noise ratios run from 3 to 100, or in a crowd to 1000."""
    v, u = np.ogrid[-1 : 1 : shape[0] * 1j, -1 : 1 : shape[1] * 1j]  # type: ignore[misc]
    slope = np.cos(turn := rng.uniform(0, 2 * np.pi)) * u + np.sin(turn) * v
    level = np.full(shape, 400.0) if sky == "flat" else (950 + 450 * slope) * (1 - 0.2 * (u * u + v * v))
    if sky == "nebula":
        y, x = np.ogrid[: shape[0], : shape[1]]
        middle = rng.uniform(0.3, 0.7, 2) * shape
        level += 500 * np.exp(-((y - middle[0]) ** 2 + (x - middle[1]) ** 2) / (2 * 50**2))
    noise = np.full(shape, np.hypot(0.3, 12**-0.5)) if sky == "8 bits" else np.sqrt(level + 25)
    n *= 8 if sky == "crowded" else 1
    places = rng.uniform(4, np.subtract(shape[::-1], 5), (n, 2))
    ratios = 3 * (1000 / 3 if sky == "crowded" else 100 / 3) ** rng.random(n)
    x, y = np.rint(places).astype(int).T
    light = starlight(shape, places, ratios * noise[y, x] * np.sqrt(4 * np.pi * (STAR_WIDTH**2 + 1 / 12)))
    if sky == "8 bits":
        return to_samples(rng.normal(24 + 3.5 * slope + light, 0.3), np.uint8), places
    if sky == "hot pixels":
        light[rng.integers(shape[0], size=100), rng.integers(shape[1], size=100)] += 300 * 60 ** rng.random(100)
    return expose_sensor(rng, level + light), places


def lattice(rng: np.random.Generator, n_side: int, pitch: int) -> tuple[Shape, Array]:
    """A frame's shape, and in it places that are about pitch apart and anywhere within their pixels."""
    places = (np.indices((n_side, n_side)).reshape(2, -1).T + 1) * pitch + rng.uniform(-0.5, 0.5, (n_side**2, 2))
    return ((n_side + 1) * pitch,) * 2, places


def lone_stars(rng: np.random.Generator, flux: float, sky: float = 100) -> tuple[Array, Array]:
    """A frame with 400 equal stars, and their places."""
    shape, places = lattice(rng, 20, 24)
    return expose_sensor(rng, sky + starlight(shape, places, np.full(400, flux))), places


def least_error(flux: float, sky: float = 100) -> float:
    """The Cramér-Rao bound on one coordinate of such a star, in pixels."""
    variances = []
    for place in 12 + np.indices((4, 4)).reshape(2, -1).T / 4:
        before, light, after = (
            starlight((25, 25), place[None] + (step, 0), np.array([flux])) for step in (-1e-4, 0, 1e-4)
        )
        variances.append(1 / (((after - before) / 2e-4) ** 2 / (light + sky + 25 + 1 / 12)).sum())
    return float(np.mean(variances) ** 0.5)


def star_pairs(rng: np.random.Generator, distance: float, flux: float = 3000) -> tuple[Array, Array]:
    """A frame with 144 pairs of that many electrons each on a sky of 100, and their places, pair by pair."""
    middles = np.indices((12, 12)).reshape(2, -1).T * 40 + 20 + rng.random((144, 2))
    turns = rng.uniform(0, np.pi, 144)
    halves = distance / 2 * np.stack([np.cos(turns), np.sin(turns)], 1)
    places = np.stack([middles + halves, middles - halves], 1).reshape(-1, 2)
    return expose_sensor(rng, 100 + starlight((480, 480), places, np.full(288, flux))), places


def texture(rng: np.random.Generator, shape: Shape) -> Array:
    """Patches and fine detail, from 0 to 1."""
    coarse, fine = (ndimage.gaussian_filter(rng.normal(size=shape), width) for width in (12, 1))
    picture: Array = special.expit(1.5 * coarse / coarse.std() + 0.5 * fine / fine.std())
    return picture


def street(rng: np.random.Generator, step: float, n_frames: int, is_black: bool) -> Iterator[tuple[Array, Array]]:
    """Frames of 320x240 and their moving pixels.

    The light drifts up by a quarter, one patch flickers, and after two thirds of the frames the exposure changes by
    the factor step. Two boxes move from frame 60 on, at 2 and 0.3 px a frame. They differ from the scene by 45 code
    values, or on a black scene by 180.
    """
    scene = np.ones((240, 320)) if is_black else 25 + 140 * texture(rng, (240, 320))
    contrast = np.full(scene.shape, 180) if is_black else np.where(scene > 110, -45, 45)
    for i in range(n_frames):
        moving = np.zeros(scene.shape, bool)
        if i >= 60:
            fast, slow = 2 * i % 300, 10 + int(0.3 * (i - 60)) % 280
            moving[160:190, fast : fast + 14] = moving[90:110, slow : slow + 12] = True
        light = scene + contrast * moving
        if not is_black:
            light[10:60, 240:300] += rng.normal(10 * np.sin(1.3 * i), 18, (50, 60))
        exposure = (1 + 0.25 * i / n_frames) * (step if 3 * i >= 2 * n_frames else 1)
        yield to_samples(rng.normal(exposure * light, 3), np.uint8), moving


def green_targets(rng: np.random.Generator, light: float, shape: Shape = (360, 480)) -> tuple[Array, Array]:
    """An RGB frame with green discs among grey, white, red, yellow, cyan and blue things, and the discs' pixels."""
    colours = [(50, 180, 70), (190, 190, 190), (180, 50, 40), (180, 170, 40), (40, 170, 180), (50, 70, 180)]
    picture = (40 + 120 * texture(rng, shape))[..., None] * rng.uniform(0.9, 1.1, 3)
    target = np.zeros(shape, bool)
    y, x = np.ogrid[:120, :120]
    for i, (row, column) in enumerate(np.ndindex(shape[0] // 120, shape[1] // 120)):
        disc = np.hypot(x - rng.uniform(50, 70), y - rng.uniform(50, 70)) < rng.uniform(25, 45)
        cell = np.s_[120 * row : 120 * row + 120, 120 * column : 120 * column + 120]
        picture[cell][disc] = colours[i % len(colours)]
        target[cell] = disc & (i % len(colours) == 0)
    return to_samples(rng.normal(light * picture, 2), np.uint8), target
