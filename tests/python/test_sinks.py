"""The encoder's text in the sinks that people use: with nothing to write, in rotating files, and when stopped."""

import csv
import re
import shlex
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from conftest import launch, need_elements, readme_line, run

CSV = "pixellist backend=cpu ! pixellistblobs ! pixellistenc format=csv rows=blobs"
BLACK = f"videotestsrc pattern=black is-live=true ! video/x-raw,format=GRAY8,framerate=100/1 ! {CSV}"
BALL = "videotestsrc pattern=ball num-buffers=250 ! video/x-raw,format=GRAY8,width=64,height=64,framerate=25/1"


@contextmanager
def running(line, **options):
    with subprocess.Popen(["gst-launch-1.0", "--no-fault", "-q", *shlex.split(line)], **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("It never happened")


def frames_in(text):
    return [int(row["frame"]) for row in csv.DictReader(text.splitlines())]


def test_a_tcp_server_outlives_frames_with_no_rows():
    with socket.create_server(("127.0.0.1", 0)) as free:
        host, port = free.getsockname()
    with running(f"{BLACK} ! tcpserversink host={host} port={port}") as server, socket.socket() as client:
        wait_until(lambda: client.connect_ex((host, port)) == 0)
        time.sleep(0.5)
        assert server.poll() is None
        server.terminate()
        assert frames_in(client.makefile().read()) == []


def test_shared_memory_outlives_frames_with_no_rows(tmp_path):
    need_elements("shmsink")
    text = tmp_path / "read.csv"
    with running(f"{BLACK} ! shmsink socket-path=socket", cwd=tmp_path) as writer:
        wait_until((tmp_path / "socket").exists)
        with running(f"shmsrc socket-path=socket ! filesink buffer-mode=unbuffered location={text}", cwd=tmp_path):
            wait_until(lambda: text.exists() and text.read_text())
            time.sleep(0.5)
            assert writer.poll() is None
            assert re.fullmatch(r"frame,.*\n", text.read_text())


def test_files_of_a_limited_size_take_frames_with_no_rows(tmp_path):
    source = BLACK.replace("is-live=true", "num-buffers=20")
    launch(f"{source} ! multifilesink next-file=max-size location={tmp_path}/%d.csv")
    [file] = tmp_path.iterdir()
    assert re.fullmatch(r"frame,.*\n", file.read_text())


def test_files_rotate_by_time_and_each_has_its_header(tmp_path):
    launch(f"{BALL} ! {CSV} ! multifilesink next-file=max-duration max-file-duration=3000000000 location={tmp_path}/%d")
    files = [frames_in(path.read_text()) for path in sorted(tmp_path.iterdir())]
    assert len(files) == 4 and sum(files, []) == list(range(250))


def test_the_readmes_line_keeps_its_rows_when_it_is_killed(tmp_path):
    camera = "videotestsrc pattern=ball is-live=true ! video/x-raw,format=GRAY8,width=160,height=120,framerate=10/1"
    file = tmp_path / "tracks.csv"
    with running(readme_line(camera), cwd=tmp_path):
        wait_until(lambda: file.exists() and file.read_text().count("\n") > 1)
    # A filesink with its usual buffer would have written nothing before it had 64 KiB.
    assert file.stat().st_size < 30000 and file.read_text().endswith("\n") and frames_in(file.read_text())


def test_an_accurate_seek_gives_the_rows_of_its_segment(tmp_path):
    pytest.importorskip("gi")
    launch(f"{BALL} ! matroskamux ! filesink location={tmp_path}/ball.mkv")
    program = f"""if True:
        import gi
        gi.require_version("Gst", "1.0")
        from gi.repository import Gst
        Gst.init([])
        pipeline = Gst.parse_launch("filesrc location=ball.mkv ! matroskademux ! {CSV} ! fdsink sync=false")
        pipeline.set_state(Gst.State.PAUSED)
        pipeline.get_state(Gst.CLOCK_TIME_NONE)
        flags, at = Gst.SeekFlags.FLUSH | Gst.SeekFlags.ACCURATE, Gst.SeekType.SET
        assert pipeline.seek(1, Gst.Format.TIME, flags, at, Gst.SECOND, at, 3 * Gst.SECOND)
        pipeline.set_state(Gst.State.PLAYING)
        pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR)
        pipeline.set_state(Gst.State.NULL)
    """
    rows = csv.DictReader(run(sys.executable, "-c", program, cwd=tmp_path).stdout.splitlines())
    assert [int(row["pts"]) for row in rows] == list(range(10**9, 3 * 10**9, 40 * 10**6))
