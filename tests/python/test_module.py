"""The pixellist module: arrays and keywords in, results and tables out."""

import ctypes
import gc
import mmap
import os
import re
import sys
import threading
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pixellist
import pytest
from conftest import records, run
from PIL import Image

pytestmark = pytest.mark.filterwarnings("error")


def noise(*shape, dtype="u1", seed=1):
    return np.random.default_rng(seed).integers(0, 256 ** np.dtype(dtype).itemsize, shape).astype(dtype)


def spots(*places, value=200, shape=(24, 32)):
    image = np.zeros(shape, np.uint8)
    for x, y in places:
        image[y, x] = value
    return image


def points(result):
    return sorted(result.points.tolist())


def points_above(values, threshold):
    return sorted((x, y, values[y, x]) for y, x in np.argwhere(values > threshold).tolist())


def test_the_result_is_that_of_a_pipeline(raw, where):
    image = noise(40, 52)
    line = f"{raw(image)} ! pixellist threshold=180 method=ordered ! pixellistblobs connectivity=4 min-area=2"
    [record] = records(line)
    result = pixellist.find(image, threshold=180, method="ordered", connectivity=4, min_area=2, **where)
    assert isinstance(result, pixellist.Result) and (result.width, result.height, result.threshold) == (52, 40, 180)
    assert [list(point) for point in result.points.tolist()] == record["points"]
    assert len(result.blobs) == len(record["blobs"]) > 50
    for name in ("x", "y", "area", "sum"):
        assert result.blobs[name].tolist() == pytest.approx([blob[name] for blob in record["blobs"]])


def test_nothing_is_capped_unless_asked():
    image = np.zeros((600, 600), np.uint8)
    image[::2, ::2] = 255
    result = pixellist.find(image)
    assert (result.stored, len(result.blobs), result.overflow) == (90000, 90000, False)
    assert len(pixellist.find(image, blobs=False).blobs) == 0


def read_only(image):
    image.flags.writeable = False
    return image


def at_odd_address(image):
    moved = np.empty(image.nbytes + 1, np.uint8)[1:].view(image.dtype).reshape(image.shape)
    moved[:] = image
    return moved


IN_PLACE = {
    "grey": lambda: noise(201, 303),
    "read-only": lambda: read_only(noise(201, 303)),
    "crop": lambda: noise(260, 401)[7:208, 13:316],
    "every other row": lambda: noise(402, 303)[::2],
    "16 bits": lambda: noise(201, 303, dtype="<u2"),
    "big-endian crop": lambda: noise(201, 320, dtype=">u2")[:, 3:306],
    "unaligned": lambda: at_odd_address(noise(201, 303, dtype="<u2")),
    "int16": lambda: (noise(201, 303, dtype="<u2") // 2).astype(">i2"),
    "RGB": lambda: noise(201, 303, 3),
    "RGB of BGR": lambda: noise(201, 303, 3)[..., ::-1],
    "RGBA": lambda: noise(201, 303, 4),
    "RGBA of ABGR": lambda: noise(201, 303, 4, dtype="<u2")[..., ::-1],
    "big-endian RGBA": lambda: noise(201, 303, 4, dtype=">u2"),
}
COPIED = {
    "transposed": lambda: noise(33, 21).T,
    "upside down": lambda: noise(21, 33, dtype=">u2")[::-1],
    "mirrored": lambda: noise(21, 33, 3)[:, ::-1, ::-1],
    "every other column": lambda: noise(21, 66)[:, ::2],
    "one channel": lambda: noise(21, 33, 3)[..., 1],
    "RGB of RGBA": lambda: noise(21, 33, 4)[..., :3],
    "planar": lambda: np.moveaxis(noise(3, 21, 33), 0, -1),
    "16-bit RGB": lambda: noise(21, 33, 3, dtype=">u2"),
    "broadcast": lambda: np.broadcast_to(noise(33), (21, 33)),
    "one row": lambda: noise(33)[None],
    "one column": lambda: noise(33)[:, None],
    "int64": lambda: noise(21, 33, dtype="<u2").astype(np.int64),
    "uint32 RGB": lambda: noise(21, 33, 3).astype(">u4"),
    "list": lambda: noise(21, 33).tolist(),
    "Pillow": lambda: Image.fromarray(noise(21, 33, 3)),
}


@pytest.mark.parametrize("layout", IN_PLACE | COPIED)
def test_every_layout_gives_the_arrays_own_values(layout):
    image = (IN_PLACE | COPIED)[layout]()
    array = np.asarray(image)
    values, channel = (array, "max") if array.ndim == 2 else (array[..., 0], "red")
    threshold = int(values.max() * 0.9)
    assert points(pixellist.find(image, threshold=threshold, channel=channel)) == points_above(values, threshold)


@pytest.mark.parametrize("layout", IN_PLACE)
def test_a_readable_array_is_not_copied(layout):
    image = IN_PLACE[layout]()
    finder = pixellist.Finder(backend="cpu", threshold=int(image.max()) - 5, blobs=False)
    tracemalloc.start()
    finder(image)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < image.nbytes / 3 and finder.stats["input-path"] == "in-place"


def test_nothing_past_a_crop_is_read(where):
    """The crop's last pixel is the last byte before a page that cannot be read."""
    page = mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, 2 * page), np.uint8)
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(memory.ctypes.data + page), page, 0) == 0
    image = memory[:page].reshape(-1, 64)[:, 27:]
    image[-1, -1] = 200
    assert points(pixellist.find(image, **where)) == [(36, page // 64 - 1, 200)]


def test_true_pixels_are_the_points():
    image = noise(21, 37) > 200
    assert points(pixellist.find(image)) == points_above(image, 0)
    assert points(pixellist.find(image.T)) == points_above(image.T, 0)
    colour = noise(21, 37, 4) > 200
    assert points(pixellist.find(colour)) == points_above(colour[..., :3].any(axis=2), 0)


@pytest.mark.parametrize(
    "image, kind, text",
    [
        (np.zeros((4, 4), complex), TypeError, "complex128.*abs"),
        (None, TypeError, "NoneType"),
        ("stars.png", TypeError, "str.*Image.open"),
        (np.zeros((0, 4), np.int32), ValueError, "empty"),
        (np.zeros(16, np.uint8), ValueError, "reshape"),
        (np.zeros((4, 5, 1), np.uint8), ValueError, "squeeze"),
        (np.zeros((4, 5, 2), np.uint8), ValueError, "one channel"),
        (np.zeros((3, 8, 8), np.uint8), ValueError, "moveaxis"),
        (np.zeros((9, 8, 8, 3), np.uint8), ValueError, "one image at a time"),
        (np.zeros((1, 65536), np.uint8), ValueError, "65535 a side"),
    ],
)
def test_a_bad_image_says_how_to_convert_it(image, kind, text):
    with pytest.raises(kind, match=text):
        pixellist.find(image)


@pytest.mark.parametrize(
    "keywords, kind, text",
    [
        ({"treshold": 3}, TypeError, '"treshold".*mean "threshold"'),
        ({"thresh": 3}, TypeError, 'mean "threshold"'),
        ({"minarea": 3}, TypeError, 'mean "min_area"'),
        ({"minarea": None}, TypeError, 'mean "min_area"'),
        ({"mask": spots()}, TypeError, 'mean "mask_sample"'),
        ({"tracks": True}, TypeError, 'mean "track"'),
        ({"name": "a"}, TypeError, "no property"),
        ({"stats": 1}, TypeError, "no property"),
        ({"blobs": False, "min_area": 3}, TypeError, "min_area.*Set blobs to true"),
        ({"max_distance": 3}, TypeError, "max_distance.*Set track to true"),
        ({"blobs": False, "track": True}, ValueError, "track needs blobs"),
        ({"blobs": "no"}, TypeError, "blobs takes true or false"),
        ({"channel": "red_excess"}, ValueError, 'mean "red-excess"'),
        ({"auto_threshold": "Otsu"}, ValueError, 'auto_threshold cannot be "Otsu". Did you mean "otsu"'),
        ({"compare": 1}, TypeError, 'one of "above", "below"'),
        ({"threshold": "200"}, TypeError, 'a number, not "200"'),
        ({"min_area": 2.5}, TypeError, "Round it"),
        ({"threshold": True}, TypeError, "a number, not True"),
        ({"min_area": [1, 2]}, TypeError, "whole number, not a value of type list"),
        ({"max_points": 2**70}, ValueError, "out of range"),
        ({"min_area": -1}, ValueError, "min_area=-1 is out of range.*from 0 to 4294967295"),
        ({"sigma": float("nan")}, ValueError, "out of range"),
        ({"roi_meta": "yes"}, TypeError, "true or false"),
        ({"connectivity": 6}, ValueError, "connectivity"),
        ({"reference": "fixed"}, ValueError, "needs an image"),
        ({"channel": "red"}, ValueError, "channel"),
        ({"mask_sample": "mask.png"}, TypeError, "mask_location"),
        ({"mask_sample": np.ones((24, 32), complex)}, TypeError, "mask_sample is an array of complex"),
        ({"mask_sample": np.ones((3, 5), bool)}, ValueError, "5x3, but the frames are 32x24"),
        ({"mask_location": "absent.png"}, FileNotFoundError, "absent.png"),
        ({"mask_location": 3}, TypeError, "a string"),
        ({"backend": "cpu", "device": "abacus"}, pixellist.PixelListError, "abacus"),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else "",
)
def test_a_bad_keyword_names_the_cause(keywords, kind, text):
    with pytest.raises(kind, match=text):
        pixellist.find(spots(), **keywords)


def test_values_may_be_numpy_scalars_paths_or_none(tmp_path):
    image = spots((1, 2), (3, 4))
    Image.fromarray(spots((3, 4))).save(tmp_path / "mask.png")
    result = pixellist.find(
        image, threshold=np.float32(150), min_area=np.uint8(1), min_fill=0, blobs=np.True_, backend="cpu", device=0,
        mask_location=tmp_path / "mask.png", mask_sample=None, source=None,
    )
    assert (result.threshold, points(result)) == (150, [(3, 4, 200)])


def test_a_finder_works_after_an_error(where):
    finder = pixellist.Finder(mask_sample=spots((1, 2)), **where)
    for _ in range(2):
        with pytest.raises(ValueError, match="frames are 8x8"):
            finder(spots(shape=(8, 8)))
        assert points(finder(spots((1, 2), (3, 4)))) == [(1, 2, 200)]


def test_warnings_come_with_their_frame_and_point_at_the_caller(where):
    finder = pixellist.Finder(max_points=1, **where)
    finder(spots((1, 2)))
    with pytest.warns(pixellist.PixelListWarning, match="Overflow: a frame has 2 points") as caught:
        assert finder(spots((1, 2), (3, 4))).overflow
    assert [warning.filename for warning in caught] == [__file__]


def test_find_warns_on_every_call_that_has_a_cause(where):
    for _ in range(2):
        with pytest.warns(pixellist.PixelListWarning, match="No pixel") as caught:
            pixellist.find(spots(), threshold=300, **where)
        assert [warning.filename for warning in caught] == [__file__]
        assert pixellist.find(spots((1, 2)) * np.array([300]), threshold=300, **where).total == 1
    for n_spots in (2, 1, 3):
        for items in ("points", "blobs"):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                pixellist.find(spots(*[(1, 2 * i) for i in range(n_spots)]), **{f"max_{items}": 1}, **where)
            expected = [f"Overflow: the image has {n_spots} {items}"] if n_spots > 1 else []
            assert [str(warning.message).partition(",")[0] for warning in caught] == expected


def test_find_warns_of_an_ignored_setting_and_of_a_wholly_selected_image(where):
    for image, keywords, text in [
        (spots(), {"sigma": 3}, "sigma needs auto-threshold"),
        (spots((1, 2)), {"threshold": 9, "auto_threshold": "otsu"}, "threshold is not used"),
        (spots() + 200, {}, "Every pixel is selected"),
        (spots() + np.uint16(900), {}, "Every pixel is selected"),
    ] * 2:
        with pytest.warns(pixellist.PixelListWarning, match=text) as caught:
            pixellist.find(image, **keywords, **where)
        assert len(caught) == 1


def test_the_masked_pixels_of_an_image_are_left_out(where):
    image, hot = spots((1, 2), (3, 4), (5, 6)), spots((3, 4)) > 0
    masked, finder = np.ma.array(image, mask=hot), pixellist.Finder(**where)
    assert points(pixellist.find(masked, **where)) == [(1, 2, 200), (5, 6, 200)]
    assert points(pixellist.find(masked.T, **where)) == [(2, 1, 200), (6, 5, 200)]
    assert points(pixellist.find(masked, mask_sample=spots((1, 2)) == 0, **where)) == [(5, 6, 200)]
    assert [finder(frame).total for frame in (masked, image, np.ma.array(image), masked)] == [2, 3, 3, 2]
    dark = np.ma.array(spots(), mask=hot)
    assert points(pixellist.find(image, reference="fixed", reference_sample=dark, **where)) == points(finder(masked))


def test_the_mask_of_an_astropy_image_counts():
    nddata = pytest.importorskip("astropy.nddata")
    image = nddata.CCDData(spots((1, 2), (3, 4)).astype(np.uint16), unit="adu", mask=spots((3, 4)) > 0)
    assert points(pixellist.find(image)) == [(1, 2, 200)]


def test_the_array_may_change_once_the_call_has_returned(where):
    """Also when it is large enough for several threads, and is the reference of the next frame."""
    finder = pixellist.Finder(reference="previous", threshold=50, **where)
    image, results = np.empty((1080, 1920), np.uint8), []
    for x in range(4):
        image[:] = 0
        image[1079, x] = 200
        results.append(finder(image))
        image[:] = 255
    del image, finder
    assert [points(result) for result in results] == [[]] + [[(x, 1079, 200), (x + 1, 1079, 200)] for x in range(3)]


def test_a_finder_follows_a_new_size_and_type_and_can_be_reset():
    finder = pixellist.Finder(reference="previous")
    first, second = spots((1, 2)), spots((1, 2), (3, 4))
    images = [first, second, first.astype(">u2"), second.astype(">u2"), first[:9], second[:9]]
    assert [finder(image).total for image in images] == [0, 1] * 3
    finder.reset()
    assert [finder(image).total for image in images[4:]] == [0, 1]


def test_find_remembers_no_earlier_image(where):
    with pytest.warns(pixellist.PixelListWarning, match="Make one Finder") as caught:
        assert [pixellist.find(spots((x, 2)), reference="previous", **where).total for x in range(3)] == [0, 0, 0]
    assert len(caught) == 3


def test_a_finder_learns_a_running_background_and_find_does_not(where):
    keywords = {"background": "running", "threshold": 50, **where}
    finder, images = pixellist.Finder(**keywords), [spots() + 20] * 12 + [spots((1, 2)) + 20]
    assert [finder(image).total for image in images] == [0] * 12 + [1]
    with pytest.warns(pixellist.PixelListWarning, match="running.*Make one Finder"):
        assert [pixellist.find(image, **keywords).total for image in images] == [0] * 13


def test_a_finder_keeps_ids_and_find_starts_them_afresh(where):
    finder = pixellist.Finder(track=True, min_hits=2, max_distance=3, **where)
    results = [finder(spots((2 + 2 * i, 5), (20, 20 - i)) if i != 3 else spots()) for i in range(5)]
    assert [sorted(result.blobs["track"]) for result in results] == [[0, 0], [1, 2], [1, 2], [], [1, 2]]
    tracks = pixellist.table(results, rows="tracks")
    assert tracks[["frame", "missed"]][::2].tolist() == [(0, 0), (1, 0), (2, 0), (4, 0)]
    assert sorted(tracks[["x", "y"]][:2].tolist()) == [(2, 5), (20, 20)]
    assert pixellist.table(results, rows="tracks", missed=True)["missed"][::2].tolist() == [0, 0, 0, 1, 0]
    assert sorted(tracks[["x", "y"]][-2:].tolist()) == [(10, 5), (20, 16)]
    assert sorted(pixellist.table(results)["track"]) == [0, 0, 1, 1, 1, 2, 2, 2]
    for min_hits, ids in [(1, [1]), (2, [])] * 3:
        with pytest.warns(pixellist.PixelListWarning, match="track=True.*Make one Finder"):
            assert pixellist.find(spots((1, 2)), track=True, min_hits=min_hits, **where).tracks["id"].tolist() == ids


def test_find_sees_a_changed_mask_or_reference(tmp_path):
    image, picture = spots((1, 2), (3, 4), shape=(7, 9)), spots((1, 2), shape=(7, 9))
    finder = pixellist.Finder(mask_sample=picture)
    for kept, other in [((1, 2), (3, 4)), ((3, 4), (1, 2))] * 2:
        picture[:] = spots(kept, shape=(7, 9))
        Image.fromarray(picture).save(tmp_path / "mask.pgm")
        assert points(pixellist.find(image, mask_sample=picture)) == [(*kept, 200)]
        assert points(pixellist.find(image, mask_sample=picture > 0)) == [(*kept, 200)]
        assert points(pixellist.find(image, mask_location=tmp_path / "mask.pgm")) == [(*kept, 200)]
        assert points(pixellist.find(image, reference="fixed", reference_sample=picture)) == [(*other, 200)]
        assert points(finder(image)) == [(1, 2, 200)]


@pytest.mark.parametrize("shape, dtype", [((7, 9), ">u2"), ((7, 9, 3), "u1"), ((7, 9, 3), "<u2")])
def test_a_reference_array_keeps_its_values(shape, dtype):
    image = noise(*shape, dtype=dtype)
    reference = image.copy()
    reference[4, 3] ^= 1
    assert points(pixellist.find(image, reference="fixed", reference_sample=reference, threshold=0)) == [(3, 4, 1)]


def test_find_makes_one_finder_for_equal_keywords(monkeypatch):
    made = []
    monkeypatch.setattr(pixellist._find, "Finder", lambda **keywords: made.append(1) or pixellist.Finder(**keywords))
    for threshold in (11, 12) * 3:
        pixellist.find(spots(), threshold=threshold, mask_sample=spots((1, 2)))
    assert len(made) == 2
    pixellist.find(spots(), min_area=1)
    with pytest.raises(TypeError):
        pixellist.find(spots(), min_area=True)


def test_threads_each_get_their_own_result(where):
    finder = pixellist.Finder(**where)

    def work(x):
        image = spots((x, 3), shape=(8 + x % 2, 32))
        return all(points(finder(image)) == points(pixellist.find(image, **where)) == [(x, 3, 200)] for _ in range(25))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(4)))


def test_other_threads_run_during_a_call():
    """Python is told never to switch threads by itself, so the helper counts only where the lock is released."""
    finder, image = pixellist.Finder(backend="cpu", n_threads=1), noise(1500, 1500)
    ticks, done, interval = [], threading.Event(), sys.getswitchinterval()

    def count():
        while not done.wait(0.0005):
            ticks.append(1)

    sys.setswitchinterval(1000)
    try:
        threading.Thread(target=count).start()
        before = len(ticks)
        finder(image)
        during = len(ticks) - before
    finally:
        done.set()
        sys.setswitchinterval(interval)
    assert during >= 2


def test_forked_workers_can_go_on_finding():
    program = """if True:
        import multiprocessing, numpy, pixellist
        def count(n):
            image = numpy.zeros((1080, 1920), "u1")
            image[5, :n] = 200
            return pixellist.find(image, backend="cpu", n_threads=1).total
        count(1)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(*pool.map(count, range(5)))
    """
    assert run(sys.executable, "-c", program, timeout=60).stdout == "0 1 2 3 4\n"


@pytest.mark.parametrize("first", ["backend='cpu', n_threads=4", "backend='opencl'"])
def test_a_forked_worker_gives_a_result_or_an_error_at_once(opencl, first):
    """The parent has used threads or a device, neither of which a child can go on with."""
    program = f"""if True:
        import multiprocessing, numpy, pixellist
        image = numpy.zeros((1080, 1920), "u1")
        image[5, :3] = 200
        def attempt(number):
            try:
                return [lambda: pixellist.find(image), lambda: finder(image), find_again][number]().total
            except (pixellist.PixelListError, ValueError, OSError) as error:
                return "spawn" if "spawn" in str(error) else error
        def find_again():
            return pixellist.find(image, {first})
        finder = pixellist.Finder({first})
        finder(image), find_again()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(*pool.map(attempt, range(3)))
    """
    plain, *same = run(sys.executable, "-c", program, timeout=120).stdout.split()
    assert plain == "3" and len(same) == 2 and set(same) <= ({"3"} if "cpu" in first else {"3", "spawn"})


def usage():
    class Heap(ctypes.Structure):
        _fields_ = [("counts", ctypes.c_size_t * 10)]

    # Python keeps up to 4096 attribute names that C code has looked up.
    sys._clear_type_cache()
    gc.collect()
    read_heap = ctypes.CDLL(None).mallinfo2
    read_heap.restype = Heap
    counts = read_heap().counts
    return np.array([counts[4] + counts[7], sys.getallocatedblocks(), len(os.listdir("/proc/self/fd"))])


def test_ten_thousand_calls_leak_nothing():
    """One leaked block a call would be 160 kB or more. Every fiftieth call makes a finder, warns or fails."""
    finder, image = pixellist.Finder(backend="cpu"), spots((1, 2), (9, 9))

    def work(n_calls):
        for i in range(n_calls):
            assert len(finder(image).blobs) == len(pixellist.find(image, backend="cpu").points) == 2
            if i % 50 == 0:
                pixellist.table(pixellist.find(image, backend="cpu", mask_sample=image, threshold=i // 50 % 20))
                with warnings.catch_warnings(record=True):
                    warnings.simplefilter("always")
                    pixellist.find(image, backend="cpu", max_points=1)
                for keywords in ({"channel": "red"}, {"treshold": [1]}):
                    try:
                        pixellist.find(image, backend="cpu", **keywords)
                    except (TypeError, ValueError):
                        pass

    work(1000)
    before = usage()
    work(10000)
    heap_bytes, python_blocks, descriptors = usage() - before
    assert heap_bytes < 50000 and python_blocks < 150 and descriptors == 0


def test_a_table_has_a_flat_row_for_each_blob_or_point():
    finder = pixellist.Finder(method="ordered")
    images = [spots((0, 2), (1, 2)), spots(), spots((5, 6), value=150)]
    blobs = pixellist.table(finder(image) for image in images)
    assert isinstance(blobs, np.recarray) and blobs.dtype.names[:3] == ("frame", "x", "y")
    names = ["frame", "x", "y", "area", "sum", "peak", "box_x", "box_y", "box_width", "box_height", "touches_edge"]
    assert blobs[names].tolist() == [
        (0, 0.5, 2, 2, 400, 200, 0, 2, 2, 1, True),
        (2, 5, 6, 1, 150, 150, 5, 6, 1, 1, False),
    ]
    assert np.isnan(blobs["snr"]).all() and not blobs["list_overflowed"].any()

    rows = pixellist.table(map(finder, images), rows="points")
    assert rows[["frame", "x", "y", "value"]].tolist() == [(0, 0, 2, 200), (0, 1, 2, 200), (2, 5, 6, 150)]
    assert np.isnan(rows["noise"]).all() and np.diff(rows["x"][::-1]).tolist() == [-4, -1]
    assert pixellist.table(finder(images[2]))["frame"].tolist() == [0]


def test_a_table_is_in_code_values_as_the_encoder_writes_them(raw):
    image = noise(64, 64) // 32 + 100
    image[20:23, 30:33] += 90
    line = "pixellist smooth=1 background=local auto-threshold=noise method=ordered ! pixellistblobs"
    [record] = records(f"{raw(image)} ! {line}")
    result = pixellist.find(image, smooth=1, background="local", auto_threshold="noise", method="ordered")
    rows = pixellist.table(result, rows="points")
    blobs = pixellist.table([pixellist.find(image, threshold=150), result])
    assert 85 < rows["value"].max() < 95 and result.threshold == record["threshold"]
    assert np.array_equal(result.points["value"], rows["value"]) and np.array_equal(result.point_noise, rows["noise"])
    assert (rows["value"].tolist(), rows["noise"].tolist()) == ([p[2] for p in record["points"]], record["noise"])
    assert blobs["frame"].tolist() == [0, 1] and blobs["peak"][0] == image.max()
    for name in ("sum", "peak", "snr"):
        assert blobs[name][1] == result.blobs[name][0] == pytest.approx(record["blobs"][0][name])


@pytest.mark.parametrize("rows", ["blobs", "points", "tracks"])
def test_pandas_takes_a_table_of_any_length(rows):
    pandas = pytest.importorskip("pandas")
    finder = pixellist.Finder(track=True, min_hits=1)
    full, empty = (pandas.DataFrame(pixellist.table(map(finder, [spots((1, 2))] * n), rows)) for n in (3, 0))
    assert full.groupby("frame")["y"].mean().to_dict() == {0: 2, 1: 2, 2: 2}
    assert empty.empty and empty.dtypes.equals(full.dtypes)


def test_a_table_names_what_is_missing():
    for results, rows, kind, text in [
        ([], "spots", ValueError, '"blobs", "points", "tracks" or "summaries"'),
        ([spots()], "blobs", TypeError, "Item 0 is of type ndarray"),
        ([pixellist.find(spots(), blobs=False)], "blobs", ValueError, 'rows="points"'),
        ([pixellist.find(spots())], "tracks", ValueError, "track=True"),
    ]:
        with pytest.raises(kind, match=re.escape(text)):
            pixellist.table(results, rows)
