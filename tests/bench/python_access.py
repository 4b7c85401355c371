"""Prints the microseconds to get a million points as an array, and to copy them."""

import statistics
import time

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstPixelList", "1.0")
from gi.repository import Gst, GstPixelList  # noqa: E402

Gst.init([])
pipeline = Gst.parse_launch(
    "videotestsrc pattern=white num-buffers=30 ! video/x-raw,format=GRAY8,width=1000,height=1000 "
    "! pixellist backend=cpu ! appsink name=sink sync=false"
)
pipeline.set_state(Gst.State.PLAYING)
samples = list(iter(lambda: pipeline.get_by_name("sink").emit("pull-sample"), None))
pipeline.set_state(Gst.State.NULL)
gets, copies = [], []
for sample in samples:
    start = time.perf_counter()
    points = GstPixelList.get_result(sample).points
    middle = time.perf_counter()
    points.view("u8").copy()
    copies.append(time.perf_counter() - middle)
    gets.append(middle - start)
    assert len(points) == 1_000_000 and points[-1]["x"] == points[-1]["y"] == 999
print(statistics.median(gets) * 1e6, statistics.median(copies) * 1e6)
