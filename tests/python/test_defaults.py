"""With no cap set nothing is lost, and what is written was measured."""

import csv
import resource
import shlex
import subprocess
from collections import Counter

import numpy as np
import pytest
from conftest import decoded, launch, readme_line, records
from PIL import Image
from skimage.data import hubble_deep_field


def rows_of(line, folder):
    launch(line, cwd=folder)
    return list(csv.DictReader((folder / "tracks.csv").read_text().splitlines()))


def test_the_readmes_line_writes_every_sighting_of_every_star_and_nothing_else(raw, tmp_path, backend):
    """The sky stands still for five frames, and is then gone."""
    sky = hubble_deep_field()
    line = readme_line(raw(*[sky] * 5, 0 * sky, 0 * sky)).replace("! pixellist ", f"! pixellist {backend} ")
    lists = records(line.partition("! pixellisttrack")[0], "points=false")
    seen = Counter((record["frame"], blob["x"], blob["y"]) for record in lists for blob in record["blobs"])
    rows = rows_of(line, tmp_path)
    assert len(lists[0]["blobs"]) > 3000 and not any(record["overflow"] for record in lists)
    assert Counter((int(row["frame"]), float(row["x"]), float(row["y"])) for row in rows) == seen
    assert set(Counter(row["id"] for row in rows).values()) == {5}


def test_a_meteor_has_a_row_for_each_frame_that_shows_it(raw, tmp_path):
    y, x = np.mgrid[:64, :160]
    frames = np.random.default_rng(1).normal(30, 2, (30, *x.shape))
    for i in range(8):
        frames[3 + i] += 150 * np.exp(-((x - 20 - 9 * i) ** 2 + (y - 20 - 2 * i) ** 2) / 6)
    rows = rows_of(readme_line(raw(*frames.round().astype(np.uint8))), tmp_path)
    found = np.array([[float(row[name]) for name in ("frame", "id", "x", "y")] for row in rows])
    assert found == pytest.approx(np.array([(3 + i, 1, 20 + 9 * i, 20 + 2 * i) for i in range(8)]), abs=0.15)


def test_no_frame_of_real_traffic_is_cut(data):
    motion = "background=running auto-threshold=noise compare=outside sigma=4 auto-threshold-floor=15"
    lists = records(f"{decoded(data / 'cars.mp4')} ! pixellist backend=cpu {motion} ! pixellistblobs", "points=false")
    assert max(record["total"] for record in lists) > 65536
    for record in lists:
        assert (record["stored"], len(record["blobs"])) == (record["total"], record["blobs-total"])


@pytest.mark.parametrize("colour, hues", [((180, 15, 15), (340, 20)), ((5, 100, 15), (100, 160))])
def test_a_colour_is_found_whatever_holds_it(tmp_path, backend, colour, hues):
    y, x = np.mgrid[:96, :128]
    disc = np.hypot(x - 60, y - 40) < 20
    gate = f"threshold=80 hue-min={hues[0]} hue-max={hues[1]} saturation-min=80"
    for name in ("disc.png", "disc.jpg"):
        Image.fromarray(np.where(disc[..., None], colour, 40).astype(np.uint8)).save(tmp_path / name, quality=95)
        [record] = records(f"{decoded(tmp_path / name)} ! pixellist {backend} {gate} ! pixellistblobs", "points=false")
        blob = record["blobs"][0]
        assert (blob["x"], blob["y"]) == pytest.approx((60, 40), abs=0.5), name
        assert blob["area"] == pytest.approx(disc.sum(), rel=0.1) and blob["peak"] == pytest.approx(max(colour), abs=25)


@pytest.mark.parametrize("limit_mib", [None, 1200, 700, 400])
@pytest.mark.parametrize("pattern, n_points", [("white", 7680 * 4320), ("checkers-1", 7680 * 2160)])
def test_a_full_8k_frame_works_or_is_refused_at_once(pattern, n_points, limit_mib):
    def limit_memory():
        if limit_mib:
            resource.setrlimit(resource.RLIMIT_DATA, (limit_mib << 20, limit_mib << 20))

    line = (
        f"videotestsrc pattern={pattern} num-buffers=1 ! video/x-raw,format=GRAY8,width=7680,height=4320 "
        "! pixellist backend=cpu threshold=110 ! pixellistblobs ! pixellistenc format=csv rows=blobs ! fdsink"
    )
    command = ["gst-launch-1.0", "--no-fault", "-q", *shlex.split(line)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, preexec_fn=limit_memory)
    if limit_mib and done.returncode:
        assert done.returncode > 0 and "Out of memory" in done.stderr and "max-points" in done.stderr, done.stderr
    else:
        assert [int(row["area"]) for row in csv.DictReader(done.stdout.splitlines())] == [n_points], done.stderr
