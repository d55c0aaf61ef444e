"""Explanations of any model, from its test of sufficiency alone."""
