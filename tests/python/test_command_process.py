"""The pixellist command as a process: on a terminal, interrupted, with a full disk, and on a huge stack."""

import os
import pty
import re
import resource
import signal
import subprocess
import sys
import termios
import time

import numpy as np
import pandas
import pixellist
import pytest
from astropy.io import fits
from spot_clips import assert_same_table, make_clip

COMMAND = [sys.executable, "-m", "pixellist", "--backend=cpu"]
CLIP = make_clip(300, 25)
TABLE = pixellist.batch(CLIP, detect="spots", backend="cpu")
ENDINGS = ["csv", "fits", "parquet"]


def read(path):
    if path.suffix == ".fits":
        with fits.open(path, memmap=False) as units:
            units.verify("exception")
            return units[1].data
    table = pandas.read_csv(path, float_precision="round_trip") if path.suffix == ".csv" else pandas.read_parquet(path)
    return table.to_records(index=False)


@pytest.fixture
def output(tmp_path, ending):
    if ending == "parquet":
        pytest.importorskip("pyarrow", reason="No pyarrow")
    return tmp_path / f"out.{ending}"


def make_sparse_stack(path, start, n_frames):
    """Its frames after these first ones are black, and take no room on the disk."""
    with open(path, "wb") as file:
        header = {"descr": "<u2", "fortran_order": False, "shape": (n_frames, *start.shape[1:])}
        np.lib.format.write_array_header_1_0(file, header)
        size = file.tell() + n_frames * start[0].nbytes
        file.write(start.tobytes())
        file.truncate(size)
    return path


def count_kept(text):
    assert "Traceback" not in text
    return int(re.search(r"The ([\d,]+) finished rows are kept", text)[1].replace(",", ""))


def test_a_terminal_gets_a_progress_bar_and_then_the_closing_line(tmp_path):
    np.save(tmp_path / "clip.npy", CLIP)
    terminal, its_end = pty.openpty()
    termios.tcsetwinsize(its_end, (24, 100))
    subprocess.run([*COMMAND, "clip.npy", "-o", "out.csv"], cwd=tmp_path, stderr=its_end, check=True)
    text = os.read(terminal, 65536).decode()
    assert re.search(r"clip.npy: +0%.* 0/300", text) and text.count("\n") == 1
    assert text.rstrip().split("\r")[-1].startswith(f"pixellist: {len(TABLE):,} spots in 300 frames")


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_signal_leaves_the_finished_rows(tmp_path, output, ending):
    number = signal.SIGTERM if ending == "fits" else signal.SIGINT
    stack = make_sparse_stack(tmp_path / "long.npy", CLIP, 2_000_000)
    with subprocess.Popen(
        [*COMMAND, stack, "-o", output], stderr=subprocess.PIPE, text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        # It has read more than its modules and the frames with spots.
        while process.poll() is None and int(open(f"/proc/{process.pid}/io").read().split()[1]) < 100e6:
            time.sleep(0.02)
        process.send_signal(number)
        text = process.communicate(timeout=60)[1]
    assert process.returncode == 128 + number and "Interrupted" in text and count_kept(text) == len(TABLE)
    assert_same_table(read(output), TABLE)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_full_disk_leaves_the_finished_rows(tmp_path, output):
    """A limit on the size of files fails a write as a full disk does."""
    np.save(tmp_path / "clip.npy", CLIP)
    done = subprocess.run(
        [*COMMAND, tmp_path / "clip.npy", "-o", output], capture_output=True, text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_001, 300_001)),
    )
    n_kept = count_kept(done.stderr)
    assert done.returncode == 1 and f"Writing {output} failed" in done.stderr and 900 < n_kept < 7500
    assert_same_table(read(output), TABLE[:n_kept])


def test_standard_output_may_be_full_or_closed(tmp_path):
    np.save(tmp_path / "clip.npy", CLIP)
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, "clip.npy"], cwd=tmp_path, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "No space left" in done.stderr and count_kept(done.stderr) == 0
    with subprocess.Popen([*COMMAND, "clip.npy"], cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as head:
        assert head.stdout.readline().startswith(b"frame,x,y,")
        head.stdout.close()
        assert head.stderr.read() == b"" and head.wait() == 128 + signal.SIGPIPE


def test_a_large_stack_takes_little_memory(tmp_path):
    """That is 1.7 GB, with as many threads as a large machine has."""
    stack = make_sparse_stack(tmp_path / "large.npy", make_clip(4, 400, (2048, 2048)), 200)
    words = [*COMMAND, stack, "--n-threads=64", "--fit=gaussian", "--track", "--preview=out.png", "-o", "out.csv"]
    # A child starts with its parent's peak, so a small program stands between them.
    program = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:]); print(r.getrusage(-1).ru_maxrss)"
    done = subprocess.run([sys.executable, "-c", program, *words], cwd=tmp_path, capture_output=True, text=True)
    assert "400 tracks in 200 frames" in done.stderr and int(done.stdout) * 1024 < 500e6


@pytest.mark.parametrize(
    "module, words, package",
    [("astropy", "-o out.fits", "astropy"), ("pyarrow", "-o out.parquet", "pyarrow"),
     ("matplotlib", "--preview out.png", "matplotlib"), ("tifffile", "stack.tif", "tifffile")],
)
def test_a_missing_library_names_its_pip_install(tmp_path, module, words, package):
    np.save(tmp_path / "clip.npy", CLIP[:1])
    (tmp_path / "stack.tif").write_bytes(b"II*\0" + bytes(100))
    program = f"import sys; sys.modules['{module}'] = None; import pixellist.__main__"
    command = [sys.executable, "-c", program, "--backend=cpu", "clip.npy", *words.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and f'Run "pip install {package}"' in done.stderr and "Traceback" not in done.stderr
