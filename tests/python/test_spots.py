"""detect=spots on spots of every size, and what the local background and its noise have to bear."""

import io
import sys
import warnings

import numpy as np
import pixellist
import pytest
from conftest import ROOT, need_elements, records
from PIL import Image

sys.path.append(str(ROOT / "tests/score"))
quality, synthetic = (pytest.importorskip(name) for name in ("quality", "synthetic"))
to_samples, starlight, lattice = synthetic.to_samples, synthetic.starlight, synthetic.lattice

SPOTS = dict(detect="spots", backend="cpu")
BY_HAND = dict(smooth=1, background="local", auto_threshold="noise", split=True, backend="cpu")
both_ways = pytest.mark.parametrize("settings", [SPOTS, BY_HAND], ids=["spots", "by hand"])


@pytest.fixture
def rng():
    return np.random.default_rng(quality.SEED)


def places_of(result):
    return np.stack([result.blobs["x"], result.blobs["y"]], 1)


def assert_finds(result, places, within):
    assert len(result.blobs) == len(quality.pair_up(places_of(result), places, within)) == len(places)


def distances(shape, places):
    y, x = np.indices(shape)
    return np.min([np.hypot(x - a, y - b) for a, b in places], 0)


def discs(shape, places, diameter):
    return (diameter / 2 + 0.5 - distances(shape, places)).clip(0, 1)


@pytest.mark.parametrize("width, snr", [(0.65, 40), (1.3, 40), (2, 40), (3, 40), (5, 12), (12, 40)])
def test_stars_of_any_width_are_one_blob_each(rng, width, snr):
    shape, places = lattice(rng, 8 if width < 9 else 3, int(12 * width) + 10)
    light = starlight(shape, places, np.full(len(places), snr * 3 * np.sqrt(4 * np.pi) * width), width)
    result = pixellist.find(to_samples(rng.normal(100 + light, 3), np.uint16), **SPOTS)
    assert result.spot_size == pytest.approx(2.355 * width, rel=0.12)
    assert_finds(result, places, width / 2)


@pytest.mark.parametrize("diameter", [6, 14, 30, 60, 120])
@pytest.mark.parametrize("compare, contrast", [("above", 100), ("below", -100)])
def test_discs_of_any_size_are_one_blob_each(rng, diameter, compare, contrast):
    shape, places = lattice(rng, 2, 2 * diameter + 10)
    image = to_samples(rng.normal(130 + contrast * discs(shape, places, diameter), 2), np.uint8)
    result = pixellist.find(image, compare=compare, **SPOTS)
    assert result.spot_size == pytest.approx(diameter, rel=0.15)
    assert_finds(result, places, 0.1)


def test_discs_that_touch_stay_apart(rng):
    places = np.array([(60, 60), (80, 60), (70, 77.3), (150, 140)])
    image = to_samples(rng.normal(30 + 100 * discs((200, 220), places, 20), 2), np.uint8)
    assert_finds(pixellist.find(image, **SPOTS), places, 1.5)


def test_the_test_ball_is_one_track(backend):
    lists = records(
        f"videotestsrc pattern=ball num-buffers=40 ! video/x-raw,format=GRAY8,width=640,height=480 "
        f"! pixellist detect=spots {backend} ! pixellistblobs ! pixellisttrack", "points=false",
    )
    assert [len(record["blobs"]) for record in lists] == [1] * 40
    assert {track["id"] for record in lists for track in record["tracks"]} == {1}
    assert len({record["spot-size"] for record in lists}) == 1 and 25 < lists[0]["spot-size"] < 45


def test_rough_tops_and_rings_stay_whole(rng):
    shape, places = lattice(rng, 3, 60)
    saturated = np.minimum(rng.poisson(100 + starlight(shape, places, np.full(9, 3e6), 2)), 30000)
    assert_finds(pixellist.find(saturated / rng.normal(1, 0.01, shape), **SPOTS), places, 0.2)
    rings = 150 * np.exp(-((distances(shape, places) - 7) ** 2) / 3)
    assert_finds(pixellist.find(to_samples(rng.normal(20 + rings, 2), np.uint8), **SPOTS), places, 0.2)


@pytest.mark.parametrize("intruder", ["hot pixels", "moon"])
def test_the_size_is_that_of_the_stars(rng, intruder):
    frame, _ = synthetic.star_field(rng, "hot pixels" if intruder != "moon" else "flat", (300, 400), 40)
    if intruder == "moon":
        frame = frame + to_samples(20000 * discs(frame.shape, [(200, 150)], 36), np.uint16)
    assert pixellist.find(frame, **SPOTS).spot_size == pytest.approx(3.06, rel=0.1)


def test_a_large_frame_is_searched_to_its_corners(rng):
    image = rng.normal(50, 2, (1500, 2400))
    image[-100:, :100] += 100 * discs((100, 100), [(50, 50)], 30)
    assert pixellist.find(to_samples(image, np.uint8), **SPOTS).spot_size == pytest.approx(30, rel=0.15)


@pytest.mark.parametrize("settings", [SPOTS, dict(smooth=1, background="local", threshold=50)], ids=["spots", "marker"])
@pytest.mark.parametrize("radius", [12, 16])
def test_a_disc_does_not_lift_its_own_background(rng, settings, radius):
    for place in rng.uniform(60, 110, (12, 1, 2)):
        image = to_samples(rng.normal(20 + 600 * discs((160, 192), place, 2 * radius), 2), np.uint8)
        assert_finds(pixellist.find(image, **settings), place, 0.1)


def test_nor_does_a_laser_line(rng):
    for row in np.arange(64, 96, 2.7):
        light = 200 * np.exp(-((np.indices((160, 192))[0] - row) ** 2) / 50)
        image = to_samples(rng.normal(20 + light, 2), np.uint8)
        (line,) = pixellist.find(image, smooth=1, background="local", threshold=50).blobs
        assert line["y"] == pytest.approx(row, abs=0.1)


@both_ways
@pytest.mark.parametrize("width", [1.3, 3])
def test_a_bright_star_does_not_hide_its_neighbour(rng, settings, width):
    for place, turn in zip(rng.uniform(50, 110, (30, 1, 2)), rng.uniform(0, 7, 30)):
        faint = place + 19 * np.array([np.cos(turn), np.sin(turn)])
        light = starlight((160, 160), place, [60000 * 18 * np.pi], 3)
        light += starlight((160, 160), faint, [60 * 2 * np.pi * width**2], width)
        found = places_of(pixellist.find(to_samples(rng.poisson(100 + light), np.uint16), **settings))
        assert quality.pair_up(found, faint, 2)


@both_ways
def test_a_crowd_is_not_taken_for_noise(rng, settings):
    shape, places = lattice(rng, 24, 10)
    light = starlight(shape, places, np.full(len(places), 300 * 8 * np.pi), 2)
    assert_finds(pixellist.find(to_samples(rng.normal(100 + light, 3), np.uint16), **settings), places, 1)


def as_jpeg(light):
    file = io.BytesIO()
    Image.fromarray(to_samples(light, np.uint8)).save(file, "JPEG", quality=50)
    return np.array(Image.open(file))


def with_bars(light, rows):
    return to_samples(np.pad(light[rows:-rows], ((rows, rows), (0, 0))), np.uint8)


ODD_NOISE = {
    "clipped": lambda noise, light: to_samples(6 * noise - 6 + light, np.uint8),
    "half clipped": lambda noise, light: to_samples(6 * noise + light, np.uint8),
    "clipped floats": lambda noise, light: (6 * noise - 6 + light).clip(0) / 255,
    "coarse": lambda noise, light: to_samples(20 + noise / 4 + light, np.uint8).astype(np.uint16) * 257,
    "jpeg of 2": lambda noise, light: as_jpeg(60 + 2 * noise + light),
    "jpeg of 4": lambda noise, light: as_jpeg(60 + 4 * noise + light),
    "bars of 60": lambda noise, light: with_bars(100 + 3 * noise + light, 60),
    "bars of 80": lambda noise, light: with_bars(30 + 4 * noise + light, 80),
}


@both_ways
@pytest.mark.parametrize("kind", ODD_NOISE)
def test_odd_noise_is_not_taken_for_spots_and_hides_none(rng, settings, kind):
    noise, places = rng.normal(size=(480, 640)), np.array([(100.3, 90.2), (320, 240), (500.6, 385.1)])
    assert len(pixellist.find(ODD_NOISE[kind](noise, 0), **settings).blobs) <= 5
    found = places_of(pixellist.find(ODD_NOISE[kind](noise, starlight(noise.shape, places, [800] * 3)), **settings))
    assert len(quality.pair_up(found, places, 0.7)) == 3 and len(found) <= 10


@pytest.mark.parametrize("settings", ["detect=spots", "smooth=1 background=local auto-threshold=noise"])
def test_nor_is_noise_that_has_been_through_x264(rng, raw, settings):
    need_elements("x264enc", "avdec_h264")
    frames = to_samples(rng.normal(60, 4, (15, 480, 640)), np.uint8)
    lists = records(
        f"{raw(*frames)} ! videoconvert ! video/x-raw,format=I420 ! x264enc pass=qual quantizer=23 threads=1 "
        f"! avdec_h264 ! pixellist backend=cpu {settings} ! pixellistblobs split=true", "points=false",
    )
    assert len(lists) == 15 and np.mean([len(record["blobs"]) for record in lists]) <= 6


def test_tiny_spots_on_black_are_not_taken_for_noise():
    image = np.zeros((256, 256), np.uint8)
    image[8::16, 8::16] = 200
    assert len(pixellist.find(image, **BY_HAND).blobs) == len(pixellist.find(image, **SPOTS).blobs) == 256


@pytest.mark.parametrize("kind", ["column", "row", "NaN", "region"])
def test_a_star_that_is_cut_is_one_blob_and_flagged(rng, kind):
    places = np.array([(32, 32), (12.3, 50.6), (52.3, 10.6)])
    image, mask = rng.normal(100 + starlight((64, 64), places, [9000, 5000, 5000]), 3), np.ones((64, 64), bool)
    mask[(32, slice(None)) if kind == "row" else (slice(None), 32)] = False
    image = np.where(mask, image, np.nan) if kind == "NaN" else to_samples(image, np.uint16)
    cut = {"NaN": {}, "region": dict(roi_x=32)}.get(kind, dict(mask_sample=mask))
    for fit, within in (("none", 1.3 if kind == "region" else 0.1), ("gaussian", 0.15)):
        rows = pixellist.table(pixellist.find(image, fit=fit, **cut, **SPOTS))
        (star,) = rows[np.hypot(rows.x - 32, rows.y - 32) < 6]
        assert star.masked and rows.masked.sum() == 1 and np.hypot(star.x - 32, star.y - 32) < within


def test_close_pairs_are_divided_but_a_streak_is_not(rng):
    shape, places = lattice(rng, 3, 30)
    pair, streak = places[0] + [(-1.2, -0.8), (1.2, 0.8)], places[1] + np.linspace((-2.2, 0), (2.2, 0), 9)
    light = starlight(shape, np.r_[pair, places[2:]], [5000] * 9) + starlight(shape, streak, [5000 / 9] * 9)
    result = pixellist.find(to_samples(rng.poisson(100 + light), np.uint16), **SPOTS)
    assert_finds(result, np.r_[pair, places[1:]], 0.4)
    assert pixellist.table(result).blended.sum() == 2 and result.blobs["area"].sum() == result.total
    assert np.all(np.diff(result.blobs["sum"]) <= 0)


def test_what_the_user_sets_wins(rng):
    frame, _ = synthetic.star_pairs(rng, 5)
    assert len(pixellist.find(frame, split=False, spot_size=9, **SPOTS).blobs) == 144
    assert pixellist.find(frame, spot_size=9, **SPOTS).spot_size == 9
    assert pixellist.find(frame, sigma=200, **SPOTS).total == 0
    for given in (dict(threshold=80), dict(auto_threshold="otsu")):
        own = pixellist.find(frame, smooth=0, tile_size=48, **given, **SPOTS)
        right = pixellist.find(frame, background="local", tile_size=48, backend="cpu", **given)
        assert np.array_equal(own.points, right.points)


def test_mistakes_are_named():
    image = np.zeros((32, 32), np.uint8)
    with pytest.raises(ValueError, match="below 1.5"):
        pixellist.Finder(detect="spots", spot_size=1)
    with pytest.raises(ValueError, match="detect=pixels"):
        pixellist.find(image > 0, detect="spots")
    for keyword, cure in (("spot_size", "detect=spots"), ("gain", "a fit or an aperture")):
        with pytest.warns(pixellist.PixelListWarning, match=cure):
            pixellist.Finder(**{keyword: 3})(image)


def test_any_shape_and_content_is_survived(rng):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for _ in range(150):
            shape = rng.choice([1, 2, 3, 5, 17, 40], 2)
            image = rng.choice([0, 1, 255, 1e30, -1e30, np.nan], shape, p=rng.dirichlet([3, 1, 1, 0.1, 0.1, 0.3]))
            image = image if rng.random() < 0.5 else to_samples(np.nan_to_num(image), np.uint8)
            options = dict(fit=rng.choice(["gaussian", "crowded"]), aperture=rng.choice([0.1, 3, 60]))
            options |= [SPOTS, SPOTS | dict(compare="outside"), dict(threshold=0.5)][rng.integers(3)]
            rows = pixellist.table(pixellist.find(image, **options))
            assert np.isfinite([rows.x, rows.y, rows.aperture_flux, rows.aperture_flux_error]).all()
            assert np.array_equal(np.isnan(rows.flux + rows.x_error + rows.chi2 + rows.fwhm), rows.fit_failed)
