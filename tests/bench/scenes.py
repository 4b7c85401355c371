"""The benchmark's frames, and the right answer for each."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

SIZES = {
    "small": (640, 360),
    "1080p": (1920, 1080),
    "4K": (3840, 2160),
    "10x": (6080, 3416),
    "8MB": (8192, 8192),
}
DENSITIES = {"0.01%": 1e-4, "0.1%": 1e-3, "1%": 1e-2, "50%": 0.5}
# Different frames, so that a branch predictor cannot learn the scene.
N_FRAMES = 4
ROTATION_BYTES = 320 << 20


def checksum(lit: Array, values: Array) -> int:
    """As checksum_points() in main.c."""
    y, x = np.nonzero(lit)
    position = (y << 16 | x).astype(np.uint64)
    products = position * (position + values[y, x].astype(np.int64).view(np.uint64))
    return (len(x) + int(products.sum())) % 2**64


def scatter(rng: np.random.Generator, width: int, height: int, content: str) -> Array:
    """Where a frame is lit: scattered pixels, or 200 round spots."""
    lit = np.zeros((height, width), bool)
    if content == "50%":
        return rng.integers(0, 2, lit.shape, np.uint8) > 0
    if content != "spots":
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
    """Dark noise with bright pixels. Every channel rule selects the same ones."""

    format: str
    size: str
    content: str
    frames: list[Array] = field(default_factory=list)
    values: list[Array] = field(default_factory=list)

    def __post_init__(self) -> None:
        rng = np.random.default_rng(1)
        self.width, self.height = SIZES[self.size]
        self.threshold = {"GRAY16_LE": 200 * 256, "bits": 0}.get(self.format, 200)
        for _ in range(N_FRAMES):
            lit = scatter(rng, self.width, self.height, self.content)
            frame = np.packbits(lit, axis=1) if self.format == "bits" else self.paint(rng, lit)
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
        return self.values[index] > self.threshold

    def save(self, path: Path) -> None:
        path.write_bytes(b"".join(frame.tobytes() for frame in self.frames))

    def rotation(self) -> list[Array]:
        """Enough copies of the frames that no cache holds them."""
        n = min(max(ROTATION_BYTES // self.frames[0].nbytes // N_FRAMES, 2), 64) * N_FRAMES
        return [self.frames[i % N_FRAMES].copy() for i in range(n)]
