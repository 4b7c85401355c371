"""Masks and references, as people save them."""

import io
import os
import struct
import wave
import zlib

import numpy as np
import pytest
from conftest import VIPS_MODULE, decoded, failure, launch, records, run, warnings_of
from PIL import Image

if not VIPS_MODULE.exists():
    pytest.skip("Built without libvips", allow_module_level=True)

RNG = np.random.default_rng(5)
OPEN = RNG.random((37, 101)) < 0.5
WHITE = np.full(OPEN.shape, 255, np.uint8)
Y, X = np.mgrid[:37, :101]
SHAPES = (np.hypot(X - 30, Y - 18) < 13) | (abs(X - 75) + abs(Y - 15) < 12)
SAME = "backend=cpu reference=fixed compare=below threshold=1 max-points=0"
ROLES = ["mask-location", "reference=fixed reference-location"]


def kept_by(raw, path, backend="backend=cpu"):
    [record] = records(f"{raw(WHITE)} ! pixellist {backend} method=ordered 'mask-location={path}'")
    return [point[1::-1] for point in record["points"]]


def save(array, path, mode=None, **options):
    try:
        Image.fromarray(array).convert(mode).save(path, **options)
    except (KeyError, OSError, ValueError) as error:
        pytest.skip(f"Pillow cannot write it: {error}")
    return path


def png_bytes(width, height, depth, colour_type, rows):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def fits_bytes(array, bits, zero=0, **more):
    cards = {"SIMPLE": "T", "BITPIX": bits, "NAXIS": 2, "NAXIS1": array.shape[1], "NAXIS2": array.shape[0]}
    cards |= {"BZERO": zero} | more
    header = "".join(f"{name:8}= {value:>20}".ljust(80) for name, value in cards.items())
    data = (array - zero).astype({16: ">i2", -32: ">f4"}[bits]).tobytes()
    return (header + "END").ljust(2880).encode() + data + bytes(-len(data) % 2880)


def pnm_bytes(array, maximum, plain=False):
    kind = (3 if array.ndim == 3 else 2) + (0 if plain else 3)
    header = f"P{kind}\n# made by a camera\n{array.shape[1]} {array.shape[0]}\n{maximum}\n".encode()
    if plain:
        return header + "\n".join(" ".join(map(str, row.ravel())) for row in array).encode() + b"\n"
    return header + array.astype(">u2" if maximum > 255 else "u1").tobytes()


@pytest.mark.parametrize(
    "mode, suffix, options",
    [
        *((mode, "png", {}) for mode in ("1", "L", "P", "LA", "RGB", "RGBA")),
        *((mode, "tif", {}) for mode in ("1", "L", "P", "RGB", "I", "F", "CMYK")),
        *((mode, "bmp", {}) for mode in ("1", "L", "RGB")),
        ("1", "tif", {"compression": "group4"}), ("1", "pbm", {}), ("L", "pgm", {}), ("RGB", "ppm", {}),
        ("L", "gif", {}), ("RGB", "webp", {"lossless": True}), ("L", "jp2", {}),
    ],
)
def test_a_mask_works_in_any_mode_under_any_name(raw, tmp_path, mode, suffix, options):
    path = save(OPEN * WHITE, tmp_path / f"mask.{suffix}", mode, **options)
    assert kept_by(raw, path.rename(tmp_path / "máscara número %d [1]")) == np.argwhere(OPEN).tolist()


def test_only_black_is_left_out(raw, tmp_path, backend):
    labels = OPEN * RNG.choice([1, 2, 255], OPEN.shape).astype(np.uint8)
    paths = [
        save(OPEN.astype(np.int32), tmp_path / "deep.png"),
        save(np.dstack([0 * WHITE, 0 * WHITE, OPEN.astype(np.uint8)]), tmp_path / "blue.png"),
        save(labels, tmp_path / "labels.tif"),
        save(OPEN * np.float32(0.25), tmp_path / "weights.tif"),
        save(labels, tmp_path / "labels.webp", lossless=True),
        save(labels, tmp_path / "labels.jp2"),
    ]
    for path in paths:
        assert kept_by(raw, path, backend) == np.argwhere(OPEN).tolist(), path


@pytest.mark.parametrize(
    "name, mode, white, options",
    [
        ("a.jpg", "L", 255, {"quality": 95}), ("a.jpg", "RGB", 255, {"quality": 60}), ("a.jpg", "L", 100, {}),
        ("a.webp", "RGB", 255, {}), ("a.tif", "L", 255, {"compression": "jpeg"}),
        ("a.jp2", "L", 255, {"irreversible": True}),
    ],
)
def test_a_lossy_mask_does_not_leak(raw, tmp_path, backend, name, mode, white, options):
    path = save(SHAPES * np.uint8(white), tmp_path / name, mode, **options)
    assert kept_by(raw, path, backend) == np.argwhere(SHAPES).tolist()
    assert warnings_of(f"{raw(WHITE)} ! pixellist backend=cpu mask-location={path}") == []


def test_dark_shades_in_a_lossy_mask_are_warned_of(raw, tmp_path):
    path = save(np.where(SHAPES, 255, (X > 50) * 40).astype(np.uint8), tmp_path / "shades.jpg")
    [warning] = warnings_of(f"{raw(WHITE)} ! pixellist backend=cpu mask-location={path}")
    assert "shades.jpg" in warning and "save it as a PNG" in warning


def test_a_mask_that_leaves_nothing_is_warned_of(raw, tmp_path):
    for path in (save(0 * WHITE, tmp_path / "a.png"), save(np.dstack([0 * WHITE, OPEN * WHITE]), tmp_path / "b.png")):
        [warning] = warnings_of(f"{raw(WHITE)} ! pixellist backend=cpu mask-location={path}")
        assert "the mask is black" in warning


@pytest.mark.parametrize("suffix", ["jpg", "tif", "png"])
@pytest.mark.parametrize("orientation", [2, 3, 6, 7])
def test_a_picture_is_read_as_it_is_stored_like_the_frames(raw, tmp_path, suffix, orientation):
    exif, path = Image.Exif(), tmp_path / f"turned.{suffix}"
    exif[0x0112] = orientation
    Image.fromarray(SHAPES * np.uint8(255)).save(path, exif=exif)
    assert kept_by(raw, path) == np.argwhere(SHAPES).tolist()
    if suffix == "jpg":
        line = f"filesrc location={path} ! jpegdec ! pixellist backend=cpu threshold=4 reference=fixed"
        assert records(f"{line} reference-location={path}")[0]["total"] == 0
    if orientation > 4:
        assert "orientation" in failure(f"{raw(WHITE.T.copy())} ! pixellist backend=cpu mask-location={path}")


def test_a_tiny_gif_is_read_at_once(raw, tmp_path):
    path = save(WHITE[:4, :4], tmp_path / "white.gif")
    assert records(f"{raw(WHITE[:4, :4])} ! pixellist backend=cpu mask-location={path}", timeout=30)[0]["total"] == 16


def test_a_reference_keeps_its_16_bits(raw, tmp_path, backend):
    dark = RNG.integers(1, 65535, OPEN.shape)
    frame = dark.copy()
    frame[3, 100] -= 1
    Image.fromarray(dark.astype(np.int32)).save(tmp_path / "dark.png")
    reference = f"reference=fixed reference-location={tmp_path}/dark.png"
    [record] = records(
        f"{raw(frame.astype('<u2'))} ! pixellist {backend} {reference} difference=signed "
        "compare=below threshold=0"
    )
    assert record["points"] == [[100, 3, -1]]
    assert "values end at 255" in failure(f"{raw(WHITE)} ! pixellist {reference}")


DEEP = RNG.integers(0, 4096, OPEN.shape)
DEEP_RGB_ROWS = b"".join(b"\0" + row.repeat(3).astype(">u2").tobytes() for row in DEEP)
REFERENCES = {
    "12-bit.pgm": (DEEP, pnm_bytes(DEEP, 4095)),
    "plain.pgm": (DEEP, pnm_bytes(DEEP, 4095, plain=True)),
    "to-100.pgm": (DEEP % 101, pnm_bytes(DEEP % 101, 100)),
    "12-bit.ppm": (DEEP, pnm_bytes(np.dstack([DEEP] * 3), 4095)),
    "16-bit-rgb.png": (DEEP, png_bytes(101, 37, 16, 2, DEEP_RGB_ROWS)),
    "signed.fits": (DEEP, fits_bytes(DEEP, 16)),
    "unsigned.fits": (16 * DEEP, fits_bytes(16 * DEEP, 16, 32768)),
    "whole-floats.fits": (DEEP, fits_bytes(DEEP, -32)),
}


@pytest.mark.parametrize("name", REFERENCES)
def test_a_reference_is_never_rescaled(raw, tmp_path, backend, name):
    values, content = REFERENCES[name]
    (tmp_path / name).write_bytes(content)
    line = f"{raw(values.astype('<u2'))} ! pixellist {backend} threshold=0 reference=fixed"
    assert records(f"{line} reference-location={tmp_path / name}")[0]["total"] == 0


def differing(raw, frame, path, backend="backend=cpu"):
    line = f"{raw(frame)} ! pixellist {backend} threshold=0 method=ordered reference=fixed reference-location={path}"
    return records(line)[0]["points"]


def test_a_fits_reference_has_the_rows_that_astropy_gives(raw, tmp_path):
    fits = pytest.importorskip("astropy.io.fits")
    fits.writeto(tmp_path / "dark.fits", DEEP.astype(np.uint16))
    assert differing(raw, fits.getdata(tmp_path / "dark.fits").astype("<u2"), tmp_path / "dark.fits") == []


UNDEFINED = {
    "blank.fits": lambda values, where: fits_bytes(np.where(where, -32768, values), 16, BLANK=-32768),
    "unsigned.fits": lambda values, where: fits_bytes(np.where(where, 65535, values), 16, 32768, BLANK=32767),
    "nan.fits": lambda values, where: fits_bytes(np.where(where, np.nan, values), -32),
}


@pytest.mark.parametrize("name", UNDEFINED)
def test_undefined_pixels_are_left_out(raw, tmp_path, backend, name):
    path, frame = tmp_path / name, DEEP.astype("<u2")
    frame[7, 9] += 1
    path.write_bytes(UNDEFINED[name](DEEP, X == 50))
    assert differing(raw, frame, path, backend) == [[9, 7, 1]]
    path.write_bytes(UNDEFINED[name](OPEN * 1, X >= 50))
    assert kept_by(raw, path, backend) == np.argwhere(OPEN & (X < 50)).tolist()


def test_a_jpeg_2000_reference_of_12_bits_keeps_its_values(raw, tmp_path):
    """Its header is that of a 16-bit file with the depth changed, which moves every value by the same amount."""
    path, values = tmp_path / "dark.j2k", DEEP.astype("<u2")
    Image.frombytes("I;16", (101, 37), (values + np.uint16(32768 - 2048)).tobytes()).save(path)
    content = bytearray(path.read_bytes())
    assert content[42] == 15
    content[42] = 11
    path.write_bytes(content)
    assert differing(raw, values, path) == []


def test_an_exr_reference_is_exact_or_refused(raw, tmp_path):
    """libvips reads it in halves, which hold whole numbers only up to 2048."""
    os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"
    cv2, path = pytest.importorskip("cv2"), tmp_path / "dark.exr"
    assert cv2.imwrite(str(path), (DEEP % 2048).astype(np.float32))
    if "libOpenEXR" not in run("ldd", VIPS_MODULE).stdout:
        pytest.skip("This libvips reads no OpenEXR")
    assert differing(raw, (DEEP % 2048).astype("<u2"), path) == []
    assert cv2.imwrite(str(path), np.full(DEEP.shape, 20001, np.float32))
    assert "as they are stored" in failure(f"{raw(DEEP.astype('<u2'))} ! pixellist {SAME} reference-location={path}")


RAMP = np.arange(0, 65536, 257, np.uint16)


@pytest.mark.parametrize(
    "options",
    [
        {"colormap": np.stack([0 * RAMP, RAMP, 0 * RAMP])},
        {"colormap": np.stack([RAMP[::-1]] * 3)},
        {"photometric": "miniswhite"},
    ],
    ids=["green", "inverted", "white is 0"],
)
def test_a_display_table_is_not_data(raw, tmp_path, options):
    path, dark = tmp_path / "dark.tif", (DEEP % 40).astype(np.uint8)
    pytest.importorskip("tifffile").imwrite(path, dark, description="ImageJ=1.54f\n", metadata=None, **options)
    assert differing(raw, dark, path) == []


@pytest.mark.parametrize("values", [DEEP / 4096, DEEP - 5.0, DEEP * 99.0])
def test_a_reference_of_other_numbers_is_refused(raw, tmp_path, values):
    path = tmp_path / "master.fits"
    path.write_bytes(fits_bytes(values, -32))
    assert "not whole numbers" in failure(f"{raw(DEEP.astype('<u2'))} ! pixellist {SAME} reference-location={path}")


@pytest.mark.parametrize("caps", ["video/x-raw", "video/x-raw,format=BGRx", "video/x-raw,format=I420"])
def test_an_image_matches_itself_everywhere(tmp_path, caps):
    path = save(RNG.integers(0, 256, (36, 100, 3), np.uint8), tmp_path / "a.png")
    assert records(f"{decoded(path)} ! {caps} ! pixellist {SAME} reference-location={path}")[0]["total"] == 3600


@pytest.mark.parametrize("suffix", ["jpg", "gif", "bmp", "tif", "webp"])
@pytest.mark.parametrize("shape", [(36, 100), (36, 100, 3)])
def test_a_reference_has_the_values_that_pillow_reads(raw, tmp_path, suffix, shape):
    path = save(RNG.integers(0, 256, shape, np.uint8), tmp_path / f"a.{suffix}")
    frame = np.array(Image.open(path).convert("RGB"))
    assert records(f"{raw(frame)} ! pixellist {SAME} reference-location={path}")[0]["total"] == 3600


@pytest.mark.parametrize("suffix", ["jpg", "png", "gif", "bmp", "tif", "pgm", "pbm", "webp", "jp2", "plain", "fits"])
def test_a_picture_that_is_cut_short_is_an_error(raw, tmp_path, suffix):
    path = tmp_path / f"cut.{suffix}"
    if suffix in ("plain", "fits"):
        path.write_bytes(fits_bytes(DEEP, 16) if suffix == "fits" else pnm_bytes(DEEP, 4095, plain=True))
    else:
        save(OPEN if suffix == "pbm" else OPEN * WHITE, path)
    os.truncate(path, path.stat().st_size // 2)
    text = failure(f"{raw(WHITE)} ! pixellist backend=cpu mask-location={path}")
    assert path.name in text and "cannot decode" in text


@pytest.mark.parametrize("role", ROLES)
def test_a_bad_picture_is_an_error_that_names_it(raw, tmp_path, role):
    Image.new("L", (10, 20)).save(tmp_path / "small.png")
    (tmp_path / "text.png").write_text("not a picture at all, only some words about one")
    (tmp_path / "cut.png").write_bytes((tmp_path / "small.png").read_bytes()[:40])
    (tmp_path / "empty.png").touch()
    (tmp_path / "drawing.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="101" height="37"></svg>')
    Image.fromarray(WHITE).save(tmp_path / "page.pdf")
    os.mkfifo(tmp_path / "pipe.png")
    with wave.open(str(tmp_path / "sound.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    jpeg = io.BytesIO()
    Image.fromarray(OPEN * WHITE).save(jpeg, "jpeg")
    (tmp_path / "holed.jpg").write_bytes(jpeg.getvalue()[:900] + jpeg.getvalue()[1800:])
    # These two have only a header, so decoding them would fail with another cause.
    (tmp_path / "large.png").write_bytes(png_bytes(30000, 30000, 8, 0, bytes(99)))
    (tmp_path / "huge.png").write_bytes(png_bytes(60000, 60000, 1, 0, bytes(99)))
    causes = {
        "small.png": "10x20, but the frames are 101x37", "large.png": "30000x30000, but", "huge.png": "past the limit",
        "text.png": "cannot decode", "cut.png": "cannot decode", "holed.jpg": "cannot decode",
        "drawing.svg": "raster", "page.pdf": "raster", "sound.wav": "raster",
        "empty.png": "empty", "pipe.png": "not a file", "absent.png": "missing",
    }
    for name, cause in causes.items():
        text = failure(f"{raw(WHITE)} ! pixellist backend=cpu {role}={tmp_path / name}", seconds=30)
        assert name in text and cause in text


@pytest.mark.parametrize(
    "content, kept",
    [
        (b"P2\r\n# a comment\r\n3 1\r\n9\r\n0 9 0", [1]), (b"P1\n3 1\n0 1 0\n", [0, 2]),
        (b"P1\n3 1\n010\n", [0, 2]), (b"P1\n3 2\n010\n", None),
        (b"P5\n3 1\n255\n\0\0\xff\n", [2]), (b"P5\r\n3 1\r\n255\r\n\0\0\xff", None),
        (b"P2\n3 1\n9\n0,9,0\n", None), (b"P2\n3 1\n9\n0 9 0 9\n", None), (b"P2\n3 1\n255\n0 256 0\n", None),
    ],
)
def test_a_netpbm_file_is_read_rightly_or_refused(raw, tmp_path, content, kept):
    (tmp_path / "mask").write_bytes(content)
    line = f"{raw(WHITE[:1, :3])} ! pixellist backend=cpu mask-location={tmp_path}/mask"
    if kept:
        assert [point[0] for point in records(line)[0]["points"]] == kept
    else:
        assert "cannot decode" in failure(line)


def test_a_webcam_jpeg_with_spare_bytes_is_read(raw, tmp_path):
    path = save(SHAPES * WHITE, tmp_path / "webcam.jpg")
    path.write_bytes(path.read_bytes().replace(b"\xff\xda", b"\0\0\xff\xda"))
    assert kept_by(raw, path) == np.argwhere(SHAPES).tolist()


def test_a_large_mask_is_decoded_once_its_size_is_known(tmp_path):
    mask = np.zeros((4100, 4100), bool)
    mask[4099, 7] = True
    frames = "videotestsrc pattern=white num-buffers=1 ! video/x-raw,format=GRAY8,width=4100,height=4100"
    [record] = records(f"{frames} ! pixellist backend=cpu mask-location={save(mask, tmp_path / 'a.png')}")
    assert [point[:2] for point in record["points"]] == [[7, 4099]]


def test_libvips_is_loaded_only_for_a_picture(raw, tmp_path):
    line = f"{raw(WHITE)} ! pixellist backend=cpu"
    assert "libvips" not in launch(f"{line} ! fakesink", LD_DEBUG="files").stderr
    path = save(WHITE, tmp_path / "a.png")
    assert "libvips" in launch(f"{line} mask-location={path} ! fakesink", LD_DEBUG="files").stderr
