"""Explanations of models that are not one threshold: several classes, and trees."""
