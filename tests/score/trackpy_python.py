"""trackpy is not in Debian, so it runs in a Python of its own."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Optional

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gst-pixellist"


def fetch_trackpy() -> Optional[Path]:
    """The Python that has trackpy, which is downloaded the first time, or None."""
    prefix = CACHE / "trackpy"
    if not (prefix / "complete").exists():
        if not shutil.which("micromamba"):
            return None
        shutil.rmtree(prefix, ignore_errors=True)
        command = ["micromamba", "create", "-q", "-y", "-p", str(prefix), "--override-channels", "-c", "conda-forge"]
        if subprocess.run([*command, "trackpy"], stdout=subprocess.DEVNULL).returncode != 0:
            return None
        (prefix / "complete").touch()
    return prefix / "bin/python"
