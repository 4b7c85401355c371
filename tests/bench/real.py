"""The benchmark's uneven, noisy scenes, and the peers for them. They are those that tools/score judges."""

import importlib
import sys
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


def to_nv12(rgb: Array) -> Array:
    """By BT.709, in limited range."""
    luma = rgb @ [0.2126, 0.7152, 0.0722]
    chroma = (rgb[::2, ::2, ::-2] - luma[::2, ::2, None]) / [1.8556, 1.5748]
    rows = np.vstack([16 + luma * 219 / 255, 128 + chroma.reshape(len(chroma), -1) * 224 / 255])
    return rows.round().astype(np.uint8)


class RealScene(Scene):
    """Its content is "500 stars", "movers" or "green". n_true is how many stars or pixels a frame has to find."""

    def __post_init__(self) -> None:
        rng = np.random.default_rng(1)
        self.width, self.height = SIZES[self.size]
        shape = self.height, self.width
        if self.content == "500 stars":
            self.n_true = 500 * self.width * self.height // (1920 * 1080)
            self.frames = [synthetic.star_field(rng, "gradient", shape, self.n_true)[0] for _ in range(N_FRAMES)]
        elif self.content == "movers":
            still = 25 + 140 * synthetic.texture(rng, shape)
            self.n_true = (side := self.height // 10) ** 2
            # In a shorter loop the mover would come by so often that it became part of the background.
            for i in range(16):
                light = rng.normal(still, 3)
                light[side : 2 * side, i * side : (i + 1) * side] += 70
                self.frames.append(synthetic.to_samples(light, np.uint8))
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


def in_range(scene: RealScene, seconds: float) -> float:
    cv2, make_mask = rivals.load_opencv(), rivals.green_range((scene.height, scene.width))
    rgb = np.empty((scene.height, scene.width, 3), np.uint8)

    def mask_of(frame: Array) -> Any:
        return make_mask(cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12, rgb) if scene.format == "NV12" else frame)

    recipes = [lambda frame: cv2.findNonZero(mask_of(frame)), lambda frame: np.flatnonzero(mask_of(frame).view(bool))]
    for recipe in recipes:
        scene.check_count("OpenCV", len(recipe(scene.frames[0])))
    return min(time_calls(recipe, scene.rotation(), seconds) for recipe in recipes)
