"""show, judged by the pixels that it draws."""

import matplotlib
import numpy as np
import pixellist
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from spot_clips import make_clip

FRAME = make_clip(1, peak=60)[0]


def draw(image, result):
    """The axes, and a function that gives the colour which is drawn at a place of the image."""
    canvas = FigureCanvasAgg(Figure(figsize=(6, 6), dpi=100))
    axes = canvas.figure.add_subplot()
    assert pixellist.show(image, result, axes) is axes
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1, :, :3].astype(int)
    return axes, lambda x, y: pixels[tuple(axes.transData.transform(np.column_stack([x, y])).astype(int).T[::-1])]


def with_faults(frame):
    faulty = frame.astype(np.float32)
    faulty[3, 3], faulty[5, 5], faulty[:, 0] = 1e9, -np.inf, np.nan
    return faulty


@pytest.mark.parametrize(
    "image", [FRAME, FRAME + 30000, FRAME * 1e-9, with_faults(FRAME), np.dstack([FRAME] * 3), FRAME.astype(np.uint8)],
    ids=["deep", "pedestal", "tiny", "faults", "colour", "bytes"],
)
def test_faint_spots_show_and_their_rings_leave_them_free(image):
    result = pixellist.find(image, detect="spots", spot_size=3.5, backend="cpu")
    blobs = result.blobs[result.blobs["x"] > 10]
    _, colour_at = draw(image, result)
    middles, ground = colour_at(blobs["x"], blobs["y"]), colour_at(np.arange(10, 120), np.full(110, 32))
    assert len(blobs) == 9 and np.ptp(middles, axis=1).max() == 0
    assert np.median(middles) > np.median(ground) + 100
    for blob in blobs:
        outwards = colour_at(blob["x"] + np.arange(0, 8, 0.1), np.full(80, blob["y"]))
        assert (outwards[:, 0] - outwards[:, 2]).max() > 100


def test_dark_spots_show_too():
    image = 4000 - FRAME
    result = pixellist.find(image, detect="spots", compare="below", backend="cpu")
    _, colour_at = draw(image, result)
    ground = np.median(colour_at(np.arange(10, 120), np.full(110, 32)))
    assert np.median(colour_at(result.blobs["x"], result.blobs["y"])) < ground - 80 and ground < 200


def test_flags_have_a_key_and_tracks_their_ids():
    image = np.roll(make_clip(1)[0], -20, axis=1)
    result = pixellist.Finder(threshold=200, track=True, min_hits=1, backend="cpu")(image)
    axes, _ = draw(image, result)
    n_cut = np.count_nonzero(pixellist.table(result)["touches_edge"])
    assert n_cut >= 3
    assert [text.get_text() for text in axes.get_legend().get_texts()] == [f"{n_cut} touches edge", "6 with no flag"]
    assert sorted(int(text.get_text()) for text in axes.texts) == result.tracks["id"].tolist()


@pytest.mark.filterwarnings("ignore::pixellist.PixelListWarning")
@pytest.mark.parametrize("image", [np.zeros((1, 1)), np.full((9, 300), np.nan), np.eye(20, dtype=bool)])
@pytest.mark.parametrize("blobs", [True, False])
def test_bare_images_are_drawn_with_the_first_row_at_the_top(image, blobs):
    with matplotlib.rc_context({"image.origin": "lower"}):
        axes, _ = draw(image, pixellist.find(image, blobs=blobs, backend="cpu"))
    assert axes.get_xlim() == (-0.5, image.shape[1] - 0.5) and axes.get_ylim() == (len(image) - 0.5, -0.5)


def test_without_axes_it_makes_a_figure_and_a_wrong_pair_is_refused():
    matplotlib.use("agg")
    result = pixellist.find(FRAME, detect="spots", backend="cpu")
    assert len(pixellist.show(FRAME, result).collections[0].get_paths()) == 9
    with pytest.raises(ValueError, match="The image is 96x128, but the result is of one of 128x96"):
        pixellist.show(FRAME.T, result)
    with pytest.raises(TypeError, match="result is of type ndarray"):
        pixellist.show(FRAME, result.blobs)
