"""The samples, the benchmark, and every launch line in the manual."""

import json
import re
import sys

import numpy as np
import pytest
from conftest import BUILD, ROOT, launch, need_elements, run
from PIL import Image

# These need a camera, a screen, a GPU or another process.
NOT_HERE = ("v4l2src", "autovideosink", "nvh264dec", "unixfd")
LINES = [
    line
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    for line in re.findall(r"^gst-launch-1.0 (?:.*\\\n)*.*", page.read_text(), re.M)
    if not any(word in line for word in NOT_HERE)
]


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


def test_the_demo_reports_and_draws(tmp_path, backend):
    need_elements("pixellistoverlay")
    demo, picture = BUILD / "samples/pixellist-demo", tmp_path / "out.png"
    text = run(demo, picture, backend).stdout
    assert f"30 frame(s) on the {backend[8:]} back end" in text and re.search(r"frame 0: .*, [56]\d blobs", text)
    assert (np.array(Image.open(picture)) == (0, 255, 64)).all(axis=2).sum() > 5000

    frame = np.zeros((99, 101), np.uint8)
    frame[60, 70] = 90
    Image.fromarray(frame).save(tmp_path / "a = b.png")
    assert "the strongest at (70.00, 60.00)" in run(demo, picture, tmp_path / "a = b.png", backend).stdout
    assert "absent.png" in run(demo, picture, "absent.png", check=False).stderr


def test_a_short_soak_stays_flat(backend):
    assert "10000 frames on" in run(BUILD / "tests/plugin/pixellist-soak", 10000, backend).stdout


def test_the_benchmark_checks_and_times_its_cases(tmp_path):
    run(
        sys.executable, ROOT / "tests/bench/run.py", "--helper", BUILD / "tests/bench/pixellist-bench",
        "--size=small", "--seconds=0.001", "--json", tmp_path / "rows", "options", "cpu",
    )
    timed = {row["who"] for row in json.loads((tmp_path / "rows").read_text()) if row.get("us", 0) > 0}
    assert {"cpu", "cpu otsu", "cpu peaks", "cpu mask", "numpy", "read"} <= timed


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """What the manual's launch lines read."""
    folder = tmp_path_factory.mktemp("manual")
    stars = np.full((48, 64), 1000, np.int32)
    Image.fromarray(stars).save(folder / "dark.png")
    stars[10, 20:22] = 9000
    for name in ("stars", "thermal", "a", "b"):
        Image.fromarray(stars).save(folder / f"{name}.png")
    Image.new("L", (64, 48), 255).save(folder / "mask.png")
    np.packbits(np.eye(1024, dtype=bool), axis=1).tofile(folder / "mask.bits")
    return folder


@pytest.mark.parametrize("line", LINES, ids=range(len(LINES)))
def test_a_launch_line_of_the_manual_gives_output(files, line):
    before = set(files.iterdir())
    done = run("bash", "-c", line.replace("gst-launch-1.0", "gst-launch-1.0 --no-fault"), cwd=files)
    written = [path for path in set(files.iterdir()) - before if path.stat().st_size > 0]
    assert "WARNING" not in done.stdout + done.stderr
    assert written or "total" in done.stdout or "tcpserversink" in line
