#!/usr/bin/python3
"""Follow bright spots from frame to frame: track.py ['SOURCE ! ...']

Prints frame, id, x and y for each sighting. A spot gets its id in the third frame that it is seen in, and its
first two sightings are printed then.
"""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstPixelList", "1.0")
from gi.repository import Gst, GstPixelList  # noqa: E402


def main(source: str = "videotestsrc pattern=ball num-buffers=30") -> None:
    Gst.init([])
    pipeline = Gst.parse_launch(
        f"{source} ! videoconvert ! pixellist detect=spots ! pixellistblobs ! pixellisttrack "
        "! appsink name=sink sync=false max-buffers=4"
    )
    sink, bus = pipeline.get_by_name("sink"), pipeline.get_bus()
    pipeline.set_state(Gst.State.PLAYING)

    while not (error := bus.pop_filtered(Gst.MessageType.ERROR)) and not sink.props.eos:
        if not (sample := sink.emit("try-pull-sample", Gst.SECOND // 10)):
            continue
        result = GstPixelList.get_result(sample)
        sightings = [(early["frame"], early["track"]) for early in result.early_sightings]
        sightings += [(result.tracker_frame, track) for track in result.tracks if track["missed"] == 0]
        for frame, track in sightings:
            print(f"{frame} {track['id']} {track['x']:.2f} {track['y']:.2f}")

    pipeline.set_state(Gst.State.NULL)
    if error:
        # The debug text names the file or the cause, after a first line that locates the code.
        reason, debug = error.parse_error()
        sys.exit("\n".join([reason.message, *(debug or "").splitlines()[1:]]))


if __name__ == "__main__":
    main(*sys.argv[1:])
