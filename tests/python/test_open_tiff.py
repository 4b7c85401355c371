"""pixellist.open on TIFF files, as ImageJ, microscopes and Python programs write them."""

import importlib.util

import numpy as np
import pytest
import tifffile
from open_helpers import check, check_cuts, make, open_recording, refuse
from PIL import Image

pytestmark = pytest.mark.filterwarnings("error")

FRAMES = make(6, 20, 30)
IMAGEJ = {"imagej": True, "metadata": {"axes": "TYX"}}
WRITERS = {
    "shaped": {},
    "plain": {"metadata": None},
    "big-endian": {"byteorder": ">"},
    "BigTIFF": {"bigtiff": True},
    "deflate": {"compression": "zlib", "predictor": True},
    "plain deflate": {"compression": "zlib", "metadata": None},
    "tiled": {"tile": (16, 16)},
    "OME": {"ome": True, "metadata": {"axes": "TYX"}},
    "OME deflate": {"ome": True, "compression": "zlib", "metadata": {"axes": "ZYX"}},
    "ImageJ": IMAGEJ,
    "ImageJ deflate": IMAGEJ | {"compression": "zlib"},
    "ImageJ with one header": IMAGEJ | {"truncate": True, "byteorder": ">"},
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "stack.tif"


@pytest.mark.parametrize("writer", WRITERS)
def test_a_stack_gives_its_frames_and_a_cut_one_says_so(path, writer, capfd, caplog):
    tifffile.imwrite(path, FRAMES, **WRITERS[writer])
    check(path, FRAMES)
    check_cuts(path, FRAMES)
    assert capfd.readouterr() == ("", "") and not caplog.records


def test_a_cut_hyperstack_gives_its_whole_frames(path):
    both = make(6, 2, 20, 30)
    tifffile.imwrite(path, both, imagej=True, metadata={"axes": "TCYX"})
    assert check_cuts(path, both[:, 1], channel=1) == 5


def test_channels_are_not_mixed_when_the_xml_is_lost(path):
    tifffile.imwrite(path, both := make(3, 2, 20, 30), ome=True, metadata={"axes": "TCYX"})
    path.write_bytes((whole := path.read_bytes())[:-100])
    refuse(path, "cut short")
    path.write_bytes(whole.replace(b"</Pixels>", b"</Broken>"))
    refuse(path, "channels are unknown")
    path.write_bytes(whole)
    check(path, both[:, 1], channel=1)


@pytest.mark.parametrize("options", [{}, {"metadata": None}, {"compression": "zlib"}])
def test_pages_that_were_written_one_at_a_time_are_one_recording(path, options):
    with tifffile.TiffWriter(path) as writer:
        for frame in FRAMES:
            writer.write(frame, **options)
    check(path, FRAMES)
    assert check_cuts(path, FRAMES, 100) == 5


def test_many_pages_that_were_written_one_at_a_time(path):
    with tifffile.TiffWriter(path) as writer:
        for frame in (frames := make(150, 8, 9)):
            writer.write(frame)
    check(path, frames)


@pytest.mark.parametrize("dtype", ["u1", "u2", "i4", "f4"])
@pytest.mark.parametrize("compression", ["tiff_lzw", "packbits"])
def test_lzw_needs_no_imagecodecs(path, dtype, compression, capfd):
    frames = make(3, 20, 30, dtype=dtype)
    first, *others = map(Image.fromarray, frames)
    first.save(path, save_all=True, append_images=others, compression=compression)
    check(path, frames)
    check_cuts(path, frames, 8)
    assert capfd.readouterr() == ("", "")


def test_jpeg_pages_are_decoded(path):
    Image.new("RGB", (32, 16), (200, 100, 50)).save(path, compression="jpeg")
    assert np.abs(open_recording(path)[0] - np.array([200, 100, 50])).max() <= 2


def test_lossless_jpeg_is_never_read_as_a_blank_page(path, capfd):
    if importlib.util.find_spec("imagecodecs"):
        tifffile.imwrite(path, FRAMES[0], compression="jpeg", compressionargs={"lossless": True, "bitspersample": 16})
        check(path, FRAMES[:1])
    else:
        # Nothing here can write such a file, but the marker alone stops Pillow's decoder.
        Image.new("L", (32, 16), 200).save(path, compression="jpeg")
        path.write_bytes(path.read_bytes().replace(b"\xff\xc0", b"\xff\xc3"))
        refuse(path, "pip install imagecodecs")
    assert capfd.readouterr() == ("", "")


def test_compressed_lab_channels_are_read_as_stored_or_refused(path):
    Image.new("LAB", (32, 16), (200, 10, 20)).save(path, compression="tiff_lzw")
    if importlib.util.find_spec("imagecodecs"):
        check(path, [tifffile.imread(path)[..., 1]], channel=1)
    else:
        refuse(path, "pip install imagecodecs", channel=1)


@pytest.mark.parametrize("options", [{"imagej": True}, {"imagej": True, "truncate": True}, {"ome": True}, {}])
def test_channels_slices_and_times_are_asked_for(path, options):
    stack = make(5, 3, 2, 20, 30)
    tifffile.imwrite(path, stack, metadata={"axes": "TZCYX"}, **options)
    refuse(path, r"has 2 channels. Choose one with channel=N \(--channel N\), from 0 to 1.")
    refuse(path, "channel=2 is out of range", channel=2)
    refuse(path, "channel=-1 is out of range", channel=-1)
    refuse(path, r"3 slices at each of 5 time points.*--z N.*--time N", channel=0)
    check(path, stack[:, 2, 1], channel=1, z=2)
    check(path, stack[4, :, 0], channel=0, time=4)
    check(path, stack[4:, 0, 0], channel=0, time=4, z=0)


def test_a_plain_stack_has_one_channel(path):
    tifffile.imwrite(path, FRAMES)
    check(path, FRAMES, channel=0, series=0)
    check(path, FRAMES[:1], z=0)
    refuse(path, "has 1 channel, so channel=1 is out of range", channel=1)


@pytest.mark.parametrize("is_planar", [False, True])
def test_rgb_is_colour_grey_or_one_plane(path, is_planar):
    def write(frames):
        tifffile.imwrite(
            path, np.moveaxis(frames, -1, 1) if is_planar else frames,
            photometric="rgb", planarconfig="separate" if is_planar else "contig",
        )

    write(colour := make(5, 20, 30, 4))
    check(path, colour[..., :3])
    check(path, colour[..., 1], channel=1)
    write(FRAMES[..., None].repeat(3, -1))
    check(path, FRAMES)


def test_a_display_table_is_ignored_and_a_palette_is_not(path):
    frames = make(5, 20, 30, dtype="u1")
    tifffile.imwrite(path, frames, colormap=make(3, 256), **IMAGEJ)
    check(path, frames)
    tifffile.imwrite(path, frames, colormap=np.tile(np.arange(65535, -1, -257, dtype="u2"), (3, 1)))
    check(path, frames)
    tifffile.imwrite(path, frames, colormap=make(3, 256))
    check(path, (make(3, 256).T >> 8).astype("u1")[frames])


def test_positions_are_asked_for_but_not_a_thumbnail(path):
    with tifffile.TiffWriter(path, ome=True) as writer:
        writer.write(FRAMES, metadata={"axes": "TYX", "Name": "left"})
        writer.write(FRAMES[::-1], metadata={"axes": "TYX", "Name": "right"})
    refuse(path, r"series=N \(--series N\), by number or name: 0 \(left\), 1 \(right\)")
    refuse(path, "'up' does not name one", series="up")
    for series in (1, "1", "Right"):
        check(path, FRAMES[::-1], series=series)
    with tifffile.TiffWriter(path) as writer:
        writer.write(make(7, 9, dtype="u1"))
        writer.write(FRAMES)
    check(path, FRAMES)


def test_the_rate_is_that_of_the_recording(path):
    tifffile.imwrite(path, FRAMES, imagej=True, metadata={"axes": "TYX", "finterval": 0.05, "fps": 7})
    assert check(path, FRAMES).fps == pytest.approx(20)
    tifffile.imwrite(path, FRAMES, ome=True, metadata={"axes": "TYX", "TimeIncrement": 40, "TimeIncrementUnit": "ms"})
    assert check(path, FRAMES).fps == pytest.approx(25)


def write_set(folder, frames, master=None):
    """Three files as Micro-Manager names them. With a master, only that file has the whole XML."""
    paths, length = [folder / f"run_MMStack_Pos0{end}.ome.tif" for end in ("", "_1", "_2")], len(frames) // 3
    planes = "".join(
        f'<TiffData FirstT="{n}" IFD="{n % length}" PlaneCount="1">'
        f'<UUID FileName="{paths[n // length].name}">urn:uuid:{n // length}</UUID></TiffData>'
        for n in range(len(frames))
    )
    image = (
        '<Image ID="Image:0"><Pixels ID="Pixels:0" DimensionOrder="XYCZT" Type="uint16" SizeX="30" SizeY="20" '
        f'SizeC="1" SizeZ="1" SizeT="{len(frames)}">'
        f'<Channel ID="Channel:0" SamplesPerPixel="1"/>{planes}</Pixels></Image>'
    )
    xml = '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:{}">{}</OME>'
    if master:
        (folder / master).write_text(xml.format(9, image))
    for number, path in enumerate(paths):
        body = image if master in (None, path.name) else f'<BinaryOnly MetadataFile="{master}" UUID="urn:uuid:9"/>'
        tifffile.imwrite(path, frames[number * length :][:length], description=xml.format(number, body), metadata=None)
    return paths


@pytest.mark.parametrize("master", [None, "run_MMStack_Pos0.ome.tif", "run.companion.ome"])
def test_a_set_of_files_is_read_whole_from_any_of_them_or_their_folder(tmp_path, master):
    paths = write_set(tmp_path, frames := make(60, 20, 30), master)
    for source in (paths[0], paths[2], tmp_path):
        assert set(check(source, frames).files) == set(tmp_path.iterdir())

    paths[2].unlink()
    for source in (paths[0], tmp_path):
        given = []
        with pytest.raises(ValueError, match="lacks run_MMStack_Pos0_2.ome.tif"):
            given.extend(open_recording(source))
        assert np.array_equal(given, frames[:40])


def test_a_set_needs_its_companion(tmp_path):
    paths = write_set(tmp_path, make(6, 20, 30), "run.companion.ome")
    (tmp_path / "run.companion.ome").unlink()
    refuse(paths[0], "run.companion.ome describes")
