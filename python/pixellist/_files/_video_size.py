"""Tells whether a video is shorter than its container says. FFmpeg takes the end of a cut file for the video's end."""

import os
from pathlib import Path
from typing import BinaryIO

MATROSKA, SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"wide", b"skip", b"sidx", b"uuid")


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
