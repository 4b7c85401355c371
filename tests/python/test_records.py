"""pixellistenc, and what gst-launch prints."""

import csv
import io
import json
import shutil

import numpy as np
import pixellist
import pytest
from conftest import decoded, failure, launch, need_elements, records, run

FRAME = np.zeros((1080, 1920), np.uint8)
FRAME[20, 10:12] = 250, 201
SMALL = FRAME[:32, :32] // 250 * 100 + (FRAME[:32, :32] > 0) * np.uint8(150)


def text_of(line, encoder, **options):
    return launch(f"{line} ! pixellistenc {encoder} ! fdsink", **options).stdout


def test_the_json_line_is_exact(raw, backend):
    assert text_of(f"{raw(FRAME)} ! pixellist {backend} threshold=200", "") == (
        '{"frame":0,"pts":0,"source":"pixellist0","width":1920,"height":1080,"threshold":200,'
        '"total":2,"stored":2,"overflow":false,"points":[[10,20,250],[11,20,201]],'
        '"time":0,"clock-time":null,"reference-time":null,"offset":0}\n'
    )


def test_csv_rows_are_exact(raw):
    line = f"{raw(0 * SMALL, SMALL)} ! pixellist name=a backend=cpu ! pixellistblobs"
    assert text_of(line, "format=csv") == (
        "frame,pts,source,total,overflow,x,y,value\n"
        "1,40000000,a,2,false,10,20,250\n1,40000000,a,2,false,11,20,150\n"
    )
    assert text_of(line, "format=csv rows=frames").splitlines()[1:] == [
        "0,0,a,0,false,0,false,32,32,127,0,false",
        "1,40000000,a,2,false,1,false,32,32,127,2,false",
    ]
    [blob] = csv.DictReader(io.StringIO(text_of(line, "format=csv rows=blobs")))
    assert [blob[name] for name in ("x", "y", "sum", "box-width")] == ["10.375", "20.0", "400", "2"]


def test_a_frame_without_a_time_says_so(tmp_path):
    (tmp_path / "bits").write_bytes(b"\x80\x01")
    line = f"filesrc location={tmp_path}/bits blocksize=1 ! video/x-bitmask,width=8,height=1,bit-order=msb ! pixellist"
    assert [(record["pts"], record["points"]) for record in records(line)][1] == (None, [[7, 0, 1]])
    assert text_of(line, "format=csv").splitlines()[2] == "1,,pixellist0,1,false,7,0,1"


@pytest.mark.parametrize("encoder, n_header_lines", [("", 0), ("format=csv rows=frames", 1)])
def test_joined_files_give_whole_records(tmp_path, backend, encoder, n_header_lines):
    line = f"concat name=both ! pixellist {backend} ! pixellistenc {encoder} ! {{}}"
    for name, n_frames in (("five", 5), ("two", 2)):
        (tmp_path / name).write_bytes((b"\x80" + bytes(127)) * n_frames)
        line += f" filesrc location={tmp_path / name} blocksize=128"
        line += " ! video/x-bitmask,width=32,height=32,bit-order=msb ! both."
    launch(line.format(f"filesink location={tmp_path}/out"))
    for text in ((tmp_path / "out").read_text(), launch(line.format("fdsink")).stdout):
        rows = text.splitlines()[n_header_lines:]
        frames = [int(row.split(",")[0]) if encoder else json.loads(row)["frame"] for row in rows]
        assert frames == list(range(7)) and "\0" not in text


def test_time_is_what_a_player_shows(tmp_path):
    need_elements("x264enc", "avdec_h264", "qtmux", "qtdemux")
    launch(
        "videotestsrc num-buffers=8 ! video/x-raw,format=I420,framerate=25/1 ! x264enc bframes=2 ! qtmux "
        f"! filesink location={tmp_path}/clip.mp4"
    )
    lists = records(f"{decoded(tmp_path / 'clip.mp4')} ! pixellist backend=cpu", "points=false")
    assert [record["time"] for record in lists[:3]] == [0, 40_000_000, 80_000_000]
    assert lists[0]["pts"] > 0


def test_all_columns_follow_the_standard_ones(raw):
    line = f"{raw(SMALL, SMALL)} ! pixellist backend=cpu ! pixellistblobs"
    for rows in ("points", "blobs", "frames"):
        standard = text_of(line, f"format=csv rows={rows} columns=standard").splitlines()
        longer = text_of(line, f"format=csv rows={rows} columns=all").splitlines()
        assert [row[: len(start) + 1] for row, start in zip(longer, standard)] == [row + "," for row in standard]
        assert list(csv.DictReader(longer))[-1]["time"] == "40000000"


def test_csv_json_and_numpy_have_the_same_columns_of_a_blob(raw):
    line = f"{raw(SMALL)} ! pixellist backend=cpu ! pixellistblobs"
    [row, *_] = csv.DictReader(text_of(line, "format=csv rows=blobs").splitlines())
    blob, table = records(line)[0]["blobs"][0], pixellist.table(pixellist.find(SMALL, backend="cpu"))
    in_numpy = {name.replace("_", "-") for name in table.dtype.names}
    assert {"size", "snr", "track"} < in_numpy <= set(row)
    assert {name for name in in_numpy if not name.startswith("box-")} - {"frame", "snr", "track"} <= set(blob)
    assert float(row["size"]) == blob["size"] == pytest.approx(table["size"][0], abs=1e-6)


@pytest.mark.parametrize("encoder", ["format=csv", "format=jsonl"])
def test_a_record_larger_than_memory_is_written(encoder):
    """Its points take 128 MiB, and its text would take another 230 to 800."""
    line = (
        "videotestsrc pattern=white num-buffers=1 ! video/x-raw,format=GRAY8,width=4096,height=4096 "
        f"! pixellist backend=cpu n-threads=1 max-points=-1 ! pixellistenc {encoder} ! fdsink"
    )
    end = run("bash", "-o", "pipefail", "-c", f"prlimit --data=350000000 gst-launch-1.0 -q {line} | tail -c 150")
    assert "4095,4095,2" in end.stdout


def test_no_frames_still_give_a_header():
    assert text_of("videotestsrc num-buffers=0 ! pixellist", "format=csv").startswith("frame,pts,")


@pytest.mark.parametrize("name", ['a,"b"', "=1+1", "+1", "-1", "@A1", " =1", "x;=1", "a\\b\tc\nd", "étoile"])
def test_names_stay_text(raw, name):
    quoted = name.replace("\\", "\\\\").replace('"', '\\"')
    line = f"{raw(SMALL)} ! pixellist backend=cpu 'name=\"{quoted}\"'"
    [record] = records(line)
    source = record["source"]
    assert source.replace("\\", "") == name.replace("\\", "")
    text = text_of(line, "format=csv rows=frames")
    [row] = csv.DictReader(io.StringIO(text))
    assert row["source"] == ("'" + source if source.strip()[0] in "=+-@" else source)
    assert ";" not in name or '"x;=1"' in text


def test_numbers_are_the_same_in_german(raw, tmp_path):
    if not shutil.which("localedef") or run(
        "localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8", check=None
    ).returncode:
        pytest.skip("Cannot make a German locale")
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8"}
    assert run("/usr/bin/printf", "%.1f", "1", **german).stdout == "1,0"
    line = f"{raw(SMALL)} ! pixellist ! pixellistblobs"
    for encoder in ("", "format=csv rows=blobs"):
        assert "10.375" in text_of(line, encoder, **german) == text_of(line, encoder)


@pytest.mark.parametrize(
    "elements, cause",
    [
        ("pixellistenc format=csv rows=blobs", "Put pixellistblobs"),
        ("pixellistenc format=csv points=false", "points=false"),
        ("pixellistenc rows=frames", "format=csv"),
        ("pixellistblobs connectivity=6", "4 or 8"),
        ("pixellistblobs min-area=5 max-area=4", "max-area=4"),
    ],
)
def test_senseless_options_are_refused(raw, elements, cause):
    assert cause in failure(f"{raw(SMALL)} ! pixellist ! {elements}")


def test_gst_launch_prints_the_overflow(raw, backend):
    line = f"{raw(SMALL, SMALL)} ! pixellist {backend} max-points=1 ! fakesink"
    done = run("gst-launch-1.0", *line.split())
    assert (done.stdout + done.stderr).count("has 2 points, and max-points keeps 1") == 1


def test_the_debug_log_tells_each_decision(opencl):
    line = "videotestsrc pattern=white num-buffers=3 ! video/x-raw,format=GRAY8,width=2048,height=1200"
    line += " ! pixellist"
    logs = {
        backend: launch(f"{line} backend={backend} ! fakesink", GST_DEBUG="pixellist*:5", GST_DEBUG_NO_COLOR="1").stderr
        for backend in ("cpu", "opencl")
    }
    for decision in ("opened the device", "built the program select", "take the input-path", "pinning", "lists grow"):
        assert logs["opencl"].count(decision) >= 1
    for decision in ("using the instruction set", "stages: select", "input-path in-place"):
        assert logs["cpu"].count(decision) == 1


def test_without_a_platform_auto_uses_the_cpu(raw, tmp_path):
    (tmp_path / "vendors").mkdir()
    none = {"OCL_ICD_VENDORS": str(tmp_path / "vendors")}
    assert records(f"{raw(SMALL)} ! pixellist", **none)[0]["total"] == 2
    assert "No OpenCL platform" in failure(f"{raw(SMALL)} ! pixellist backend=opencl", **none)


@pytest.mark.parametrize(
    "size, cause",
    [
        ("width=16400,height=16400", "stores at most 268435456"),
        ("width=16000,height=16000", "Out of memory"),
        ("width=65536,height=1", "65535"),
    ],
)
def test_limits_are_refused_within_bounded_memory_and_time(size, cause):
    line = (
        f"videotestsrc pattern=white num-buffers=1 ! video/x-raw,format=GRAY8,{size} "
        "! pixellist backend=cpu n-threads=1 max-points=-1"
    )
    assert cause in failure(line, ("prlimit", "--as=1500000000", "--cpu=20"))
