"""pixellist.open on videos."""

import sys

import av
import numpy as np
import pytest
from conftest import run
from open_helpers import check, check_cuts, make, open_recording, refuse

from pixellist import PixelListWarning

pytestmark = pytest.mark.filterwarnings("error")

# A ramp that moves, so that lossy frames can be told apart.
GREY = np.array([np.add.outer(np.arange(48), np.arange(64)) + 3 * n for n in range(40)], "u1")


def write(path, frames, codec="ffv1", pixels="gray", given="gray", muxer=None, start=0, **options):
    with open(path, "wb") as file, av.open(file, "w", options=muxer or {}) as video:
        stream = video.add_stream(codec, rate=25, options=options)
        stream.height, stream.width, stream.pix_fmt = *frames[0].shape[:2], pixels
        for number, frame in enumerate(frames, start):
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
