"""Runs every example of the README and the manual, and checks their links.

An example is a command of a sh block, or a whole block in another language. Each has one check here, which names a
word that only that example has. The files that it names are generated.
"""

import csv
import json
import os
import re
import shlex
import socket
import subprocess
import sys
import time
from typing import NamedTuple

import numpy as np
import pytest
from conftest import BUILD, ROOT, launch, need_elements, need_typelib, records, run
from PIL import Image

PAGES = (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
# These install, build, test or measure. tests/install and the tests of the samples cover them.
SET_UP = ("sudo ", "pip ", "pipx ", "auditwheel ", "dpkg-buildpackage ", "meson ", "tools/", "python3 tests/bench/")


class Example(NamedTuple):
    page: str
    language: str
    code: str


def list_examples():
    for page in PAGES:
        for language, code in BLOCK.findall(page.read_text()):
            if language == "sh":
                commands = code.replace("\\\n", "").splitlines()
                yield from (Example(page.stem, "sh", line) for line in commands if not line.startswith(SET_UP))
            elif language:
                yield Example(page.stem, language, code)
            else:
                assert not re.search(r"^(gst-launch|pixellist|import) ?", code, re.M), f"{page} names no language"


EXAMPLES = list(list_examples())

# The inputs

Y, X = np.mgrid[:96, :128]
PLACES = np.array([(20.5, 30), (64, 70.25), (100, 24)])


def shine(places, peak, sigma=1.5):
    return sum(peak * np.exp(-((X - x) ** 2 + (Y - y) ** 2) / (2 * sigma**2)) for x, y in places)


def expose(light, dtype=np.uint16, noise=2):
    return np.random.default_rng(1).normal(light, noise).round().astype(dtype)


def drift(n_frames, peak):
    """The spots move a pixel a frame to the right, on a slope."""
    return expose([110 + X / 8 + shine(PLACES + (i, 0), peak) for i in range(n_frames)], np.uint8)


SKY = expose(1000 + shine(PLACES, 3000))
FLUX = 3000 * 2 * np.pi * 1.5**2


def cross(n_frames=70):
    """From frame 10 on, a dark box of 30x40 pixels comes down the picture at 4 pixels a frame."""
    light = np.full((n_frames, 240, 320), 130.0)
    for i in range(11, n_frames):
        light[i, max(4 * (i - 20), 0) : 4 * (i - 10), 100:130] = 20
    return expose(light, np.uint8)


def play(frames, path):
    """The start of a launch line that plays grey or RGB frames."""
    frames = np.array(frames, np.uint8)
    frames.tofile(path)
    kind = "rgb" if frames.ndim == 4 else "gray8"
    return f"filesrc location={path} ! rawvideoparse format={kind} width={frames.shape[2]} height={frames.shape[1]}"


def write_video(path, frames):
    encoder = {".mp4": "x264enc ! mp4mux", ".mkv": "avenc_ffv1 ! matroskamux"}[path.suffix]
    need_elements(encoder.split()[0], "avdec_h264")
    source = play(frames, path.with_suffix(".raw"))
    launch(f"{source} ! videoconvert ! video/x-raw,format=I420 ! {encoder} ! filesink location={path}")


def write_fits(path):
    pytest.importorskip("astropy.io.fits").writeto(path, SKY)


def write_night(path):
    path.mkdir()
    for name in ("a.fits", "b.fits"):
        write_fits(path / name)


def write_frames(path):
    path.mkdir()
    for i, frame in enumerate(drift(11, -80)):
        Image.fromarray(frame).save(path / f"frame{i}.png")


def write_blinks(path):
    """The first channel is empty, and in the second two molecules overlap."""
    light = [[100 + 0 * X, 100 + shine([*PLACES, PLACES[0] + (3.5, 0)], 900)]] * 3
    stack = (2 * np.random.default_rng(1).poisson(light)).astype(np.uint16)
    pytest.importorskip("tifffile").imwrite(path, stack, photometric="minisblack", metadata={"axes": "TCYX"})


def write_colloids(path):
    """Twelve dark beads diffuse with a constant of 0.125 px² a frame."""
    starts = np.array([(x, y) for x in range(20, 120, 29) for y in (20, 48, 76)])
    walks = starts + np.random.default_rng(1).normal(0, 0.5, (30, *starts.shape)).cumsum(axis=0)
    write_video(path, expose([150 + shine(places, -80) for places in walks], np.uint8))


INPUTS = {
    "beads.tif": lambda path: pytest.importorskip("tifffile").imwrite(path, drift(6, 100)),
    "sky.fits": write_fits,
    "night/": write_night,
    "frames/": write_frames,
    "stars.png": lambda path: Image.fromarray(SKY.astype(np.int32)).save(path),
    "thermal.png": lambda path: Image.fromarray(expose(7000 + shine(PLACES.round(), 900), np.int32, 0)).save(path),
    "mask.png": lambda path: Image.fromarray(X < 90).save(path),
    "mask.bits": lambda path: np.packbits(np.eye(1024, dtype=bool), axis=1).tofile(path),
    "blinks.ome.tif": write_blinks,
    "colloids.mkv": write_colloids,
    "mouse.mp4": lambda path: write_video(path, cross()),
    "clip.mp4": lambda path: write_video(path, cross()),
    "clip.mkv": lambda path: write_video(
        path, expose([100 + shine([(8 * i - 150, 40)], 80) for i in range(30)], np.uint8, noise=1)
    ),
}


class Reader:
    """Follows an example in a folder of its own, as someone who reads the manual would."""

    def __init__(self, example, folder):
        self.example, self.folder = example, folder
        for name, write in INPUTS.items():
            if name in example.code and not (folder / name).exists():
                write(folder / name)

    def shell(self, camera=None, stand_ins=None):
        """Returns the standard output. The camera's frames come in YUY2, which is what most cameras give."""
        line = self.example.code.replace("gst-launch-1.0", "gst-launch-1.0 --no-fault")
        if camera is not None:
            source = play(camera, self.folder / "camera.raw")
            line = line.replace("v4l2src", f"{source} ! videoconvert ! video/x-raw,format=YUY2")
        for word, stand_in in (stand_ins or {}).items():
            line = line.replace(word, stand_in)
        shim = self.folder / "bin/pixellist"
        shim.parent.mkdir()
        shim.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m pixellist "$@"\n')
        shim.chmod(0o755)
        done = run("bash", "-c", line, cwd=self.folder, PATH=f"{shim.parent}:{os.environ['PATH']}")
        assert "warning" not in (done.stdout + done.stderr).lower() or "max-points" in line
        return done.stdout

    def python(self, **names):
        """Returns the variables that it leaves."""
        exec(self.example.code, names)
        return names

    def c(self, frame="%s", *packages):
        """Returns the standard output. A piece of a program is put into the frame."""
        (self.folder / "example.c").write_text(frame % self.example.code)
        flags = run("pkg-config", "--cflags", "--libs", "gst-pixellist-1.0", *packages,
                    PKG_CONFIG_PATH=f"{BUILD}/meson-uninstalled")
        run("cc", "-Wall", "-Werror", "example.c", "-o", "example", *flags.stdout.split(), cwd=self.folder)
        return run(self.folder / "example", LD_LIBRARY_PATH=f"{BUILD}/gst/pixellist").stdout

    def earlier(self, word):
        """The reader of the example that has this word, in the same folder."""
        [example] = [example for example in EXAMPLES if word in example.code]
        return Reader(example, self.folder)

    def columns(self, file, *names):
        return csv_columns((self.folder / file).read_text(), *names)

    def json_lines(self, file):
        return [json.loads(line) for line in (self.folder / file).read_text().splitlines()]

    def is_marked(self, file):
        """Whether the picture has colours, which the generated frames have not."""
        return np.count_nonzero(np.ptp(np.array(Image.open(self.folder / file).convert("RGB")), axis=2) > 100) > 50


def csv_columns(text, *names):
    return np.array([[float(row[name]) for name in names] for row in csv.DictReader(text.splitlines())])


def assert_at(found, places=PLACES, within=0.1):
    assert np.array(sorted(map(tuple, found))) == pytest.approx(np.array(sorted(map(tuple, places))), abs=within)


def assert_drifting(rows, n_frames):
    """The rows have a frame, an id, x and y."""
    ids = np.unique(rows[:, 1])
    assert ids.tolist() == [1, 2, 3]
    for frame in range(n_frames):
        assert_at(rows[rows[:, 0] == frame, 2:] - (frame, 0))
    assert all(np.ptp(rows[rows[:, 1] == number, 3]) < 0.2 for number in ids)


def centres(blobs):
    return [(blob["x"], blob["y"]) for blob in blobs]


# The checks

CHECKS = {}


def checks(word):
    return lambda check: CHECKS.setdefault(word, check)


@checks("tracks.csv")
def camera_to_tracks(reader, request):
    reader.shell(camera=drift(6, 100))
    assert_drifting(reader.columns("tracks.csv", "frame", "id", "x", "y"), 6)


@checks("beads.csv")
def stack_to_tracks(reader, request):
    pytest.importorskip("matplotlib")
    reader.shell()
    assert_drifting(reader.columns("beads.csv", "frame", "track", "x", "y"), 6)
    assert reader.is_marked("beads.png")


@checks("flux, flux_error")
def array_to_fluxes(reader, request):
    names = reader.python(image=SKY)
    assert_at(zip(names["x"], names["y"]))
    assert names["flux"] == pytest.approx(FLUX, rel=0.01) and (names["flux_error"] > 0).all()


@checks("max-points=4")
def capped_append(reader, request):
    text = reader.shell()
    assert reader.example.code.partition("# ")[2] in text and len(json.loads(text)["points"]) == 4


@checks("frames/")
def folder_to_summaries(reader, request):
    rows = csv_columns(reader.shell(), "sightings", "first_x", "first_y")
    assert rows[:, 0].tolist() == [11] * 3
    assert_at(rows[:, 1:])


@checks("night.parquet")
def files_to_parquet(reader, request):
    parquet = pytest.importorskip("pyarrow.parquet", reason="No pyarrow")
    reader.shell()
    rows = parquet.read_table(reader.folder / "night.parquet").to_pydict()
    assert rows["file"] == ["night/a.fits"] * 3 + ["night/b.fits"] * 3
    assert rows["aperture_flux"] == pytest.approx([FLUX] * 6, rel=0.05)


@checks("pixellist.show")
def open_show_batch_and_link(reader, request):
    pytest.importorskip("pandas")
    pytest.importorskip("matplotlib").use("agg")
    names = reader.python()
    assert_drifting(names["spots"][["frame", "track", "x", "y"]].to_numpy(), 6)
    assert len(names["axes"].images) == 1


@checks("get_result(sample)")
def python_reads_a_pipeline(reader, request):
    need_typelib()
    Gst, _ = request.getfixturevalue("gst")
    source = play(drift(1, 100), reader.folder / "frame.raw")
    pipeline = Gst.parse_launch(f"{source} ! pixellist backend=cpu detect=spots ! pixellistblobs ! appsink name=sink")
    pipeline.set_state(Gst.State.PLAYING)
    sample = pipeline.get_by_name("sink").emit("pull-sample")
    pipeline.set_state(Gst.State.NULL)
    names = reader.python(sample=sample)
    assert_at(zip(names["x"], names["y"]))


@checks("sky.fits")
def fits_to_fits(reader, request):
    pytest.importorskip("matplotlib")
    reader.shell()
    stars = pytest.importorskip("astropy.io.fits").getdata(reader.folder / "stars.fits")
    assert_at(centres(stars))
    assert np.array(stars["aperture_flux"]) == pytest.approx(FLUX, rel=0.05) and reader.is_marked("preview.png")


@checks("reference_sample=dark")
def stars_less_a_dark_frame(reader, request):
    """The dark frame has a hot pixel, and the frame's edge cuts a fourth star."""
    dark = np.full_like(SKY, 100)
    dark[50, 50] = 9000
    assert_at(centres(reader.python(image=SKY + dark + shine([(0, 80)], 3000).astype(np.uint16), dark=dark)["stars"]))


@checks("stars.csv")
def picture_to_stars(reader, request):
    reader.shell()
    assert_at(reader.columns("stars.csv", "x", "y"))
    assert reader.columns("stars.csv", "flux") == pytest.approx(FLUX, rel=0.01)


@checks("molecules.csv")
def overlapping_molecules(reader, request):
    reader.shell()
    rows = reader.columns("molecules.csv", "frame", "x", "y")
    assert len(rows) == 12
    assert_at(rows[rows[:, 0] == 2, 1:], [*PLACES, PLACES[0] + (3.5, 0)])


@checks("histogram2d")
def sharp_picture(reader, request):
    sharp = reader.python()["sharp"]
    assert sharp.shape == (960, 1280) and sharp.sum() == 12 and sharp[238:242, 998:1002].sum() == 3


@checks("pixellist.link(beads)")
def colloid_tracks(reader, request):
    pytest.importorskip("pandas")
    pytest.importorskip("av")
    assert reader.python()["beads"].groupby("track").size().tolist() == [30] * 12


@checks("diffusion.py")
def diffusion_constant(reader, request):
    for name in ("av", "matplotlib", "pandas"):
        pytest.importorskip(name)
    text = reader.shell(stand_ins={"samples/": f"{shlex.quote(sys.executable)} {shlex.quote(str(ROOT))}/samples/"})
    assert float(re.search(r"D = ([\d.]+)", text)[1]) == pytest.approx(0.125 * 0.351**2 * 25, rel=0.25)


@checks("autovideosink")
def live_overlay(reader, request):
    need_elements("pixellistoverlay")
    reader.shell(camera=drift(4, 100), stand_ins={"autovideosink": "pngenc ! multifilesink location=screen%d.png"})
    assert reader.is_marked("screen3.png")


@checks("markers.jsonl")
def markers_beside_glare(reader, request):
    reader.shell(camera=[expose(20 + shine(PLACES, 130, 2.5) + 200 * (abs(Y - 50) < 3), np.uint8)])
    assert_at(centres(reader.json_lines("markers.jsonl")[0]["blobs"]), within=0.2)


@checks("green.jsonl")
def green_tape(reader, request):
    frame = np.full((96, 128, 3), 90)
    frame[20:30, 40:60], frame[60:70, 40:60] = (10, 200, 60), (200, 20, 20)
    reader.shell(camera=[frame])
    assert_at(centres(reader.json_lines("green.jsonl")[0]["blobs"]), [(49.5, 24.5)], 0.5)


@checks("-o mouse.csv")
def animal_track(reader, request):
    pytest.importorskip("av")
    pytest.importorskip("matplotlib")
    reader.shell()
    rows = reader.columns("mouse.csv", "id", "x")
    assert len(rows) > 50 and rows == pytest.approx(np.tile((1, 114.5), (len(rows), 1)), abs=0.9)
    assert reader.is_marked("mouse.png")


@checks('read_csv("mouse.csv")')
def animal_speed(reader, request):
    pytest.importorskip("av")
    pytest.importorskip("pandas")
    reader.earlier("-o mouse.csv").shell(stand_ins={"--preview mouse.png": ""})
    assert reader.python()["speed"].median() == pytest.approx(4, abs=0.2)


@checks("movers.jsonl")
def moving_speck(reader, request):
    reader.shell()
    lists = reader.json_lines("movers.jsonl")
    assert not any(record["blobs"] for record in lists[:18])
    assert_at(centres(lists[-1]["blobs"]), [(82, 40)], 0.3)


@checks("location=objects.csv")
def traffic_summary(reader, request):
    reader.shell()
    [(sightings, speed)] = reader.columns("objects.csv", "sightings", "mean-speed")
    assert sightings > 50 and speed == pytest.approx(4, abs=0.5)


@checks('read_csv("objects.csv")')
def traffic_count(reader, request):
    pytest.importorskip("pandas")
    reader.earlier("location=objects.csv").shell()
    names = reader.python()
    assert (names["down"], names["up"]) == (1, 0)


@checks("thermal.png")
def hot_spots(reader, request):
    assert sorted(json.loads(reader.shell())["points"]) == [[20, 30, 7900], [64, 70, 7900]]


@checks("mask.bits")
def bit_mask(reader, request):
    assert csv_columns(reader.shell(), "x", "y").tolist() == [[i, i] for i in range(1024)]


@checks("profile.csv")
def laser_line(reader, request):
    reader.shell(camera=[expose(10 + 200 * np.exp(-((Y - 30 - X / 4) ** 2) / 6), np.uint8)])
    assert_at(reader.columns("profile.csv", "x", "y"), [(x, 30 + x / 4) for x in range(128)])


@checks('{"frame":0')
def json_record(reader, request):
    frame = np.zeros((1080, 1920))
    frame[20, 10:12] = 250, 201
    [record] = records(f"{play([frame], reader.folder / 'frame.raw')} ! pixellist backend=cpu threshold=200")
    shown = json.loads(reader.example.code)
    assert list(record) == list(shown) and record | {"offset": 0} == shown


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


@checks("tcpserversink")
def records_over_tcp(reader, request):
    frames, n_blobs, areas = csv_columns(read_as_client(reader.example.code), "frame", "blobs-total", "area").T
    assert (np.diff(frames) == 1).all() and (n_blobs == 1).all() and (areas > 1000).all()


@checks("gst_pixel_list_finder_new")
def c_finder(reader, request):
    assert reader.c() == "20.5 30\n"


# The start of a program whose buffer has a list of two points, from the back end that BACKEND names.
C_START = """
#include <gst/pixellist/pixellist.h>
int main (void) {
  guint8 pixels[48][64] = { [30][20] = 250, [30][21] = 200 };
  GError *error = NULL;
  GstVideoInfo info;
  gst_init (NULL, NULL);
  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_GRAY8, 64, 48);
  GstStructure *settings = gst_structure_from_string ("finder, blobs=false, backend=" BACKEND, NULL);
  GstPixelListResult *result =
      gst_pixel_list_finder_find (gst_pixel_list_finder_new (settings, NULL), pixels, &info, NULL);
  GstBuffer *buffer = gst_buffer_new ();
  gst_buffer_add_pixel_list_meta (buffer, result);
"""


@checks("gst_buffer_get_pixel_list_meta")
def c_meta(reader, request):
    assert reader.c('#define BACKEND "cpu"' + C_START + "%s}") == "2 points\n"


@checks("clEnqueueNDRangeKernel")
def c_following_kernel(reader, request):
    request.getfixturevalue("opencl")
    frame = """
#define BACKEND "opencl"
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <gst/pixellist/pixellist-opencl.h>""" + C_START + """
  const char *source = "typedef struct { ushort x, y; int value; } Point;"
      "kernel void add (global const uint *header, global const Point *points, global int *sum) {"
      "  for (uint i = 0; i < header[1]; i++) *sum += points[i].value; }";
  GstPixelListMeta *meta = gst_buffer_get_pixel_list_meta (buffer);
  GstPixelListOpenCL first;
  size_t grid = 1;
  cl_event done;
  cl_int sum = 0;
  if (!gst_pixel_list_result_get_opencl (result, &first))
    return 1;
  cl_program program = clCreateProgramWithSource (first.context, 1, &source, NULL, NULL);
  clBuildProgram (program, 1, &first.device, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel (program, "add", NULL);
  cl_command_queue queue = clCreateCommandQueue (first.context, first.device, 0, NULL);
  cl_mem out = clCreateBuffer (first.context, CL_MEM_COPY_HOST_PTR, sizeof sum, &sum, NULL);
  clSetKernelArg (kernel, 2, sizeof out, &out);
  %s
  clEnqueueReadBuffer (queue, out, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL);
  g_print ("%%d", sum);
  return error != NULL;
}"""
    assert reader.c(frame, "OpenCL") == "450"


@pytest.mark.filterwarnings("error::pixellist.PixelListWarning")
@pytest.mark.parametrize("example", EXAMPLES, ids=[f"{example.page}-{example.language}" for example in EXAMPLES])
def test_an_example_gives_what_the_manual_says(example, tmp_path, monkeypatch, request):
    matching = [check for word, check in CHECKS.items() if word in example.code]
    assert len(matching) == 1, f"This example needs one check:\n{example.code}"
    monkeypatch.chdir(tmp_path)
    matching[0](Reader(example, tmp_path), request)


def test_every_check_has_one_example():
    assert [word for word in CHECKS if sum(word in example.code for example in EXAMPLES) != 1] == []


# The text


def read_prose(page):
    return BLOCK.sub("", page.read_text())


def list_links(page):
    """Each target within the project, with its anchor."""
    for link in re.findall(r"\]\(([^)]+)\)", read_prose(page)):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in list_links(page):
        assert target.exists() and (not anchor or anchor in list_anchors(target)), f"{target}#{anchor}"


def test_every_page_is_in_the_readme_and_every_picture_on_a_page():
    assert set(PAGES[1:]) <= {to for to, _ in list_links(PAGES[0])}
    assert set((ROOT / "docs/pictures").iterdir()) <= {to for page in PAGES for to, _ in list_links(page)}


@pytest.mark.parametrize("suffix", ["", "blobs", "track", "line", "enc", "overlay"])
def test_every_property_is_named(suffix):
    need_elements(f"pixellist{suffix}")
    names = set(re.findall(r"^  ([a-z-]+) *: ", run("gst-inspect-1.0", f"pixellist{suffix}").stdout, re.M))
    named = set(re.findall(r"`([a-z-]+)[`=]", read_prose(ROOT / "docs/elements.md")))
    assert names and names - named <= {"name", "parent", "qos"}
