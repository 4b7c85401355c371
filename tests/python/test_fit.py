"""Fits and apertures: against the truth, the Cramér-Rao bound, SciPy and SEP, and as text."""

import csv
import pickle
import sys

import numpy as np
import pixellist
import pytest
from conftest import ROOT, launch, records

sys.path.append(str(ROOT / "tests/score"))
quality, synthetic, spots = (pytest.importorskip(name) for name in ("quality", "synthetic", "spots"))
to_samples, starlight, lattice = synthetic.to_samples, synthetic.starlight, synthetic.lattice

FIT = ["flux", "flux-error", "x-error", "y-error", "fwhm", "background", "chi2"]
APERTURE = ["aperture-flux", "aperture-flux-error"]
FLAGS = ["saturated", "masked", "blended", "fit-failed", "aperture-cut"]


@pytest.fixture
def rng():
    return np.random.default_rng(quality.SEED)


def measure(image, **keywords):
    return pixellist.table(pixellist.find(image, **dict(detect="spots", fit="gaussian", backend="cpu") | keywords))


@pytest.mark.parametrize("flux", [1000, 10000, 100000])
@pytest.mark.parametrize("gain, most, tolerance", [(1, 1.08, 0.15), (0, 1.2, 0.2)])
def test_a_fit_reaches_the_bound_and_knows_its_errors(rng, flux, gain, most, tolerance):
    score = spots.score_fits([synthetic.lone_stars(rng, flux) for _ in range(4)], flux, gain=gain)
    assert score.error <= most * synthetic.least_error(flux) and score.flux == pytest.approx(1, abs=0.015)
    assert [score.place_honesty, score.flux_honesty] == pytest.approx([1, 1], abs=tolerance)
    assert score.fwhm == pytest.approx(3.06, rel=0.02) and score.share == 1


def test_it_is_the_maximum_of_the_likelihood(rng):
    """SciPy takes the same pixels as the fit: those within 3 sigmas and a pixel more."""
    optimize = pytest.importorskip("scipy.optimize")
    for place in rng.uniform(24, 40, (5, 2)):
        image = rng.poisson(20 + starlight((64, 64), place[None], [3000])).astype(np.uint16)
        (row,) = measure(image, gain=1, spot_size=3.06)
        (left, top), (right, bottom) = np.rint(place + [[-4.9], [4.9]]).astype(int)
        window = np.s_[top : bottom + 1, left : right + 1]

        def surprise(values):
            model = values[4] + starlight((64, 64), values[None, :2], [1000 * values[2]], values[3])[window]
            return (model - image[window] * np.log(model)).sum()

        best = optimize.minimize(surprise, [*place, 3, 1.3, 20], method="Nelder-Mead", tol=1e-7).x
        assert [row.x, row.y] == pytest.approx(best[:2], abs=0.15 * row.x_error)
        assert row.flux == pytest.approx(1000 * best[2], abs=0.3 * row.flux_error)


@pytest.mark.parametrize("fit", ["gaussian", "crowded"])
def test_pairs_do_not_draw_each_other(rng, fit):
    score = spots.score_fits([synthetic.star_pairs(rng, 4, 20000)], 20000, gain=1, fit=fit)
    assert score.error < 0.03 and score.share == 1 and score.place_honesty == pytest.approx(1, abs=0.15)


def test_a_crowd_is_told_apart(rng):
    places = rng.uniform(3, 92, (150, 2))
    image = to_samples(rng.poisson(100 + starlight((96, 96), places, [6000] * 150, 1.1)), np.uint16)
    counts = {}
    for fit in ("gaussian", "crowded"):
        rows = measure(image, fit=fit, gain=1)
        counts[fit] = len(quality.pair_up(np.c_[rows.x, rows.y], places, 0.7))
    assert counts["crowded"] >= max(135, counts["gaussian"] + 15, 0.95 * len(rows))
    assert len(set(rows.fwhm[~rows.fit_failed])) == 1 and np.nanmax(rows.fwhm) == pytest.approx(2.59, rel=0.04)


def test_the_errors_rise_with_the_light_without_a_gain(rng):
    shape, places = lattice(rng, 15, 24)
    rows = measure(rng.poisson(5 + starlight(shape, places, [5000] * 225)).astype(np.uint16))
    assert 73 < np.median(rows.flux_error) < 83


@pytest.mark.parametrize("offset", [0, 50])
def test_a_cameras_offset_is_no_light(rng, offset):
    shape, places = lattice(rng, 15, 24)
    rows = measure(rng.poisson(0.5 + starlight(shape, places, [500] * 225)) + rng.normal(offset, 1.5, shape), gain=1)
    found = [np.median(rows[name]) for name in ("flux", "flux_error", "x_error")]
    assert found == pytest.approx([500, 28, 0.073], rel=0.05)
    assert np.median(rows.background) == pytest.approx(offset + 0.5, abs=0.1)


@pytest.mark.parametrize("scale, offset", [(1e-6, 0), (1, -1e4), (4, 0)])
def test_real_images_are_measured_in_their_own_units(rng, scale, offset):
    image = synthetic.lone_stars(rng, 5000)[0][:150, :150]
    right, rows = measure(image, gain=1, aperture=4), measure(image * float(scale) + offset, gain=1 / scale, aperture=4)
    right, rows = (own[np.argsort(np.rint(own.x / 24) * 99 + np.rint(own.y / 24))] for own in (right, rows))
    assert rows.x == pytest.approx(right.x, abs=0.002) and rows.x_error == pytest.approx(right.x_error, rel=0.02)
    assert rows.background == pytest.approx(right.background * scale + offset, abs=0.1 * scale)
    for name in ("flux", "flux_error", "aperture_flux", "aperture_flux_error"):
        assert rows[name] == pytest.approx(right[name] * scale, rel=0.02)


@pytest.mark.parametrize(
    "keywords",
    [dict(), dict(detect="pixels", threshold=1800), dict(detect="pixels", background="local", threshold=300)],
)
def test_wide_spots_on_a_slope_are_fitted_after_any_threshold(rng, keywords):
    shape, places = lattice(rng, 3, 110)
    light = 500 + 1.5 * np.indices(shape)[1] + starlight(shape, places, [2e6] * 9, 9)
    score = spots.score_fits([(rng.poisson(light).astype(np.uint16), places)], 2e6, gain=1, **keywords)
    assert score.share == 1 and score.error < 0.08 and score.flux == pytest.approx(1, abs=0.01)


def test_dark_spots_have_the_flux_that_they_lack(rng):
    image, places = synthetic.lone_stars(rng, 5000, sky=1000)
    score = spots.score_fits([(5000 - image, places)], 5000, compare="below")
    assert score.share == 1 and [score.flux, score.place_honesty] == pytest.approx([1, 1], rel=0.1)
    assert np.median(measure(5000 - image, compare="below", aperture=5).aperture_flux) == pytest.approx(5000, rel=0.03)


@pytest.mark.parametrize("keywords", [dict(), dict(saturation=20000), dict(reference="fixed")])
def test_a_saturated_top_is_left_out(rng, keywords):
    places = np.array([(30.3, 30.6), (70.2, 31.1), (30.5, 70.5), (70.9, 70.2)])
    light = rng.poisson(100 + starlight((100, 100), places, [3e6, 5000, 4000, 3000]))
    image = to_samples(np.minimum(light, keywords.get("saturation", 65535)), np.uint16)
    if "reference" in keywords:
        keywords = keywords | dict(reference_sample=np.full_like(image, 50), difference="signed")
    rows = measure(image, gain=1, **keywords)
    assert list(rows.saturated) == [True, False, False, False] and not rows.fit_failed.any()
    assert [rows.x[0], rows.y[0]] == pytest.approx(places[0], abs=0.01) and rows.flux[0] == pytest.approx(3e6, rel=0.02)


def test_a_failed_fit_keeps_the_centroid(rng):
    image = to_samples(rng.normal(100 + starlight((64, 64), np.array([(20.2, 20.7)]), [9000]), 3), np.uint16)
    image[45, 44] = 9000
    rows, centroids = measure(image), measure(image, fit="none")
    assert list(rows.fit_failed) == [row.y > 40 for row in rows] and len(rows) == 2
    assert rows.x[rows.fit_failed] == centroids.x[rows.fit_failed] and np.isnan(rows.flux[rows.fit_failed]).all()


def test_stars_on_the_edge_are_fitted_and_flagged(rng):
    places = np.array([(0.4, 20.3), (5, 50), (40.2, 62.7)])
    image = to_samples(rng.poisson(1000 + starlight((64, 64), places, [10000] * 3)), np.uint16)
    rows = np.sort(measure(image, aperture=8, gain=1), order="x")
    assert np.c_[rows.x, rows.y] == pytest.approx(places, abs=0.3) and not rows.fit_failed.any()
    assert rows.aperture_cut.all() and list(rows.touches_edge) == [True, False, True]
    assert rows.aperture_flux[1] == pytest.approx(10000, abs=3 * rows.aperture_flux_error[1])


@pytest.mark.parametrize("radius", [0.4, 2.5, 8, 30])
@pytest.mark.parametrize("fit", ["none", "gaussian"])
def test_an_aperture_is_seps_exact_one(rng, radius, fit):
    sep = pytest.importorskip("sep")
    image, _ = synthetic.star_field(rng, "gradient", (200, 260), 60)
    mask = rng.random(image.shape) > 0.002
    result = pixellist.find(image, detect="spots", aperture=radius, fit=fit, mask_sample=mask)
    rows = pixellist.table(result)
    theirs, _, flags = sep.sum_circle(np.where(mask, image - result.background, 0), rows.x, rows.y, radius, subpix=0)
    assert len(rows) > 40 and rows.aperture_flux == pytest.approx(theirs, rel=1e-5, abs=0.05)
    assert rows.aperture_cut[np.hypot(rows.x - 130, rows.y - 100) > 170 - radius].all()


@pytest.mark.parametrize("gain", [0, 1])
def test_an_apertures_error_is_its_scatter(rng, gain):
    rows = measure(synthetic.lone_stars(rng, 20000)[0], fit="none", aperture=6, gain=gain)
    rows = rows[rows.aperture_flux > 9000]
    assert rows.aperture_flux.std() == pytest.approx(np.median(rows.aperture_flux_error), rel=0.15)
    assert rows.aperture_flux.mean() == pytest.approx(20000, rel=0.01)


@pytest.mark.parametrize("fit, gain", [("none", 0), ("gaussian", 0), ("crowded", 1)])
@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_the_back_ends_agree(rng, opencl, fit, gain, dtype):
    image = synthetic.star_field(rng, "crowded", (160, 200), 30)[0].astype(dtype)
    keywords = dict(fit=fit, gain=gain, aperture=4, smooth=1, mask_sample=rng.random(image.shape) > 0.001)
    rows, right = measure(image, backend="opencl", **keywords), measure(image, **keywords)
    assert len(right) > 100
    for name in right.dtype.names:
        assert rows[name] == pytest.approx(right[name], rel=1e-6, abs=1e-6, nan_ok=True), name


@pytest.fixture
def frames(rng):
    shape, places = lattice(rng, 2, 24)
    fluxes = [9000, 7000, 5000, 3000]
    return [synthetic.expose_sensor(rng, 100 + starlight(shape, places + 0.3 * i, fluxes)) for i in range(4)]


@pytest.mark.parametrize(
    "measuring, added",
    [
        ("", ["masked", "blended"]),
        ("fit=gaussian", FIT + FLAGS),
        ("aperture=4", ["background", *APERTURE, *FLAGS]),
        ("fit=crowded aperture=4", FIT + APERTURE + FLAGS),
    ],
)
def test_every_output_has_what_was_measured(raw, gst, frames, measuring, added):
    line = f"{raw(*frames)} ! pixellist backend=cpu detect=spots ! pixellistblobs {measuring} ! pixellisttrack"
    keywords = {name: 4 if value == "4" else value for name, value in (word.split("=") for word in measuring.split())}
    finder = pixellist.Finder(backend="cpu", detect="spots", track=True, **keywords)
    right = pixellist.table([pickle.loads(pickle.dumps(finder(frame))) for frame in frames])
    assert list(right.dtype.names[-len(added) :]) == [name.replace("-", "_") for name in added]

    def as_csv(options):
        return list(csv.DictReader(launch(f"{line} ! pixellistenc format=csv {options} ! fdsink").stdout.splitlines()))

    def as_number(value):
        return {"true": 1, "false": 0}[value] if value in ("true", "false") else float(value)

    in_json = [blob for record in records(line) for blob in record["blobs"]]
    for rows in (in_json, as_csv("rows=blobs"), as_csv("rows=tracks")):
        assert list(rows[0])[-len(added) :] == added
        for name in ["x", *added]:
            assert [as_number(row[name]) for row in rows] == pytest.approx(right[name.replace("-", "_")] * 1.0)
    assert list(as_csv("rows=blobs columns=standard")[0])[-1] == "list-overflowed"

    Gst, GstPixelList = gst
    pipeline = Gst.parse_launch(f"{line} ! appsink name=sink sync=false")
    pipeline.set_state(Gst.State.PLAYING)
    results = [GstPixelList.get_result(pipeline.get_by_name("sink").emit("pull-sample")) for _ in frames]
    pipeline.set_state(Gst.State.NULL)
    assert pixellist.table(results).tobytes() == right.tobytes()
    assert results[0].spot_size == finder.stats["spot-size"] > 0
    assert results[2].early_sightings["blob"].dtype.names == results[2].blobs.dtype.names
