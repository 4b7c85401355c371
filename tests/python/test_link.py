"""pixellist.link: the tables that it takes, and how good its links are with nothing set."""

import sys

import numpy as np
import pixellist
import pytest
from conftest import ROOT
from pixellist import PixelListWarning, link

sys.path.insert(0, str(ROOT / "tests/score"))
import link_scenes as scenes  # noqa: E402
import public  # noqa: E402

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def walk():
    return scenes.to_table(scenes.walk(np.random.default_rng(0), 20, 12, 0.5, spacing=100))


def share_whole(truth, **keywords):
    return scenes.share_with_one_id(truth, link(truth.rows, **keywords))


def test_every_kind_of_table_gives_the_same_ids(walk):
    pandas, astropy_table = pytest.importorskip("pandas"), pytest.importorskip("astropy.table")
    ids, frame = link(walk.rows), pandas.DataFrame(walk.rows)
    assert ids.dtype == np.int64 and scenes.share_with_one_id(walk, ids) == 1
    for rows in (
        frame, frame.set_index(frame.index[::-1]), frame.to_records(), frame.convert_dtypes(), frame.astype("f4"),
        frame.to_dict("list"), frame.assign(z=7), astropy_table.Table(walk.rows),
        {name: values.astype(">f8") for name, values in walk.rows.items()},
        walk.rows | {"frame": walk.rows["frame"].astype("u1")}, walk.rows | {"frame": walk.rows["frame"] - 2**40},
    ):
        assert np.array_equal(link(rows), ids)


@pytest.mark.parametrize("unit", [1e-9, 0.35, 1e6])
def test_rows_may_come_in_any_order_and_unit(walk, unit, rng):
    order = rng.permutation(len(walk.rows["x"]))
    rows = {name: values[order] for name, values in walk.rows.items()}
    rows |= {"x": (rows["x"] - 5000) * unit, "y": rows["y"] * unit}
    assert share_whole(walk._replace(rows=rows)) == share_whole(walk._replace(rows=rows), max_distance=4 * unit) == 1


def test_a_row_without_a_place_gets_no_id(walk):
    pandas = pytest.importorskip("pandas")
    expected, bad = link(walk.rows), np.isin(np.arange(240), [100, 131])
    expected[bad] = 0
    for name in ("x", "y", "frame"):
        values = walk.rows[name]
        for column in (
            np.where(bad, np.nan, values), np.where(bad, np.inf, values), np.ma.array(values, mask=bad),
            pandas.Series(values).convert_dtypes().mask(bad),
        ):
            assert np.array_equal(link(walk.rows | {name: column}), expected)


def test_a_wild_place_spoils_no_other_row(walk):
    expected = link(walk.rows)
    walk.rows["x"][[70, 90]], expected[[70, 90]] = (1e300, -1e30), 0
    assert np.array_equal(link(walk.rows), expected)


def test_empty_and_tiny_tables():
    assert link({"frame": [], "x": [], "y": []}).shape == link(pixellist.table([])).shape == (0,)
    assert link({"frame": [0], "x": [np.nan], "y": [1], "z": [1]}).tolist() == [0]
    assert link({"frame": [4], "x": [1], "y": [1]}, min_hits=1).tolist() == [1]
    assert link({"frame": [0, 1, 2], "x": [1, 1, 1], "y": [1, 1, 1]}).tolist() == [1, 1, 1]
    assert link({"frame": [0, 1, 2], "x": [0, 50, 100], "y": [1, 1, 1]}).tolist() == [1, 1, 1]
    assert link({"frame": [0, 0, 1, 1], "x": [0, 50, 51, 1], "y": [0, 9, 9, 0]}, min_hits=2).tolist() == [1, 2, 2, 1]


def test_duplicates_get_tracks_of_their_own(walk):
    rows = {name: np.tile(values, 2) for name, values in walk.rows.items()}
    ids = link(rows)
    assert ids.all() and len(set(zip(rows["frame"], ids))) == len(ids)
    assert len(set(zip(rows["spot"], ids))) == 40


@pytest.mark.parametrize("keywords", [{}, {"max_distance": 1e9}, {"max_distance": 1e9, "motion": "none"}])
def test_a_heap_of_equal_rows_does_not_run_away(keywords):
    frames = np.repeat(np.arange(4), 20000)
    ids = link({"frame": frames, "x": np.ones(len(frames)), "y": np.ones(len(frames))}, min_hits=1, **keywords)
    assert len(set(zip(frames, ids))) == len(ids)


def test_a_missing_frame_is_a_gap():
    frames = np.array([0, 1, 2, 3, 9, 10, 11, 40, 41, 42])
    rows = {"frame": frames, "x": 3.0 * frames, "y": np.zeros(10)}
    assert link(rows).tolist() == [1] * 7 + [2] * 3
    assert link(rows, max_missed=4).tolist() == [1] * 4 + [2] * 3 + [3] * 3
    with pytest.warns(PixelListWarning, match="20 frames apart.*max-missed"):
        assert not link(rows | {"frame": 20 * np.arange(10)}).any()


def test_a_distance_that_is_set_is_a_limit():
    rows = {"frame": range(8), "x": [0, 0, 0, 0, 30, 30, 30, 30], "y": [0] * 8}
    assert link(rows, max_distance=30).tolist() == [1] * 8
    assert link(rows, max_distance=29).tolist() == [1] * 4 + [2] * 4


@pytest.mark.parametrize(
    "change, keywords, error, words",
    [
        ({"x": [1, 2]}, {}, ValueError, "differ in length"),
        ({"x": ["a"] * 240}, {}, TypeError, '"x" must hold real numbers'),
        ({"y": np.ones((240, 2))}, {}, ValueError, "one number for each row"),
        ({"frame": np.arange(240) / 24}, {}, ValueError, "whole numbers"),
        ({}, {"max_dist": 3}, TypeError, 'Did you mean "max_distance"'),
        ({}, {"threshold": 3}, TypeError, "no keyword"),
        ({}, {"min_hits": 0}, ValueError, "out of range"),
        ({}, {"motion": "brownian"}, ValueError, '"auto"'),
    ],
)
def test_mistakes_are_named(walk, change, keywords, error, words):
    with pytest.raises(error, match=words):
        link(walk.rows | change, **keywords)


@pytest.mark.parametrize("rows", [{"t": [0], "x": [0], "y": [0]}, np.zeros((3, 3)), None])
def test_a_missing_column_is_named(rows):
    with pytest.raises(ValueError, match='lacks "frame"'):
        link(rows)


@pytest.mark.parametrize("n_axes, step", [(2, 1), (2, 3), (3, 3)])
def test_a_random_walk_is_linked_nearly_as_well_as_at_the_best_distance(rng, n_axes, step):
    truth = scenes.to_table(scenes.walk(rng, 300, 20, step, n_axes=n_axes))
    best = scenes.jaccard(truth, link(truth.rows, motion="none", max_distance=5 * step, max_missed=0))
    assert scenes.jaccard(truth, link(truth.rows)) >= best - 0.02 > 0.9


def test_depth_tells_spots_apart(rng):
    paths = scenes.walk(rng, 50, 20, 0.3, n_axes=3) % (1, 1, np.inf)
    paths[..., 2] = np.arange(50) * 20 + rng.normal(0, 0.3, (20, 50))
    assert share_whole(scenes.to_table(paths)) == 1


@pytest.mark.parametrize("disorder", [1, 3, 20])
def test_a_flow_is_not_linked_to_the_wrong_beads(rng, disorder):
    truth = scenes.flow(rng, disorder)
    assert scenes.jaccard(truth, link(truth.rows)) >= (1 if disorder < 5 else 0.995)


@pytest.mark.parametrize("n_slow, n_fast, speed", [(1, 1, 30), (3, 2, 30), (50, 5, 25), (300, 1, 15), (300, 20, 40)])
def test_slow_and_fast_movers_keep_their_ids(rng, n_slow, n_fast, speed):
    truth = scenes.slow_and_fast(rng, n_slow, n_fast, speed)
    is_fast = truth.rows["spot"] > n_slow
    ids = link(truth.rows)
    fast_links = public.list_links(truth.rows["frame"], truth.rows["spot"] * is_fast)
    share_made = len(fast_links & public.list_links(truth.rows["frame"], ids)) / len(fast_links)
    assert share_made >= (0.99 if n_fast < 10 else 0.9)
    assert scenes.jaccard(truth, ids) >= 0.99


@pytest.mark.parametrize("n_spots", [2, 10, 100, 2000])
def test_jolts_change_no_id(rng, n_spots):
    jolts = {1: (9, 9), 20: (35, -20), 30: (15, 0), 31: (-15, 0)}
    truth = scenes.jolted(rng, n_spots, jolts)
    assert scenes.jaccard(truth, link(truth.rows)) >= (1 if n_spots <= 100 else 0.995)


@pytest.mark.parametrize("n_spots", [1, 100])
@pytest.mark.parametrize("period, n_lit", [(2, 1), (3, 2), (4, 1)])
def test_a_blinking_spot_has_one_id_for_all_its_sightings(rng, n_spots, period, n_lit):
    time = np.arange(40)[:, None]
    paths = scenes.walk(rng, n_spots, 40, 0.2, spacing=200) + time[..., None]
    assert share_whole(scenes.to_table(paths, (time + rng.integers(0, period, n_spots)) % period < n_lit)) == 1


@pytest.mark.parametrize("n_spots", [10, 250, 3000])
def test_unrelated_frames_give_a_warning_and_no_tracks(rng, n_spots):
    with pytest.warns(PixelListWarning, match="too far"):
        assert not link(scenes.unrelated(rng, n_spots).rows).any()


@pytest.mark.parametrize("speed", [0, 10])
def test_one_spot_is_followed_among_many_false_ones(rng, speed):
    paths = rng.uniform(0, 600, (100, 40, 2))
    paths[:, :1] = scenes.circle(rng, 1, 100, speed, 600) + rng.normal(0, 0.3, (100, 1, 2))
    with pytest.warns(PixelListWarning, match="new in each"):
        ids = link(scenes.to_table(paths).rows).reshape(100, 40)
    assert (ids[:, 0] == 1).mean() >= 0.97 and np.count_nonzero(ids[:, 1:]) <= 2


def test_tracks_start_anew_after_a_cut(rng):
    paths = np.vstack([scenes.walk(rng, 200, 20, 0.3, spacing=60) for _ in range(2)])
    ids = link(scenes.to_table(paths).rows).reshape(40, 200)
    assert np.isin(ids[20:], ids[19]).mean() < 0.02 and (ids[21:] == ids[-1]).mean() > 0.95 and ids[21:].all()


@pytest.mark.parametrize("read, least", [(public.yeast, 0.955), (public.muscle_cells, 0.82), (public.crowd, 0.955)])
def test_public_sets_are_linked_well(read, least):
    if not (truth := read()):
        pytest.skip("PIXELLIST_PUBLIC_DATA names no folder with this set")
    assert scenes.jaccard(truth, link(truth.rows)) >= least


def test_a_table_of_blobs_is_linked_through_merges_as_a_finder_links_it():
    y, x = np.indices((120, 160))
    frames = [(np.hypot(x - 20 - 3 * i, y - 60) <= 6) | (np.hypot(x - 140 + 3 * i, y - 64) <= 6) for i in range(40)]
    finder = pixellist.Finder(backend="cpu", track=True, min_hits=1)
    blobs = pixellist.table(map(finder, frames))
    assert set(blobs["track"]) == {0, 1, 2} and np.array_equal(link(blobs), blobs["track"])
    blobs["x"] *= 0.1
    blobs["y"] *= 0.1
    assert link(blobs).all()
