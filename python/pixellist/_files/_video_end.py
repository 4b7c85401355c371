"""Tells whether a video ends before its container says. FFmpeg takes the end of a cut file for the video's end."""

import os
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

MATROSKA, SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"wide", b"skip", b"sidx", b"uuid")
# A transport stream is made of cells of one of these sizes.
CELL_SIZES = (188, 192, 204)
# These containers state their duration, where FFmpeg estimates that of others. It may be off by so many seconds.
TIMED_FORMATS, SLACK = ("matroska,webm", "flv"), 1


class Packet(NamedTuple):
    pts: Any
    dts: Any
    is_key: bool


def _measure_part(file: BinaryIO, offset: int) -> int:
    """The length of the outermost part of an AVI, MP4 or Matroska file that starts here. 0 if it is not known."""
    file.seek(offset)
    header = file.read(16).ljust(16, b"\0")
    if header.startswith(b"RIFF"):
        length = int.from_bytes(header[4:8], "little")
        return 0 if length in (0, 0xFFFFFFFF) else 8 + length + length % 2
    if header[4:8] in MP4_BOXES:
        length = int.from_bytes(header[:4], "big")
        return int.from_bytes(header[8:], "big") if length == 1 else length
    if header.startswith((MATROSKA, SEGMENT)):
        # The leading zeros give the number's width. All ones mean a stream that was written live.
        width = 9 - header[4].bit_length()
        unknown = (1 << 7 * width) - 1
        length = int.from_bytes(header[4 : 4 + width], "big") & unknown
        return 0 if length == unknown else 4 + width + length
    return 0


def is_cut(path: Path) -> bool:
    with path.open("rb") as file:
        end = 0
        while length := _measure_part(file, end):
            end += length
            if end > os.path.getsize(path):
                return True
    return False


def list_packets(path: Path, container: Any, damage: type[Exception]) -> tuple[list[Packet], bool]:
    """The packets of the first video stream, and whether the file ends too soon, by what all of its streams show."""
    packets, end, size, video = [], 0.0, 0, container.streams.video[0]
    try:
        for packet in container.demux():
            if packet.size and packet.pts is not None:
                end = max(end, (packet.pts + (packet.duration or 0)) * float(packet.time_base))
            if packet.size and packet.stream.index == video.index:
                packets.append(Packet(packet.pts, packet.dts, packet.is_keyframe))
                size = packet.size
    except damage:
        return packets, True
    if container.format.name == "mpegts":
        return packets, all(os.path.getsize(path) % cell for cell in CELL_SIZES)
    if container.format.name == "yuv4mpegpipe":
        with path.open("rb") as file:
            return packets, len(file.readline()) + len(packets) * (len(file.readline()) + size) < os.path.getsize(path)
    # The last frame may last as long as the others, without saying so.
    end += SLACK + 2 * end / max(1, len(packets))
    return packets, container.format.name in TIMED_FORMATS and end * 1e6 < (container.duration or 0)
