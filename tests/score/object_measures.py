"""How well masks and tracks of objects match their truth."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pixellist
from scipy import optimize

from public_video import MaskedClip
from synthetic import Array

LEAST_OVERLAP = 0.5
NEAR_THE_MOUSE = 15


def our_masks(**keywords: Any) -> Callable[[Array], Array]:
    """From each frame of a clip in turn to its selected pixels."""
    finder = pixellist.Finder(blobs=False, detect="objects", **keywords)

    def find(frame: Array) -> Array:
        points, mask = finder(frame).points, np.zeros(frame.shape[:2], bool)
        mask[points["y"], points["x"]] = True
        return mask

    return find


def f1_score(find: Callable[[Array], Array], clip: MaskedClip) -> float:
    n_both = n_either = 0
    for index, frame in enumerate(clip.frames):
        found = find(frame) > 0
        if index in clip.truth:
            moving, judged = clip.truth[index]
            n_both += np.count_nonzero(found & moving & judged)
            n_either += np.count_nonzero(found & judged) + np.count_nonzero(moving & judged)
    return 2 * n_both / n_either


def follow(frames: Iterable[Array], **keywords: Any) -> Array:
    """The rows of the tracks."""
    return np.asarray(pixellist.table(map(pixellist.Finder(track=True, **keywords), frames), rows="tracks"))


def overlaps(these: Array, those: Array) -> Array:
    """The intersection over union of each pair of boxes."""
    a, b = these[:, None], those[None]
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    common = sides.clip(0).prod(2)
    return np.asarray(common / (a[..., 2:].prod(2) + b[..., 2:].prod(2) - common))


class Accuracy(NamedTuple):
    """MOTA in percent, and the three kinds of error that it counts."""

    mota: float
    n_false: int
    n_missed: int
    n_switches: int


def tracking_accuracy(tracks: Array, truth: Array, scale: float) -> Accuracy:
    """The CLEAR measure: a person keeps the last track while their boxes overlap, and the rest are paired best."""
    boxes = np.stack([tracks[f"box_{side}"] for side in ("x", "y", "width", "height")], 1) / scale
    last: dict[float, int] = {}
    n_paired = n_switches = 0
    for frame in np.unique(truth[:, 0]):
        people, own = truth[truth[:, 0] == frame], tracks["frame"] == frame
        overlap, ids = overlaps(people[:, 2:], boxes[own]), tracks["id"][own]
        goes_on = np.array([last.get(person, 0) for person in people[:, 1]])[:, None] == ids
        worth = np.where(overlap >= LEAST_OVERLAP, overlap + len(people) * goes_on, 0)
        for i, j in zip(*optimize.linear_sum_assignment(-worth)):
            if worth[i, j] > 0:
                n_paired += 1
                n_switches += int(last.get(people[i, 1], ids[j]) != ids[j])
                last[people[i, 1]] = ids[j]
    errors = len(tracks) - n_paired, len(truth) - n_paired, n_switches
    return Accuracy(100 * (1 - sum(errors) / len(truth)), *errors)


def score_mouse(tracks: Array, truth: Array, scale: float = 1) -> tuple[float, int]:
    """The share of the frames with a track near the true place, and how many ids those tracks have."""
    places = (np.stack([tracks["x"], tracks["y"]], 1) + 0.5) / scale - 0.5
    near = tracks[np.hypot(*(places - truth[tracks["frame"], 1:]).T) <= NEAR_THE_MOUSE]
    return len(np.unique(near["frame"])) / len(truth), len(np.unique(near["id"]))


def count_crossings(tracks: Array, height: float) -> int:
    """The tracks that cover over two thirds of the picture's height."""
    return sum(int(np.ptp(tracks["y"][tracks["id"] == own]) > 2 / 3 * height) for own in np.unique(tracks["id"]))
