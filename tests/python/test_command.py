"""The pixellist command's table, picture, closing line and refusals."""

import csv
import io
import json
import os
import re
import signal
import warnings

import numpy as np
import pandas
import pixellist
import pytest
import tifffile
from astropy.io import fits
from PIL import Image
from pixellist._command import arguments, main, rows
from spot_clips import assert_same_table, make_clip

CLIP = make_clip(20)


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    """Runs it in this process, which spares its imports, in a folder that has clip.npy."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    np.save("clip.npy", CLIP)

    def call(*words, status=0):
        with warnings.catch_warnings():
            try:
                outcome = main(["--backend=cpu", *map(str, words)])
            except SystemExit as exit:
                outcome = exit.code
        done = capfd.readouterr()
        assert outcome == status, done.err
        return done

    return call


def read_csv(text):
    return pandas.read_csv(io.StringIO(text), float_precision="round_trip").to_records(index=False)


def expect(frames=CLIP, **keywords):
    return pixellist.batch(frames, **{"detect": "spots", "backend": "cpu", **keywords})


def test_it_writes_pythons_table_and_one_closing_line(command):
    done = command("clip.npy", "--fit", "gaussian")
    assert_same_table(read_csv(done.out), expect(fit="gaussian"))
    assert re.fullmatch(r"pixellist: 180 spots in 20 frames .*, spot size 3\.\d+ px, on the CPU .*\.\n", done.err)


def test_every_keyword_is_an_option(command):
    np.save("dark.npy", 4000 - CLIP)
    assert_same_table(read_csv(command("--dark", "dark.npy").out), expect(4000 - CLIP, compare="below"))
    words = "--split clip.npy --detect pixels --threshold 2e2 --min_area=3 --max-points -1 --track false".split()
    assert_same_table(read_csv(command(*words).out), expect(detect="pixels", split=True, threshold=200, min_area=3))
    points = command("clip.npy", "--blobs", "false")
    assert_same_table(read_csv(points.out), expect(rows="points"))
    text = command("--help").out
    assert len(arguments.OPTIONS) > 45 and all(f"--{name} " in text for name in arguments.OPTIONS)
    assert command("--version").out == f"pixellist {pixellist.__version__}\n"


@pytest.mark.parametrize(
    "words, text",
    [
        ("clip.npy --sigmas 3", "no option --sigmas. Did you mean --sigma?"),
        ("clip.npy --sigma 2,5", "takes a number such as 2 or 0.5, not '2,5'"),
        ("clip.npy --fit gauss", "gaussian"),
        ("clip.npy --max-missed 3", "Give --track too"),
        ("clip.npy --dark --compare above", "only one of the two"),
        ("clip.npy -o out.xlsx", "Use one of .csv"),
        ("clip.npy -o nowhere/out.csv", "a folder that does not exist"),
        ("--track", "Give the path"),
    ],
)
def test_a_wrong_command_line_is_refused_before_any_work(command, words, text):
    done = command(*words.split(), status=2)
    assert text in done.err and not done.out and os.listdir() == ["clip.npy"]


def test_channels_are_asked_for(command):
    tifffile.imwrite("two.tif", np.stack([CLIP[::-1], CLIP], 1), imagej=True, metadata={"axes": "TCYX"})
    assert re.search("two.tif has 2 channels.* with --channel N", command("two.tif", status=1).err)
    assert_same_table(read_csv(command("two.tif", "--channel", 1).out), expect())
    tifffile.imwrite("colour.tif", np.stack([CLIP[::-1], CLIP, CLIP // 2], -1))
    for channel in (1, "green"):
        assert_same_table(read_csv(command("colour.tif", "--channel", channel).out), expect())


@pytest.mark.parametrize("piece_points", [1, 2000, 10**9])
def test_tracks_are_whole_however_the_table_is_cut_into_pieces(command, monkeypatch, piece_points):
    monkeypatch.setattr(rows, "PIECE_POINTS", piece_points)
    frames = make_clip(70, peak=np.where(np.arange(70) % 5 < 2, 400, 0))
    np.save("blinking.npy", frames)
    tracks = expect(frames, track=True, rows="tracks")
    done = command("blinking.npy", "--track")
    blobs = read_csv(done.out)
    assert "and 9 tracks" in done.err and len(tracks) == 9 * 28
    assert sorted(blobs[blobs["track"] > 0][["frame", "x", "track"]].tolist()) == sorted(
        tracks[["frame", "x", "id"]].tolist()
    )
    assert_same_table(read_csv(command("blinking.npy", "--rows=tracks").out), tracks)
    summaries = read_csv(command("blinking.npy", "--rows=summaries").out)
    for name, values in pandas.DataFrame(expect(frames, track=True, rows="summaries")).items():
        np.testing.assert_allclose(summaries[name], values, rtol=1e-12)


def test_several_inputs_get_a_column_that_stays_text(command):
    names = ["=1+1.npy", "@a.npy", "+b.npy", "-c.npy", 'd, "é"\n.npy', "2024-01-02", "1e5", "TRUE"]
    for name in names[:5]:
        np.save(name, CLIP[:2])
    for name in names[5:]:
        os.mkdir(name)
        np.save(f"{name}/f0.npy", CLIP[0]), np.save(f"{name}/f1.npy", CLIP[1])
    lines = list(csv.reader(io.StringIO(command("--", *names).out)))
    cells = list(dict.fromkeys(line[0] for line in lines))
    assert cells == ["file", *(name if name[0] == "d" else f"./{name}" for name in names)]
    assert len(lines) == 1 + 18 * len(names) and all(line[1:] == lines[1][1:] for line in lines[1::18])


def test_paths_may_stand_between_options(command):
    np.save("b.npy", CLIP[:3])
    assert "207 spots in 23 frames of 2 inputs" in command("clip.npy", "--fit=none", "b.npy").err


def test_a_bad_input_names_itself_and_the_others_are_done(command):
    for name in ("notes.tif", "notes.fits", "notes.mp4", "notes.docx"):
        with open(name, "w") as file:
            file.write("not an image\n" * 300)
        assert name in command(name, "-o", "out.csv", status=1).err and not os.path.exists("out.csv")
    done = command("absent.tif", "clip.npy", "notes.tif", status=1)
    assert done.err.count("error: ") == 2 and len(read_csv(done.out)) == 180

    with open("clip.npy", "r+b") as file:
        file.truncate(128 + CLIP[:7].nbytes + 99)
    done = command("clip.npy", status=1)
    assert "error: clip.npy" in done.err and "63 finished rows are kept" in done.err
    assert_same_table(read_csv(done.out), expect(CLIP[:7]))


def test_no_output_replaces_an_input(command):
    os.mkdir("run")
    for number in range(3):
        fits.writeto(f"run/f{number}.fits", CLIP[number])
    Image.fromarray(np.ones((96, 128), bool)).save("mask.png")
    os.symlink("clip.npy", "link.csv"), os.link("clip.npy", "hard.csv")
    before = {name: open(name, "rb").read() for name in ("clip.npy", "mask.png", "run/f0.fits", "run/f1.fits")}
    for words in [
        "clip.npy -o ./clip.npy", "clip.npy -o link.csv", "clip.npy -o hard.csv", "run -o run/f1.fits",
        "run/f0.fits -o run/../run/f0.fits", "clip.npy --mask-location mask.png --preview mask.png",
        "-o run/f0.fits run/f1.fits run/f2.fits",
    ]:
        assert "would replace" in command(*words.split(), status=2).err, words
    assert before == {name: open(name, "rb").read() for name in before}
    for _ in range(2):
        command("run/f0.fits", "-o", "run/table.fits")
        command("run", "-o", "run/table.fits")
    assert len(fits.getdata("run/table.fits")) == 27


def test_fits_records_the_version_and_the_settings(command, monkeypatch):
    monkeypatch.setattr(rows, "PIECE_POINTS", 700)
    command("clip.npy", "--fit=gaussian", "--sigma=4.5", "-o", "out.FITS")
    with fits.open("out.FITS") as units:
        units.verify("exception")
        assert_same_table(units[1].data, expect(fit="gaussian", sigma=4.5))
        assert units[1].header["CREATOR"] == f"pixellist {pixellist.__version__}"
        assert {"--detect spots", "--fit gaussian", "--sigma 4.5"} <= set(units[1].header["HISTORY"])
    np.save("vide é.npy", np.zeros((40, 40), np.uint8)), np.save("é.npy", CLIP[0])
    command("vide é.npy", "é.npy", "clip.npy", "-o", "out.fits")
    assert list(fits.getdata("out.fits")["file"]) == ["%C3%A9.npy"] * 9 + ["clip.npy"] * 180


def test_parquet_records_the_version_and_the_settings(command):
    parquet = pytest.importorskip("pyarrow.parquet", reason="No pyarrow")
    command("clip.npy", "--fit=gaussian", "--sigma=4.5", "-o", "out.parquet")
    table = parquet.read_table("out.parquet")
    assert_same_table(table.to_pandas().to_records(index=False), expect(fit="gaussian", sigma=4.5))
    recorded = json.loads(table.schema.metadata[b"pixellist"])
    assert recorded["version"] == pixellist.__version__
    assert recorded["settings"].items() >= {"detect": "spots", "fit": "gaussian", "sigma": 4.5}.items()
    np.save("é.npy", CLIP[0]), np.save("empty.npy", np.zeros((40, 40), np.uint8))
    command("empty.npy", "é.npy", "clip.npy", "-o", "out.parquet")
    assert parquet.read_table("out.parquet")["file"].to_pylist() == ["é.npy"] * 9 + ["clip.npy"] * 180
    command("empty.npy", "-o", "out.parquet")
    assert parquet.read_table("out.parquet").shape == (0, len(expect().dtype))


def test_an_image_without_spots_gives_the_header(command):
    np.save("empty.npy", np.zeros((40, 40), np.uint8))
    done = command("empty.npy", "--preview", "out.png")
    assert done.out == ",".join(expect().dtype.names) + "\n"
    assert "0 spots in 1 frame" in done.err and Image.open("out.png").width > 500


@pytest.mark.parametrize("shape", [(24, 32), (96, 128), (60, 2500), (2200, 2600)])
def test_the_preview_shows_faint_deep_spots_at_any_size(command, shape):
    np.save("faint $x^$.npy", make_clip(3, 4, shape, sigma=1.2, peak=150) + 9000)
    assert "and 4 tracks" in command("faint $x^$.npy", "--track", "--sigma=6", "--preview", "out.png").err
    pixels = np.asarray(Image.open("out.png").convert("RGB")).astype(int)
    assert 900 < max(pixels.shape) < 2200
    assert np.count_nonzero((pixels[..., :2].min(axis=2) > 170) & (pixels[..., 2] < 90)) > 40
    greys = pixels[(np.ptp(pixels, axis=2) == 0) & (pixels[..., 0] < 255)]
    assert 15 < np.median(greys) < 180
