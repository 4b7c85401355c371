"""Add up the cases in Meson's JSON logs: count_tests.py LOG..."""

import json
import re
import sys
from pathlib import Path

passed = failed = skipped = 0
for log in sys.argv[1:]:
    for test in map(json.loads, Path(log).read_text().splitlines()):
        output = test.get("stdout", "")
        cases = re.findall(r"^ok \d+ .*", output, re.M)
        skips = sum("# SKIP" in case for case in cases)
        passed += len(cases) - skips
        skipped += skips
        if test["result"] not in ("OK", "SKIP"):
            failed += max(1, len(re.findall(r"^not ok", output, re.M)))
        elif test["result"] == "OK" and not re.search(r"^1\.\.\d", output, re.M):
            passed += 1
print(f"{passed} passed, {failed} failed, {skipped} skipped")
