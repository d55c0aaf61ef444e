"""Conditions as people type them, in exclusions and in properties."""
