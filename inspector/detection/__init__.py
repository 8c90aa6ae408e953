"""A trained version at work. Nothing here imports torch."""
