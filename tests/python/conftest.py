"""Shared helpers, and results as TAP for Meson."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PIXELLIST_BUILD", ROOT / "build"))
VIPS_MODULE = BUILD / "gst/pixellist/pixellist-vips/libpixellist-vips.so"
outcomes = []
keepers = {}


def pytest_addoption(parser):
    """Explaining a failed comparison needs this option, which went with pytest's terminal output."""
    parser.addoption("--verbose", type=int, default=0)


def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        outcomes.append(report)


def pytest_collectreport(report):
    if not report.passed:
        outcomes.append(report)


def pytest_unconfigure():
    print(f"1..{len(outcomes)}")
    for number, report in enumerate(outcomes, 1):
        name = report.nodeid.replace("#", "")
        skip = f" # SKIP {report.longrepr[2]}" if report.skipped else ""
        print(f"{'not ok' if report.failed else 'ok'} {number} {name}{skip}")
        if report.failed:
            print("\n".join(f"# {line}" for line in str(report.longrepr).splitlines()))


def run(*command, check=True, cwd=None, timeout=300, **environment):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=timeout, cwd=cwd,
        env=os.environ | environment, stdin=subprocess.DEVNULL,
    )
    assert (done.returncode == 0) == check or check is None, done.stdout + done.stderr
    return done


def launch(line, **options):
    return run("gst-launch-1.0", "--no-fault", "-q", *shlex.split(line), **options)


def records(line, encoder="", **options):
    text = launch(f"{line} ! pixellistenc {encoder} ! fdsink", **options).stdout
    return [json.loads(record) for record in text.splitlines()]


def failure(line, wrapper=(), seconds=120, **environment):
    """The first error. gst-launch is not waited for: it can miss one that comes very early."""
    command = ["timeout", str(seconds), *wrapper, "gst-launch-1.0", "--no-fault", "-q", *shlex.split(line)]
    command += ["!", "fakesink"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | environment) as launcher:
        error = next((text for text in launcher.stderr if text.startswith("ERROR: from element")), "")
        launcher.terminate()
    return error


def warnings_of(line):
    done = run("gst-launch-1.0", "--no-fault", *shlex.split(line), "!", "fakesink")
    return [text for text in (done.stdout + done.stderr).splitlines() if "WARNING" in text or "CRITICAL" in text]


def decoded(path):
    return f"filesrc location={shlex.quote(str(path))} ! decodebin ! videoconvert"


def readme_line(source):
    """The README's first launch line, with another source in place of its camera."""
    line = re.search(r"^gst-launch-1.0 v4l2src(.*?)^```", (ROOT / "README.md").read_text(), re.M | re.S)[1]
    return source + line.replace("\\\n", "")


def need_elements(*names):
    for name in names:
        # By itself, --exists denies an element whose version is below GStreamer's, as ours is.
        if run("gst-inspect-1.0", "--exists", "--atleast-version=0.0", name, check=None).returncode != 0:
            pytest.skip(f"No {name} element")


def need_typelib():
    """For a whole file of tests, before it imports what reads pipelines."""
    gi = pytest.importorskip("gi")
    try:
        gi.require_version("GstPixelList", "1.0")
    except ValueError:
        pytest.skip("Built without introspection", allow_module_level=True)


@pytest.fixture(scope="session")
def opencl():
    if launch("videotestsrc num-buffers=0 ! pixellist backend=opencl ! fakesink", check=None).returncode:
        pytest.skip("No OpenCL device")


@pytest.fixture(params=["cpu", "opencl"])
def backend(request):
    if request.param == "opencl":
        request.getfixturevalue("opencl")
    return f"backend={request.param}"


@pytest.fixture
def where(backend):
    """The module's keyword for each back end. A finder that stays alive keeps the device's programs."""
    import pixellist

    keyword = {"backend": backend.partition("=")[2]}
    keepers.setdefault(backend, pixellist.Finder(**keyword))
    return keyword


@pytest.fixture
def gst():
    """The bindings Gst and GstPixelList, ready for use."""
    pytest.importorskip("gi.repository")
    import gi

    gi.require_versions({"Gst": "1.0", "GstPixelList": "1.0"})
    from gi.repository import Gst, GstPixelList

    Gst.init(None)
    return Gst, GstPixelList


@pytest.fixture
def data():
    folder = os.environ.get("PIXELLIST_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("PIXELLIST_TEST_DATA names no folder of captures")
    return Path(folder)


@pytest.fixture
def raw(tmp_path):
    """From 2-D or 3-D arrays to the start of a launch line that plays them."""

    def source(*frames):
        path, first = tmp_path / f"frames{len(list(tmp_path.iterdir()))}.raw", frames[0]
        path.write_bytes(b"".join(frame.tobytes() for frame in frames))
        kind = "rgb" if first.ndim == 3 else {1: "gray8", 2: "gray16-le"}[first.itemsize]
        return (
            f"filesrc location={path} ! rawvideoparse format={kind} width={first.shape[1]} "
            f"height={first.shape[0]} plane-strides=<{first[0].nbytes}> frame-size={first.nbytes}"
        )

    return source
