"""python -m pixellist is the pixellist command."""

import sys

from ._command import main

sys.exit(main())
