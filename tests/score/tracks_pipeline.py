"""Plays arrays through the real elements, for the scores of tracks and lines."""

import gi
import numpy as np

gi.require_version("Gst", "1.0")
gi.require_version("GstPixelList", "1.0")
from gi.repository import Gst, GstPixelList  # noqa: E402

Gst.init([])
PERIOD = Gst.SECOND // 25


class Player:
    """Takes GRAY8 frames one at a time. Use it in a `with` block."""

    def __init__(self, elements, framerate="25/1"):
        self.pipeline = Gst.parse_launch(f"appsrc name=source format=time ! {elements} ! appsink name=sink sync=false")
        self.framerate = framerate
        self.pipeline.set_state(Gst.State.PLAYING)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.pipeline.set_state(Gst.State.NULL)

    def __getitem__(self, name):
        return self.pipeline.get_by_name(name)

    def play(self, frame, pts):
        """The frame's result. Its width is a multiple of 4, and pts may be None."""
        height, width = frame.shape
        self["source"].props.caps = Gst.Caps.from_string(
            f"video/x-raw,format=GRAY8,width={width},height={height},framerate={self.framerate}"
        )
        buffer = Gst.Buffer.new_wrapped(frame.tobytes())
        buffer.pts = Gst.CLOCK_TIME_NONE if pts is None else int(pts)
        self["source"].emit("push-buffer", buffer)
        while not (sample := self["sink"].emit("try-pull-sample", Gst.SECOND)):
            if error := self.pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
                raise error.parse_error()[0]
        return GstPixelList.get_result(sample)


def on_cpu(elements):
    return elements.replace("pixellist ", "pixellist backend=cpu n-threads=1 ")


def blobs_by_frame(elements, frames, drop_every=0, framerate="25/1", jitter=0.0, seed=0):
    """{frame: blobs}. Each timestamp is off by up to `jitter` frames."""
    rng = np.random.default_rng(seed)
    with Player(on_cpu(elements), framerate) as player:
        return {
            i: player.play(frame, (i + 1 + rng.uniform(-jitter, jitter)) * PERIOD).blobs
            for i, frame in enumerate(frames)
            if not drop_every or (i + 1) % drop_every
        }
