"""The judge of models whose features depend on each other. ``encodings/README.md`` specifies it."""
