#!/usr/bin/env python3
"""Join OpenCL sources into one C string: embed_kernels.py OUTPUT INPUT..."""

import re
import sys
from pathlib import Path


def main(output: str, *inputs: str) -> None:
    program = ""
    for path in map(Path, inputs):
        # The headers come first in the list, so includes become blank lines.
        text = re.sub(r'(?m)^#include ".*$', "", path.read_text("ascii"))
        program += f'#line 1 "{path.name}"\n{text}'
    codes = ",".join(map(str, program.encode("ascii")))
    Path(output).write_text(f"const char pxl_kernel_source[] = {{{codes},0}};\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
