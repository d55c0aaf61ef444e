"""The exact model, rows, claims and verdicts. Imports nothing else from the package."""
