"""Models whose features depend on each other. The score is a sum over blocks, each with its own worst case."""
