"""Backgrounds, the noise threshold, splitting and the colour gate: what they find, and the recipes that use them."""

import csv
import json
import os
import re
import sys

import numpy as np
import pixellist
import pytest
from conftest import ROOT, failure, launch, need_elements, records, run, warnings_of
from PIL import Image

sys.path.append(str(ROOT / "tests/score"))
quality, rivals, synthetic = (pytest.importorskip(name) for name in ("quality", "rivals", "synthetic"))


def noisy(level, shape=(96, 128), seed=0, dtype=np.uint8):
    return synthetic.to_samples(np.random.default_rng(seed).normal(level, 3, shape), dtype)


@pytest.mark.parametrize("sky", synthetic.SKIES[1:5])
def test_we_find_the_stars_that_sep_finds(sky):
    pytest.importorskip("sep")
    fields = quality.star_fields(sky, 2)
    found, false = quality.count_stars(quality.our_stars, fields)
    assert false <= 8 and found >= 0.97 * quality.sep_at(false, fields, boxes=[32])


@pytest.mark.parametrize("smooth", [1, 2])
def test_the_edge_has_no_more_false_stars_than_the_inside(smooth):
    outermost, next_to_it, inside = quality.false_by_place(16, 3, smooth)
    assert max(outermost, next_to_it) <= inside


def test_equal_spots_4_px_apart_are_split():
    assert quality.share_split(quality.our_stars, 4, 2) >= 0.95
    assert quality.share_split(lambda frame: quality.our_stars(frame, split=False, spot_size=6), 4, 1) == 0


@pytest.mark.parametrize("step, is_black", [(1.3, False), (0.6, False), (1.3, True)])
def test_movers_are_found_in_changing_light(step, is_black):
    pytest.importorskip("cv2")
    clip = list(synthetic.street(np.random.default_rng(1), step, 180, is_black))
    assert quality.f1_score(quality.our_movers(), clip) >= max(0.95, quality.f1_score(rivals.mog2(), clip))


@pytest.mark.parametrize("light", [0.25, 1.3])
@pytest.mark.parametrize("format", ["RGB", "NV12", "YUY2"])
def test_a_green_target_is_found_in_any_light(light, format):
    pytest.importorskip("cv2")
    ours, theirs = quality.green_overlaps(light, format, 1)
    assert ours >= max(0.95, theirs - 0.02)


@pytest.mark.parametrize("smooth, left", [(0, 1), (1, 96 / 256), (2, 70 / 256)])
@pytest.mark.parametrize("background, n_frames, shape", [("local", 1, (480, 640)), ("running", 200, (48, 64))])
def test_the_noise_is_the_standard_deviation(background, n_frames, shape, smooth, left):
    finder = pixellist.Finder(background=background, auto_threshold="noise", compare="inside", smooth=smooth)
    for seed in range(n_frames):
        result = finder(noisy(1000, shape, seed, np.uint16))
    assert np.median(result.point_noise) == pytest.approx(3 * left, rel=0.08)
    assert np.median(result.noise) == pytest.approx(3, rel=0.08)


def test_a_steep_ramp_leaves_nothing_also_around_masked_tiles():
    y, x = np.mgrid[:150, :203]
    ramp, mask = (5000 + 30 * x - 20 * y).astype(np.uint16), np.hypot(x - 90, y - 70) > 55
    everything = dict(background="local", threshold=-1000, blobs=False)
    assert np.abs(pixellist.find(ramp, **everything).points["value"]).max() < 8
    masked = pixellist.find(np.where(mask, ramp, 65535).astype(np.uint16), mask_sample=mask, **everything)
    assert masked.total == mask.sum() and np.abs(masked.points["value"]).max() < 50


def test_a_thing_that_stops_fades_into_the_background():
    finder = pixellist.Finder(background_frames=16, **quality.MOVERS)
    frames = [noisy(60, seed=seed) for seed in range(130)]
    for frame in frames[30:]:
        frame[40:50, 40:50] += 100
    totals = [finder(frame).total for frame in frames]
    assert set(totals[:30]) == {0} and set(totals[30:45]) == {100} and set(totals[90:]) == {0}


def test_a_black_frame_does_not_wipe_the_background():
    finder = pixellist.Finder(**quality.MOVERS)
    totals = [finder(noisy(0 if seed == 20 else 100, seed=seed)).total for seed in range(24)]
    assert totals[20] == 96 * 128 and sum(totals[21:]) == 0


def test_the_exposure_of_limited_range_video_is_a_gain_about_its_black(raw, backend):
    scene = np.tile(np.linspace(10, 170, 128), (96, 1))
    frames = [noisy(scene * (1 if i < 20 else 1.45), seed=i) for i in range(22)]
    line = f"{raw(*(np.dstack([frame] * 3) for frame in frames))} ! videoconvert ! video/x-raw,format=NV12"
    lists = records(f"{line} ! pixellist {backend} smooth=1 background=running threshold=5 max-points=0")
    assert [record.get("no-reference", False) for record in lists] == [True] * 7 + [False] * 15
    assert max(record["total"] for record in lists) < 20


@pytest.mark.parametrize(
    "change, starts_again",
    [("roi-x=2", True), ("smooth=1", True), ("channel=min", True), ("reference=previous", True),
     ("sigma=3", False), ("background-frames=9", False), ("roi-width=4000", False)],
)
def test_the_running_background_starts_again_when_its_values_change(gst, change, starts_again):
    Gst, GstPixelList = gst
    pipeline = Gst.parse_launch(
        "appsrc name=source caps=video/x-raw,format=GRAY8,width=8,height=8 "
        "! pixellist name=list backend=cpu background=running ! appsink name=sink"
    )
    source, element, sink = map(pipeline.get_by_name, ("source", "list", "sink"))
    pipeline.set_state(Gst.State.PLAYING)
    flagged = []
    for i in range(18):
        if i == 9:
            Gst.util_set_object_arg(element, *change.split("="))
        source.emit("push-buffer", Gst.Buffer.new_wrapped(bytes(64)))
        flags = GstPixelList.get_result(sink.emit("pull-sample")).get_flags()
        flagged.append(bool(flags & GstPixelList.Flags.NO_REFERENCE))
    pipeline.set_state(Gst.State.NULL)
    n_again = starts_again * (8 if "previous" in change else 7)
    assert flagged == [True] * 7 + [False] * 2 + [True] * n_again + [False] * (9 - n_again)


def test_one_red_led_on_a_bayer_sensor_is_one_blob(tmp_path, backend):
    y, x = np.mgrid[:32, :32]
    (10 + 200 * (np.hypot(x - 16, y - 14) < 5) * (x % 2 == 0) * (y % 2 == 0)).astype(np.uint8).tofile(tmp_path / "raw")
    camera = f"filesrc location={tmp_path}/raw ! video/x-bayer,format=rggb,width=32,height=32"
    [apart], [whole] = (
        records(f"{camera} ! pixellist {backend} threshold=30 smooth={smooth} ! pixellistblobs") for smooth in (0, 1)
    )
    assert len(apart["blobs"]) == 21 and [(blob["x"], blob["y"]) for blob in whole["blobs"]] == [(16, 14)]


def test_text_is_in_code_values_with_the_noise(raw, backend):
    frame = np.full((20, 20), 50, np.uint8)
    frame[9, 9] = 155
    line = f"{raw(frame)} ! pixellist {backend} smooth=1 background=local auto-threshold=noise auto-threshold-floor=20"
    [record] = records(f"{line} ! pixellistblobs")
    assert (record["threshold"], record["points"], record["noise"]) == (20, [[9, 9, 105 / 4]], [0.5 * 96 / 256])
    assert [(blob["sum"], blob["peak"], blob["snr"]) for blob in record["blobs"]] == [(26.25, 26.25, 140)]
    text = launch(f"{line} ! pixellistenc format=csv columns=all ! fdsink").stdout
    assert [(row["value"], row["noise"]) for row in csv.DictReader(text.splitlines())] == [("26.25", "0.1875")]


GREY = "videotestsrc num-buffers=1 ! video/x-raw,format=GRAY8"
BITS = "filesrc location=/dev/zero blocksize=8 num-buffers=1 ! video/x-bitmask,width=8,height=8,bit-order=msb"


@pytest.mark.parametrize(
    "source, settings, names",
    [
        (GREY, "auto-threshold=noise", ["auto-threshold=noise", "background"]),
        (GREY, "auto-threshold=noise background=local sigma=-4", ["sigma", "compare"]),
        (GREY, "hue-min=10", ["hue-min", "RGB"]),
        (BITS, "saturation-min=1", ["saturation-min"]),
        (BITS, "smooth=1", ["smooth"]),
        (BITS, "background=running", ["background"]),
    ],
)
def test_a_combination_that_makes_no_sense_is_an_error(source, settings, names):
    error = failure(f"{source} ! pixellist backend=cpu {settings}")
    assert [name for name in names if name not in error] == []


def test_a_frame_past_the_limit_for_smoothing_is_refused():
    with pytest.raises(ValueError, match="268435456 pixels"):
        pixellist.find(np.zeros((16385, 16384), np.uint8), smooth=1)


@pytest.mark.parametrize(
    "settings, n", [("compare=below", 1), ("compare=below threshold=-9", 0), ("compare=below auto-threshold=noise", 0)]
)
def test_a_positive_threshold_below_a_background_gets_a_warning(settings, n):
    warnings = warnings_of(f"{GREY} ! pixellist backend=cpu max-points=0 background=local {settings}")
    assert ["Set a negative threshold" in warning for warning in warnings] == [True] * n


def run_recipe(output, folder, backend, camera=""):
    """The text that the recipe for that file writes."""
    text = "".join(page.read_text() for page in (ROOT / "docs/jobs").glob("*.md"))
    lines = re.findall(r"^gst-launch-1.0 (?:.*\\\n)*.*", text, re.M)
    [line] = [line for line in lines if output in line]
    line = line.replace("v4l2src", camera.replace("<", "'<").replace(">", ">'"))
    done = run("bash", "-c", line.replace("! pixellist ", f"! pixellist {backend} "), cwd=folder)
    assert "WARNING" not in done.stdout + done.stderr
    return (folder / output).read_text()


def centres(blobs):
    return np.array([(float(blob["x"]), float(blob["y"])) for blob in blobs])


def test_the_star_recipe_finds_what_sep_finds_in_a_real_sky(data, tmp_path, backend):
    pytest.importorskip("sep")
    os.symlink(data.resolve() / "starfield_gray16_1024x768.png", tmp_path / "stars.png")
    stars = list(csv.DictReader(run_recipe("stars.csv", tmp_path, backend).splitlines()))
    frame = np.array(Image.open(tmp_path / "stars.png"))
    theirs, clear = rivals.sep_stars(frame, 1.7), rivals.sep_stars(frame, 3)
    assert len(quality.pair_up(centres(stars), clear)) == len(clear) > 200
    assert len(quality.pair_up(centres(stars), theirs)) >= 0.93 * max(len(stars), len(theirs))
    assert min(float(star["snr"]) for star in stars) > 4.5


@pytest.mark.parametrize("format", ["I420", "RGB"])
def test_the_green_recipe_finds_the_two_real_tapes(data, tmp_path, backend, format):
    camera = f"filesrc location={data.resolve()}/leds_retroreflective_411x308.jpg ! jpegdec ! videoconvert"
    record = json.loads(run_recipe("green.jsonl", tmp_path, backend, f"{camera} ! video/x-raw,format={format}"))
    assert centres(record["blobs"]) == pytest.approx(np.array([(247.3, 148.6), (267.1, 130.2)]), abs=1)


def test_the_motion_recipe_finds_real_colloids_that_move(data, tmp_path, backend):
    """The particles are dark. What moves must lie where one is or was, and most of the frame must stay still."""
    need_elements("avdec_ffv1")
    os.symlink(data.resolve() / "colloids_gray8_640x424_12f.mkv", tmp_path / "clip.mkv")
    lists = list(map(json.loads, run_recipe("movers.jsonl", tmp_path, backend).splitlines()))
    particles = records(
        f"filesrc location={tmp_path}/clip.mkv ! decodebin ! pixellist backend=cpu smooth=1 background=local "
        "compare=below threshold=-4 ! pixellistblobs split=true", "points=false",
    )
    movers, seen = centres(lists[-1]["blobs"]), np.vstack([centres(record["blobs"]) for record in particles])
    distances = np.hypot(*(movers[:, None] - seen).T).min(0)
    assert [record["total"] for record in lists[:7]] == [0] * 7 and lists[-1]["total"] < 0.01 * 640 * 424
    assert len(movers) >= 50 and np.mean(distances < 4) > 0.9


@pytest.mark.parametrize("glare", ["soft", "saturating", "slanting"])
def test_the_marker_recipe_survives_a_band_of_glare(raw, tmp_path, backend, glare):
    y, x = np.mgrid[:480, :640]
    markers = np.array([(100, 60), (300, 235), (500, 250), (200, 420), (600, 180.5)])
    light = 20 + sum(130 * np.exp(-((x - a) ** 2 + (y - b) ** 2) / 12) for a, b in markers) + {
        "soft": 100 * np.exp(-(((y - 240) / 45) ** 2)),
        "saturating": 300 * (abs(y - 330) < 25),
        "slanting": 300 * (abs(y - 310 - 0.1 * x) < 8),
    }[glare]
    record = json.loads(run_recipe("markers.jsonl", tmp_path, backend, raw(noisy(light, light.shape))))
    assert len(record["blobs"]) == len(quality.pair_up(centres(record["blobs"]), markers, 0.2)) == 5
