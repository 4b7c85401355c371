#!/usr/bin/python3
"""Make a clip to try things on: make_clip.py CLIP.npy

Forty spots of several sizes go round in circles, in uneven light and with a camera's noise.
"""

import sys

import numpy as np

WIDTH, HEIGHT, N_FRAMES, N_SPOTS = 960, 540, 30, 40


def main(path: str) -> None:
    random, columns, rows = np.random.default_rng(7), np.arange(WIDTH), np.arange(HEIGHT)[:, np.newaxis]
    lamp = 110 * np.exp(-(((columns - 690) / 260) ** 2) - ((rows - 190) / 220) ** 2)
    radius, first_angle = random.uniform(30, 90, N_SPOTS), random.uniform(0, 2 * np.pi, N_SPOTS)
    centre_x, centre_y = (random.uniform(radius + 30, side - radius - 30) for side in (WIDTH, HEIGHT))
    speed = random.uniform(1.5, 4, N_SPOTS) * random.choice([-1, 1], N_SPOTS)
    width, peak = random.uniform(2, 3.4, N_SPOTS), random.uniform(40, 90, N_SPOTS)

    frames = []
    for frame in range(N_FRAMES):
        angle = first_angle + frame * speed / radius
        across = np.exp(-(((columns[:, np.newaxis] - centre_x - radius * np.cos(angle)) / width) ** 2))
        down = np.exp(-(((rows - centre_y - radius * np.sin(angle)) / width) ** 2))
        light = 15 + 25 * columns / WIDTH + lamp + (peak * down) @ across.T
        frames.append(random.normal(light, 0.7 * np.sqrt(light)).clip(0, 255).astype(np.uint8))
    np.save(path, frames)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
