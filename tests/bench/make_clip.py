"""Encode 120 frames of 1080p, 0.1% lit, with x264enc: make_clip.py CLIP.h264"""

import subprocess
import sys

from scenes import Scene

frames = Scene("NV12", "1080p", "0.1%").frames
line = (
    "fdsrc ! rawvideoparse format=nv12 width=1920 height=1080 framerate=30/1 "
    "! x264enc bitrate=10000 speed-preset=veryfast key-int-max=30 "
    "! video/x-h264,stream-format=byte-stream,profile=high ! filesink"
)
subprocess.run(
    ["gst-launch-1.0", "-q", *line.split(), f"location={sys.argv[1]}"],
    input=b"".join(frame.tobytes() for frame in frames) * 30,
    check=True,
)
