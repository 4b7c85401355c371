"""Seeded scenes whose truth is known, for pixellisttrack and pixellistline, and the scores on them."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree
from scipy.special import ndtr


def add_spots(frame, centres, peak, sigma):
    """Adds Gaussian spots, integrated over each pixel. What falls outside the frame is lost."""
    reach = int(4 * sigma) + 1
    for centre in centres:
        first = np.clip(np.rint(centre).astype(int) - reach, 0, frame.shape[::-1])
        end = np.clip(np.rint(centre).astype(int) + reach + 1, first, frame.shape[::-1])
        across, down = (np.diff(ndtr((np.arange(a, b + 1) - 0.5 - at) / sigma)) for a, b, at in zip(first, end, centre))
        frame[first[1] : end[1], first[0] : end[0]] += peak * 2 * np.pi * sigma**2 * np.outer(down, across)
    return frame


def to_gray8(frame):
    return np.clip(frame + 0.5, 0, 255).astype(np.uint8)


class Markers:
    """Ten markers that swing across a VGA frame at up to `speed` pixels a frame along each axis, and so cross.

    Five of them blink, three frames on and three off. Each is also hidden three times, for 2 to 8 frames, and three
    frames in ten have a stray spot."""

    FIND = "pixellist threshold=60 ! pixellistblobs min-area=3"
    # Markers nearer than this to another visible one make one blob, or nearly so, and are not judged.
    CROWDED = 10

    def __init__(self, seed, speed, n_frames=400):
        self.rng = rng = np.random.default_rng([seed, speed])
        time = np.arange(n_frames)[:, None]
        swing = rng.uniform(60, 200, (10, 2))
        phase = time[..., None] * speed * rng.uniform(0.5, 1, swing.shape) / swing + rng.uniform(0, 7, swing.shape)
        self.centres = (320, 240) + swing * np.sin(phase)
        self.visible = (np.arange(10) < 5) | ((time + rng.integers(0, 6, 10)) % 6 < 3)
        for start, length in zip(rng.integers(10, n_frames, (3, 10)), rng.integers(2, 9, (3, 10))):
            self.visible &= (time < start) | (time >= start + length)
        self.strays = [rng.uniform(20, (620, 460), (int(rng.random() < 0.3), 2)) for _ in time]
        self.skies = rng.normal(12, 3, (3, 480, 640)).astype(np.float32)

    def frames(self):
        for i, (centres, visible, strays) in enumerate(zip(self.centres, self.visible, self.strays)):
            yield to_gray8(add_spots(self.skies[i % 3].copy(), [*centres[visible], *strays], 230, 2))

    def score(self, blobs_by_frame):
        """From {frame: blobs} to the changes of id, the sightings that have an id, and all sightings."""
        last_ids, changes, with_id, sightings = {}, 0, 0, 0
        for frame, blobs in blobs_by_frame.items():
            markers = np.flatnonzero(self.visible[frame])
            centres = self.centres[frame, markers]
            for marker, centre in zip(markers, centres):
                if np.sum(np.hypot(*(centres - centre).T) < self.CROWDED) > 1:
                    continue
                sightings += 1
                distances = np.hypot(blobs["x"] - centre[0], blobs["y"] - centre[1])
                if distances.min() <= 2 and (track := blobs["track"][distances.argmin()]):
                    with_id += 1
                    changes += last_ids.get(marker, track) != track
                    last_ids[marker] = track
        return np.array([changes, with_id, sightings])


def random_walk(seed, step, n_frames=60, n_spots=500):
    """Frames of spots in Brownian motion, with `step` pixels rms along each axis. One sighting in 20 is missing."""
    rng = np.random.default_rng(seed)
    centres = rng.uniform(0, (640, 424), (n_spots, 2))
    for _ in range(n_frames):
        centres = centres + rng.normal(0, step, centres.shape)
        yield to_gray8(add_spots(np.zeros((424, 640)), centres[rng.random(n_spots) > 0.05], 200, 0.7))


def links_of(ids_by_frame):
    """The pairs of (frame, blob) that follow each other in a track. An id of 0 is none."""
    last, links = {0: None}, set()
    for frame, ids in enumerate(ids_by_frame):
        for blob, track in enumerate(ids):
            if last.get(track):
                links.add((last[track], (frame, blob)))
            last[track] = (frame, blob) if track else None
    return links


class Runners:
    """Twelve spots that circle at 14 pixels a frame. One more sets off every fifth frame,
    so that tracks start at each place in a pattern of dropped frames."""

    FIND = "pixellist threshold=60 ! pixellistblobs"

    def __init__(self, seed, n_frames=120):
        rng = np.random.default_rng(seed)
        time = np.arange(n_frames)[:, None]
        radius = 70 + 14 * np.arange(12)
        angle = rng.uniform(0, 7, 12) + time * 14 / radius
        self.centres = 240 + radius[:, None] * np.stack([np.cos(angle), np.sin(angle)], axis=-1)
        self.visible = time >= 5 * np.arange(12)

    def frames(self):
        for centres, visible in zip(self.centres, self.visible):
            yield to_gray8(add_spots(np.zeros((480, 480)), centres[visible], 230, 1.5))

    def ids_of_each(self, blobs_by_frame):
        ids = [set() for _ in range(12)]
        for frame, blobs in blobs_by_frame.items():
            _, runners = cKDTree(self.centres[frame]).query(np.c_[blobs["x"], blobs["y"]])
            for runner, track in zip(runners, blobs["track"]):
                ids[runner] |= {track} - {0}
        return ids


def swarm(n_spots, width, height, n_frames=12):
    """A loop of frames in which spots of 3x3 pixels each go round in a cell of their own, so none touches another."""
    rng = np.random.default_rng(n_spots)
    pitch = int(np.sqrt(width * height / n_spots))
    cells = rng.choice((width // pitch) * (height // pitch), n_spots, replace=False)
    corners = np.stack(np.divmod(cells, width // pitch)) * pitch
    radius = min(3, (pitch - 4) / 2)
    middles = corners + radius + rng.uniform(0, pitch - 4 - 2 * radius, corners.shape)
    phase = rng.uniform(0, 7, n_spots)
    for i in range(n_frames):
        angle = phase + 2 * np.pi * i / n_frames
        y, x = np.rint(middles + radius * np.stack([np.sin(angle), np.cos(angle)])).astype(int)
        frame = np.zeros((height, width), np.uint8)
        for dy, dx in np.ndindex(3, 3):
            frame[y + dy, x + dx] = rng.integers(150, 256, n_spots)
        yield frame


def dust(n_spots, width, height, n_frames=12):
    """A loop of frames in which single pixels go round at random places in a corner's width by height. They collide,
    one in ten is missing from each frame, and one more pixel lies in the far corner of the 1080p frame."""
    rng = np.random.default_rng(n_spots)
    middles, phase = rng.uniform(2, [[height - 3], [width - 3]], (2, n_spots)), rng.uniform(0, 7, n_spots)
    for i in range(n_frames):
        angle = phase + 2 * np.pi * i / n_frames
        places = np.rint(middles + 2 * np.stack([np.sin(angle), np.cos(angle)])).astype(int)
        frame = np.zeros((1080, 1920), np.uint8)
        frame[tuple(places[:, rng.random(n_spots) > 0.1])] = frame[-1, -1] = 200
        yield frame


class Laser(NamedTuple):
    frame: np.ndarray
    # The line's row in each column.
    truth: np.ndarray


def laser(seed, noise=2.0):
    """A wavy line with a step in it, 1.8 pixels in sigma and 160 to 220 bright, on a pedestal of 10.
    Over half its length a wider reflection of half its brightness runs 25 pixels from it."""
    rng = np.random.default_rng(seed)
    x, edges = np.arange(1280), np.arange(241)[:, None] - 0.5
    truth = 100 + 30 * np.sin(x / 130 + rng.uniform(0, 7)) + 17.3 * (x > 800)
    brightness = 190 + 30 * np.sin(x / 70 + rng.uniform(0, 7))

    def stripe(row, sigma):
        return np.diff(ndtr((edges - row) / sigma), axis=0) * np.sqrt(2 * np.pi) * sigma

    light = brightness * (stripe(truth, 1.8) + 0.5 * stripe(truth + 25, 2.5) * (abs(x - 640) < 320))
    return Laser(to_gray8(10 + light + rng.normal(0, noise, light.shape)), truth)
