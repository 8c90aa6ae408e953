"""Runs a trained version on photos. Nothing here imports torch."""
