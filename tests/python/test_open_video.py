"""pixellist.open on videos."""

import sys

import av
import numpy as np
import pixellist
import pytest
from conftest import run
from open_helpers import check, check_cuts, make, open_recording, refuse
from spot_clips import assert_same_table, make_clip

from pixellist import PixelListWarning

pytestmark = pytest.mark.filterwarnings("error")

# A ramp that moves, so that lossy frames can be told apart.
GREY = np.array([np.add.outer(np.arange(48), np.arange(64)) + 3 * n for n in range(40)], "u1")


def write(path, frames, codec="ffv1", pixels="gray", given="gray", muxer=None, start=0, numbers=None, **options):
    with open(path, "wb") as file, av.open(file, "w", options=muxer or {}) as video:
        stream = video.add_stream(codec, rate=25, options=options)
        stream.height, stream.width, stream.pix_fmt = *frames[0].shape[:2], pixels
        for number, frame in zip(numbers or range(start, start + len(frames)), frames):
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(frame), format=given)
            picture.pts = number
            video.mux(stream.encode(picture))
        video.mux(stream.encode())
    return path


@pytest.mark.parametrize("ending", ["mkv", "avi"])
def test_lossless_video_is_exact(tmp_path, ending):
    path = write(tmp_path / f"file:a %d é.{ending}", frames := make(14, 21, 35, dtype="u1"))
    assert check(path, frames).fps == 25
    assert check_cuts(path, frames, 12) > 10


@pytest.mark.parametrize("name, codec, pixels", [("a.mkv", "ffv1", "gray"), ("a.mp4", "libx264", "yuv420p")])
def test_tracks_go_by_the_timestamps_where_frames_were_dropped(tmp_path, name, codec, pixels):
    numbers = [n for n in range(40) if n % 9 not in (5, 6)]
    frames = np.zeros((len(numbers), 32, 192), np.uint8)
    for frame, number in zip(frames, numbers):
        frame[14:18, 6 + 4 * number : 10 + 4 * number] = 220
    recording = open_recording(write(tmp_path / name, frames, codec, pixels, numbers=numbers))
    assert recording.times.tolist() == [40_000_000 * number for number in numbers]
    assert recording[4:7].times.tolist() == [160_000_000, 280_000_000, 320_000_000]

    keywords = {"threshold": 128, "track": True, "backend": "cpu"}
    rows = pixellist.batch(recording, rows="tracks", **keywords)
    assert rows["frame"].tolist() == list(range(len(numbers))) and set(rows["id"]) == {1}
    assert rows["vx"][3:] == pytest.approx(4, abs=0.2)
    (summary,) = pixellist.batch(recording[2:], rows="summaries", **keywords)
    assert (summary["first_time"], summary["last_time"]) == (80e6, 1560e6)
    assert summary["mean_speed"] == pytest.approx(4, abs=0.05)

    options = ["--detect=pixels", "--threshold=128", "--rows=summaries"]
    _, line = run(sys.executable, "-m", "pixellist", recording.path, *options).stdout.splitlines()
    assert [float(cell) for cell in line.split(",")[:5]] == [1, 0, len(numbers) - 1, 0, 1560e6]


@pytest.mark.parametrize("step", [1, 2])
def test_a_steady_video_is_tracked_as_its_array_is(tmp_path, step):
    recording = open_recording(write(tmp_path / "a.mkv", make_clip(40), pixels="gray16le", given="gray16le"))[::step]
    keywords = {"detect": "spots", "track": True, "rows": "tracks", "backend": "cpu"}
    rows, expected = pixellist.batch(recording, **keywords), pixellist.batch(np.asarray(recording), **keywords)
    expected["frame"] *= step
    assert len(rows) > 40
    assert_same_table(rows, expected)


def test_deep_video_stays_deep(tmp_path):
    check(write(tmp_path / "deep.mkv", frames := make(4, 21, 35), pixels="gray16le", given="gray16le"), frames)
    ten_bits = open_recording(write(tmp_path / "ten.mkv", GREY[:2] | 255, pixels="gray10le"))[0]
    assert ten_bits.dtype == np.uint16 and 1020 <= ten_bits.min() <= ten_bits.max() <= 1023


@pytest.mark.parametrize("name, codec", [
    ("a.mp4", "libx264"), ("a.mkv", "libx264"), ("a.avi", "libx264"), ("a.ts", "libx264"), ("a.h264", "libx264"),
    ("a.avi", "mpeg4"), ("a.mpg", "mpeg2video"), ("a.webm", "libvpx"),
])
def test_grey_in_yuv_is_grey_and_any_frame_can_be_sought(tmp_path, name, codec, capfd):
    path = write(tmp_path / name, GREY, codec, "yuv420p", g="9", bf="2")
    capfd.readouterr()
    recording = open_recording(path)
    frames = np.asarray(recording)
    assert frames.shape == GREY.shape and np.abs(frames.mean((1, 2)) - GREY.mean((1, 2))).max() < 1.4
    for number in np.random.default_rng(1).integers(-40, 40, 15):
        assert np.array_equal(recording[number], frames[number])
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_cut_video_says_so(tmp_path, name, capfd):
    path = write(tmp_path / name, make(30, 48, 64, dtype="u1"), "libx264", "yuv420p", g="9", bf="2",
                 muxer={"movflags": "frag_keyframe"} if name == "a.mp4" else {})
    capfd.readouterr()
    assert check_cuts(path, np.asarray(open_recording(path)), 12) > 15
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name, codec", [("a.ts", "libx264"), ("a.y4m", "wrapped_avframe"), ("a.flv", "flv")])
def test_a_cut_shows_also_where_the_container_has_no_length(tmp_path, name, codec):
    path = write(tmp_path / name, make(80, 48, 64, dtype="u1"), codec, "yuv420p")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 | 1])
    refuse(path, "cut short")


def test_ffmpeg_prints_nothing(tmp_path):
    """In this process pytest would catch what is logged."""
    path = write(tmp_path / "a.mkv", make(30, 48, 64, dtype="u1"), "libx264", "yuvj420p")
    path.write_bytes(path.read_bytes()[:-9000])
    program = "import sys, pixellist; pixellist.open(sys.argv[1])[3]"
    assert run(sys.executable, "-c", program, path).stderr == ""


def test_a_trimmed_video_counts_only_the_frames_that_it_shows(tmp_path):
    """The five frames before time 0 are stored, since the others need them."""
    frames = np.asarray(open_recording(write(tmp_path / "trimmed.mp4", GREY, "libx264", "yuv420p", start=-5)))
    assert frames.mean((1, 2)) == pytest.approx(GREY[5:].mean((1, 2)), abs=1.4)


def test_colour_that_starts_black_stays_colour(tmp_path):
    frames = make(12, 20, 30, 3, dtype="u1")
    frames[:7] = 0
    path = write(tmp_path / "fade.mkv", frames, pixels="bgr0", given="rgb24")
    check(path, frames)
    check(path, frames[..., 2], channel=2)
    lossy = open_recording(write(tmp_path / "fade.mp4", frames, "libx264", "yuv420p", "rgb24"))
    assert np.asarray(lossy).shape == frames.shape


def test_a_flash_of_colour_in_grey_is_kept_and_reported(tmp_path):
    frames = GREY[..., None].repeat(3, -1)
    frames[3, 5, 5, 0] = 255
    with pytest.warns(PixelListWarning, match="frame 3 has colour") as caught:
        check(write(tmp_path / "flash.mkv", frames, pixels="bgr0", given="rgb24"), frames.max(-1))
    assert len(caught) == 1


def test_a_playlist_is_not_followed(tmp_path):
    write(tmp_path / "part.mkv", GREY)
    (tmp_path / "list.mkv").write_text("ffconcat version 1.0\nfile part.mkv\n")
    refuse(tmp_path / "list.mkv", "not in a format")
