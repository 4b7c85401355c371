"""pixellist.open on FITS, SER, HDF5 and .npy files."""

import gzip
import struct
import sys

import h5py
import numpy as np
import pytest
import tifffile
from astropy.io import fits
from conftest import run
from open_helpers import check, check_cuts, make, open_recording, refuse

pytestmark = pytest.mark.filterwarnings("error")

FRAMES = make(6, 20, 30)


@pytest.mark.parametrize("dtype", ["u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"])
def test_fits_keeps_its_type(tmp_path, dtype):
    fits.writeto(tmp_path / "cube.FIT", frames := make(3, 20, 30, dtype=dtype))
    check(tmp_path / "cube.FIT", frames)


def test_fits_is_scaled_and_blank_is_nan(tmp_path):
    unit = fits.PrimaryHDU(stored := make(20, 30, dtype="i2"))
    unit.header.update(BSCALE=0.5, BZERO=100, BLANK=int(stored[3, 4]))
    unit.writeto(tmp_path / "scaled.fits")
    check(tmp_path / "scaled.fits", [np.where(stored == stored[3, 4], np.nan, stored * 0.5 + 100).astype("f4")])


@pytest.mark.parametrize("name", ["plain.fits", "gzipped.fits.gz", "tiled.fits.fz"])
def test_a_fits_cube_may_be_compressed_or_cut(tmp_path, name, capfd):
    units = [fits.PrimaryHDU(), fits.CompImageHDU(FRAMES.copy())] if name.endswith("fz") else [fits.PrimaryHDU(FRAMES)]
    fits.HDUList(units).writeto(path := tmp_path / name)
    check(path, FRAMES)
    assert check_cuts(path, FRAMES, 15) >= (4 if name == "plain.fits" else 0)
    assert capfd.readouterr() == ("", "")


def test_the_science_image_needs_no_choice_but_two_do(tmp_path):
    units = [fits.ImageHDU(frame, name=name) for frame, name in zip(FRAMES, ["ERR", "SCI", "DQ", "SCI"])]
    table = fits.BinTableHDU.from_columns([fits.Column("x", "E", array=[1])])
    fits.HDUList([fits.PrimaryHDU(FRAMES[0, :5, :6]), *units[:3], table]).writeto(one := tmp_path / "one.fits")
    assert check(one, FRAMES[1:2]).description == "FITS, extension 2"
    check(one, FRAMES[:1], series="err")
    refuse(one, "no image in extension 4", series=4)
    fits.HDUList([fits.PrimaryHDU(), *units]).writeto(two := tmp_path / "two.fits")
    refuse(two, r"--series N.*2 \(SCI\).*4 \(SCI\)")
    check(two, FRAMES[3:4], series=4)
    table.writeto(tmp_path / "table.fits")
    refuse(tmp_path / "table.fits", "has no image")


def test_axes_of_length_one_are_dropped(tmp_path):
    fits.writeto(tmp_path / "radio.fits", FRAMES[None, :, None])
    check(tmp_path / "radio.fits", FRAMES)
    np.save(tmp_path / "keras.npy", FRAMES[..., None])
    check(tmp_path / "keras.npy", FRAMES)


def ser_header(shape, colour=0, order=0, bits=12):
    count, height, width = shape[:3]
    return b"LUCAM-RECORDER" + struct.pack("<7i136x", 0, colour, order, width, height, bits, count)


@pytest.mark.parametrize("order, dtype, words", [(0, "<u2", "little-endian"), (1, ">u2", "big-endian")])
def test_ser_has_the_byte_order_of_the_usual_programs(tmp_path, order, dtype, words):
    frames = np.where(FRAMES > 60000, 3000, 100).astype(dtype)
    ticks = 638 * 10**15 + np.arange(6, dtype="<i8") * 200_000
    path = tmp_path / "Jupiter.SER"
    path.write_bytes(ser_header(frames.shape, 0, order) + frames.tobytes() + ticks.tobytes())
    recording = check(path, frames)
    assert (recording.description, recording.fps) == (f"SER, {words}", 50)
    assert check_cuts(path, frames) == 5


def test_ser_in_colour(tmp_path):
    path, colour = tmp_path / "Mars.ser", make(3, 20, 30, 3, dtype="u1")
    mosaic = colour[..., 0]
    for number, stored, expected in [(100, colour, colour), (101, colour[..., ::-1], colour), (8, mosaic, mosaic)]:
        path.write_bytes(ser_header(stored.shape, number, bits=8) + stored.tobytes())
        recording = check(path, expected)
    assert (recording.description, recording.fps) == ("SER, 8-bit, RGGB mosaic", None)


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_ser_gives_frames_from_the_file_or_an_error_that_names_it(tmp_path, seed):
    random, path = np.random.default_rng(seed), tmp_path / "damaged.ser"
    whole = ser_header(FRAMES.shape) + FRAMES.tobytes() + np.arange(6, dtype="<i8").tobytes()
    edges = [0, 1, -1, 8, 9, 16, 17, 100, 101, 600, 65535, 65536, 2**31 - 1, -(2**31)]
    outcomes = set()
    for _ in range(400):
        damaged = bytearray(whole)
        for field in random.integers(0, 7, random.integers(0, 4)):
            struct.pack_into("<i", damaged, 14 + 4 * field, random.choice(edges))
        for place in random.choice([*range(42), *range(-48, 0)], random.integers(0, 3)):
            damaged[place] = random.integers(256)
        path.write_bytes(damaged[: random.choice([len(whole), len(whole), 200, 178, 40, random.integers(len(whole))])])
        try:
            with open_recording(path) as recording:
                assert sum(frame.nbytes for frame in recording) <= path.stat().st_size
                assert recording.fps is None or 0 < recording.fps < np.inf
            outcomes.add("read")
        except ValueError as error:
            assert path.name in str(error)
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_ser_without_its_count(tmp_path):
    (tmp_path / "stopped.ser").write_bytes(ser_header((0, 20, 30)) + FRAMES.tobytes())
    check(tmp_path / "stopped.ser", FRAMES)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", [">u2", "f4"])
def test_npy_in_either_order(tmp_path, order, dtype, monkeypatch):
    monkeypatch.setattr("pixellist._files._npy.BATCH_BYTES", 5000)
    path = tmp_path / "array.npy"
    for shape in [(20, 30), (20, 30, 3), (5, 20, 30, 3), (5, 20, 30)]:
        np.save(path, np.asarray(array := make(*shape, dtype=dtype), order=order))
        check(path, expected := array if shape[0] == 5 else array[None])
    check_cuts(path, expected)


def test_unnamed_axes_are_time_and_whatever_is_asked_for(tmp_path):
    np.save(path := tmp_path / "array.npy", stack := make(5, 2, 20, 30))
    refuse(path, "5 time points")
    check(path, stack[:, 1], channel=1)
    check(path, stack[:, 0], channel=0)
    check(path, stack[:, 1], z=1)
    check(path, stack[3], time=3)
    np.save(path, np.moveaxis(stack, 1, -1))
    refuse(path, "2 channels")
    check(path, stack[:, 1], channel=1)


@pytest.mark.parametrize("array", [np.array([[{}]]), np.arange(5), np.zeros((0, 9, 9)), np.zeros((9, 9), complex)])
def test_npy_must_hold_images(tmp_path, array):
    np.save(tmp_path / "other.npy", array)
    refuse(tmp_path / "other.npy", "Save images of real numbers")


def test_hdf5_finds_the_stack_among_its_datasets(tmp_path):
    with h5py.File(path := tmp_path / "scan.h5", "w") as file:
        file.create_dataset("entry/data", data=FRAMES.astype(">u2"), compression="gzip")
        file.update(mask=FRAMES[0], places=np.zeros((9000, 2)), times=np.arange(6), title="beads")
    assert check(path, FRAMES).description == "HDF5, dataset entry/data"
    check_cuts(path, FRAMES, 8)
    with h5py.File(path, "a") as file:
        file.update(dark=FRAMES[:5] // 2, link=h5py.SoftLink("/dark"))
    refuse(path, r"0 \(dark\), 1 \(entry/data\)")
    check(path, FRAMES, series="/entry/data")
    check(path, FRAMES[:5] // 2, series=0)
    check(path, FRAMES[:5] // 2, series="link")


def test_gzip_of_something_else_is_refused(tmp_path):
    (tmp_path / "notes.fits.gz").write_bytes(gzip.compress(b"not an image" * 500))
    refuse(tmp_path / "notes.fits.gz", "damaged")


READ_MUCH = """
import re, sys
import pixellist
for path in sys.argv[1:]:
    recording = pixellist.open(path)
    assert len(recording) == 2500 and all(frame.shape == (2048, 2048) for frame in recording[::50]), path
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def test_stacks_of_20_gb_take_little_memory(tmp_path):
    """The files are sparse. 400 MB of each is read, from its start to its end."""
    shape = (2500, 2048, 2048)
    cards = dict(SIMPLE=True, BITPIX=16, NAXIS=3, NAXIS1=2048, NAXIS2=2048, NAXIS3=2500, BZERO=32768)
    for name, header in [("big.fits", fits.Header(cards).tostring().encode()), ("big.ser", ser_header(shape))]:
        with open(tmp_path / name, "wb") as file:
            file.write(header)
            file.truncate(len(header) + -(-2 * 2500 * 2048**2 // 2880) * 2880)
    np.lib.format.open_memmap(tmp_path / "big.npy", "w+", "u2", shape)
    tifffile.imwrite(tmp_path / "big.tif", shape=shape, dtype="u2", bigtiff=True)
    with h5py.File(tmp_path / "big.h5", "w") as file:
        file.create_dataset("data", shape, "u2")
    paths = list(tmp_path.iterdir())
    try:
        assert int(run(sys.executable, "-c", READ_MUCH, *paths).stdout) < 250_000
    finally:
        for path in paths:
            path.unlink()
