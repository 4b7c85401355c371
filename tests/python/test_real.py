"""Images of floats and signed numbers, beside numpy's and scipy's own arithmetic."""

import os
import pickle

import numpy as np
import pixellist
import pytest
from scipy import ndimage

pytestmark = pytest.mark.filterwarnings("error")

SEED = int(os.environ.get("PIXELLIST_TEST_SEED", 1))
STARS = {"smooth": 1, "background": "local", "auto_threshold": "noise", "split": True}
TAPS = {0: [1], 1: [1, 2, 1], 2: [1, 4, 6, 4, 1]}


def make_sky(seed=1, shape=(160, 200), peak=60.0):
    """Stars on a grid, a slope and a noise of 5. It returns the image and the stars' places."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[: shape[0], : shape[1]]
    places = np.mgrid[14 : shape[1] - 10 : 24, 14 : shape[0] - 10 : 24].reshape(2, -1).T
    places = places + rng.uniform(-2, 2, places.shape)
    image = 1000 + 0.1 * x + rng.normal(0, 5, shape)
    for star_x, star_y in places:
        image += peak * np.exp(-((x - star_x) ** 2 + (y - star_y) ** 2) / 4.5)
    return image, places


def places_of(result):
    return np.column_stack([result.blobs["x"], result.blobs["y"]])


def distances_to_nearest(places, others):
    return np.linalg.norm(places[:, np.newaxis] - others, axis=2).min(axis=1)


def assert_same_blobs(result, expected, within=0.01):
    assert len(result.blobs) == len(expected.blobs) > 0
    assert distances_to_nearest(places_of(expected), places_of(result)).max() <= within


def to_image(result):
    """The points' values in their places, and NaN elsewhere."""
    image = np.full((result.height, result.width), np.nan)
    image[result.points["y"], result.points["x"]] = result.points["value"]
    return image


def assert_selects(result, values, selected):
    np.testing.assert_array_equal(to_image(result), np.where(selected, values, np.nan))


@pytest.mark.parametrize("dtype", "i1 <i2 >i2 <i4 >i4 <i8 >i8 <u4 >u4 <u8 f2 <f4 >f4 <f8 >f8 longdouble".split())
def test_each_type_gives_its_own_values(where, dtype):
    kind = np.dtype(dtype).kind
    largest = 1000 if kind == "f" else min(np.iinfo(dtype).max, 2**52)
    image = np.random.default_rng(2).uniform(0 if kind == "u" else -largest, largest, (21, 37)).astype(dtype)
    for view in (image, image.T, image[::2, 3:], image[::-1]):
        values = view.astype(float)
        assert_selects(pixellist.find(view, threshold=largest // 2, **where), values, values > largest // 2)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("threshold", [0.1, -3e-20, 0.0, 1e30])
def test_a_threshold_is_exact_to_the_last_bit(where, dtype, threshold):
    edge = np.array(threshold, dtype)
    near = [np.nextafter(edge, -np.inf, dtype=dtype), edge, np.nextafter(edge, np.inf, dtype=dtype), -1e35, 1e35]
    image = np.random.default_rng(3).choice(np.array(near, dtype), (9, 40))
    for compare, selected in {"above": image > edge, "below": image < edge, "inside": image == edge}.items():
        bounds = {"threshold_high": threshold} if compare == "inside" else {}
        result = pixellist.find(image, threshold=threshold, compare=compare, **bounds, **where)
        assert_selects(result, image, selected)
    result = pixellist.find(image, threshold=threshold, threshold_high=threshold, compare="outside", **where)
    assert_selects(result, image, image != edge)


def smooth_naively(values, radius):
    taps = np.outer(TAPS[radius], TAPS[radius]).astype(float)
    sums, weights = (
        ndimage.correlate(part, taps, mode="constant") for part in (np.nan_to_num(values), 1.0 * ~np.isnan(values))
    )
    return np.where(np.isnan(values), np.nan, sums / np.maximum(weights, 1))


@pytest.mark.parametrize("case", range(25))
def test_random_images_give_the_points_and_blobs_of_a_naive_reference(where, case):
    rng = np.random.default_rng([SEED, case])
    shape, unit, radius = tuple(rng.integers(8, 90, 2)), 10 ** rng.uniform(-12, 12), int(rng.integers(3))
    image = (ndimage.uniform_filter(rng.normal(0, 3, shape), 3) + rng.choice([0, -50, 50])) * unit
    image[rng.random(shape) < rng.choice([0, 0.1])] = np.nan
    keywords = {"smooth": radius, "connectivity": int(rng.choice([4, 8])), "weight": "excess", **where}
    values = image
    if rng.random() < 0.4:
        dark = (rng.normal(0, 0.3, shape) + rng.choice([0, 20])) * unit
        keywords |= {"reference": "fixed", "reference_sample": dark, "difference": "signed"}
        values = image - dark
    values = smooth_naively(values, radius)
    is_above = rng.random() < 0.5
    # Smoothed values are tested in steps of about a millionth of their range, so the threshold is put into a gap.
    ranked = np.sort(values[~np.isnan(values)])
    ranked = ranked[len(ranked) * 6 // 10 : -3] if is_above else ranked[3 : len(ranked) * 4 // 10]
    gap = np.diff(ranked)[: 40].argmax()
    threshold = (ranked[gap] + ranked[gap + 1]) / 2
    result = pixellist.find(image, threshold=threshold, compare="above" if is_above else "below", **keywords)

    excess = np.nan_to_num(values - threshold if is_above else threshold - values)
    np.testing.assert_allclose(to_image(result), np.where(excess > 0, values, np.nan), rtol=0, atol=1e-9 * unit)
    labels, n = ndimage.label(excess > 0, np.ones((3, 3)) if keywords["connectivity"] == 8 else None)
    centres = np.array(ndimage.center_of_mass(excess, labels, range(1, n + 1)))[:, ::-1]
    assert len(result.blobs) == n and distances_to_nearest(centres, places_of(result)).max() < 1e-6
    assert sorted(result.blobs["area"]) == sorted(np.bincount(labels.ravel())[1:])
    assert np.all(np.diff(result.blobs["sum"]) <= 0)


@pytest.mark.parametrize("change", [lambda v: v * 1e-6, lambda v: v - 1e4, lambda v: v * 1e200, lambda v: v + 1e9])
@pytest.mark.parametrize("is_counted", [False, True])
def test_a_scene_in_other_units_has_the_same_blobs(where, change, is_counted):
    image, stars = make_sky()
    image = image.round() if is_counted else image
    gain = change(1.0) - change(0.0)
    for keywords, changed in [
        (STARS, {}),
        (STARS | {"smooth": 2, "split": False}, {}),
        ({"background": "local", "threshold": 25.5}, {"threshold": 25.5 * gain}),
        ({"smooth": 1, "threshold": 1038.3}, {"threshold": change(1038.3)}),
        ({"smooth": 1, "auto_threshold": "sigma", "sigma": 3}, {}),
    ]:
        expected = pixellist.find(image, **keywords, **where)
        result = pixellist.find(change(image), **keywords | changed, **where)
        assert_same_blobs(result, expected)
        if "background" in keywords:
            assert distances_to_nearest(stars, places_of(result)).max() < 1.5
            np.testing.assert_allclose(result.blobs["sum"], expected.blobs["sum"] * gain, rtol=1e-3)


@pytest.mark.parametrize("change", [lambda v: v * 1e-6, lambda v: v - 1e4])
def test_so_has_a_scene_of_single_precision(where, change):
    image = make_sky()[0].astype("f4")
    assert_same_blobs(pixellist.find(change(image), **STARS, **where), pixellist.find(image, **STARS, **where))


@pytest.mark.parametrize("change", [lambda v: v.astype("f4"), lambda v: v * 1e-6, lambda v: v.astype("i2") - 10000])
def test_counts_give_the_same_blobs_as_floats_or_signed_numbers(where, change):
    image = make_sky()[0].round().astype("u2")
    assert_same_blobs(pixellist.find(change(image), **STARS, **where), pixellist.find(image, **STARS, **where))


@pytest.mark.parametrize("outlier", [1e7, -1e7, 3e38, -3e38])
def test_one_huge_outlier_costs_the_faint_spots_nothing(where, outlier):
    image, stars = make_sky(peak=25)
    clean = places_of(pixellist.find(image, **STARS, **where))
    image[26, 26] = outlier
    found = places_of(pixellist.find(image, **STARS, **where))
    assert len(clean) >= len(stars) and len(found) == len(clean) + (outlier > 0)
    assert distances_to_nearest(clean, found).max() < 0.02


def test_a_star_a_billion_times_the_noise_is_measured_beside_faint_ones(where):
    image, stars = make_sky()
    y, x = np.mgrid[:160, :200]
    bright = 5e9 * np.exp(-((x - 50.3) ** 2 + (y - 49.6) ** 2) / 2)
    result = pixellist.find(image + bright, **STARS, **where)
    assert (result.blobs["x"][0], result.blobs["y"][0]) == pytest.approx((50.3, 49.6), abs=0.001)
    assert result.blobs["sum"][0] == pytest.approx(bright.sum(), rel=1e-6)
    assert distances_to_nearest(stars, places_of(result)).max() < 0.5


def test_dark_spots_are_those_of_the_negative(where):
    image = make_sky()[0]
    dark = pixellist.find(-image, compare="below", **STARS, **where)
    assert_same_blobs(dark, pixellist.find(image, **STARS, **where))


def test_nan_infinities_and_masks_all_leave_pixels_out(where):
    image, stars = make_sky()
    hidden = np.random.default_rng(4).random(image.shape) < 0.02
    hidden[:, 150:] = True
    expected = pixellist.find(image, mask_sample=~hidden, **STARS, **where)
    assert len(expected.blobs) == np.count_nonzero(stars[:, 0] < 150)
    for same in (*(np.where(hidden, bad, image) for bad in (np.nan, np.inf, -np.inf)), np.ma.array(image, mask=hidden)):
        result = pixellist.find(same, **STARS, **where)
        assert result.blobs.tobytes() == expected.blobs.tobytes()
        assert not hidden[result.points["y"], result.points["x"]].any()


@pytest.mark.parametrize("value", [np.nan, 0.0, -7.5, 1e308])
@pytest.mark.parametrize("shape", [(1, 1), (3, 200), (70, 70)])
def test_a_blank_image_has_no_stars(where, value, shape):
    assert pixellist.find(np.full(shape, value), **STARS, **where).total == 0


def test_stars_without_noise_or_beside_padding_are_found(where):
    image, stars = make_sky()
    y, x = np.mgrid[:160, :200]
    drawn = sum(0.3 * np.exp(-((x - a) ** 2 + (y - b) ** 2) / 4.5) for a, b in stars[::7])
    found = places_of(pixellist.find(drawn, **STARS, **where))
    assert len(found) == len(stars[::7]) and distances_to_nearest(stars[::7], found).max() < 0.02
    padded = np.pad((image - 1000 - 0.1 * x) * 1e-18, ((0, 320), (0, 0)))
    assert distances_to_nearest(stars, places_of(pixellist.find(padded, **STARS, **where))).max() < 0.5


def test_otsu_parts_two_kinds_of_pixel(where):
    rng = np.random.default_rng(5)
    is_bright = rng.random((60, 80)) < 0.3
    image = (np.where(is_bright, -2, -5) + rng.normal(0, 0.1, is_bright.shape)) * 1e-9
    result = pixellist.find(image, auto_threshold="otsu", **where)
    assert_selects(result, image, is_bright)
    assert image[~is_bright].max() - 1e-12 <= result.threshold < image[is_bright].min()


@pytest.mark.parametrize("channel", ["max", "min", "green", "luma", "red-excess"])
def test_colour_is_reduced_as_for_integers(where, channel):
    image = np.random.default_rng(6).random((20, 30, 3))
    red, green, blue = np.moveaxis(image, 2, 0)
    values = {
        "max": image.max(axis=2), "min": image.min(axis=2), "green": green,
        "luma": 0.299 * red + 0.587 * green + 0.114 * blue, "red-excess": red - np.maximum(green, blue),
    }[channel]
    for view in (image, image[..., ::-1].copy()[..., ::-1]):
        assert_selects(pixellist.find(view, channel=channel, threshold=0.4, **where), values, values > 0.4)


def test_a_dark_frame_of_floats_is_taken_from_integers(where):
    rng = np.random.default_rng(7)
    image, dark = rng.integers(90, 110, (20, 30)).astype("u2"), rng.normal(100, 3, (20, 30))
    dark[3, 4] = np.nan
    result = pixellist.find(image, reference="fixed", reference_sample=dark, threshold=2.5, **where)
    assert_selects(result, abs(image - dark), abs(image - dark) > 2.5)


def test_the_previous_image_is_taken_away_with_its_mask(where):
    first, second = np.random.default_rng(8).normal(0, 1, (2, 20, 30))
    first[5] = np.nan
    finder = pixellist.Finder(reference="previous", difference="signed", threshold=0.5, **where)
    assert finder(first).total == 0
    assert_selects(finder(second), second - first, second - first > 0.5)


@pytest.mark.parametrize("unit", [1e-8, 1e8])
def test_a_running_background_bridges_pixels_that_come_and_go(where, unit):
    rng = np.random.default_rng(9)
    scene = rng.uniform(50, 200, (48, 64))
    finder = pixellist.Finder(background="running", auto_threshold="noise", sigma=6, min_area=5, **where)
    for step in range(40):
        image = scene + rng.normal(0, 1, scene.shape)
        image[rng.random(scene.shape) < 0.01] = np.nan
        image[20:24, 30:34] = scene[20:24, 30:34] + 40 * (step == 39)
        result = finder(image * unit)
        assert len(result.blobs) == (step == 39)
    assert places_of(result)[0] == pytest.approx([31.5, 21.5], abs=0.2)
    assert result.blobs["sum"][0] == pytest.approx(16 * 40 * unit, rel=0.05)
    assert np.median(abs(result.background / unit - scene)) < 0.5


def test_spots_in_floats_are_tracked(where):
    y, x = np.mgrid[:40, :60]
    finder = pixellist.Finder(threshold=1e-4, track=True, min_hits=3, **where)
    results = [finder(1e-3 * np.exp(-((x - 10 - 2 * i) ** 2 + (y - 20) ** 2) / 4)) for i in range(6)]
    rows = pixellist.table(results, "tracks")
    assert set(rows["id"]) == {1} and rows["x"] == pytest.approx(10 + 2 * np.arange(6))
    assert results[2].early_sightings["blob"]["sum"] == pytest.approx([results[0].blobs["sum"][0]] * 2)
    assert pixellist.table(results)["peak"] == pytest.approx([1e-3] * 6)


def test_the_back_ends_agree_exactly(opencl):
    image = make_sky(SEED)[0] * 1e-3
    image[40:50, 60:90] = np.nan
    ours, theirs = (pixellist.find(image, backend=name, method="ordered", **STARS) for name in ("cpu", "opencl"))
    for name in ("points", "point_noise", "blobs", "background", "noise"):
        assert getattr(ours, name).tobytes() == getattr(theirs, name).tobytes()


@pytest.mark.parametrize("convert, unit", [(lambda v: v.round().astype("u2"), 1), (lambda v: v * 1e-6, 1e-6)])
def test_a_result_has_its_background_and_noise_and_keeps_them_in_a_pickle(where, convert, unit):
    finder = pixellist.Finder(**STARS, track=True, min_hits=1, **where)
    result = finder(convert(make_sky()[0]))
    finder(convert(make_sky(2)[0] + 500))
    copy = pickle.loads(pickle.dumps(result))
    assert np.abs(result.background / unit - 1000 - 0.1 * np.arange(200)).max() < 2.5
    assert result.noise.shape == (160, 200) and np.median(result.noise) / unit == pytest.approx(5, rel=0.15)
    for name in ("points", "point_noise", "blobs", "tracks", "background", "noise"):
        assert getattr(copy, name).tobytes() == getattr(result, name).tobytes() != b""
    assert repr(copy) == f"<pixellist.Result of a 200x160 image: {result.total} points, 48 blobs, 48 tracks>"
    assert pixellist.table(copy).tobytes() == pixellist.table(result).tobytes()


def test_a_background_that_was_not_measured_or_is_gone_says_so():
    image = make_sky()[0]
    result = pixellist.find(image, threshold=1040)
    assert result.background is None and result.noise is None
    finder = pixellist.Finder(background="running", threshold=30)
    first, _ = finder(image), finder(image)
    with pytest.raises(pixellist.PixelListError, match="until the finder takes the next one"):
        first.background


def test_floats_that_end_at_1_are_told_of_the_default_threshold():
    with pytest.warns(pixellist.PixelListWarning, match="default threshold of 127"):
        pixellist.find(np.random.default_rng(1).random((9, 9)))


def test_a_colour_gate_asks_for_integers():
    with pytest.raises(ValueError, match="uint8 or uint16"):
        pixellist.find(np.zeros((9, 9, 3)), hue_min=10, hue_max=50)
