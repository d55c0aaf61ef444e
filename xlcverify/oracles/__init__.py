"""Slow and plain checks that work from the model alone. Never imports the engine."""
