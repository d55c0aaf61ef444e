"""Errors, text, numbers, budgets and bit sets. Nothing here knows of classifiers."""
