"""The samples, the benchmark, and every launch line and program in the manual."""

import csv
import json
import re
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
from conftest import BUILD, ROOT, launch, need_elements, run
from PIL import Image

# These need a camera, a screen, a GPU or another process, or other files run them on real captures.
NOT_HERE = ("v4l2src", "autovideosink", "nvh264dec", "unixfd", "stars.csv", "movers.jsonl", "objects.csv")
PAGES = (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
LINES = [
    line
    for page in PAGES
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
    assert f"30 frame(s) on the {backend[8:]} back end" in text
    # The scene has 40 spots, of which a few touch.
    assert re.search(r"frame 4: \d+ points, (3[6-9]|4[01]) blobs, (3[6-9]|40) tracks", text)
    assert (np.array(Image.open(picture).convert("RGB")) == (0, 255, 64)).all(axis=2).sum() > 500

    frame = np.zeros((99, 101), np.uint8)
    frame[60, 70] = 90
    Image.fromarray(frame).save(tmp_path / "a = b.png")
    assert "the strongest at (70.00, 60.00)" in run(demo, picture, tmp_path / "a = b.png", backend).stdout
    assert ", 0 blobs" in run(demo, picture, tmp_path / "a = b.png", backend, "min-area=99", "min-hits=1").stdout
    assert "absent.png" in run(demo, picture, "absent.png", check=False).stderr


def test_a_short_soak_stays_flat(backend):
    soak = BUILD / "tests/plugin/pixellist-soak"
    assert "10000 frames on" in run(soak, "-p", "/plain", 10000, backend).stdout
    assert run(soak, "-p", "/local", "-p", "/running", 2000, backend).stdout.count("2000 frames on") == 2
    assert "2000 frames on" in run(soak, "-p", "/objects", 2000, backend).stdout


def test_the_benchmark_checks_and_times_its_cases(tmp_path):
    run(
        sys.executable, ROOT / "tests/bench/run.py", "--helper", BUILD / "tests/bench/pixellist-bench",
        "--size=small", "--seconds=0.001", "--rounds=1", "--json", tmp_path / "rows",
        "options", "cpu", "blobs", "shapes", "uneven",
    )
    timed = {row["who"] for row in json.loads((tmp_path / "rows").read_text()) if row.get("us", 0) > 0}
    assert {"cpu", "cpu otsu", "cpu peaks", "cpu mask", "numpy", "read"} <= timed
    assert {"cpu blobs", "cpu CSV", "cpu steps", "cpu blobs, 4", "cpu split", "SEP", "MOG2"} <= timed


def test_the_benchmark_keeps_the_median_round_of_each_case(tmp_path):
    run(
        sys.executable, ROOT / "tests/bench/run.py", "--helper", BUILD / "tests/bench/pixellist-bench",
        "--seconds=0.001", "--json", tmp_path / "rows", "floors",
    )
    rows = [row for row in json.loads((tmp_path / "rows").read_text()) if row["who"].startswith("cpu")]
    assert len(rows) == 5
    assert all(len(row["rounds_us"]) == 3 and row["us"] == sorted(row["rounds_us"])[1] for row in rows)


@pytest.fixture
def files(tmp_path):
    """What the manual's launch lines read."""
    stars = np.full((48, 64), 1000, np.int32)
    Image.fromarray(stars).save(tmp_path / "b.png")
    stars[30, 20:22] = 9000
    for name in ("stars", "thermal", "a"):
        Image.fromarray(stars).save(tmp_path / f"{name}.png")
    Image.new("L", (64, 48), 255).save(tmp_path / "mask.png")
    np.packbits(np.eye(1024, dtype=bool), axis=1).tofile(tmp_path / "mask.bits")
    return tmp_path


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def csv_columns(text, *names):
    return [tuple(float(row[name]) for name in names) for row in csv.DictReader(text.splitlines())]


def check_ball(text, files):
    lists = json_lines(text)
    assert [len(record["blobs"]) for record in lists] == [1, 1, 1]
    assert (lists[0]["blobs"][0]["x"], lists[0]["blobs"][0]["y"]) == pytest.approx((160, 120), abs=1)


def check_cap(text, files):
    [record] = json_lines(text)
    assert (record["total"], record["stored"], record["overflow"], len(record["points"])) == (76800, 4, True, 4)


def check_star_picture(text, files):
    green = (np.array(Image.open(files / "found.png")) == (0, 255, 64)).all(axis=2)
    assert np.argwhere(green).tolist() == [[30, 20], [30, 21]]


def check_fluxes(text, files):
    [star] = csv_columns((files / "fluxes.csv").read_text(), "x", "y", "aperture-flux")
    assert star == pytest.approx((20.5, 30, 16000), abs=0.01)


def check_motion(text, files):
    first, *later = json_lines(text)
    assert first["no-reference"] and len(later) == 4
    for record in later:
        values = [value for _, _, value in record["points"]]
        assert min(values) < -20 and max(values) > 20 and min(map(abs, values)) > 20


def check_hot_spot(text, files):
    assert [record["points"] for record in json_lines(text)] == [[[20, 30, 9000]]]


def check_comparison(text, files):
    assert [record["total"] for record in json_lines(text)] == [48 * 64 - 2]


def check_bit_mask(text, files):
    assert csv_columns(text, "x", "y") == [(i, i) for i in range(1024)]


def check_network(text, files):
    rows = csv_columns(text, "frame", "blobs-total", "area")
    assert rows and all(n_blobs == 1 and area > 1000 for _, n_blobs, area in rows)
    assert [frame for frame, _, _ in rows] == [rows[0][0] + i for i in range(len(rows))]


# From a word that only one line has to the check of what that line gives.
CHECKS = {
    "num-buffers=3": check_ball, "found.png": check_star_picture, "max-points=4": check_cap,
    "reference=previous": check_motion, "thermal.png": check_hot_spot, "b.png": check_comparison,
    "mask.bits": check_bit_mask, "tcpserversink": check_network, "fluxes.csv": check_fluxes,
}


def read_as_client(line):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    with subprocess.Popen(["bash", "-c", line.replace("port=5000", f"port={address[1]}")], stdout=subprocess.PIPE):
        for _ in range(3000):
            with socket.socket() as client:
                if client.connect_ex(address) == 0:
                    return client.makefile().read()
            time.sleep(0.02)
    pytest.fail("The server never listened")


@pytest.mark.parametrize("line", LINES, ids=range(len(LINES)))
def test_a_launch_line_of_the_manual_gives_the_right_output(files, line):
    [check] = [check for word, check in CHECKS.items() if word in line]
    line = line.replace("gst-launch-1.0", "gst-launch-1.0 --no-fault")
    if check is check_network:
        check(read_as_client(line), files)
        return
    done = run("bash", "-c", line, cwd=files)
    assert "WARNING" not in done.stdout + done.stderr or check is check_cap
    check(done.stdout, files)


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def moving_spot(n_frames):
    """A round spot at (20.5 + frame, 30) on a noisy slope."""
    y, x = np.mgrid[:96, :128]
    random = np.random.default_rng(1)
    return [
        random.normal(30 + x / 4 + 210 * np.exp(-((x - 20.5 - frame) ** 2 + (y - 30) ** 2) / 18), 1).astype(np.uint8)
        for frame in range(n_frames)
    ]


def test_the_readmes_camera_line_gives_tracks(raw, tmp_path):
    """A file stands in for the camera, in the format that most of them give."""
    line = code_blocks(ROOT / "README.md", "sh")[0]
    camera = raw(*moving_spot(6)).replace("<", "'<").replace(">", ">'") + " ! videoconvert ! video/x-raw,format=YUY2"
    done = run("bash", "-c", line.replace("v4l2src", f"--no-fault {camera}"), cwd=tmp_path)
    assert "WARNING" not in done.stdout + done.stderr
    rows = csv_columns((tmp_path / "tracks.csv").read_text(), "frame", "id", "x", "y")
    assert np.array(rows) == pytest.approx(np.array([(frame, 1, 20.5 + frame, 30) for frame in range(6)]), abs=0.1)


@pytest.mark.parametrize("code", [code for page in PAGES for code in code_blocks(page, "python")], ids=lambda _: "")
def test_a_python_snippet_of_the_manual_finds_the_spot(gst, raw, code):
    """Each starts from an image, a stack or a pipeline's sample, and ends with positions in x and y."""
    pytest.importorskip("pandas")
    Gst, stack = gst[0], moving_spot(5)
    pipeline = Gst.parse_launch(f"{raw(stack[0])} ! pixellist backend=cpu ! pixellistblobs ! appsink name=sink")
    pipeline.set_state(Gst.State.PLAYING)
    names = {"image": stack[0], "stack": stack, "sample": pipeline.get_by_name("sink").emit("pull-sample")}
    pipeline.set_state(Gst.State.NULL)
    exec(code, names)
    assert (names["x"].mean(), names["y"].mean()) == pytest.approx((20.5, 30), abs=0.1)
    if ".link(" in code:
        assert names["spots"]["track"].tolist() == [1] * 5
    elif "stack" in code:
        assert names["blobs"]["track"].tolist() == [0, 0, 1, 1, 1]


def test_the_manuals_c_program_finds_its_blob(tmp_path):
    [code] = code_blocks(ROOT / "docs/python.md", "c")
    (tmp_path / "find.c").write_text(code)
    flags = run("pkg-config", "--cflags", "--libs", "gst-pixellist-1.0", PKG_CONFIG_PATH=f"{BUILD}/meson-uninstalled")
    run("cc", "-Wall", "-Werror", "find.c", "-o", "find", *flags.stdout.split(), cwd=tmp_path)
    assert run(tmp_path / "find", LD_LIBRARY_PATH=f"{BUILD}/gst/pixellist").stdout == "20.5 30\n"
