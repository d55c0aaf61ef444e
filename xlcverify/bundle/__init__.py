"""Audit bundles: writing, resuming and rechecking them, and their report."""
