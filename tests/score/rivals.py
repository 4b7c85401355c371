"""SEP's and OpenCV's recipes for real scenes, on one thread."""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

from synthetic import Array

# The range that both we and OpenCV are given for the green targets: hue in degrees, saturation and value of 255.
GREEN_HUES, LEAST_SATURATION, LEAST_VALUE = (100, 160), 80, 30
GREEN = f"threshold={LEAST_VALUE} hue-min={GREEN_HUES[0]} hue-max={GREEN_HUES[1]} saturation-min={LEAST_SATURATION}"


def load_opencv() -> Any:
    cv2: Any = importlib.import_module("cv2")
    cv2.setNumThreads(1)
    return cv2


def sep_extract(frame: Array, threshold: float, box: int = 32, **options: Any) -> tuple[Array, Array]:
    """The frame less its sky, and SEP's catalogue with its default filter.

    The threshold is in standard deviations of a raw pixel."""
    sep: Any = importlib.import_module("sep")
    sep.set_extract_pixstack(1_000_000)
    data = frame.astype(np.float32)
    sky = sep.Background(data, bw=box, bh=box)
    sky.subfrom(data)
    return data, sep.extract(data, threshold, err=sky.rms(), minarea=1, filter_type="conv", **options)


def sep_stars(frame: Array, threshold: float, box: int = 32, **options: Any) -> Array:
    """Only the centres."""
    found = sep_extract(frame, threshold, box, **options)[1]
    return np.stack([found["x"], found["y"]], 1)


def mog2(history: int = 500, variance_threshold: float = 16, shadows: bool = True) -> Callable[[Array], Array]:
    """From each frame of a clip in turn to its moving pixels, which shadows are not. The defaults are OpenCV's."""
    subtractor = load_opencv().createBackgroundSubtractorMOG2(history, variance_threshold, shadows)
    return (lambda frame: subtractor.apply(frame) == 255) if shadows else subtractor.apply


def cleaned_subtractor(name: str, closing: int = 7) -> Callable[[Array], Array]:
    """MOG2 or KNN at its defaults, less shadows, after a 5x5 median and a square closing."""
    cv2 = load_opencv()
    subtractor, square = getattr(cv2, f"createBackgroundSubtractor{name}")(), np.ones((closing, closing), np.uint8)

    def find(frame: Array) -> Array:
        moving = cv2.threshold(subtractor.apply(frame), 254, 255, cv2.THRESH_BINARY)[1]
        return np.asarray(cv2.morphologyEx(cv2.medianBlur(moving, 5), cv2.MORPH_CLOSE, square))

    return find


def green_range(shape: tuple[int, ...]) -> Callable[[Array], Array]:
    """From an RGB frame of that shape to a mask of its green pixels."""
    cv2, hsv, mask = load_opencv(), np.empty((*shape[:2], 3), np.uint8), np.empty(shape[:2], np.uint8)
    low, high = (GREEN_HUES[0] // 2, LEAST_SATURATION, LEAST_VALUE + 1), (GREEN_HUES[1] // 2, 255, 255)
    return lambda frame: cv2.inRange(cv2.cvtColor(frame, cv2.COLOR_RGB2HSV, hsv), low, high, mask)
