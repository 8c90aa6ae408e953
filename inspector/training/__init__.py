"""Makes a version from good photos. The only package that imports torch."""
