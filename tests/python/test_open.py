"""pixellist.open on pictures and folders, and the recording that it returns."""

import os
import struct
import sys
import zlib

import numpy as np
import pytest
import tifffile
from astropy.io import fits
from open_helpers import check, check_cuts, make, open_recording, refuse
from PIL import Image

from pixellist import PixelListWarning

pytestmark = pytest.mark.filterwarnings("error")

FRAMES = make(12, 20, 30, dtype="u1")


def save(folder, name, frames=FRAMES, numbers=range(1, 999)):
    for number, frame in zip(numbers, frames):
        Image.fromarray(frame).save(folder / name.format(number))
    return folder


def test_a_recording_is_a_sequence(tmp_path):
    np.save(path := tmp_path / "a.npy", FRAMES)
    with open_recording(str(path)) as recording:
        assert (recording.path, recording.files, recording.numbers, recording.fps) == (path, [path], range(12), None)
        assert repr(recording) == f"<Recording '{path}': 12 frames of 30 x 20 uint8, NumPy array>"
        assert np.array_equal(recording, FRAMES) and np.asarray(recording, "f4").dtype == "f4"
        assert np.array_equal(recording[-2], FRAMES[-2]) and recording[np.int64(0)].flags.writeable
        part = recording[2::3][1:]
        assert np.array_equal(part, FRAMES[5::3]) and list(part.numbers) == [5, 8, 11]
        assert np.asarray(recording[:0]).shape == (0, 20, 30)
        assert all(np.array_equal(a, b) for a, b in zip(recording, recording))
        with pytest.raises(IndexError, match="no frame 12"):
            recording[12]
        with pytest.raises(ValueError, match="reversed"):
            recording[::-1]
    with pytest.raises(ValueError, match="is closed"):
        part[0]
    with pytest.raises(TypeError, match="whole number"):
        open_recording(path, channel="red")


def test_no_file_stays_open(tmp_path):
    save(tmp_path, "{}.tif")
    before = len(os.listdir("/proc/self/fd"))
    frames = iter(open_recording(tmp_path)[1:])
    assert len(list(frames)) == 11 and len(os.listdir("/proc/self/fd")) <= before + 1
    del frames
    assert len(os.listdir("/proc/self/fd")) <= before


@pytest.mark.parametrize("ending", ["png", "bmp", "pgm", "gif", "tif"])
def test_a_picture_is_one_frame(tmp_path, ending):
    Image.fromarray(FRAMES[0]).save(path := tmp_path / f"a.{ending}")
    check(path, FRAMES[:1])
    check_cuts(path, FRAMES[:1], 8)
    check(path.rename(tmp_path / "misnamed.jpg"), FRAMES[:1])


def test_grey_as_rgba_is_grey_and_colour_is_rgb(tmp_path):
    Image.fromarray(FRAMES[0]).convert("RGBA").save(path := tmp_path / "a.png")
    check(path, FRAMES[:1])
    Image.fromarray(colour := make(20, 30, 4, dtype="u1")).save(path)
    check(path, [colour[..., :3]])
    refuse(path, "3 channels", channel=3)


@pytest.mark.parametrize("kind, samples", [(0, ()), (2, (3,))])
def test_png_keeps_16_bits(tmp_path, kind, samples):
    frame = make(20, 30, *samples, dtype=">u2")
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in frame))
    chunks = [b"IHDR" + struct.pack(">2I5B", 30, 20, 16, kind, 0, 0, 0), b"IDAT" + rows, b"IEND"]
    body = b"".join(struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks)
    (path := tmp_path / "deep %d.png").write_bytes(b"\x89PNG\r\n\x1a\n" + body)
    check(path, [frame])
    check_cuts(path, [frame], 8)


def test_a_rotation_tag_is_ignored(tmp_path):
    (exif := Image.Exif())[274] = 6
    Image.fromarray(FRAMES[0]).save(tmp_path / "a.jpg", exif=exif)
    assert open_recording(tmp_path / "a.jpg")[0].shape == (20, 30)
    Image.fromarray(FRAMES[0]).save(tmp_path / "a.tif", compression="tiff_lzw", tiffinfo={274: 6})
    check(tmp_path / "a.tif", FRAMES[:1])


@pytest.mark.parametrize("ending", ["gif", "png"])
def test_an_animation_has_many_frames(tmp_path, ending):
    first, *others = map(Image.fromarray, FRAMES)
    first.save(path := tmp_path / f"a.{ending}", save_all=True, append_images=others, duration=40)
    assert check(path, FRAMES).fps == 25
    check_cuts(path, FRAMES)


@pytest.mark.parametrize("name", ["http:", "~", "Zoë 100% [a] *", "concat:a|b"])
def test_a_path_is_only_a_path(tmp_path, name, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkdir(name)
    fits.writeto(tmp_path / name / "a.FITS", FRAMES)
    tifffile.imwrite(tmp_path / name / "a.TIF", FRAMES)
    check(f"{name}/a.FITS", FRAMES)
    check(f"{name}/a.TIF", FRAMES)


@pytest.mark.parametrize("ending", "tif fits fits.gz h5 npy ser png jpg mp4 txt csv bin".split())
def test_a_missing_empty_or_foreign_file_names_itself(tmp_path, ending, capfd):
    with pytest.raises(FileNotFoundError, match=f"a.{ending} does not exist"):
        open_recording(path := tmp_path / f"a.{ending}")
    path.touch()
    refuse(path, "is empty")
    path.write_text("These are notes, and not an image.\n" * 160)
    refuse(path, "is damaged")
    assert capfd.readouterr() == ("", "")


def test_a_missing_library_names_its_package(tmp_path, monkeypatch):
    fits.writeto(tmp_path / "a.fits", FRAMES)
    monkeypatch.setitem(sys.modules, "astropy.io.fits", None)
    with pytest.raises(ImportError, match='a.fits needs astropy. Run "pip install astropy"'):
        open_recording(tmp_path / "a.fits")


def test_a_folder_as_users_save_it(tmp_path):
    save(tmp_path, "Run 2 [a] frame{}.PNG", FRAMES[..., None].repeat(3, -1))
    for name in (".DS_Store", "._Run 2 [a] frame1.PNG", "notes.txt", "Thumbs.db", "broken.tif"):
        (tmp_path / name).write_text("not an image")
    (tmp_path / "old.png").mkdir()
    Image.new("RGB", (50, 40)).save(tmp_path / "preview.png")
    recording = check(tmp_path, FRAMES)
    assert recording.files == [tmp_path / f"Run 2 [a] frame{number}.PNG" for number in range(1, 13)]
    save(tmp_path, "dark{}.png", FRAMES[:2])
    with pytest.warns(PixelListWarning, match="Leaving out 2 of its pictures, such as dark1.png"):
        check(tmp_path, FRAMES)
    check(tmp_path, FRAMES[:2], series="dark#.png")


def test_a_folder_of_fits(tmp_path):
    for number, frame in enumerate(frames := make(11, 20, 30)):
        units = [fits.PrimaryHDU(frame), fits.ImageHDU(~frame, name="ERR")]
        fits.HDUList(units).writeto(tmp_path / f"m31_{number}.fit")
    check(tmp_path, frames)
    check(tmp_path, ~frames, series="ERR")


def test_missing_files_are_gaps(tmp_path):
    numbers = [number for number in range(7, 25) if number % 3]
    with pytest.warns(PixelListWarning, match="lacks 5 of its numbered files: 9, 12, 15, 18, 21") as caught:
        recording = check(save(tmp_path, "frame{}.png", numbers=numbers), FRAMES)
    assert list(recording.numbers) == [number - 7 for number in numbers] and len(caught) == 1


def test_the_numbers_are_the_frames_in_any_step(tmp_path):
    with pytest.warns(PixelListWarning, match="frames are 10 apart|lacks 2 of its numbered files: 40 to 50") as caught:
        assert open_recording(save(tmp_path, "{}.png", numbers=[10, 20, 30, 60])).numbers == [0, 10, 20, 50]
    assert len(caught) == 2


def test_uneven_numbers_only_give_the_order(tmp_path):
    with pytest.warns(PixelListWarning, match="rise unevenly"):
        assert check(save(tmp_path, "{}ms.png", numbers=[0, 33, 67, 100]), FRAMES[:4]).numbers == range(4)


@pytest.mark.parametrize("numbers", [
    [1700000000, 1700000001, 1700000003, 1700000004],
    [120058, 120059, 120100, 120101],
    ["20240131_235958", "20240131_235959", "20240201_000000", "20240201_000002"], ["a", "b", "c", "d"],
])
def test_timestamps_only_give_the_order(tmp_path, numbers):
    assert check(save(tmp_path, "at {}.png", numbers=numbers), FRAMES[:4]).numbers == range(4)


def test_channels_slices_and_positions_in_names(tmp_path):
    stack = make(2, 3, 2, 2, 20, 30, dtype="u1")
    for position, time, z, channel in np.ndindex(stack.shape[:4]):
        name = f"pos{position}_t{time}_z{z}_c{channel + 1}.png"
        Image.fromarray(stack[position, time, z, channel]).save(tmp_path / name)
    refuse(tmp_path, "has 2 series")
    refuse(tmp_path, "has 2 channels", series=1)
    refuse(tmp_path, "2 slices at each of 3 time points", series=1, channel=1)
    check(tmp_path, stack[1, :, 0, 1], series=1, channel=1, z=0)
    check(tmp_path, stack[0, 2, :, 0], series=0, channel=0, time=2)
    check(tmp_path, stack[0, 2:, 1, 0], series=0, channel=0, time=2, z=1)


def test_a_label_that_does_not_repeat_counts_frames(tmp_path):
    check(save(tmp_path, "c{}.png"), FRAMES)


def test_two_series_of_names_are_asked_for(tmp_path):
    save(save(tmp_path, "dapi{}.png"), "gfp{}.png", ~FRAMES)
    refuse(tmp_path, r"0 \(dapi#.png\), 1 \(gfp#.png\)")
    check(tmp_path, ~FRAMES, series=1)


def test_stacks_follow_one_another_unless_they_are_slices(tmp_path):
    stacks = FRAMES.reshape(6, 2, 20, 30)
    for number, stack in enumerate(stacks):
        tifffile.imwrite(tmp_path / f"part{number}.tif", stack)
    check(tmp_path, FRAMES)
    for number, stack in enumerate(stacks):
        tifffile.imwrite(tmp_path / f"part{number}.tif", stack, imagej=True, metadata={"axes": "ZYX"})
    refuse(tmp_path, "2 slices at each of 6 time points")
    check(tmp_path, stacks[:, 1], z=1)
    check(tmp_path, stacks[4], time=4)


def test_a_bad_file_in_a_folder_names_itself(tmp_path):
    refuse(tmp_path, "has no pictures")
    save(tmp_path, "{}.tif", [FRAMES[0], FRAMES[1, :9]])
    refuse(tmp_path, "2.tif has another size than 1.tif")
    tifffile.imwrite(tmp_path / "2.tif", FRAMES)
    refuse(tmp_path, "2.tif has 12 frames")
    (tmp_path / "2.tif").write_text("not an image")
    refuse(tmp_path, "2.tif is damaged")
