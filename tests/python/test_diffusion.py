"""The diffusion sample, on a random walk whose constant is known."""

import re
import sys

import numpy as np
import pytest
from conftest import ROOT, run
from PIL import Image

for module in ("pixellist", "av", "matplotlib", "pandas", "tifffile", "tqdm"):
    pytest.importorskip(module)
sys.path.insert(0, str(ROOT / "samples"))
import av  # noqa: E402
import diffusion  # noqa: E402
import tifffile  # noqa: E402

# In pixels squared a frame.
CONSTANT = 0.25


@pytest.fixture(scope="module")
def walk():
    """Sixty frames of 64 particles that start well apart and also drift, in uneven light."""
    random, pixels = np.random.default_rng(1), np.arange(320)
    start = np.stack(np.meshgrid(*[np.arange(8) * 36 + 25] * 2), axis=-1).reshape(-1, 2)
    paths = start + random.normal((0.3, 0.1), np.sqrt(2 * CONSTANT), (60, 64, 2)).cumsum(axis=0)
    frames = []
    for places in paths:
        across, down = (np.exp(-((pixels - centres[:, None]) ** 2) / 4.5) for centres in places.T)
        frames.append(random.normal(40 + pixels / 4 + 90 * down.T @ across, 3).clip(0, 255).astype(np.uint8))
    return frames


def save(folder, frames, name="frame{:03}.png"):
    folder.mkdir()
    for number, frame in enumerate(frames, 1):
        Image.fromarray(frame).save(folder / name.format(number), compress_level=0)
    return folder


def parse(text):
    constant, error, unit = re.search(r"D = (\S+) ± (\S+) (\S+)", text).groups()
    return float(constant), float(error), unit


@pytest.fixture
def measure(tmp_path, monkeypatch, capsys):
    """Runs the sample in this process, which spares its imports, and without the plot."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["diffusion.py", *map(str, arguments)])
        monkeypatch.setattr(diffusion, "plot", lambda *arguments: None)
        diffusion.main()
        return parse(capsys.readouterr().out)

    return call


def test_a_folder_gives_the_known_constant_and_a_plot(walk, tmp_path):
    folder = save(tmp_path / "frames", walk)
    done = run(sys.executable, ROOT / "samples/diffusion.py", folder, "--pixel-size=0.5", "--fps=10", cwd=tmp_path)
    constant, error, unit = parse(done.stdout)
    assert (constant, unit) == (pytest.approx(CONSTANT * 0.5**2 * 10, rel=0.08), "µm²/s")
    assert 0.01 < error / constant < 0.06
    assert len(Image.open(tmp_path / "diffusion.png").getcolors(1 << 20)) > 100


def test_missing_files_do_not_shorten_time(walk, tmp_path, measure):
    folder = save(tmp_path / "frames", walk, "frame{}.png")
    for number in range(3, 60, 3):
        (folder / f"frame{number}.png").unlink()
    with pytest.warns(UserWarning, match="3, 6, 9"):
        assert measure(folder)[0] == pytest.approx(CONSTANT, rel=0.1)
    halved = save(tmp_path / "halved", walk, "frame{}.png")
    for number in range(2, 61, 2):
        (halved / f"frame{number}.png").unlink()
    with pytest.warns(UserWarning, match="2 apart"):
        assert measure(halved)[0] == pytest.approx(CONSTANT, rel=0.1)


def test_dark_particles_give_the_same(walk, tmp_path, measure):
    np.save(tmp_path / "bright.npy", walk[:12])
    np.save(tmp_path / "dark.npy", 255 - np.array(walk[:12]))
    assert measure(tmp_path / "dark.npy", "--dark")[0] == pytest.approx(measure(tmp_path / "bright.npy")[0], rel=0.01)


def test_channels_are_not_taken_for_frames(walk, tmp_path, measure):
    frames, others = np.array(walk[:30]), np.array(walk[30:])
    clean, both = measure(save(tmp_path / "clean", frames)), np.stack([others, frames], axis=1)
    tifffile.imwrite(tmp_path / "imagej.tif", both, imagej=True, metadata={"axes": "TCYX"})
    with pytest.raises(SystemExit, match="has 2 channels.*--channel"):
        measure(tmp_path / "imagej.tif")
    assert measure(tmp_path / "imagej.tif", "--channel=1") == clean
    tifffile.imwrite(tmp_path / "volume.tif", both, imagej=True, metadata={"axes": "TZYX"})
    with pytest.raises(SystemExit, match="--z"):
        measure(tmp_path / "volume.tif")
    assert measure(tmp_path / "volume.tif", "--z=1") == clean


@pytest.mark.filterwarnings("ignore::pixellist.PixelListWarning")
@pytest.mark.parametrize("dropped", [(), (6, 7, 11)])
def test_a_video_keeps_its_depth_and_gives_its_times(walk, tmp_path, measure, dropped):
    """These 16-bit values would all be black in 8 bits."""
    folder = save(tmp_path / "clean", walk[:16])
    with av.open(str(tmp_path / "clip.mkv"), "w") as video:
        stream = video.add_stream("ffv1", rate=20, width=320, height=320, pix_fmt="gray16le")
        for number, frame in enumerate(walk[:16]):
            picture = av.VideoFrame.from_ndarray(frame.astype(np.uint16), format="gray16le")
            picture.pts = number
            if number in dropped:
                (folder / f"frame{number + 1:03}.png").unlink()
            else:
                video.mux(stream.encode(picture))
        video.mux(stream.encode())
    constant, _, unit = measure(tmp_path / "clip.mkv")
    assert (constant, unit) == (pytest.approx(20 * measure(folder)[0], rel=0.001), "px²/s")


def test_real_colloids_diffuse_as_stokes_and_einstein_say(data, measure):
    """Spheres of 1 µm in water at 20 to 25 °C have 0.43 to 0.49 µm²/s."""
    constant, _, _ = measure(data / "colloids_gray8_640x424_12f.mkv", "--dark", f"--pixel-size={100 / 285}")
    assert 0.35 < constant < 0.55


def test_bad_input_names_the_cause(walk, tmp_path, measure):
    (save(tmp_path / "damaged", walk[:3]) / "frame002.png").write_text("not an image")
    for source, text in [
        (tmp_path / "absent", "absent does not exist"),
        (tmp_path / "damaged", "frame002.png"),
        (save(tmp_path / "short", walk[:3]), "longer recording"),
        (save(tmp_path / "blank", [np.zeros((64, 64), np.uint8)] * 9), "Too few particles"),
    ]:
        with pytest.raises(SystemExit, match=text):
            measure(source)
