"""Masks and references, as people save them."""

import numpy as np
import pytest
from conftest import decoded, failure, records
from PIL import Image

RNG = np.random.default_rng(5)
OPEN = RNG.random((37, 101)) < 0.5
WHITE = np.full(OPEN.shape, 255, np.uint8)
SAME = "reference=fixed compare=below threshold=1 max-points=0"


def kept_by(raw, path, backend="backend=cpu"):
    [record] = records(f"{raw(WHITE)} ! pixellist {backend} method=ordered 'mask-location={path}'")
    return [point[1::-1] for point in record["points"]]


@pytest.mark.parametrize(
    "mode, suffix",
    [*((mode, "png") for mode in ("1", "L", "P", "LA", "RGB", "RGBA")), ("L", "pgm"), ("RGB", "ppm")],
)
def test_a_mask_works_in_any_mode_under_any_name(raw, tmp_path, mode, suffix):
    path = tmp_path / f"máscara número 1.{suffix}"
    Image.fromarray(OPEN * WHITE).convert(mode).save(path)
    assert kept_by(raw, path) == np.argwhere(OPEN).tolist()


def test_only_black_is_left_out(raw, tmp_path, backend):
    Image.fromarray(OPEN.astype(np.int32)).save(tmp_path / "deep.png")
    Image.fromarray(np.dstack([0 * WHITE, 0 * WHITE, OPEN.astype(np.uint8)])).save(tmp_path / "blue.png")
    for name in ("deep.png", "blue.png"):
        assert kept_by(raw, tmp_path / name, backend) == np.argwhere(OPEN).tolist()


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


@pytest.mark.parametrize("name", ["a.png", "a.jpg"])
@pytest.mark.parametrize("caps", ["video/x-raw", "video/x-raw,format=BGRx", "video/x-raw,format=I420"])
def test_an_image_matches_itself_everywhere(tmp_path, name, caps):
    Image.fromarray(RNG.integers(0, 256, (36, 100, 3), np.uint8)).save(tmp_path / name)
    line = f"{decoded(tmp_path / name)} ! {caps} ! pixellist {SAME} reference-location={tmp_path / name}"
    assert records(line)[0]["total"] == 3600


@pytest.mark.parametrize("role", ["mask-location", "reference=fixed reference-location"])
def test_a_bad_picture_is_an_error_that_names_it(raw, tmp_path, role):
    Image.new("L", (10, 20)).save(tmp_path / "small.png")
    Image.fromarray(OPEN).save(tmp_path / "odd.pbm")
    (tmp_path / "text.png").write_text("not a picture at all, only some words about one")
    (tmp_path / "cut.png").write_bytes((tmp_path / "small.png").read_bytes()[:40])
    (tmp_path / "empty.png").touch()
    causes = {
        "small.png": "10x20, but the frames are 101x37", "odd.pbm": "as a 1-bit PNG",
        "text.png": "cannot decode", "cut.png": "cannot decode", "empty.png": "empty", "absent.png": "missing",
    }
    for name, cause in causes.items():
        text = failure(f"{raw(WHITE)} ! pixellist backend=cpu {role}={tmp_path / name}")
        assert name in text and cause in text
