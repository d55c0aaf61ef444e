"""Bounds on a precision whose space is too large to count. ``encodings/README.md`` has the argument."""
