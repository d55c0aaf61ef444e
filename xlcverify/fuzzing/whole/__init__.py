"""Fuzzing the questions about a whole model, against a reference that tries every point."""
