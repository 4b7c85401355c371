"""OpenCV and numpy, on one thread."""

import importlib
from typing import Any

import numpy as np

import modes
from scenes import Array, Scene

from .timing import Recipe, fastest_for_blobs, fastest_for_points, time_calls


def load_opencv() -> Any:
    cv2: Any = importlib.import_module("cv2")
    cv2.setNumThreads(1)
    return cv2


def ways_to_list(cv2: Any, make_mask: Recipe) -> list[Recipe]:
    """The mask is of 0 and 1, or of 0 and 255. numpy lists it faster than OpenCV, as a rule."""
    return [lambda f: cv2.findNonZero(make_mask(f)), lambda f: np.flatnonzero(make_mask(f).view(bool))]


def opencv(scene: Scene, seconds: float) -> float:
    cv2, height, limit = load_opencv(), scene.height, scene.threshold
    out = np.empty((height, scene.width), np.uint8)

    def threshold(grey: Array) -> Any:
        if scene.is_on_white:
            return cv2.threshold(grey, limit - 1, 1, cv2.THRESH_BINARY_INV, out)[1]
        return cv2.threshold(grey, limit, 1, cv2.THRESH_BINARY, out)[1]

    def in_range(frame: Array) -> Any:
        if scene.is_on_white:
            return cv2.inRange(frame, (0,) * 3, (limit - 1,) * 3, out)
        return cv2.bitwise_not(cv2.inRange(frame, (0,) * 3, (limit,) * 3, out), out)

    masks: list[Recipe] = [lambda f: threshold(f[:height])]
    if scene.format == "GRAY16_LE":
        masks = [lambda f: cv2.inRange(f, limit + 1, 65535, out)]
    elif scene.format == "RGB":
        masks = [lambda f: threshold(cv2.cvtColor(f, cv2.COLOR_RGB2GRAY, out)), in_range]
    recipes = [recipe for mask in masks for recipe in ways_to_list(cv2, mask)]
    return fastest_for_points(scene, recipes, scene.rotation(), seconds)


def set_bits(frame: Array) -> Array:
    """Unpacks only the 64-bit words that are not zero."""
    words = frame.reshape(-1).view(np.uint64)
    places = np.flatnonzero(words != 0)
    bits = np.flatnonzero(np.unpackbits(words[places].view(np.uint8)).view(bool))
    indices: Array = places[bits >> 6] << 6 | bits & 63
    return indices


def numpy(scene: Scene, seconds: float) -> float:
    out = np.empty((scene.height, scene.width), bool)
    compare = np.less if scene.is_on_white else np.greater

    def recipe(frame: Array) -> Array:
        if scene.format == "RGB":
            frame = np.maximum(np.maximum(frame[..., 0], frame[..., 1]), frame[..., 2])
        return np.flatnonzero(compare(frame[: scene.height], scene.threshold, out=out))

    return fastest_for_points(scene, [set_bits if scene.format == "bits" else recipe], scene.rotation(), seconds)


def opencv_difference(scene: Scene, seconds: float) -> float:
    cv2, frames = load_opencv(), scene.rotation()
    out = np.empty_like(frames[0])

    def make_mask(i: int) -> Any:
        return cv2.threshold(cv2.absdiff(frames[i], frames[i - 1], out), 150, 1, cv2.THRESH_BINARY, out)[1]

    assert np.array_equal(make_mask(1), modes.difference(scene, 1, 0) > 150)
    return min(time_calls(recipe, range(len(frames)), seconds) for recipe in ways_to_list(cv2, make_mask))


def opencv_blobs(scene: Scene, seconds: float) -> float:
    """Only with_boxes() weights its centres, and none gives a sum or a peak."""
    cv2, frames = load_opencv(), scene.rotation()
    out = np.empty_like(frames[0])

    def contours(frame: Array) -> Any:
        cv2.threshold(frame, scene.threshold, 0, cv2.THRESH_TOZERO, out)
        return cv2.findContours(out, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]

    def with_outlines(frame: Array) -> Any:
        return [
            (m["m10"] / m["m00"], m["m01"] / m["m00"]) if (m := cv2.moments(contour))["m00"] else contour[0, 0]
            for contour in contours(frame)
        ]

    def with_boxes(frame: Array) -> Any:
        centres = []
        for x, y, width, height in map(cv2.boundingRect, contours(frame)):
            m = cv2.moments(out[y : y + height, x : x + width])
            centres.append((x + m["m10"] / m["m00"], y + m["m01"] / m["m00"]))
        return centres

    def with_labels(dtype: type, depth: int) -> Recipe:
        labels: Array = np.empty(out.shape, dtype)

        def recipe(frame: Array) -> Any:
            cv2.threshold(frame, scene.threshold, 255, cv2.THRESH_BINARY, out)
            return cv2.connectedComponentsWithStats(out, labels, connectivity=8, ltype=depth)[3][1:]

        return recipe

    recipes = [with_outlines, with_boxes, with_labels(np.int32, cv2.CV_32S), with_labels(np.uint16, cv2.CV_16U)]
    return fastest_for_blobs(scene, recipes, frames, seconds)
