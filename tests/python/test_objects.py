"""detect=objects with nothing else set, on scenes that mislead a simpler background, and on real clips."""

import csv
import re
import sys

import numpy as np
import pixellist
import pytest
from conftest import BUILD, ROOT, launch, need_elements, records, run, warnings_of
from scipy import ndimage

sys.path.insert(0, str(ROOT / "tests/score"))
import object_measures  # noqa: E402
import public_video  # noqa: E402
import synthetic  # noqa: E402

SHAPE = (240, 320)
NOISE = np.random.default_rng(1).standard_normal((11, *SHAPE, 3), np.float32)
TEXTURE = synthetic.texture(np.random.default_rng(2), SHAPE)[..., None].astype(np.float32)
GROUND = (70 + 70 * TEXTURE) * np.float32([1, 1.1, 0.85])
DARK, BRIGHT, RED = (15, 15, 20), (235, 235, 225), (190, 40, 40)


def box(x, y=100, width=20, height=40):
    return np.s_[y : y + height, max(round(x), 0) : max(round(x) + width, 0)]


def shoot(index, light=GROUND, *things, noise=2):
    """Each thing is a box and its colour."""
    light = np.array(np.broadcast_to(light, (*SHAPE, 3)), np.float32)
    for place, colour in things:
        light[place] = colour
    return (light + noise * NOISE[index * index % 13 % len(NOISE)] + 0.5).clip(0, 255).astype(np.uint8)


def walk(n_frames, colour=DARK, light=lambda i: GROUND, speed=3, stop=np.inf, **options):
    """A figure comes in from the left at frame 20."""
    places = [box(speed * (min(i, stop) - 20) - 20) for i in range(n_frames)]
    return [shoot(i, light(i), (place, colour), **options) for i, place in enumerate(places)], places


def find(frames, **keywords):
    return list(map(pixellist.Finder(**{"backend": "cpu", "detect": "objects", "track": True} | keywords), frames))


def overlap(result, place):
    found, true = np.zeros((2, *SHAPE), bool)
    found[result.points["y"], result.points["x"]] = true[place] = True
    return (found & true).sum() / max((found | true).sum(), 1)


def count_wrong(results, places, first=32):
    """The frames that have anything but one blob, on the figure."""
    return sum(len(result.blobs) != 1 or overlap(result, place) < 0.8
               for result, place in zip(results[first:], places[first:]))


def count_ids(results):
    return len(np.unique(pixellist.table(results, "tracks")["id"]))


@pytest.mark.parametrize("colour", [DARK, BRIGHT, RED])
def test_a_figure_is_one_blob_and_one_track(colour, where):
    frames, places = walk(90, colour)
    results = find(frames, **where)
    assert count_wrong(results, places) == 0 and count_ids(results) == 1
    assert "nothing to compare with" in repr(results[0]) and not any(result.total for result in results[:21])
    blob = results[60].blobs[0]
    assert (blob["x"], blob["y"]) == pytest.approx((109.5, 119.5), abs=0.3)
    assert blob["sum"] == blob["area"] and set(results[60].points["value"]) == {1}


@pytest.mark.parametrize("speed", [0.1, 12])
def test_it_may_creep_or_rush(speed):
    places = [box(-99)] * 10 + [box(speed * i) for i in range(round(280 / max(speed, 1)))]
    results = find(shoot(i, GROUND, (place, DARK)) for i, place in enumerate(places))
    assert count_wrong(results, places, 12) == 0 and count_ids(results) == 1


@pytest.mark.parametrize("ramp", [1, 8])
def test_a_dark_start_is_over_at_once(ramp):
    frames, places = walk(80, light=lambda i: GROUND * np.clip((i - 9) / ramp, 0, 1))
    results = find(frames)
    assert sum(len(result.blobs) > 0 for result in results[:21]) <= (0 if ramp == 1 else 2)
    assert count_wrong(results, places) == 0


def test_an_infrared_filter_may_switch():
    infrared = 60 + 150 * synthetic.texture(np.random.default_rng(3), SHAPE)[..., None]
    frames, places = walk(110, light=lambda i: GROUND if i < 50 else infrared)
    results = find(frames)
    assert count_wrong(results, places) <= 14 and count_wrong(results, places, 64) == 0
    assert max(result.total for result in results) < 2000


def test_a_flash_loses_nothing():
    frames, places = walk(120, stop=60)
    frames[80], frames[90] = np.full_like(frames[0], 255), np.zeros_like(frames[0])
    results = find(frames)
    assert count_wrong(results, places) == 2 and count_ids(results) == 1


@pytest.mark.parametrize("factor", [0.5, 0.7, 1.3, 2])
def test_the_exposure_may_jump(factor):
    frames, places = walk(120, light=lambda i: GROUND * (factor if 60 <= i < 90 else 1), stop=50)
    assert count_wrong(find(frames), places) == 0


@pytest.mark.parametrize("horizon", [70, 150])
@pytest.mark.parametrize("n_frames, factor", [(30, 0.55), (1, 0.55), (5, 1.5)])
def test_a_cloud_changes_the_ground_and_not_the_sky(horizon, n_frames, factor):
    def light(i):
        share = np.clip((i - 40) / n_frames, 0, 1)
        return np.where(np.arange(SHAPE[0])[:, None, None] < horizon, (170, 190, 230), GROUND * factor**share)

    assert sum(result.total for result in find(shoot(i, light(i)) for i in range(120))) == 0


def test_compression_is_no_motion(raw, tmp_path):
    need_elements("x264enc", "avdec_h264")
    source = raw(*(shoot(i, noise=3) for i in range(240)))
    line = f"{source} ! videoconvert ! video/x-raw,format=I420 ! x264enc pass=qual quantizer=23 key-int-max=60"
    found = records(f"{line} ! avdec_h264 ! pixellist backend=cpu detect=objects", "points=false")
    assert len(found) == 240 and not any(record["total"] for record in found)


@pytest.mark.parametrize("noise", [0, 8, 12, 16])
def test_noise_is_no_motion(noise):
    frames, places = walk(80, noise=noise)
    results = find(frames)
    assert count_wrong(results, places) == 0 and count_ids(results) == 1


def test_what_stops_is_kept_while_the_light_changes():
    frames, places = walk(1200, light=lambda i: GROUND * (1 + 0.3 * np.sin(i / 60)), stop=70)
    results = find(frames)
    assert count_wrong(results, places) == 0 and count_ids(results) == 1


@pytest.mark.parametrize("side", [20, 130])
def test_what_appears_on_the_spot_is_kept_too(side):
    place = box(90, 60, side, side)
    assert overlap(find(shoot(i, GROUND, *[(place, RED)] * (i > 30)) for i in range(200))[-1], place) > 0.9


def test_background_frames_limits_that():
    results = find(walk(160, stop=70)[0], background_frames=50)
    assert results[105].total > 700 and results[125].total == 0


@pytest.mark.parametrize("colour", [DARK, BRIGHT, RED])
@pytest.mark.parametrize("start", [0, 300])
def test_what_was_there_at_the_start_leaves_no_ghost(start, colour):
    places = [box(60 + 3 * np.clip(i - start, 0, 50)) for i in range(start + 200)]
    results = find(shoot(i, GROUND, (place, colour)) for i, place in enumerate(places))
    assert count_wrong(results, places, start + 24) == 0


def test_a_shadow_is_left_out():
    def light(i):
        shaded = GROUND.copy()
        shaded[box(3 * (i - 20), 125, 35, 15)] *= 0.62 if i > 20 else 1
        return shaded

    frames, places = walk(90, RED, light)
    assert count_wrong(find(frames), places) == 0


@pytest.mark.parametrize("grain", [0, 6, 12])
def test_a_grey_animal_on_a_grey_floor_is_no_shadow(grain):
    frames, places = walk(200, 100, lambda i: 160 + grain * NOISE[5].clip(-1.5, 1.5), stop=70)
    assert count_wrong(find(frame[..., 0] for frame in frames), places) == 0


@pytest.mark.parametrize("change", ["nudge", "contrast", "lamp"])
def test_a_change_of_the_camera_or_a_lamp_leaves_nothing_behind(change):
    tiles = GROUND * np.where((np.indices(SHAPE) // 60).sum(0) % 2, 0.5, 1.4)[..., None]
    y, x = np.indices(SHAPE)
    changed = {
        "nudge": ndimage.shift(tiles, (0, 4, 0), order=0, mode="nearest"),
        "contrast": 255 * (tiles / 255) ** 0.7,
        "lamp": tiles * (1 + 0.8 * np.exp(-((x - 160) ** 2 + (y - 130) ** 2) / 1200))[..., None],
    }[change]
    results = find(shoot(i, tiles if i < 60 else changed) for i in range(130))
    assert not any(len(result.blobs) for result in results[95:])


def test_leaves_that_sway_and_a_camera_that_shakes_are_learnt():
    rng, leaves = np.random.default_rng(4), ndimage.gaussian_filter(NOISE[0, :, :, 0], 2)[..., None] > 0

    def light(i):
        swayed = np.where(np.roll(leaves, round(3 * np.sin(i / 2)), 1), (40, 110, 40), (170, 190, 230))
        return np.roll(np.vstack([swayed[:80], GROUND[80:]]), rng.integers(-2, 3, 2), (0, 1))

    places = [box(3 * (i - 100) - 20) for i in range(190)]
    results = find(shoot(i, light(i), (place, RED)) for i, place in enumerate(places))
    assert not any(len(result.blobs) for result in results[60:100])
    assert [result.blobs["x"].tolist() for result in results[112:]] == [
        [pytest.approx(place[1].start + 9.5, abs=1)] for place in places[112:]
    ]


def test_a_scrap_joins_its_object_but_a_neighbour_does_not():
    def things(x):
        return [(box(x, 60, 60, 50), DARK), (box(x + 20, 114, 14, 12), DARK), (box(x + 65, 60, 30, 40), DARK)]

    blobs = pixellist.table(find(shoot(i, GROUND, *things(4 * i - 110)) for i in range(50))[-1:])
    assert blobs["box_height"].tolist() == [66, 40]


@pytest.mark.parametrize(
    "convert",
    [
        lambda rgb: rgb.astype(np.uint16) * 257,
        lambda rgb: rgb[..., 1],
        lambda rgb: rgb[..., 1].astype(np.uint16) * 16,
        lambda rgb: rgb[..., 1].astype(np.uint16) + 7000,
        lambda rgb: rgb[..., 1] / 255,
        lambda rgb: rgb / np.float32(255),
        lambda rgb: rgb[..., 1] * 1e-6 + 1e-3,
        lambda rgb: rgb[..., 1].astype(np.int16) - 100,
    ],
    ids=["deep RGB", "grey", "12 bits", "thermal", "floats", "RGB floats", "tiny floats", "signed"],
)
def test_any_kind_of_number_will_do(convert, where):
    frames, places = walk(60)
    results = find(map(convert, frames), **where)
    assert count_wrong(results, places) == 0 and results[-1].blobs["x"] == pytest.approx(106.5, abs=0.3)


@pytest.mark.parametrize("format", ["NV12", "I420", "YUY2", "Y41B", "P010_10LE", "AYUV64", "BGRx", "GBR"])
def test_a_colour_alone_shows_an_object_in_any_format(format, raw, backend):
    """The figure is as bright as the ground. The frames are enlarged, and the region starts at odd places."""
    frames = [shoot(i, 110, (box(9 * i - 20), (200, 70, 80))).repeat(3, 0).repeat(3, 1) for i in range(8)]
    line = f"{raw(*frames)} ! videoconvert ! video/x-raw,format={format} ! pixellist detect=objects roi-x=5 roi-y=3"
    # With the layer PoCL poses as a device with memory of its own, to which the chroma has to be sent.
    layer = {"OPENCL_LAYERS": str(BUILD / "tests/faults/liblayer.so")}
    found, right = (
        [(record["points"], record["blobs"]) for record in records(f"{line} {where} ! pixellistblobs", **layer)]
        for where in (backend, "backend=cpu")
    )
    (blob,) = found[-1][1]
    # Y41B has one sample of chroma for four pixels, and releases of videoconvert place it up to half of that apart.
    assert blob["x"] == pytest.approx(158.5, abs=2.1 if format == "Y41B" else 1.2)
    assert blob["y"] == pytest.approx(359.5, abs=1.2) and blob["area"] == pytest.approx(7200, 0.1)
    assert found == right


def test_the_sizes_follow_the_frames():
    def count(side, scale, **keywords):
        frames = [shoot(i, GROUND, (box(3 * i - 20, 100, side, side), DARK)) for i in range(30)]
        return len(find((frame.repeat(scale, 0).repeat(scale, 1) for frame in frames), **keywords)[-1].blobs)

    assert [count(side, scale) for side in (6, 9) for scale in (1, 4)] == [0, 0, 1, 1]
    assert count(6, 1, min_area=9) == count(2, 4, object_size=5) == 1 and count(9, 1, object_size=12) == 0


@pytest.mark.parametrize(
    "keywords, wanted",
    [
        ({}, 3), ({"compare": "below"}, 1), ({"compare": "above"}, 2), ({"sigma": 10}, 2), ({"threshold": 60}, 2),
        ({"threshold": 150}, 0), ({"channel": "red-excess"}, 0), ({"roi_y": 80}, 2), ({"close_radius": 25}, 1),
        ({"mask_sample": np.indices(SHAPE)[0] > 150}, 1), ({"background": "none", "threshold": 200}, 1),
        ({"reference": "fixed", "reference_sample": shoot(0, 120)}, 2),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, dict) else None,
)
def test_what_the_user_sets_wins(keywords, wanted):
    things = ((20, DARK), (100, BRIGHT), (180, 150))
    frames = [shoot(i, 120, *((box(4 * i - 100, y), colour) for y, colour in things)) for i in range(50)]
    assert len(find(frames, **keywords)[-1].blobs) == wanted


def test_a_reset_and_a_new_size_start_again():
    finder, (frames, _) = pixellist.Finder(backend="cpu", detect="objects"), walk(50)
    assert [finder(frame).total for frame in frames][-1] > 700
    assert finder(frames[-1][1:]).total == 0 and finder(frames[-1]).total == 0 and finder(frames[0]).total > 700
    finder.reset()
    assert finder(frames[-1]).total == 0


def test_settings_that_cannot_work_are_named():
    with pytest.warns(pixellist.PixelListWarning, match="detect='objects' needs a sequence"):
        pixellist.find(shoot(0), detect="objects")
    for keywords, cure in ({"compare": "inside"}, "Leave compare out"), ({"sigma": 0}, "Set 1 or more"):
        with pytest.raises(ValueError, match=cure):
            find([shoot(0)], **keywords)
    with pytest.raises(ValueError, match="object.size=1 is too small"):
        find([np.zeros((4100, 4100), np.uint8)], object_size=1)
    source = "videotestsrc num-buffers=2 ! pixellist backend=cpu"
    assert "object-size needs detect=objects" in warnings_of(f"{source} object-size=9")[0]
    assert "smooth is not used" in warnings_of(f"{source} detect=objects smooth=1")[0]
    assert warnings_of(f"{source} detect=objects sigma=4 background-frames=99 ! pixellistblobs ! pixellisttrack") == []


@pytest.mark.parametrize("radius", [1, 3])
def test_close_radius_bridges_gaps_up_to_twice_as_wide(radius, where):
    image = np.full((30, 60), 5, np.uint8)
    image[:9, 2:10] = image[:9, 10 + 2 * radius : 20] = image[20:28, :10] = image[20:28, 11 + 2 * radius : 20] = 200
    result = pixellist.find(image, close_radius=radius, weight="excess", **where)
    assert result.blobs["area"].tolist() == [9 * 18, 8 * 10, 8 * (9 - 2 * radius)]
    assert np.array_equal(result.points["value"], image[result.points["y"], result.points["x"]])
    assert result.blobs["x"][0] == pytest.approx(np.nonzero(image[0] > 5)[0].mean())


def follow_capture(path, caps, rows):
    need_elements("qtdemux", "avdec_h264")
    line = f"filesrc location={path} ! qtdemux ! avdec_h264 ! videoscale ! videoconvert ! video/x-raw,{caps}"
    text = launch(f"{line} ! pixellist backend=cpu detect=objects ! pixellistblobs ! pixellisttrack "
                  f"! pixellistenc format=csv rows={rows} ! fdsink").stdout
    return np.genfromtxt(text.splitlines(), None, delimiter=",", names=True, encoding="utf-8")


def test_the_manuals_line_sums_a_clip_up(raw, tmp_path):
    need_elements("x264enc", "avdec_h264")
    launch(f"{raw(*walk(90)[0])} ! videoconvert ! x264enc ! mp4mux ! filesink location={tmp_path}/clip.mp4")
    line = re.search(r"```sh\n(.*?)```", (ROOT / "docs/jobs/traffic.md").read_text(), re.S)[1]
    run("bash", "-c", line, cwd=tmp_path)
    (row,) = csv.DictReader((tmp_path / "objects.csv").read_text().splitlines())
    assert int(row["sightings"]) >= 68 and float(row["mean-speed"]) == pytest.approx(3, abs=0.2)


def test_a_real_mouse(data):
    tracks = follow_capture(data / "mouse.mp4", "format=I420", "tracks")
    share, n_ids = object_measures.score_mouse(tracks, np.loadtxt(data / "mouse.csv", delimiter=",", skiprows=1))
    assert share >= 0.97 and n_ids <= 2


@pytest.mark.parametrize("format, height", [("I420", 432), ("GRAY8", 432), ("RGB", 216), ("NV12", 864)])
def test_real_cars(data, format, height):
    rows = follow_capture(data / "cars.mp4", f"format={format},height={height},width={height * 16 // 9}", "summaries")
    assert len(rows) <= 10 and np.count_nonzero(abs(rows["lasty"] - rows["firsty"]) > 0.75 * height) == 4


@pytest.mark.parametrize("name, least", [("A highway", 0.92), ("Moving water", 0.85), ("Changing light", 0.55)])
def test_other_peoples_masks(name, least):
    if not (clip := public_video.masked_clip(name)):
        pytest.skip("PIXELLIST_PUBLIC_DATA names no folder with that clip")
    assert object_measures.f1_score(object_measures.our_masks(backend="cpu"), clip) >= least


def test_other_peoples_people():
    if not (found := public_video.people()):
        pytest.skip("PIXELLIST_PUBLIC_DATA names no folder with PETS 2009")
    tracks = object_measures.follow(public_video.read_video(found[0], 0.5), backend="cpu", detect="objects")
    assert object_measures.tracking_accuracy(tracks, found[1], 0.5).mota >= 50
