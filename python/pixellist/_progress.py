"""A progress bar for people who are watching."""

import sys
from typing import Any, Optional

from ._extras import require


class Progress:
    """Counts frames on standard error, if that is a terminal. It leaves nothing there when it is closed."""

    def __init__(self, n_frames: Optional[int], title: Optional[str] = None) -> None:
        self._bar: Any = None
        if sys.stderr and sys.stderr.isatty():
            tqdm = require("tqdm", "tqdm", "The progress bar").tqdm
            self._bar = tqdm(desc=title, total=n_frames, unit=" frames", leave=False)

    def advance(self) -> None:
        if self._bar is not None:
            self._bar.update()

    def hide(self) -> None:
        """Makes room for other text. The bar comes back as it advances."""
        if self._bar is not None:
            self._bar.clear()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
