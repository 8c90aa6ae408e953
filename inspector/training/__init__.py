"""Makes a version from good photos. The only package that imports torch."""

import os

# Torch reads these when it is imported. Left alone, its idle threads spin for so long that a
# training all but stops when another program wants the same cores.
os.environ.setdefault("GOMP_SPINCOUNT", "1000")
os.environ.setdefault("KMP_BLOCKTIME", "1")
