"""Draw the manual's pictures: figures.py [NAME...]

Run it with /usr/bin/python3 in the shell of "meson devenv -C build -w .". The mouse and the cars are read from the
folder that PIXELLIST_TEST_DATA names, and the colloids from PIXELLIST_PUBLIC_DATA: docs/scores.md says where they
come from. None of their pixels is drawn, only what was found in them. A picture whose data is absent is skipped.
"""

import io
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas
import pixellist
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from PIL import Image
from skimage import data

Array = npt.NDArray[Any]

FOLDER = Path(__file__).resolve().parents[1] / "docs/pictures"
YELLOW, BLUE, GREY = "#ffd21f", "#1f6fb4", "#b8b8b8"


def open_data(variable: str, name: str) -> pixellist.Recording:
    folder = os.environ.get(variable)
    if not folder or not (path := next(Path(folder).rglob(name), None)):
        raise FileNotFoundError(f"{name} is not in the folder that {variable} names")
    return pixellist.open(path)


def make_panels(*widths: float) -> tuple[Figure, Any]:
    figure = Figure(figsize=(8.8, 3.5), layout="constrained")
    return figure, figure.subplots(1, len(widths), width_ratios=widths)


def frame_axes(axes: Any, title: str, left: float, top: float, width: float, height: float) -> None:
    axes.set(title=title, xlim=(left, left + width), ylim=(top + height, top), aspect="equal", xticks=[], yticks=[])


def render(figure: Figure) -> Image.Image:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=100)
    return Image.open(file).convert("RGB")


def draw_spots(shape: tuple[int, int], places: Array, sigma: float, peak: float) -> Array:
    across, down = (np.exp(-((np.arange(n) - places[:, [axis]]) ** 2) / (2 * sigma**2))
                    for axis, n in enumerate(shape[::-1]))
    return np.asarray(peak * down.T @ across)


def draw_silhouette(axes: Any, result: pixellist.Result) -> None:
    selected = np.zeros((result.height, result.width))
    selected[result.points["y"], result.points["x"]] = 1
    axes.contourf(selected, levels=[0.5, 1], colors=[GREY])


def deep_field() -> Image.Image:
    image = data.hubble_deep_field()
    blobs = pixellist.find(image, detect="spots").blobs
    figure = Figure(figsize=(8.8, 3.3))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.imshow((image / 255) ** 0.75, interpolation="bilinear")
    for blob in blobs:
        axes.add_patch(Circle((blob["x"], blob["y"]), 2 + np.sqrt(blob["area"] / np.pi), fill=False, color=YELLOW,
                              linewidth=0.6))
    frame_axes(axes, "", 385, 380, 400, 150)
    axes.set_axis_off()
    return render(figure)


def stars() -> Image.Image:
    image = data.hubble_deep_field().mean(axis=2)
    blobs = pixellist.find(image, detect="spots", fit="gaussian", aperture=4).blobs
    figure, (sky, errors) = make_panels(3, 2)
    sky.imshow(np.sqrt(image), cmap="gray", vmin=2)
    for blob in blobs:
        sky.add_patch(Circle((blob["x"], blob["y"]), 4, fill=False, color=YELLOW, linewidth=0.7))
    frame_axes(sky, "Apertures about the fitted places", 540, 480, 180, 110)
    errors.loglog(blobs["flux"], blobs["x_error"], ".", color=BLUE, markersize=2)
    errors.set(title="The whole field", xlabel="flux", ylabel="x_error, px")
    return render(figure)


def molecules() -> Image.Image:
    """Molecules blink on two rings and two filaments, whose details are finer than a spot."""
    random = np.random.default_rng(1)
    t = np.linspace(0, 1, 2000)
    sites = np.vstack([
        np.c_[12 + 2 * np.cos(7 * t), 9 + 2 * np.sin(7 * t)][::4],
        np.c_[36 + 1.2 * np.cos(7 * t), 38 + 1.2 * np.sin(7 * t)][::6],
        np.c_[4 + 40 * t, 36 - 26 * t + 4 * np.sin(6 * t)],
        np.c_[4 + 40 * t, 39.5 - 32 * t + 4 * np.sin(6 * t)],
    ])
    stack = np.array([random.poisson(20 + draw_spots((48, 48), random.choice(sites, 7), 1.3, 250))
                      for _ in range(600)], np.uint16)
    rows = pixellist.batch(stack, detect="spots", fit="crowded", gain=1)
    figure, (one, mean, located) = make_panels(1, 1, 1)
    one.imshow(stack[9], cmap="gray")
    one.plot(*(rows[rows["frame"] == 9][name] for name in "xy"), "+", color="red")
    mean.imshow(stack.mean(axis=0), cmap="gray")
    located.set_facecolor("black")
    located.plot(rows["x"], rows["y"], ".", color=YELLOW, markersize=1, markeredgewidth=0)
    for axes, title in (one, "One frame, with its fits"), (mean, "The mean of 600"), (located, "All their fits"):
        frame_axes(axes, title, -0.5, -0.5, 48, 48)
    return render(figure)


def colloids() -> Image.Image:
    pixel, fps, lags = 0.351, 24, np.arange(1, 11)
    frames = open_data("PIXELLIST_PUBLIC_DATA", "bulk_water")[:100]
    spots = pandas.DataFrame(pixellist.batch(frames, detect="spots", compare="below", channel="luma"))
    spots["track"] = pixellist.link(spots)
    spots = spots[(spots["track"] > 0) & ~spots["touches_edge"]]
    figure, (trails, line) = make_panels(3, 2)
    tracks = [track[["x", "y"]].to_numpy() for _, track in spots.groupby("track") if len(track) >= 25]
    trails.add_collection(LineCollection(tracks, colors=[f"C{i}" for i in range(10)], linewidths=0.7))
    frame_axes(trails, "Tracks over 100 frames", 160, 110, 320, 200)
    places = spots.pivot(index="frame", columns="track", values=["x", "y"])
    # The variance leaves the mean step out, which is drift.
    msd = [sum(np.nanvar(places[name].diff(lag)) for name in "xy") * pixel**2 for lag in lags]
    line.plot(lags / fps, msd, "o", color=BLUE)
    slope, offset = np.polyfit(lags / fps, msd, 1)
    line.axline((0, offset), slope=slope, color=GREY, zorder=0)
    line.set(title="Mean squared displacement", xlabel="lag, s", ylabel="µm²")
    return render(figure)


def markers() -> Image.Image:
    """Markers swing through a patch of glare, and the overlay draws them."""
    random = np.random.default_rng(4)
    height, width = 352, 880
    centres = np.array([(x, y) for x in range(90, width, 140) for y in (110, 250)]) + random.uniform(-25, 25, (12, 2))
    phases, turns = random.uniform(0, 7, 12), random.choice([-1, 1], 12) * random.uniform(0.05, 0.09, 12)
    glare = 20 + draw_spots((height, width), np.array([(620, 120)]), 150, 120)
    frames = []
    for index in range(30):
        places = centres + 50 * np.c_[np.cos(phases + turns * index), np.sin(phases + turns * index)]
        frames.append(random.normal(glare + draw_spots((height, width), places, 3, 100), 2).astype(np.uint8))
    line = (f"fdsrc ! rawvideoparse format=gray8 width={width} height={height} ! pixellist detect=spots "
            "! pixellistblobs ! pixellisttrack ! videoconvert ! video/x-raw,format=RGB ! pixellistoverlay ! fdsink")
    drawn = subprocess.run(["gst-launch-1.0", "-q", *line.split()], input=np.array(frames).tobytes(),
                           stdout=subprocess.PIPE, check=True).stdout
    return Image.frombytes("RGB", (width, height), drawn[-3 * width * height:])


def animal() -> Image.Image:
    fps = 30
    figure, (arena, speeds) = make_panels(1, 1)
    finder = pixellist.Finder(detect="objects", track=True)

    def follow() -> Iterator[pixellist.Result]:
        for index, image in enumerate(open_data("PIXELLIST_TEST_DATA", "mouse.mp4")):
            yield (result := finder(image))
            if index % 100 == 50:
                draw_silhouette(arena, result)

    rows = pandas.DataFrame(pixellist.table(follow(), "tracks"))
    mouse = rows[rows["id"] == rows["id"].mode()[0]]
    arena.plot(mouse["x"].to_numpy(), mouse["y"].to_numpy(), color=BLUE, linewidth=0.9)
    frame_axes(arena, "Its path, and its outline now and then", 70, 20, 530, 420)
    speeds.plot(mouse["frame"].to_numpy() / fps, np.hypot(mouse["vx"], mouse["vy"]).to_numpy() * fps, color=BLUE,
                linewidth=0.7)
    speeds.set(title="Its speed", xlabel="time, s", ylabel="px/s")
    return render(figure)


def traffic() -> Image.Image:
    shown = 207
    figure, (road, times) = make_panels(3, 2)
    results = list(map(pixellist.Finder(detect="objects", track=True), open_data("PIXELLIST_TEST_DATA", "cars.mp4")))
    draw_silhouette(road, results[shown])
    for number, track in pandas.DataFrame(pixellist.table(results, "tracks")).groupby("id"):
        colour = f"C{number - 1}"
        times.plot(track["frame"].to_numpy(), track["y"].to_numpy(), color=colour)
        times.annotate(f" {number}", track[["frame", "y"]].iloc[len(track) // 4], color=colour)
        for now in track[track["frame"] == shown].itertuples():
            road.plot(*track[track["frame"] <= shown][["x", "y"]].to_numpy().T, color=colour)
            road.add_patch(Rectangle((now.box_x, now.box_y), now.box_width, now.box_height, fill=False, color=colour))
            road.annotate(f" {number}", (now.box_x + now.box_width, now.box_y), color=colour, va="top", size=13)
    frame_axes(road, f"Frame {shown}: selected pixels, boxes and trails", 0, 0, results[0].width, results[0].height)
    times.set(title="Every track of the clip", xlabel="frame", ylabel="y, px")
    times.invert_yaxis()
    return render(figure)


PICTURES: dict[str, Callable[[], Image.Image]] = {
    "deep-field.jpg": deep_field, "stars.jpg": stars, "molecules.jpg": molecules, "colloids.png": colloids,
    "markers.jpg": markers, "animal.png": animal, "traffic.png": traffic,
}


def main() -> None:
    names = sys.argv[1:] or list(PICTURES)
    if unknown := [name for name in names if name not in PICTURES]:
        sys.exit(f"There is no picture {unknown[0]}. Name any of: {' '.join(PICTURES)}")
    for name in names:
        try:
            picture = PICTURES[name]()
        except FileNotFoundError as error:
            print(f"Skipped {name}: {error}")
            continue
        if name.endswith(".png"):
            picture.quantize(128, Image.Quantize.FASTOCTREE).save(FOLDER / name, optimize=True)
        else:
            picture.save(FOLDER / name, quality=76, subsampling=0, optimize=True)
        print(f"{FOLDER / name}: {(FOLDER / name).stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
