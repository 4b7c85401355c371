#!/usr/bin/env python3
"""Turn OpenCL programs into C strings: embed_kernels.py OUTPUT PROGRAM.cl...

Each program becomes pxl_NAME_source, with the files that it includes pasted in,
because an OpenCL driver cannot find them at run time.
"""

import re
import sys
from pathlib import Path


def expand(path: Path, pasted: set[Path]) -> str:
    """The text of a file, or nothing if this program has it already."""
    if path in pasted:
        return ""
    pasted.add(path)
    text = f'#line 1 "{path.name}"\n'
    for number, line in enumerate(path.read_text("ascii").splitlines(), 1):
        if included := re.fullmatch(r'#include "(.*)"', line):
            line = expand((path.parent / included[1]).resolve(), pasted) + f'#line {number + 1} "{path.name}"'
        text += line + "\n"
    return text


def main(output: str, *programs: str) -> None:
    with open(output, "w") as file:
        for path in map(Path, programs):
            codes = ",".join(map(str, expand(path, set()).encode("ascii")))
            print(f"const char pxl_{path.stem.replace('-', '_')}_source[] = {{{codes},0}};", file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
