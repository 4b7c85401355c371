"""Every launch line and program in the manual."""

import csv
import json
import re
import socket
import subprocess
import time

import numpy as np
import pytest
from conftest import BUILD, ROOT, run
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
