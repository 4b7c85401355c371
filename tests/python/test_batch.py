"""batch gives what a loop over one Finder gives, however many threads share the frames."""

import multiprocessing
import os
import warnings

import numpy as np
import pixellist
import pytest
from PIL import Image
from spot_clips import assert_same_table, make_clip


def loop(frames, rows="blobs", **keywords):
    finder = pixellist.Finder(**keywords)
    return pixellist.table((finder(frame) for frame in frames), rows)


def make_changing_clip(seed):
    """Its spots appear late, vanish, and change their width, so the size is measured again and again."""
    random = np.random.default_rng(seed)
    lengths = random.integers(1, 45, 5)
    sigmas, peaks = (np.repeat(random.choice(values, 5), lengths) for values in ([1, 1.6, 3, 4], [0, 150, 900, 900]))
    return make_clip(lengths.sum(), 9, sigma=sigmas, peak=peaks, seed=seed)


@pytest.mark.filterwarnings("ignore::pixellist.PixelListWarning")
@pytest.mark.parametrize("seed", range(12))
def test_it_gives_what_a_loop_gives(seed):
    frames = make_changing_clip(seed)
    frames = [frames, frames / 7.0, frames.astype(">u2"), frames.astype(np.int32) - 85][seed % 4]
    keywords = {"detect": "spots", "backend": "cpu", "track": seed % 3 > 0, "fit": ["none", "gaussian"][seed % 2]}
    rows = "tracks" if seed % 3 == 2 else "blobs"
    expected = loop(frames, rows, **keywords)
    assert len(expected) > 20
    for n_threads in (1, 2, 7):
        assert_same_table(pixellist.batch(frames, rows=rows, n_threads=n_threads, **keywords), expected)


def test_the_changing_clips_do_change_the_size():
    finder = pixellist.Finder(detect="spots", backend="cpu")
    assert max(len({finder(frame).spot_size for frame in make_changing_clip(seed)}) for seed in range(4)) >= 3


@pytest.mark.parametrize(
    "keywords",
    [
        {"detect": "spots", "aperture": 4},
        {"threshold": 200, "mask_sample": np.arange(96 * 128).reshape(96, 128) % 128 > 40},
        {"threshold": 60, "reference": "fixed", "reference_sample": np.full((96, 128), 100, np.uint16)},
        {"threshold": 60, "reference": "previous"},
        {"background": "running", "auto_threshold": "noise", "track": True},
    ],
)
def test_each_kind_of_setting_gives_the_same(keywords, where):
    frames = make_clip(40, peak=2000)
    expected = loop(frames, **keywords, **where)
    assert len(expected) > 0
    assert_same_table(pixellist.batch(frames, n_threads=3, **keywords, **where), expected)


def test_any_iterable_will_do_even_one_that_fills_one_array():
    frames, keywords = make_clip(40), {"detect": "spots", "backend": "cpu", "n_threads": 4}
    masked = np.ma.MaskedArray(frames, np.broadcast_to(np.arange(128) < 40, frames.shape))

    def camera(source):
        buffer = source[0].copy()
        for frame in source:
            buffer[...] = frame
            yield buffer

    for source in (frames, masked):
        expected = loop(source, **keywords)
        for given in (source, list(source), camera(source)):
            assert_same_table(pixellist.batch(given, **keywords), expected)
    assert len(expected) == 6 * 40
    mixed = [*frames[:5], *frames[5:9, :50], *frames[9:].astype(np.float32)]
    assert_same_table(pixellist.batch(mixed, **keywords), loop(mixed, **keywords))
    assert_same_table(pixellist.batch(frames[0], **keywords), loop(frames[:1], **keywords))
    assert_same_table(pixellist.batch([], **keywords), loop([], **keywords))


def test_only_a_few_frames_are_held():
    frame, n_alive = make_clip(1)[0], [0, 0]

    class Counted(np.ndarray):
        def __del__(self):
            n_alive[0] -= 1

    def frames():
        for _ in range(500):
            n_alive[:] = n_alive[0] + 1, max(n_alive)
            yield frame.view(Counted)

    assert len(pixellist.batch(frames(), detect="spots", backend="cpu", n_threads=2)) == 4500
    assert n_alive[1] <= 20


def test_each_warning_comes_once():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        pixellist.batch(make_clip(50, peak=[0] * 9 + [400] * 41), threshold=200, max_points=5, sigma=3, n_threads=4)
    assert sorted(str(warning.message)[:8] for warning in caught) == ["A settin", "Overflow"]
    assert {warning.filename for warning in caught} == {__file__}


def test_an_error_in_any_frame_is_raised_and_leaves_no_thread():
    frames, n_threads = make_clip(30), len(os.listdir("/proc/self/task"))
    keywords = {"backend": "cpu", "n_threads": 4, "threshold": 200}
    with pytest.raises(ValueError, match="mask_sample: The image is 128x96, but the frames are 128x50"):
        pixellist.batch([*frames, frames[0, :50], *frames], mask_sample=np.ones((96, 128)), **keywords)
    with pytest.raises(TypeError, match="image is of type str"):
        pixellist.batch([*frames, "frame.png"], **keywords)
    with pytest.raises(ZeroDivisionError):
        pixellist.batch((frames[1 // (20 - n)] for n in range(30)), **keywords)
    with pytest.raises(ValueError, match="one colour image"):
        pixellist.batch(np.zeros((96, 128, 3), np.uint8))
    with pytest.raises(TypeError, match="frames is of type int"):
        pixellist.batch(3)
    assert len(os.listdir("/proc/self/task")) <= n_threads


def test_missing_files_are_gaps_for_the_tracks(tmp_path):
    numbers = [n for n in range(30) if n % 7 not in (4, 5)]
    for number in numbers:
        frame = np.zeros((40, 160), np.uint8)
        frame[20:23, 5 + 4 * number : 8 + 4 * number] = 200
        Image.fromarray(frame).save(tmp_path / f"t{number}.png")
    with pytest.warns(pixellist.PixelListWarning):
        rows = pixellist.batch(pixellist.open(tmp_path), rows="tracks", track=True, backend="cpu")
    assert rows["frame"].tolist() == numbers and set(rows["id"]) == {1}
    assert rows["vx"][3:] == pytest.approx(4, abs=0.2)


def count_spots(seed):
    return len(pixellist.batch(make_clip(20, seed=seed), detect="spots", backend="cpu", n_threads=3))


def test_a_forked_worker_may_use_it_too():
    assert count_spots(0) == 180
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(count_spots, [0, 1]).get(60) == [180, 180]
