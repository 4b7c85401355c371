"""Run one file of tests for Meson, or skip it if a module is missing."""

import sys
from importlib.util import find_spec

missing = [name for name in ("pytest", "numpy", "scipy", "skimage", "PIL") if not find_spec(name)]
if missing:
    print(f"1..1\nok 1 {sys.argv[1]} # SKIP Python lacks {', '.join(missing)}")
    sys.exit()

import pytest  # noqa: E402

status = pytest.main(["-p", "no:terminal", "-p", "no:cacheprovider", *sys.argv[1:]])
# A file that skips itself collects no test, but it does report that skip as a case.
sys.exit(0 if status == pytest.ExitCode.NO_TESTS_COLLECTED and sys.modules["conftest"].outcomes else status)
