"""The samples and the benchmark."""

import json
import re
import sys

import numpy as np
from conftest import BUILD, ROOT, launch, run


def test_the_embedding_application_answers_overflow():
    assert run(BUILD / "samples/embed").stdout.splitlines() == [
        "above 190: 64 of 260 points, from x=191",
        "above 220: 64 of 140 points, from x=221",
        "above 250: 20 of 20 points, from x=251",
    ]


def test_a_reader_needs_no_opencl():
    for program in ("samples/embed", "gst/pixellist/libgstpixellist-1.0.so"):
        assert "OpenCL" not in run("ldd", BUILD / program).stdout


def test_the_inspecting_element_follows_a_scale(raw):
    frame = np.zeros((64, 64), np.uint8)
    frame[20, 10:12] = 250, 200
    line = f"{raw(frame)} ! pixellist ! videoscale ! video/x-raw,width=32,height=32 ! pixellistinspect"
    assert launch(f"{line} ! fakesink").stdout == "2 points, the brightest 250 at (4.75, 9.75)\n"


def test_the_demos_clip_has_forty_tracks(tmp_path):
    run(sys.executable, ROOT / "samples/make_clip.py", tmp_path / "clip.npy")
    done = run(BUILD / "python/pixellist", tmp_path / "clip.npy", "--rows=summaries", "--backend=cpu")
    # A few spots touch.
    assert re.search(r"and 4[0-2] tracks in 30 frames", done.stderr)
    assert sum(row.split(",")[1:3] == ["0", "29"] for row in done.stdout.splitlines()) >= 38


def test_a_short_soak_stays_flat(backend):
    soak = BUILD / "tests/plugin/pixellist-soak"
    assert "10000 frames on" in run(soak, "-p", "/plain", 10000, backend).stdout
    assert run(soak, "-p", "/local", "-p", "/running", 2000, backend).stdout.count("2000 frames on") == 2
    assert run(soak, "-p", "/spots", "-p", "/objects", 2000, backend).stdout.count("2000 frames on") == 2


def test_the_benchmark_checks_and_times_its_cases(tmp_path):
    run(
        sys.executable, ROOT / "tests/bench/run.py", "--helper", BUILD / "tests/bench/pixellist-bench",
        "--size=small", "--seconds=0.001", "--rounds=1", "--json", tmp_path / "rows",
        "options", "cpu", "blobs", "shapes", "uneven",
    )
    timed = {row["who"] for row in json.loads((tmp_path / "rows").read_text()) if row.get("us", 0) > 0}
    assert {"cpu", "cpu otsu", "cpu peaks", "cpu mask", "numpy", "read"} <= timed
    assert {"cpu blobs", "cpu CSV", "cpu steps", "cpu blobs, 4", "cpu split", "SEP", "MOG2"} <= timed


def test_the_benchmark_checks_and_times_whole_jobs(tmp_path):
    run(
        sys.executable, ROOT / "tests/bench/run.py", "--helper", BUILD / "tests/bench/pixellist-bench",
        "--size=small", "--seconds=0.001", "--rounds=1", "--json", tmp_path / "rows", "threads", "auto", "long_batch",
    )
    timed = {row["who"] for row in json.loads((tmp_path / "rows").read_text()) if row.get("us", 0) > 0}
    assert {"cpu blobs", "cpu threads blobs", "cpu threads", "200 frames"} <= timed


def test_the_benchmark_keeps_the_median_round_of_each_case(tmp_path):
    run(
        sys.executable, ROOT / "tests/bench/run.py", "--helper", BUILD / "tests/bench/pixellist-bench",
        "--seconds=0.001", "--json", tmp_path / "rows", "floors",
    )
    rows = [row for row in json.loads((tmp_path / "rows").read_text()) if row["who"].startswith("cpu")]
    assert len(rows) == 7
    assert all(len(row["rounds_us"]) == 3 and row["us"] == sorted(row["rounds_us"])[1] for row in rows)
