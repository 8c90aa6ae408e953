"""Makes a version from good photos. The only package that imports torch."""

import os

# torch's threads spin while they wait for each other, and for so long that a training all but stops
# when another program takes a core. OpenMP reads this when torch is imported.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")
