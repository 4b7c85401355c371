#!/usr/bin/python3
"""What the pixellist module adds to the elements' own time, as a Markdown table: finder.py [--rounds N]

Each round times a pipeline, a Finder and repeated calls of find on the same 1080p frame, one after the other. A ratio
is the median of the rounds' ratios, so that a change in the machine's load affects both of its sides alike.
"""

import argparse
import statistics
import time

import gi
import numpy as np
import pixellist

gi.require_version("Gst", "1.0")
gi.require_version("GstPixelList", "1.0")
from gi.repository import Gst, GstPixelList  # noqa: E402

Gst.init([])

WIDTH, HEIGHT = 1920, 1080
CAPS = f"video/x-raw,format=GRAY8,width={WIDTH},height={HEIGHT},framerate=0/1"
# With one thread the process's CPU time is the time that a caller waits, less what other programs take.
COMMON = {"backend": "cpu", "n_threads": 1}
AUTOMATIC = {"smooth": 1, "background": "local", "auto_threshold": "noise"}
ROUND_SECONDS = 0.04


def make_frame(n_spots):
    """Gaussian spots at random, on a dim and noisy sky."""
    random = np.random.default_rng(1)
    frame = random.normal(20, 3, (HEIGHT, WIDTH))
    y, x = np.mgrid[-8:9, -8:9]
    for column, row in random.integers(0, (WIDTH - 17, HEIGHT - 17), (n_spots, 2)):
        frame[row : row + 17, column : column + 17] += 230 * np.exp(-(x * x + y * y) / 16)
    return frame.clip(0, 255).astype(np.uint8)


def time_calls(call, n_frames):
    """Seconds a frame."""
    call()
    start = time.process_time()
    for _ in range(n_frames):
        call()
    return (time.process_time() - start) / n_frames


def to_sample(image):
    return Gst.Sample.new(Gst.Buffer.new_wrapped(image.tobytes()), Gst.Caps.from_string(CAPS), None, None)


class Pipeline:
    """The same elements with the least around them: no copy of a frame, no queue, no reader and no Python."""

    def __init__(self, frame, keywords):
        self.pipeline = Gst.parse_launch(
            f"appsrc name=source format=time caps={CAPS} "
            "! pixellist name=list ! pixellistblobs ! fakesink name=sink sync=false"
        )
        element = self.pipeline.get_by_name("list")
        for name, value in keywords.items():
            if isinstance(value, np.ndarray):
                element.set_property(name, to_sample(value))
            else:
                Gst.util_set_object_arg(element, name, str(value))
        self.buffer = Gst.Buffer.new_wrapped(frame.tobytes())
        self.pipeline.set_state(Gst.State.PLAYING)

    def time(self, n_frames):
        """Seconds a frame. The frames are queued as one list, so Python has no part in any of them."""
        source, frames = self.pipeline.get_by_name("source"), Gst.BufferList.new()
        for _ in range(n_frames):
            frames.insert(-1, self.buffer)
        done = Gst.Message.new_application(None, Gst.Structure.new_empty("done"))
        start = time.process_time()
        source.emit("push-buffer-list", frames)
        source.send_event(Gst.Event.new_sink_message("done", done))
        end = self.pipeline.get_bus().timed_pop_filtered(60 * Gst.SECOND, done.type | Gst.MessageType.ERROR)
        seconds = time.process_time() - start
        assert end and end.type == done.type, "The pipeline failed"
        self.result = GstPixelList.get_result(self.pipeline.get_by_name("sink").props.last_sample)
        return seconds / n_frames


def measure(frame, keywords, n_rounds):
    """The three times of each round."""
    pipeline, finder = Pipeline(frame, keywords), pixellist.Finder(**keywords)
    calls = [lambda: finder(frame), lambda: pixellist.find(frame, **keywords)]
    n_frames = max(5, round(ROUND_SECONDS / pipeline.time(5)))
    assert all(np.array_equal(call().blobs["x"], pipeline.result.blobs["x"]) for call in calls), "The results differ"
    rounds = [[pipeline.time(n_frames), *(time_calls(call, n_frames) for call in calls)] for _ in range(n_rounds)]
    pipeline.pipeline.set_state(Gst.State.NULL)
    return rounds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=25)
    n_rounds = parser.parse_args().rounds
    cases = [
        ("200 spots, a plain threshold", 200, {"threshold": 127}),
        ("5,000 spots, a plain threshold", 5000, {"threshold": 127}),
        ("200 spots, a mask array", 200, {"threshold": 127, "mask_sample": np.ones((HEIGHT, WIDTH), np.uint8)}),
        ("200 spots, smoothed, less a local background", 200, AUTOMATIC),
    ]
    print("| 1080p GRAY8 | Pipeline, µs | `Finder`, µs | `find`, µs | `Finder` / pipeline | `find` / `Finder` |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, n_spots, keywords in cases:
        rounds = measure(make_frame(n_spots), COMMON | keywords, n_rounds)
        times = [f"{statistics.median(column) * 1e6:,.0f}" for column in zip(*rounds)]
        ratios = [f"{statistics.median(row[i + 1] / row[i] for row in rounds):.2f}" for i in range(2)]
        print("| " + " | ".join([name, *times, *ratios]) + " |")
    print("\n| The 200 spots as `float32` | `Finder`, µs |\n|---|--:|")
    floats = make_frame(200).astype(np.float32)
    for name, keywords in ("A plain threshold", {"threshold": 127}), ("Smoothed, less a local background", AUTOMATIC):
        finder = pixellist.Finder(**COMMON, **keywords)
        seconds = statistics.median(time_calls(lambda: finder(floats).blobs, 1) for _ in range(n_rounds))
        print(f"| {name} | {seconds * 1e6:,.0f} |")


if __name__ == "__main__":
    main()
