"""pixellisttrack with nothing set, on frames and timestamps that mislead a simple tracker."""

import csv
import sys

import numpy as np
import pixellist
import pytest
from conftest import ROOT, launch, need_typelib, warnings_of

need_typelib()
sys.path.insert(0, str(ROOT / "tests/score"))
import public  # noqa: E402
from tracks_pipeline import Player  # noqa: E402
from tracks_scenes import add_spots, to_gray8  # noqa: E402

MILLISECOND = 1e6


def spots_at(places, shape=(120, 160)):
    return to_gray8(add_spots(np.zeros(shape), np.reshape(places, (-1, 2)), 230, 1.5))


def discs_at(*discs, shape=(120, 160)):
    """Each is x, y and a radius."""
    y, x = np.indices(shape)
    return 200 * np.any([np.zeros(shape), *(np.hypot(x - a, y - b) <= r for a, b, r in discs)], 0).astype(np.uint8)


def track(frames, **keywords):
    finder = pixellist.Finder(backend="cpu", threshold=60, track=True, **keywords)
    return pixellist.table(map(finder, frames), "tracks")


def play(places, times, framerate, shape=(120, 160)):
    """The rows of tracks, for spots at these places and times in nanoseconds."""
    with Player("pixellist backend=cpu threshold=60 ! pixellistblobs ! pixellisttrack", framerate) as player:
        return pixellist.table([player.play(spots_at(at, shape), pts) for at, pts in zip(places, times)], "tracks")


def assert_whole(rows, n_frames, n_tracks=1):
    assert np.bincount(rows["id"]).tolist() == [0] + [n_frames] * n_tracks


@pytest.mark.parametrize("speed", [0, 0.3, 5, 40, 100])
def test_a_lone_spot_is_followed_from_its_first_frame(speed):
    rows = track(spots_at((20 + speed * i, 200), (480, 640)) for i in range(6))
    assert_whole(rows, 6)
    assert rows["vx"] == pytest.approx(speed, abs=0.15)


@pytest.mark.parametrize("steps", [[18] * 9, [35] + [0] * 8, [12, -15, 20, 0, 0, 18, 18, -18, 3]])
def test_a_spot_that_has_rested_may_dart(steps):
    places = 200 + np.cumsum([0] * 60 + steps)
    assert_whole(track(spots_at((x, 200), (480, 640)) for x in places), len(places))


def test_balls_keep_their_ids_as_they_bounce():
    rng = np.random.default_rng(0)
    along = rng.uniform(0, 600, 8) + np.arange(150)[:, None] * rng.uniform(2, 14, 8)
    paths = np.stack([10 + abs(along % 600 - 300), np.broadcast_to(15 + 28 * np.arange(8), along.shape)], -1)
    assert_whole(track(spots_at(places, (240, 320)) for places in paths), 150, 8)


@pytest.mark.parametrize("offset", [0, 2, 5])
def test_discs_that_cross_come_out_as_themselves(offset):
    rows = track(discs_at((20 + 3 * i, 60, 6), (140 - 3 * i, 60 + offset, 6)) for i in range(40))
    assert sorted(np.sign(rows["vx"][rows["id"] == own]).mean() for own in set(rows["id"])) == [-1, 1]


def test_a_meteor_has_all_its_sightings_among_stars_and_false_spots():
    rng = np.random.default_rng(0)
    stars = np.mgrid[20:620:40, 20:460:110].reshape(2, -1).T
    meteor = {i: (50 + 35 * (i - 20), 50 + 6 * (i - 20)) for i in range(20, 28)}
    places = ([*stars, *rng.uniform(150, 460, (3, 2)), meteor.get(i, (-50, -50))] for i in range(40))
    rows = track(spots_at(own, (480, 640)) for own in places)
    fast = rows[rows["vx"] > 20]
    assert fast["frame"].tolist() == list(meteor) and fast["age"].tolist() == list(range(8))
    assert len(set(fast["id"])) == 1 and fast["vx"] == pytest.approx(35, abs=0.1)


def test_one_that_leaves_does_not_hand_on_its_id():
    leaving = [discs_at((x, 50, 6)) for x in range(100, 168, 4)]
    for n_empty in (3, 4):
        rows = track([*leaving, *[discs_at()] * n_empty, *(discs_at((x, 62, 6)) for x in range(164, 100, -4))])
        assert set(zip(rows["id"], rows["y"])) == {(1, 50), (2, 62)}


def test_a_fragment_does_not_steal_its_bodys_track():
    frames = np.zeros((40, 120, 160), np.uint8)
    for i, frame in enumerate(frames):
        frame[50:70, 30 + i : 60 + i] = frame[58:62, 21 + i : 28 + i] = 200
        frame[59:61, 28 + i : 30 + i] = 0 if 10 <= i < 14 else 200
    rows = track(frames)
    assert_whole(rows[rows["area"] >= 600], 40)


def test_unrelated_star_fields_give_a_warning_and_no_rows(raw):
    rng = np.random.default_rng(0)
    frames = [spots_at(rng.uniform(0, 400, (200, 2)), (400, 400)) for _ in range(8)]
    line = f"{raw(*frames)} ! pixellist backend=cpu threshold=60 ! pixellistblobs ! pixellisttrack"
    assert not list(csv.DictReader(launch(f"{line} ! pixellistenc format=csv rows=tracks ! fdsink").stdout.split()))
    [warning] = warnings_of(line)
    assert "too far" in warning
    with pytest.warns(pixellist.PixelListWarning, match="too far"):
        assert len(track(frames)) == 0


def test_a_flow_is_in_every_velocity():
    rng = np.random.default_rng(0)
    beads = 11 * np.mgrid[-20:15, 1:10].reshape(2, -1).T + rng.uniform(-2, 2, (315, 2))
    rows = track(spots_at(beads + (8 * i, 0)) for i in range(20))
    inside = rows[(rows["x"] > 15) & (rows["x"] < 150)]
    assert len(inside) > 2000 and inside["vx"] == pytest.approx(8, abs=1)


def test_a_time_base_is_not_taken_for_the_frame_rate():
    times = np.cumsum(np.random.default_rng(0).choice([200, 200, 200, 199, 201, 240, 400], 50)) / 6000
    rows = play([(10 + 60 * time, 50) for time in times], times * 1e9, "6000/1")
    assert_whole(rows, 50)
    assert rows["vx"][10:] == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize("framerate", ["30/1", "0/1"])
def test_a_velocity_stays_when_the_camera_slows(framerate):
    times = np.cumsum([1 / 30] * 40 + [1 / 25] * 40)
    rows = play([(10 + 300 * time, 8) for time in times], times * 1e9, framerate, (16, 920))
    assert_whole(rows, 80)
    assert rows["vx"] == pytest.approx(10, abs=0.05)


@pytest.mark.parametrize("framerate, first", [("2000/1", 0), ("0/1", 20)])
@pytest.mark.parametrize("rounding", [0, 1])
def test_times_in_whole_milliseconds_give_the_true_velocity(framerate, first, rounding):
    frames = np.arange(45)
    rows = play([(10 + 3 * i, 50) for i in frames], (frames + rounding) // 2 * MILLISECOND, framerate)
    assert_whole(rows, 45)
    assert rows["vx"][first:] == pytest.approx(3, rel=0.06 if first else 0.001)


FRAMES = np.arange(60)
ODD_TIMES = {
    "bursts": FRAMES // 2 * 80 + FRAMES % 2,
    "bursts of four": FRAMES // 4 * 160 + FRAMES % 4,
    "stall": np.where((FRAMES >= 15) & (FRAMES < 40), 1560 + FRAMES, 40 * FRAMES),
    "zero": np.where(FRAMES == 30, 0, 40 * FRAMES + 5000),
    "future": np.where(FRAMES == 30, 900000, 40 * FRAMES),
}


@pytest.mark.parametrize("name", ODD_TIMES)
@pytest.mark.parametrize("framerate", ["0/1", "25/1"])
@pytest.mark.parametrize("speed, n_spots", [(0, 1), (2, 1), (9, 1), (2, 5)])
def test_ids_hold_through_timestamps_that_are_wrong(name, framerate, speed, n_spots):
    places = [[(10 + speed * i, 10 + 20 * k) for k in range(n_spots)] for i in FRAMES]
    rows = play(places, ODD_TIMES[name] * MILLISECOND, framerate, (120, 560))
    assert_whole(rows, 60, n_spots)
    assert rows["vx"][-1] == pytest.approx(speed, abs=0.1 * speed + 0.01)


@pytest.mark.parametrize("speed", [2, 9])
def test_ids_hold_through_bursts_that_are_real(speed):
    times = ODD_TIMES["bursts"]
    rows = play([(10 + speed * time / 40, 50) for time in times], times * MILLISECOND, "0/1", (120, 560))
    assert_whole(rows, 60)
    assert rows["vx"][-1] == pytest.approx(speed, rel=0.1)


def test_colloids_diffuse_at_their_true_rate():
    pytest.importorskip("pandas")
    import links

    if (stack := public.bulk_water()) is None:
        pytest.skip("PIXELLIST_PUBLIC_DATA names no folder with the colloids")
    constant = links.DIFFUSION_UNIT * links.diffusion_constant(links.track_colloids(stack), np.arange(1, 5))
    assert constant == pytest.approx(0.40, rel=0.05)
