"""Add up the cases in Meson's JSON logs: count_tests.py LOG...

Where the variable CI is set, everything that the tests need has been installed. A case that is skipped all the same
then counts as failed, and so does a test that has no case. The exit status is 1 if anything failed.
"""

import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# The starts of the reasons for a skip that no package would remove.
BEYOND_CI = (
    "Only NVIDIA's driver",
    "PIXELLIST_TEST_DATA names no folder",
    "PIXELLIST_PUBLIC_DATA names no folder",
    # Debian 12 has none. The step "extras" runs these cases with conda-forge's.
    "No pyarrow",
)
# Debian 12 has GStreamer 1.22. The step "newer" runs these cases with a later one.
OLD_GSTREAMER = ("Built without CUDA", "Built without GstAnalytics", "DMA_DRM needs GStreamer", "Needs GStreamer")
# What else is missing by design in the log of each name.
MISSING_IN_LOG: dict[str, tuple[str, ...]] = {
    # The packages of conda-forge have no x264 or OpenEXR, and its CUDA elements need a GPU.
    "newer": ("No cudaupload element", "No x264enc element", "This libvips reads no OpenEXR"),
}


def judge_cases(test: dict[str, Any], excuses: tuple[str, ...]) -> Iterator[str]:
    """Gives "passed", "skipped" or "failed" for each case of a test."""
    output, is_strict = test.get("stdout", ""), bool(os.environ.get("CI"))
    cases = re.findall(r"^ok \d+ (.*?)(?: # (SKIP) ?(.*))?$", output, re.M)
    for name, skip, reason in cases:
        if skip and is_strict and not reason.removeprefix("Skipped: ").startswith(excuses):
            print(f"{test['name']}: {name} may not be skipped in CI: {reason}", file=sys.stderr)
            yield "failed"
        else:
            yield "skipped" if skip else "passed"
    if test["result"] not in ("OK", "SKIP"):
        yield from ["failed"] * max(1, len(re.findall(r"^not ok", output, re.M)))
    elif test["result"] == "OK" and not re.search(r"^1\.\.\d", output, re.M):
        # It does not speak TAP, and so is one case.
        yield "passed"
    elif not cases and is_strict:
        print(f"{test['name']} ran no case. {output.strip()[-200:]}", file=sys.stderr)
        yield "failed"


counts: Counter[str] = Counter()
for log in map(Path, sys.argv[1:]):
    for line in log.read_text().splitlines():
        counts.update(judge_cases(json.loads(line), BEYOND_CI + MISSING_IN_LOG.get(log.stem, OLD_GSTREAMER)))
print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
sys.exit(counts["failed"] > 0)
