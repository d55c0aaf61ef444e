"""Features that depend on each other: terms of several of them, and combinations that are excluded."""
