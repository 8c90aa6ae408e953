"""How well a version does on labelled photos, and where its threshold should lie."""
