"""The benchmark's frames, and the right answer for each."""

import importlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Optional

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

SIZES = {
    "tiny": (128, 72),
    "256": (256, 256),
    "small": (640, 360),
    "540p": (960, 540),
    "1080p": (1920, 1080),
    "4K": (3840, 2160),
    "10x": (6080, 3416),
    "8MB": (8192, 8192),
}
DENSITIES = {"0.01%": 1e-4, "0.1%": 1e-3, "1%": 1e-2, "10%": 0.105, "50%": 0.5}
GAUSSIAN_SPOTS = {"200 spots": 200, "5000 spots": 5000}
# Different frames, so that a branch predictor cannot learn the scene.
N_FRAMES = 4
ROTATION_BYTES = 320 << 20


def checksum(lit: Array, values: Array) -> int:
    """As checksum_points() in main.c."""
    y, x = np.nonzero(lit)
    position = (y << 16 | x).astype(np.uint64)
    products = position * (position + values[y, x].astype(np.int64).view(np.uint64))
    return (len(x) + int(products.sum())) % 2**64


class Blobs(NamedTuple):
    """An array for each field."""

    x: Array
    y: Array
    area: Array
    sum: Array

    def checksum(self) -> int:
        """As checksum_blobs() in main.c. The offset keeps a centre off the rounding's edge."""
        x, y = ((centres * 1024 + 0.318).astype(np.uint64) for centres in (self.x, self.y))
        terms = (x + 1) * (y + self.area.astype(np.uint64)) * self.sum.astype(np.uint64)
        return (len(x) + int(terms.sum())) % 2**64


def spiral(width: int, height: int) -> Array:
    """One line that winds from the edge to the centre, with a gap of one pixel."""
    y, x = np.ogrid[:height, :width]
    lit: Array = np.minimum(np.minimum(x, width - 1 - x), np.minimum(y, height - 1 - y)) % 2 == 0
    rings = np.arange(0, min(width, height) // 2 - 2, 2)
    lit[rings + 1, rings], lit[rings + 2, rings + 1] = False, True
    return lit


def gaussian_spots(rng: np.random.Generator, width: int, height: int, n: int) -> Array:
    """Spots at random on a noisy sky. Each has about 39 pixels above 60, and some touch."""
    light, steps = rng.normal(20, 3, (height, width)), np.arange(-8, 9)
    for x, y, peak in rng.uniform((8, 8, 140), (width - 9, height - 9, 230), (n, 3)):
        across, down = (np.exp(-((steps - centre % 1) ** 2) / (2 * 2.02**2)) for centre in (x, y))
        light[int(y) - 8 : int(y) + 9, int(x) - 8 : int(x) + 9] += peak * np.outer(down, across)
    frame: Array = light.round().clip(0, 255).astype(np.uint8)
    return frame


def scatter(rng: np.random.Generator, width: int, height: int, content: str) -> Array:
    """Where a frame is lit: scattered pixels, 200 discs, or a shape that is hard to label."""
    lit = np.zeros((height, width), bool)
    if content == "white":
        return ~lit
    if content == "checkerboard":
        return np.add.outer(np.arange(height), np.arange(width)) % 2 == 0
    if content == "spiral":
        return spiral(width, height)
    if content == "50%":
        return rng.integers(0, 2, lit.shape, np.uint8) > 0
    if content != "discs":
        lit.ravel()[rng.integers(0, lit.size, int(lit.size * DENSITIES[content]))] = True
        return lit
    y, x = np.ogrid[-6:7, -6:7]
    for cell in range(200):
        top = cell // 20 * (height // 10) + rng.integers(0, height // 10 - 14)
        left = cell % 20 * (width // 20) + rng.integers(0, width // 20 - 14)
        lit[top : top + 13, left : left + 13] = x * x + y * y <= rng.integers(2, 36)
    return lit


@dataclass
class Scene:
    """Dark noise with bright pixels. Every channel rule selects the same ones.

    Content that ends in "on white" is the negative of that, for compare=below.
    """

    format: str
    size: str
    content: str
    frames: list[Array] = field(default_factory=list)
    values: list[Array] = field(default_factory=list)

    def __post_init__(self) -> None:
        rng = np.random.default_rng(1)
        self.width, self.height = SIZES[self.size]
        self.threshold = {"GRAY16_LE": 200 * 256, "bits": 0}.get(self.format, 200)
        self.is_on_white = self.content.endswith(" on white")
        if self.content in GAUSSIAN_SPOTS:
            n_spots = GAUSSIAN_SPOTS[self.content] * self.width * self.height // (1920 * 1080)
            self.frames = [gaussian_spots(rng, self.width, self.height, n_spots) for _ in range(N_FRAMES)]
            self.values, self.threshold = self.frames, 60
            return
        if self.is_on_white:
            self.threshold = 255 - self.threshold
        for _ in range(N_FRAMES):
            lit = scatter(rng, self.width, self.height, self.content.removesuffix(" on white"))
            frame = np.packbits(lit, axis=1) if self.format == "bits" else self.paint(rng, lit)
            frame = ~frame if self.is_on_white else frame
            self.frames.append(frame)
            if self.format == "RGB":
                frame = np.maximum(np.maximum(frame[..., 0], frame[..., 1]), frame[..., 2])
            self.values.append(lit if self.format == "bits" else frame[: self.height])

    def paint(self, rng: np.random.Generator, lit: Array) -> Array:
        shape = (*lit.shape, 3) if self.format == "RGB" else lit.shape
        frame: Array = np.frombuffer(rng.bytes(int(np.prod(shape))), np.uint8) & 31
        frame = frame.reshape(shape)
        frame |= (lit[..., None] if self.format == "RGB" else lit) * np.uint8(224)
        if self.format == "NV12":
            return np.vstack([frame, np.full((self.height // 2, self.width), 128, np.uint8)])
        return frame * np.uint16(257) if self.format == "GRAY16_LE" else frame

    def __str__(self) -> str:
        return f"{self.format} {self.size} {self.content}"

    @property
    def caps(self) -> str:
        kind = f"video/x-raw,format={self.format}"
        if self.format == "bits":
            kind = "video/x-bitmask,bit-order=msb"
        return f"{kind},width={self.width},height={self.height},framerate=0/1"

    def lit(self, index: int) -> Array:
        return self.values[index] < self.threshold if self.is_on_white else self.values[index] > self.threshold

    def blobs(self, index: int, corners: bool = True, cap: Optional[int] = None) -> Blobs:
        """By SciPy, weighted by value, in our order."""
        lit = self.lit(index)
        labels = importlib.import_module("scipy.ndimage").label(lit, np.ones((3, 3)) if corners else None)[0]
        (y, x), values = np.nonzero(lit), self.values[index][lit]
        area, sums, xs, ys = (np.bincount(labels[lit], terms)[1:] for terms in (None, values, values * x, values * y))
        order = np.argsort(-sums, kind="stable")[:cap]
        return Blobs((xs / sums)[order], (ys / sums)[order], area[order], sums[order])

    def save(self, path: Path) -> None:
        path.write_bytes(b"".join(frame.tobytes() for frame in self.frames))

    def rotation(self) -> list[Array]:
        """Enough copies of the frames that no cache holds them."""
        n = min(max(ROTATION_BYTES // self.frames[0].nbytes // N_FRAMES, 2), 64) * N_FRAMES
        return [self.frames[i % len(self.frames)].copy() for i in range(n)]
