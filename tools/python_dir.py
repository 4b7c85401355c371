"""Print where this Python looks for modules under a prefix: python_dir.py PREFIX"""

import site
import sys

if sys.argv[1] == site.getuserbase():
    print(site.getusersitepackages())
    sys.exit()

candidates = site.getsitepackages([sys.argv[1]])
# Debian's Python searches PREFIX/local, which is for a prefix of its own.
own = [path for path in candidates if not path.startswith(f"{sys.argv[1]}/local/")]
print(next((path for path in own if path in site.getsitepackages()), own[0]))
