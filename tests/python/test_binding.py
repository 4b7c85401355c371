"""The PyGObject override, and the public interface as a whole."""

import gc
import json
import re
import sys

import numpy as np
import pytest
from conftest import BUILD, ROOT, VIPS_MODULE, launch, run
from PIL import Image

gi = pytest.importorskip("gi")
try:
    gi.require_version("Gst", "1.0")
    gi.require_version("GstPixelList", "1.0")
except ValueError:
    pytest.skip("Built without introspection", allow_module_level=True)
from gi.repository import GObject, Gst, GstPixelList  # noqa: E402

Gst.init([])


class Stream:
    def __init__(self, elements):
        self.pipeline = Gst.parse_launch(
            "appsrc name=source caps=video/x-raw,format=GRAY8,width=8,height=2,framerate=0/1 "
            f"! {elements} ! appsink name=sink"
        )
        self.pipeline.set_state(Gst.State.PLAYING)

    def __getitem__(self, name):
        return self.pipeline.get_by_name(name)

    def process(self, pixels=bytes(15) + b"\xc8"):
        self["source"].emit("push-buffer", Gst.Buffer.new_wrapped(pixels))
        return self["sink"].emit("try-pull-sample", 60 * Gst.SECOND)

    def close(self):
        self.pipeline.set_state(Gst.State.NULL)


def test_arrays_outlive_the_pipeline(backend):
    stream = Stream(f"pixellist name=a {backend} ! pixellistblobs")
    result = GstPixelList.get_result(stream.process())
    assert (result.source, result.width, result.height, result.threshold) == ("a", 8, 2, 127)
    assert (result.total, result.stored, result.overflow) == (1, 1, False)
    points, blobs = result.points, result.blobs
    assert np.shares_memory(points, result.points) and not points.flags.writeable
    for _ in range(20):
        assert GstPixelList.get_result(stream.process(b"\xff" * 16)).total == 16
    empty = GstPixelList.get_result(stream.process(bytes(16)))
    stream.close()
    del stream, result
    gc.collect()
    assert points.tolist() == [(7, 1, 200)] and points["x"].tolist() == [7]
    assert (blobs["x"][0], blobs["sum"][0], blobs["box"][0].tolist()) == (7, 200, [7, 1, 1, 1])
    assert empty.points.shape == empty.blobs.shape == (0,)


def test_a_pad_probe_reads_each_list():
    stream, seen = Stream("pixellist name=a ! pixellist name=b threshold=250"), []

    def probe(pad, info):
        buffer = info.get_buffer()
        seen.extend(GstPixelList.get_result(buffer, name).total for name in "ab")
        seen.extend([GstPixelList.get_result(buffer, "c"), GstPixelList.get_metas(buffer)[1].map_point(1, 2)])
        return Gst.PadProbeReturn.OK

    stream["b"].get_static_pad("src").add_probe(Gst.PadProbeType.BUFFER, probe)
    stream.process()
    stream.close()
    assert seen == [1, 0, None, (1, 2)]


@pytest.mark.parametrize(
    "get",
    [
        "GstPixelList.get_metas(sample)[0]",
        "GstPixelList.buffer_get_pixel_list_meta(sample.get_buffer())",
        "GstPixelList.buffer_get_nth_pixel_list_meta(sample.get_buffer(), 0)",
    ],
)
def test_a_meta_outlives_its_sample(get):
    """In a process of its own, where freed memory is overwritten and a crash is only a failure."""
    program = f"""if True:
        from test_binding import GstPixelList, Stream, gc
        stream = Stream("pixellist backend=cpu ! videoscale ! video/x-raw,width=16,height=4")
        sample = stream.process()
        meta = {get}
        parent, result = {get}.meta, {get}.result
        stream.close()
        del sample, stream
        gc.collect()
        place = meta.map_point(7, 1)
        print(*place, place.frame_x, meta.result.total, result.total, parent.info.api.name)
    """
    done = run(sys.executable, "-c", program, cwd=ROOT / "tests/python", G_SLICE="always-malloc", MALLOC_PERTURB_="85")
    assert done.stdout.split() == ["14.5", "2.5", "14.5", "1", "1", "GstPixelListMetaAPI"]


@pytest.mark.skipif(not VIPS_MODULE.exists(), reason="Built without libvips")
def test_a_bad_mask_while_playing_is_a_warning_and_the_old_one_stays(tmp_path):
    Image.frombytes("L", (8, 2), b"\xff" + bytes(15)).save(tmp_path / "corner.png")
    Image.new("L", (3, 3), 255).save(tmp_path / "small.png")
    stream = Stream("pixellist name=list")
    assert GstPixelList.get_result(stream.process()).total == 1
    for name, cause in (("corner", None), ("small", "3x3, but the frames are 8x2"), ("absent", "missing")):
        stream["list"].props.mask_location = str(tmp_path / f"{name}.png")
        warning = stream.pipeline.get_bus().pop_filtered(Gst.MessageType.WARNING)
        assert cause in warning.parse_warning()[0].message if cause else not warning
        assert GstPixelList.get_result(stream.process()).total == 0
        assert stream["list"].props.mask_location.endswith("corner.png")
    stream.close()
    Image.new("L", (8, 2), 255).save(tmp_path / "corner.png")
    stream.pipeline.set_state(Gst.State.PLAYING)
    assert GstPixelList.get_result(stream.process()).total == 1
    stream["list"].props.mask_location = None
    assert GstPixelList.get_result(stream.process()).total == 1
    stream.close()


def test_the_tracker_follows_one_ball():
    rows = [line.split() for line in run(sys.executable, ROOT / "samples/track.py").stdout.splitlines()]
    assert [row[:2] for row in rows] == [[str(frame), "1"] for frame in range(30)]
    assert [float(value) for value in rows[0][2:] + rows[2][2:]] == pytest.approx([160, 120, 169, 129], abs=1)


def test_the_tracker_names_a_missing_file():
    source = "filesrc location=absent.mkv ! decodebin"
    assert "absent.mkv" in run(sys.executable, ROOT / "samples/track.py", source, check=False).stderr


def describe_c():
    library = BUILD / "gst/pixellist/libgstpixellist-1.0.so"
    for line in run("nm", "-D", "--defined-only", library).stdout.splitlines():
        if "pxl_" not in line:
            yield "symbol " + line.split()[-1]
    for header in (ROOT / "gst/pixellist").glob("pixellist*.h"):
        text = " ".join(re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.S).split())
        for declaration in re.findall(r"GST_PIXEL_LIST_API (?!extern)[^;]*;|typedef struct {[^}]*} \w+;", text):
            yield "c " + declaration.replace("( ", "(").replace("GST_PIXEL_LIST_API ", "")
        yield from ("c " + value for value in re.findall(r"GST_\w+ = 1 << \d+", text))


def describe_elements():
    for name in ("pixellist", "pixellistblobs", "pixellistenc", "pixellistline", "pixellistoverlay", "pixellisttrack"):
        element = Gst.ElementFactory.make(name)
        for spec in element.list_properties():
            if spec.owner_type != element.__gtype__:
                continue
            value = element.get_property(spec.name)
            is_enum = spec.value_type.is_a(GObject.TYPE_ENUM)
            default = value.value_nick if is_enum else value if spec.name != "stats" else "-"
            yield f"property {name} {spec.name} {spec.value_type.name} {default}"
            for number, member in type(value).__enum_values__.items() if is_enum else ():
                yield f"enum {spec.value_type.name} {member.value_nick} {number}"
        for structure in element.get_static_pad("sink").get_pad_template_caps().to_string().split("; "):
            if "(memory:" in structure:
                continue
            formats = re.search(r"format=\(string\){ (.*?) }", structure)
            for format in formats[1].split(", ") if formats else ["-"]:
                yield f"caps {name} {structure.split(',')[0].split('(')[0]} {format.replace('(string)', '')}"


def describe_output():
    line = "videotestsrc num-buffers=2 ! pixellist reference=previous threshold=0 ! pixellistblobs"
    line += " ! pixellisttrack min-hits=1"
    for record in map(json.loads, launch(f"{line} ! pixellistenc ! fdsink").stdout.splitlines()):
        fields = record | {f"blob.{k}": v for blob in record["blobs"][:1] for k, v in blob.items()}
        fields |= {f"track.{k}": v for track in record["tracks"][:1] for k, v in track.items()}
        # Where they are not null, an snr is a real number, and a time or offset is an integer.
        fields |= {"blob.snr": 0.0} if record["blobs"] else {}
        yield from (f"json {name} {type(0 if value is None else value).__name__}" for name, value in fields.items())
    for rows in ("points", "blobs", "frames", "tracks"):
        for kind, columns in (("csv", ""), ("csv-all", "columns=all")):
            header = launch(f"{line} ! pixellistenc format=csv rows={rows} {columns} ! fdsink").stdout.split()[0]
            yield from (f"{kind} {rows} {i} {name}" for i, name in enumerate(header.split(",")))
    stream = Stream(
        "pixellist name=list post-messages=true ! pixellistblobs ! pixellisttrack min-hits=1 post-messages=true"
    )
    stream.process()
    messages = [stream.pipeline.get_bus().pop_filtered(Gst.MessageType.ELEMENT) for _ in range(2)]
    for fields in (*(message.get_structure() for message in messages), stream["list"].props.stats):
        for name in map(fields.nth_field_name, range(fields.n_fields())):
            yield f"field {fields.get_name()} {name} {fields.get_field_type(name).name}"
    stream.close()
    for dtype in ("POINT_DTYPE", "BLOB_DTYPE", "TRACK_DTYPE"):
        for name, (kind, at) in getattr(GstPixelList, dtype).fields.items():
            yield f"python {dtype} {name} {kind} {at}"
    yield from (f"python {name}" for name in gi.overrides.GstPixelList.__all__)
    yield from (f"python Result.{name}" for name in vars(GstPixelList.Result) if name[0] != "_")


def test_nothing_public_goes_away_or_changes_type():
    """interface.txt only ever grows: add the lines that this test reports as new."""
    present = {*describe_c(), *describe_elements(), *describe_output()}
    (BUILD / "interface.txt").write_text("\n".join(sorted(present)) + "\n")
    promised = set((ROOT / "tests/python/interface.txt").read_text().splitlines())
    assert promised - present == set(), "gone or changed"
    # A newer GStreamer has more raw formats.
    assert {line for line in present - promised if not re.match(r"caps \w+ video/x-raw ", line)} == set(), "new"
