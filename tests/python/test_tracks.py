"""pixellisttrack and pixellistline: their quality on short scenes, and tracks as arrays and text."""

import csv
import sys

import numpy as np
import pixellist
import pytest
from conftest import ROOT, failure, launch, need_typelib, records
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

need_typelib()
sys.path.insert(0, str(ROOT / "tests/score"))
import tracks as scores  # noqa: E402
import tracks_scenes as scenes  # noqa: E402
from tracks_pipeline import PERIOD, Player, blobs_by_frame  # noqa: E402

TRACK = "pixellistblobs ! pixellisttrack min-hits=2"


def frames_of_a_spot():
    """It is seen in columns 2, 5 and 8, and then missed."""
    frames = np.zeros((4, 4, 16), np.uint8)
    frames[[0, 1, 2], 1, [2, 5, 8]] = 200
    return frames


@pytest.mark.parametrize("speed, most_changes", [(4, 4), (10, 12)])
def test_crossing_markers_keep_their_ids(speed, most_changes):
    [(changes, share)] = scores.score_markers(speed, [""], range(3))
    assert changes <= most_changes and share >= 0.98


def link_optimally(lists, distance, memory):
    """What trackpy computes: the least sum of squares, where a track without a point costs distance squared."""
    tracks, n_ids = {}, 0
    for frame, blobs in enumerate(lists):
        points, ids = np.c_[blobs["x"], blobs["y"]], np.zeros(len(blobs), int)
        tracks = {track: last for track, last in tracks.items() if frame - last[0] <= memory + 1}
        if tracks:
            costs = np.minimum(cdist([at for _, at in tracks.values()], points), distance) ** 2
            rows, columns = linear_sum_assignment(costs)
            ids[columns] = np.where(costs[rows, columns] < distance**2, np.array(list(tracks))[rows], 0)
        for i in np.flatnonzero(ids == 0):
            ids[i] = n_ids = n_ids + 1
        tracks.update((track, (frame, point)) for track, point in zip(ids, points))
        yield ids


def test_a_random_walk_gets_the_optimal_links():
    line = "pixellist threshold=60 ! pixellistblobs ! pixellisttrack motion=none min-hits=1 max-distance=9 max-missed=3"
    lists = blobs_by_frame(line, scenes.random_walk(0, step=2.5, n_frames=15)).values()
    ours, best = scenes.links_of(blobs["track"] for blobs in lists), scenes.links_of(link_optimally(lists, 9, 3))
    assert len(best) > 5000 and len(ours & best) >= 0.99 * len(best)


@pytest.mark.parametrize("framerate, jitter", [("25/1", 0), ("25/1", 0.2), ("0/1", 0), ("0/1", 0.1)])
def test_ids_hold_when_every_third_frame_is_dropped(framerate, jitter):
    assert scores.score_runners(0, framerate=framerate, jitter=jitter) == 12


def test_a_laser_line_is_found_beside_its_reflection():
    share, error = scores.score_laser("pixellist threshold=30", [0])
    assert share == 1 and error <= 0.03


def test_fine_values_with_noise_are_written_beside_their_track(raw, backend):
    clip = scenes.Runners(0, n_frames=4)
    find = f"pixellist {backend} smooth=1 background=local auto-threshold=noise ! pixellistblobs split=true"
    line = f"{raw(*clip.frames())} ! {find} ! pixellisttrack"
    [blob] = records(line, "points=false")[-1]["blobs"]
    *_, row = csv.DictReader(launch(f"{line} ! pixellistenc format=csv rows=tracks ! fdsink").stdout.splitlines())
    assert (blob["x"], blob["y"]) == pytest.approx(clip.centres[-1, 0], abs=0.05) and blob["track"] == 1
    assert all(float(row[name]) == blob[name] for name in ("x", "y", "area", "sum", "peak", "size", "snr"))


def test_a_dark_line_down_the_rows_is_found_too(backend, raw):
    frame, truth = scenes.laser(1)
    line = f"{raw(255 - frame.T)} ! pixellist {backend} compare=below threshold=225 ! pixellistline axis=rows"
    [record] = records(line, "points=false")
    assert [blob["y"] for blob in record["blobs"]] == list(range(len(truth)))
    assert np.sqrt(np.mean(([blob["x"] for blob in record["blobs"]] - truth) ** 2)) <= 0.03


@pytest.mark.parametrize("times", [range(0, 4 * PERIOD, PERIOD), [None] * 4])
def test_tracks_are_arrays_that_outlive_the_pipeline(backend, times):
    with Player(f"pixellist {backend} ! {TRACK}") as player:
        results = [player.play(frame, pts) for frame, pts in zip(frames_of_a_spot(), times)]
    tracks, blobs = [result.tracks for result in results], [result.blobs for result in results]
    del player, results
    assert [array["track"].tolist() for array in blobs] == [[0], [1], [1], []]
    assert [array[["id", "x", "y", "vx", "vy", "age", "missed", "blob"]].tolist() for array in tracks] == [
        [], [(1, 5, 1, 3, 0, 1, 0, 0)], [(1, 8, 1, 3, 0, 2, 0, 0)], [(1, 11, 1, 3, 0, 3, 1, -1)],
    ]
    assert not tracks[1].flags.writeable


def test_json_has_tracks_only_after_the_tracker(raw, backend):
    source = f"{raw(*frames_of_a_spot())} ! pixellist {backend}"
    lists = records(f"{source} ! {TRACK}")
    assert [[blob["track"] for blob in record["blobs"]] for record in lists] == [[None], [1], [1], []]
    assert lists[0]["tracks"] == []
    assert lists[3]["tracks"] == [{"id": 1, "x": 11.0, "y": 1.0, "vx": 3.0, "vy": 0.0, "age": 3, "missed": 1}]
    plain = records(f"{source} ! pixellistblobs")[2]
    assert "tracks" not in plain and plain["blobs"][0]["track"] is None


def test_csv_has_a_row_for_each_sighting(raw):
    line = f"{raw(*frames_of_a_spot())} ! pixellist name=a backend=cpu ! {TRACK} ! pixellistenc format=csv"

    def rows(options):
        text = launch(f"{line} rows=tracks {options} ! fdsink").stdout
        table = csv.DictReader(text.splitlines())
        return [",".join(value for name, value in row.items() if name != "clock-time") for row in table]

    sightings = [
        "0,0,a,1,false,1,false,1,2.0,1.0,3.0,0.0,0,0,0,,0,1,200,200,0.0,,2,1,1,1",
        "1,40000000,a,1,false,1,false,1,5.0,1.0,3.0,0.0,1,0,40000000,,64,1,200,200,0.0,,5,1,1,1",
        "2,80000000,a,1,false,1,false,1,8.0,1.0,3.0,0.0,2,0,80000000,,128,1,200,200,0.0,,8,1,1,1",
    ]
    assert rows("") == sightings
    guess = "3,120000000,a,0,false,0,false,1,11.0,1.0,3.0,0.0,3,1,120000000,,192,,,,,,,,,"
    assert rows("missed=true") == [*sightings, guess]
    blobs = csv.DictReader(launch(f"{line} rows=blobs columns=all ! fdsink").stdout.splitlines())
    assert [row["track"] for row in blobs] == ["", "1", "1"]


@pytest.mark.parametrize("rows", ["tracks", "summaries"])
def test_rows_of_tracks_need_the_tracker(raw, rows):
    line = f"{raw(*frames_of_a_spot())} ! pixellist backend=cpu ! pixellistblobs ! pixellistenc format=csv rows={rows}"
    assert "pixellisttrack before this element" in failure(line)


def test_summaries_come_when_a_track_ends_and_at_the_end(raw):
    """The first spot ends early. The second is missed before it has its id, and again later."""
    frames = np.zeros((9, 64, 64), np.uint8)
    frames[[0, 1, 2], [4, 8, 12], [3, 6, 9]] = frames[[1, 3, 4, 5, 7, 8], 50, [41, 43, 44, 45, 47, 48]] = 200
    line = f"{raw(*frames)} ! pixellist name=-a backend=cpu ! pixellistblobs ! pixellisttrack max-missed=2"
    assert launch(f"{line} ! pixellistenc format=csv rows=summaries ! fdsink").stdout.splitlines() == [
        "source,id,first-frame,last-frame,first-time,last-time,sightings,first-x,first-y,last-x,last-y,path-length,"
        "mean-speed",
        "\"'-a\",1,0,2,0,80000000,3,3.0,4.0,9.0,12.0,10.0,5.0",
        "\"'-a\",2,1,8,40000000,320000000,6,41.0,50.0,48.0,50.0,7.0,1.0",
    ]


def test_tables_of_tracks_are_what_csv_has(raw):
    frames = list(scenes.random_walk(0, step=1, n_frames=25, n_spots=60))
    line = f"{raw(*frames)} ! pixellist backend=cpu threshold=60 ! pixellistblobs aperture=3 ! pixellisttrack"
    finder = pixellist.Finder(backend="cpu", threshold=60, aperture=3, track=True)
    results = [finder(frame) for frame in frames]
    for rows, missed, order in (("tracks", True, ["frame", "id"]), ("summaries", False, ["id"])):
        text = launch(f"{line} ! pixellistenc format=csv rows={rows} missed={missed} ! fdsink").stdout
        written = sorted(csv.DictReader(text.splitlines()), key=lambda row: [int(row[name]) for name in order])
        table = pixellist.table(results, rows, missed=missed)
        assert len(table) == len(written) > 50 and {"box_x", "aperture_flux", "path_length"} & set(table.dtype.names)
        for name in set(table.dtype.names) - {"blob", "first_time", "last_time"}:
            cells = [row[name.replace("_", "-")] for row in written]
            words = {"": np.nan if table[name].dtype.kind == "f" else 0, "true": 1, "false": 0}
            assert np.allclose(table[name], [float(words.get(cell, cell)) for cell in cells], equal_nan=True), name
    assert len(pixellist.table([], "summaries")) == 0


def test_stats_say_what_was_learnt():
    with Player("pixellist backend=cpu threshold=60 ! pixellistblobs ! pixellisttrack name=track") as player:
        assert player["track"].props.stats["motion"] == "unknown"
        finder = pixellist.Finder(backend="cpu", threshold=60, track=True)
        for i, frame in enumerate(scenes.random_walk(0, step=1.5, n_frames=12, n_spots=200)):
            player.play(frame, i * PERIOD)
            finder(frame)
    stats = player["track"].props.stats
    assert stats["motion"] == "none" and stats["steadiness"] < 0.1 and stats["jolts"] == 0
    assert 1.2 < stats["prediction-error"] < 1.7 and 5 < stats["max-distance"] < 25
    assert all(finder.stats[name] == stats[name] for name in stats.keys())
