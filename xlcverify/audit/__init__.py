"""Runs the engine, then the oracles, and puts the two together as results."""
