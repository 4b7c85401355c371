"""The module reads the files of test_pictures.py with other libraries, and must get the same from them."""

import os

import numpy as np
import pixellist
import pytest
import tifffile
from PIL import Image
from test_pictures import DEEP, OPEN, RAMP, REFERENCES, SHAPES, UNDEFINED, WHITE, X, fits_bytes, save


def kept_by(path):
    points = pixellist.find(WHITE, backend="cpu", method="ordered", mask_location=path).points
    return np.column_stack([points["y"], points["x"]]).tolist()


def differing(image, path):
    return pixellist.find(image, backend="cpu", threshold=0, reference="fixed", reference_location=path).points.tolist()


@pytest.mark.parametrize(
    "mode, suffix",
    [
        *((mode, "png") for mode in ("1", "L", "P", "LA", "RGB", "RGBA", "I")),
        *((mode, "tif") for mode in ("1", "L", "P", "RGB", "I", "F", "CMYK")),
        ("1", "bmp"), ("RGB", "bmp"), ("1", "pbm"), ("L", "pgm"), ("RGB", "ppm"), ("L", "gif"), ("L", "jp2"),
    ],
)
def test_a_mask_works_in_any_mode_under_any_name(tmp_path, mode, suffix):
    path = save(OPEN * WHITE, tmp_path / f"mask.{suffix}", mode)
    assert kept_by(path.rename(tmp_path / "máscara %d [1]")) == np.argwhere(OPEN).tolist()


def test_only_black_is_left_out_unless_that_is_in_doubt(tmp_path):
    labels = (OPEN * (1 + X % 2 * 254)).astype(np.uint8)
    assert kept_by(save(labels, tmp_path / "a.png")) == np.argwhere(OPEN).tolist()
    for path in (save(labels, tmp_path / "a.jp2"), save(SHAPES * WHITE, tmp_path / "a.webp")):
        with pytest.raises(ValueError, match="dark shades.*Save it as a grey PNG"):
            kept_by(path)


@pytest.mark.parametrize("name, options", [("a.jpg", {}), ("a.tif", {"compression": "jpeg"})])
def test_a_lossy_mask_does_not_leak(tmp_path, name, options):
    assert kept_by(save(SHAPES * WHITE, tmp_path / name, **options)) == np.argwhere(SHAPES).tolist()


@pytest.mark.parametrize("suffix", ["jpg", "tif", "png"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_picture_is_read_as_it_is_stored(tmp_path, suffix, orientation):
    exif, path = Image.Exif(), tmp_path / f"turned.{suffix}"
    exif[0x0112] = orientation
    Image.fromarray(SHAPES * WHITE).save(path, exif=exif)
    assert kept_by(path) == np.argwhere(SHAPES).tolist()


@pytest.mark.parametrize("name", REFERENCES)
def test_a_reference_is_never_rescaled(tmp_path, name):
    values, content = REFERENCES[name]
    (tmp_path / name).write_bytes(content)
    if name in ("12-bit.ppm", "16-bit-rgb.png"):
        with pytest.raises(ValueError, match="as they are stored.*give it as an array"):
            differing(values, tmp_path / name)
    else:
        assert differing(values, tmp_path / name) == []


def test_a_reference_of_floats_keeps_them(tmp_path):
    dark = (DEEP / 7 - 100).astype("f4")
    (tmp_path / "dark.fits").write_bytes(fits_bytes(dark, -32))
    assert differing(dark, tmp_path / "dark.fits") == differing(dark, save(dark, tmp_path / "dark.tif")) == []


@pytest.mark.parametrize("name", UNDEFINED)
def test_undefined_pixels_are_left_out(tmp_path, name):
    path, frame = tmp_path / name, DEEP.astype("u2")
    frame[7, 9] += 1
    path.write_bytes(UNDEFINED[name](DEEP, X == 50))
    assert differing(frame, path) == [(9, 7, 1)]
    path.write_bytes(UNDEFINED[name](OPEN * 1, X >= 50))
    assert kept_by(path) == np.argwhere(OPEN & (X < 50)).tolist()


@pytest.mark.parametrize("options", [{"colormap": np.stack([0 * RAMP, RAMP, 0 * RAMP])}, {"photometric": "miniswhite"}])
def test_a_display_table_is_not_data(tmp_path, options):
    dark = (DEEP % 40).astype(np.uint8)
    tifffile.imwrite(tmp_path / "dark.tif", dark, description="ImageJ=1.54f\n", metadata=None, **options)
    assert differing(dark, tmp_path / "dark.tif") == []


@pytest.mark.parametrize("suffix", ["jpg", "png", "gif", "bmp", "tif", "pgm", "webp", "jp2", "fits"])
def test_a_picture_that_is_cut_short_is_an_error_that_names_it(tmp_path, suffix):
    path = tmp_path / f"cut.{suffix}"
    path.write_bytes(fits_bytes(DEEP, 16)) if suffix == "fits" else save(OPEN * WHITE, path)
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(ValueError, match=f"cut.{suffix}: It cannot be read"):
        kept_by(path)
