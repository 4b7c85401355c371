"""Real captures and seeded frames against numpy, SciPy and scikit-image."""

import numpy as np
import pytest
from conftest import decoded, launch, need_elements, records
from PIL import Image
from scipy import ndimage
from skimage.filters import threshold_otsu

STARS = "starfield_gray16_1024x768.png"
STILLS = [
    (STARS, 4000, 201, (428, 1), (463, 767)),
    ("xray_bragg_gray16_3072x3888.png", 0, 1545, None, None),
    ("xray_bragg_gray16_3072x3888.png", 1000, 17, (1135, 152), (2508, 3693)),
    ("microscopy_spots_gray16_512x512.png", 525, 261, (201, 4), (20, 502)),
    ("thermal_gray16_640x512.png", 7040, 20699, (418, 217), (368, 511)),
]


def points_of(values, lit):
    return [[int(x), int(y), int(values[y, x])] for y, x in np.argwhere(lit)]


def in_rows(record):
    return sorted(record["points"], key=lambda point: point[1::-1])


def check_blobs(record, values, lit, connectivity=8, areas=(1, np.inf), cap=None):
    labels, n = ndimage.label(lit, np.ones((3, 3)) if connectivity == 8 else None)
    expected = []
    for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        own = labels[rows, columns] == label
        signed = values[rows, columns].astype(np.int64) * own
        weights = np.abs(signed) if signed.any() else own.astype(np.int64)
        y, x = ndimage.center_of_mass(weights)
        spread = np.cov(np.argwhere(own)[:, ::-1].T, aweights=weights[own], ddof=0) + np.eye(2) / 12
        box = [columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start]
        exact = {
            "area": own.sum(), "sum": np.abs(signed).sum(), "box": box,
            "peak": signed.flat[np.argmax(np.abs(signed))],
            "touches-edge": 0 in box[:2] or columns.stop == lit.shape[1] or rows.stop == lit.shape[0],
        }
        if areas[0] <= exact["area"] <= areas[1]:
            expected.append((exact, x + box[0], y + box[1], spread))
    expected.sort(key=lambda blob: -blob[0]["sum"])
    assert record["blobs-total"] == len(expected)
    assert record["blobs-overflow"] == (len(expected) > (cap or np.inf))
    assert len(record["blobs"]) == len(expected[:cap])
    for blob, (exact, x, y, spread) in zip(record["blobs"], expected):
        assert {name: blob[name] for name in exact} == exact
        assert (blob["x"], blob["y"]) == pytest.approx((x, y), abs=1e-9)
        short, long = np.linalg.eigvalsh(spread)
        axis = np.array([np.cos(blob["angle"]), np.sin(blob["angle"])])
        assert (blob["elongation"], axis @ spread @ axis) == pytest.approx(((long / short) ** 0.5, long))


@pytest.mark.parametrize("name, threshold, total, first, last", STILLS)
def test_stills_give_their_points_and_blobs(data, backend, name, threshold, total, first, last):
    values = np.array(Image.open(data / name))
    line = f"{decoded(data / name)} ! pixellist {backend} threshold={threshold}"
    [record] = records(f"{line} ! pixellistblobs max-blobs=-1")
    points = in_rows(record)
    assert record["total"] == total and points == points_of(values, values > threshold)
    assert not first or (tuple(points[0][:2]), tuple(points[-1][:2])) == (first, last)
    check_blobs(record, values, values > threshold)
    if name == STARS:
        star = record["blobs"][0]
        assert (record["blobs-total"], star["sum"]) == (92, 439438)
        assert (star["x"], star["y"]) == pytest.approx((647.7614, 588.6624), abs=5e-5)


@pytest.mark.parametrize("name", sorted({still[0] for still in STILLS}))
def test_automatic_thresholds_match_scikit_image_and_numpy(data, backend, name):
    values = np.array(Image.open(data / name))
    element = f"pixellist {backend} max-points=0 auto-threshold"
    otsu, sigma = records(f"{decoded(data / name)} ! {element}=otsu ! {element}=sigma")
    assert otsu["threshold"] == threshold_otsu(values)
    assert sigma["threshold"] == int(values.mean() + 5 * values.std())
    assert sigma["total"] == (values > sigma["threshold"]).sum()


def test_strongest_keeps_the_brightest_stars(data, backend):
    values = np.array(Image.open(data / STARS))
    element = f"pixellist {backend} threshold=2800 max-points=1000 method"
    first, strongest = records(f"{decoded(data / STARS)} ! {element}=ordered ! {element}=strongest")
    labels, n = ndimage.label(values > 2800, np.ones((3, 3)))
    brightest = np.argsort(-ndimage.sum_labels(values, labels, range(1, n + 1)))[:10] + 1

    def stars_in(record):
        return len(set(brightest) & {labels[y, x] for x, y, _ in record["points"]})

    assert first["points"] == points_of(values, values > 2800)[:1000]
    assert stars_in(first) <= 5 and stars_in(strongest) == 10


def test_the_colloids_clip(data, backend):
    need_elements("avdec_ffv1")
    lists = records(
        f"{decoded(data / 'colloids_gray8_640x424_12f.mkv')} ! pixellist {backend} compare=below "
        f"threshold=120 ! pixellist {backend} reference=previous threshold=5"
    )
    assert len(lists) == 24 and lists[1]["no-reference"]
    assert [lists[i]["total"] for i in (0, 1, 3)] == [9695, 0, 1289]


def test_a_jpeg_of_odd_width(data, backend, tmp_path):
    source = f"{decoded(data / 'leds_retroreflective_411x308.jpg')} ! video/x-raw,format=RGB"
    launch(f"{source} ! filesink location={tmp_path}/rgb")
    rgb = np.fromfile(tmp_path / "rgb", np.uint8).reshape(308, 1236)[:, :1233].reshape(308, 411, 3)
    values = rgb.max(axis=2)
    [record] = records(f"{source} ! pixellist {backend} threshold=200 ! pixellistblobs")
    assert record["total"] > 0 and in_rows(record) == points_of(values, values > 200)
    check_blobs(record, values, values > 200)


@pytest.mark.parametrize("seed", range(8))
def test_blobs_of_random_frames_match_scipy(raw, backend, seed):
    rng = np.random.default_rng(seed)
    shape, connectivity = rng.integers(1, 90, 2), (4, 8)[seed % 2]
    frames = [(rng.random(shape) < odds) * rng.integers(1, 4, shape) for odds in (0.3, 0.05, 0.4, 0.6)]
    areas, cap = ((1, np.inf), None) if seed < 4 else ((2, 9), 3)
    selection = "inside threshold=-1 threshold-high=1" if seed == 3 else "outside threshold=0 threshold-high=0"
    lists = records(
        f"{raw(*(frame.astype(np.uint8) for frame in frames))} ! pixellist {backend} "
        f"reference=previous difference=signed compare={selection} ! pixellistblobs "
        f"connectivity={connectivity} " + ("min-area=2 max-area=9 max-blobs=3" if cap else "max-blobs=-1")
    )
    assert len(lists) == 4
    for record, values in zip(lists[1:], np.diff(frames, axis=0)):
        check_blobs(record, values, abs(values) <= 1 if seed == 3 else values != 0, connectivity, areas, cap)


def test_blobs_of_white_chequered_and_spiral_frames(raw):
    y, x = np.mgrid[:1000, :1000]
    spiral = (np.hypot(x - 500, y - 500) - 2 * np.arctan2(y - 500, x - 500)) % (4 * np.pi) < 6
    shapes = [x >= 0, (x + y) % 2 == 0, spiral]
    lists = records(
        f"{raw(*(shape.astype(np.uint8) * 255 for shape in shapes))} ! pixellist backend=cpu "
        "max-points=-1 ! pixellistblobs connectivity=4",
        "points=false",
    )
    assert [record["blobs-total"] for record in lists] == [1, 500_000, ndimage.label(spiral)[1]]
    assert [blob["x"] for blob in lists[1]["blobs"][:3]] == [0, 2, 4]
    check_blobs(lists[0], shapes[0] * 255, shapes[0])
