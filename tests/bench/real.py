"""The benchmark's uneven, noisy scenes, and the peers for them. They are those that tools/score judges."""

import importlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from peers.timing import time_calls
from scenes import N_FRAMES, SIZES, Array, Scene

sys.path.append(str(Path(__file__).parents[1] / "score"))
synthetic: Any = importlib.import_module("synthetic")
rivals: Any = importlib.import_module("rivals")

STARS = "smooth=1 background=local auto-threshold=noise sigma=4.5"
MOVERS = "background=running auto-threshold=noise compare=outside sigma=4 auto-threshold-floor=15"
N_WALKERS = 8


def to_nv12(rgb: Array) -> Array:
    """By BT.709, in limited range."""
    luma = rgb @ [0.2126, 0.7152, 0.0722]
    chroma = (rgb[::2, ::2, ::-2] - luma[::2, ::2, None]) / [1.8556, 1.5748]
    rows = np.vstack([16 + luma * 219 / 255, 128 + chroma.reshape(len(chroma), -1) * 224 / 255])
    return rows.round().astype(np.uint8)


def film_walkers(rng: np.random.Generator, shape: tuple[int, int]) -> Iterator[Array]:
    """Figures walk in circles over a coloured ground, and cover 3% of it. The last frame leads on to the first."""
    ground = np.stack([40 + 120 * synthetic.texture(rng, shape)] * 3, 2) * (1, 1.1, 0.8)
    colours, unit = rng.choice([10, 235], (N_WALKERS, 3)), shape[0] // 30
    for turn in np.linspace(0, 2 * np.pi, 32, endpoint=False):
        light = ground + 3 * rng.standard_normal((*shape, 1), np.float32)
        for i, colour in enumerate(colours):
            left = round(unit * (5.5 + 13 * (i % 4) + 4 * np.cos(turn + i)))
            top = round(unit * (5.5 + 15 * (i // 4) + 4 * np.sin(turn + i)))
            light[top : top + 4 * unit, left : left + 3 * unit // 2] = colour
        yield light.clip(0, 255)


def film_stars(rng: np.random.Generator, shape: tuple[int, int], places: Array) -> Iterator[Array]:
    """Stars under a gradient, with signal-to-noise ratios from 5 to 100. They drift round a small circle."""
    sky = np.linspace(600, 1300, shape[1]) * np.ones((shape[0], 1))
    noise = np.sqrt(sky[0, places[:, 0].astype(int)] * 4 * np.pi) * synthetic.STAR_WIDTH
    fluxes = 5 * 20 ** rng.random(len(places)) * noise
    for turn in np.linspace(0, 2 * np.pi, 8, endpoint=False):
        drift = 0.5 * np.array([np.cos(turn) - 1, np.sin(turn)])
        yield synthetic.expose_sensor(rng, sky + synthetic.starlight(shape, places + drift, fluxes))


class RealScene(Scene):
    """Its content is "500 stars", "N drifting stars", "movers", "walkers" or "green".

    n_true is how many things or pixels a frame has."""

    def __post_init__(self) -> None:
        rng = np.random.default_rng(1)
        self.width, self.height = SIZES[self.size]
        shape = self.height, self.width
        if self.content == "500 stars":
            self.n_true = 500 * self.width * self.height // (1920 * 1080)
            self.frames = [synthetic.star_field(rng, "gradient", shape, self.n_true)[0] for _ in range(N_FRAMES)]
        elif self.content.endswith("drifting stars"):
            self.n_true = int(self.content.split()[0]) * self.width * self.height // (1920 * 1080)
            self.places = rng.uniform(6, (self.width - 7, self.height - 7), (self.n_true, 2))
            self.frames = list(film_stars(rng, shape, self.places))
        elif self.content == "movers":
            still = 25 + 140 * synthetic.texture(rng, shape)
            self.n_true = (side := self.height // 10) ** 2
            # In a shorter loop the mover would come by so often that it became part of the background.
            for i in range(16):
                light = rng.normal(still, 3)
                light[side : 2 * side, i * side : (i + 1) * side] += 70
                self.frames.append(synthetic.to_samples(light, np.uint8))
        elif self.content == "walkers":
            self.frames, self.n_true = [to_nv12(frame) for frame in film_walkers(rng, shape)], N_WALKERS
        else:
            for _ in range(N_FRAMES):
                frame, target = synthetic.green_targets(rng, 1, shape)
                # Only the first few discs stay green, so that about 1% of the pixels are.
                frame[120:][target[120:]], self.n_true = 90, int(target[:120].sum())
                self.frames.append(to_nv12(frame) if self.format == "NV12" else frame)

    @property
    def caps(self) -> str:
        return super().caps + (",colorimetry=bt709" if self.format == "NV12" else "")

    def check_count(self, who: str, count: int) -> None:
        """The faintest stars cannot be found, and the discs' size varies from frame to frame."""
        assert 0.6 * self.n_true <= count <= 1.7 * self.n_true, f"{who} finds {count} of {self.n_true} on {self}"


def sep(scene: RealScene, seconds: float) -> float:
    """Its threshold is our 4.5 standard deviations of a filtered pixel, and follows a map of the noise as ours does."""
    scene.check_count("SEP", len(rivals.sep_stars(scene.frames[0], 1.7)))
    return time_calls(lambda frame: rivals.sep_stars(frame, 1.7), scene.frames, seconds)


def mog2(scene: RealScene, seconds: float) -> float:
    """It gives only a mask, and its time leaves out making a list of that. It is fastest with no test for shadows."""
    recipe = rivals.mog2(shadows=False)
    for frame in scene.frames[1:]:
        recipe(frame)
    scene.check_count("MOG2", np.count_nonzero(recipe(scene.frames[0])))
    return time_calls(recipe, scene.rotation(), seconds)


def mog2_in_colour(scene: RealScene, seconds: float) -> float:
    """It gives only a mask. It is spared the conversion to RGB, the cleaning, the blobs and the tracks."""
    cv2, recipe = rivals.load_opencv(), rivals.mog2()
    frames = [cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12) for frame in scene.frames]
    masks = [recipe(frame) for frame in frames * 3]
    assert 0.01 < masks[-1].mean() < 0.06, f"MOG2 selects {masks[-1].mean():.1%} of {scene}"
    return time_calls(recipe, frames, seconds)


def in_range(scene: RealScene, seconds: float) -> float:
    cv2, make_mask = rivals.load_opencv(), rivals.green_range((scene.height, scene.width))
    rgb = np.empty((scene.height, scene.width, 3), np.uint8)

    def mask_of(frame: Array) -> Any:
        return make_mask(cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12, rgb) if scene.format == "NV12" else frame)

    recipes = [lambda frame: cv2.findNonZero(mask_of(frame)), lambda frame: np.flatnonzero(mask_of(frame).view(bool))]
    for recipe in recipes:
        scene.check_count("OpenCV", len(recipe(scene.frames[0])))
    return min(time_calls(recipe, scene.rotation(), seconds) for recipe in recipes)
