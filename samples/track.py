#!/usr/bin/python3
"""Follow bright spots from frame to frame: track.py ['SOURCE ! ...']

Prints frame, track, x and y. A spot continues the nearest track within reach.
"""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstPixelList", "1.0")
from gi.repository import Gst, GstPixelList  # noqa: E402

REACH = 20.0


def main(source: str = "videotestsrc pattern=ball num-buffers=30") -> None:
    Gst.init([])
    pipeline = Gst.parse_launch(
        f"{source} ! videoconvert ! pixellist ! pixellistblobs min-area=3 "
        "! appsink name=sink sync=false max-buffers=4"
    )
    sink, bus = pipeline.get_by_name("sink"), pipeline.get_bus()
    pipeline.set_state(Gst.State.PLAYING)
    tracks: dict[int, complex] = {}
    frame = n_tracks = 0

    while not (error := bus.pop_filtered(Gst.MessageType.ERROR)) and not sink.props.eos:
        if not (sample := sink.emit("try-pull-sample", Gst.SECOND // 10)):
            continue
        blobs = GstPixelList.get_result(sample).blobs
        free, tracks = tracks, {}
        for spot in blobs["x"] + 1j * blobs["y"]:
            track = min(free, key=lambda t: abs(free[t] - complex(spot)), default=None)
            if track is None or abs(free[track] - spot) > REACH:
                track, n_tracks = n_tracks, n_tracks + 1
            free.pop(track, None)
            tracks[track] = spot
            print(f"{frame} {track} {spot.real:.2f} {spot.imag:.2f}")
        frame += 1

    pipeline.set_state(Gst.State.NULL)
    if error:
        # The debug text names the file or the cause, after a first line that locates the code.
        reason, debug = error.parse_error()
        sys.exit("\n".join([reason.message, *(debug or "").splitlines()[1:]]))


if __name__ == "__main__":
    main(*sys.argv[1:])
