"""Columns that depend on each other: what the user declares, and what the data shows besides."""
